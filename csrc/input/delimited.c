/* Reads delimited text through a small window, in one part for each thread.
 *
 * A part has the rows that start within its bytes. It guesses that the first line end there is not within quotes,
 * and is read again if the part before it ends anywhere else. */
#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/tasks.h"
#include "input/rows.h"

enum {
    WINDOW_BYTES = 128 << 10, /* stays in the second-level cache */
    TINY_WINDOW_BYTES = 8,
    LONGEST_ROW = 1 << 30,
};

static const uint64_t UNKNOWN = UINT64_MAX;

typedef struct part {
    _Alignas(64) bk_row_splitter splitter;
    bk_context *context;
    const bk_delimited *text;
    uint64_t start, stop, end; /* `end` is where the first row from `stop` on starts */
    bool is_guess;
} part;

static bool copy_bytes(const part *own, uint64_t from, uint64_t size, char *out) {
    if (own->text->bytes) return memcpy(out, own->text->bytes + from, size), true;
    for (uint64_t done = 0; done < size && bk_poll(own->context);) {
        ssize_t n_read = pread(own->text->descriptor, out + done, BK_MIN(size - done, 1 << 24), (off_t)(from + done));
        if (n_read > 0)
            done += (uint64_t)n_read;
        else if (!n_read)
            bk_fail(own->context, BK_INVALID, "it shrank while it was read. Try again once it is written");
        else if (errno != EINTR)
            bk_fail(own->context, BK_INVALID, "the system reported error %d", errno);
    }
    return bk_running(own->context);
}

/* Fills `buffer` with the whole lines among `size` bytes. */
static bool load_window(const part *own, uint64_t from, uint64_t size, char *buffer, bk_window *window) {
    size = BK_MIN(size, own->text->end - from);
    if (!copy_bytes(own, from, size, buffer)) return false;
    buffer[size] = '\n';
    memset(buffer + size + 1, 0, 64); /* a block has that many spare */
    *window = (bk_window){buffer, buffer + size, from + size == own->text->end};
    if (window->is_last) return true;
    window->end -= window->end[-1] == '\r'; /* an LF may follow */
    while (window->end > buffer && !bk_is_line_end(window->end[-1])) window->end--;
    return true;
}

/* Moves the part's start to the start of a line. */
static bool guess_start(part *own, uint64_t size, char *buffer) {
    bk_window window;
    if (!load_window(own, own->start - 1, size, buffer, &window) || window.end == buffer) return false;
    char *at = buffer;
    while (!bk_is_line_end(*at)) at++;
    own->start += (uint64_t)(BK_MIN(bk_next_line(at), window.end) - buffer) - 1;
    return true;
}

/* Sizes the arrays by the first window, since growing touches their pages twice. The first part's take in the rest. */
static bool reserve(part *own, uint64_t n_read) {
    bk_cells *cells = &own->splitter.cells;
    uint64_t end = own->start == own->text->start ? own->text->end : own->stop;
    double scale = 1.125 * (double)(end - own->start) / (double)n_read;
    cells->widths = bk_grow(own->context, cells->widths, (uint64_t)(scale * (double)cells->n_rows), sizeof(uint32_t));
    cells->codes = bk_grow(own->context, cells->codes, (uint64_t)(scale * (double)cells->n_codes), sizeof(int32_t));
    return bk_running(own->context);
}

/* Returns the part's end. A guess gives up at a long row, which a quote seen from its wrong side would make. */
static uint64_t read_rows(part *own, uint64_t size, char **buffer) {
    if (own->is_guess && !guess_start(own, size, *buffer)) return UNKNOWN;
    uint64_t at = own->start;
    for (bk_window window; at < own->stop;) {
        if (!load_window(own, at, size, *buffer, &window)) return UNKNOWN;
        uint64_t n_wanted = BK_MIN(own->stop - at, (uint64_t)(window.end - window.start));
        char *next = bk_split_rows(&own->splitter, window, window.start + n_wanted);
        if (!next || (next == window.start && own->is_guess)) return UNKNOWN;
        uint64_t n_read = (uint64_t)(next - window.start);
        if (n_read && at == own->start && !reserve(own, n_read)) return UNKNOWN;
        at += n_read;
        if (n_read) continue;
        bk_free(own->context, *buffer);
        if ((size *= 2) > LONGEST_ROW) bk_fail(own->context, BK_INVALID, "a row has over 1 GB. Look for a stray quote");
        if (!bk_running(own->context) || !(*buffer = BK_NEW(own->context, char, size + 1))) return UNKNOWN;
    }
    return at;
}

static void read_part(void *state, uint32_t worker) {
    part *own = (part *)state + worker;
    bk_context *context = own->context;
    bk_row_splitter *splitter = &own->splitter;
    splitter->row_room = splitter->code_room = 0;
    splitter->cells = (bk_cells){
        .widths = BK_NEW(context, uint32_t, 0),
        .codes = BK_NEW(context, int32_t, 0),
        .breaks = BK_NEW(context, int64_t, 0),
        .stray_row = -1,
    };
    uint64_t size = context->settings.always_split ? TINY_WINDOW_BYTES : BK_MIN(own->text->end + 1, WINDOW_BYTES);
    char *buffer = BK_NEW(context, char, size + 1);
    if (!bk_numbering_start(&splitter->numbering, context) || !bk_running(context)) return;
    own->end = read_rows(own, size, &buffer);
    if (bk_running(context)) bk_free(context, buffer);
}

static void free_cells(bk_context *context, const bk_cells *cells) {
    bk_free(context, cells->widths);
    bk_free(context, cells->codes);
    bk_free(context, cells->breaks);
}

static bool append_part(part *whole, part *next) {
    bk_context *context = whole->context;
    bk_cells *all = &whole->splitter.cells, *more = &next->splitter.cells;
    if (next->start != whole->end || next->end == UNKNOWN) {
        free_cells(context, more);
        bk_numbering_free(&next->splitter.numbering);
        next->start = whole->end;
        next->is_guess = false;
        read_part(next, 0);
    }
    all->widths = bk_grow(context, all->widths, all->n_rows + more->n_rows, sizeof(uint32_t));
    all->codes = bk_grow(context, all->codes, all->n_codes + more->n_codes, sizeof(int32_t));
    all->breaks = bk_grow(context, all->breaks, all->n_breaks + more->n_breaks, sizeof(int64_t));
    if (!bk_running(context) || !bk_numbering_merge(&whole->splitter.numbering, &next->splitter.numbering, more->codes,
                                                    more->n_codes, all->codes + all->n_codes))
        return false;
    memcpy(all->widths + all->n_rows, more->widths, more->n_rows * sizeof(uint32_t));
    for (uint64_t at = 0; at < more->n_breaks; at++)
        all->breaks[all->n_breaks++] = (int64_t)all->n_rows + more->breaks[at];
    if (all->stray_row < 0 && more->stray_row >= 0) all->stray_row = (int64_t)all->n_rows + more->stray_row;
    all->n_rows += more->n_rows;
    all->n_codes += more->n_codes;
    whole->end = next->end;
    free_cells(context, more);
    return true;
}

static bk_row_splitter splitter_for(bk_context *context, const bk_delimited *text) {
    bk_row_splitter splitter = {
        .separator = text->separator, .keeps_padding = text->keeps_padding, .n_kept = text->n_columns};
    if (!text->columns) return splitter;
    for (uint32_t i = 0; i < text->n_columns; i++) splitter.n_places = BK_MAX(splitter.n_places, text->columns[i] + 1);
    int32_t *places = BK_NEW(context, int32_t, splitter.n_places);
    for (uint32_t column = 0; places && column < splitter.n_places; column++) places[column] = -1;
    for (uint32_t i = 0; places && i < text->n_columns; i++) places[text->columns[i]] = (int32_t)i;
    splitter.places = places;
    return splitter;
}

static bool split_cells(bk_context *context, const bk_delimited *text, bk_cells *out) {
    if (text->start > text->end || text->separator == '"' || bk_is_line_end(text->separator))
        return bk_fail(context, BK_INVALID, "the text ends before it starts, or its separator is a quote or line end");
    uint64_t size = text->end - text->start;
    uint32_t n_workers = bk_workers_for(context, (double)size);
    uint32_t n_parts = (uint32_t)BK_MIN(BK_MIN(n_workers, BK_MOST_TEXT_PARTS), BK_MAX(size, 1));
    part parts[BK_MOST_TEXT_PARTS] = {{.splitter = splitter_for(context, text), .context = context, .text = text}};
    for (uint32_t i = 0; i < n_parts; i++) {
        parts[i] = parts[0];
        parts[i].start = text->start + bk_part_start(size, n_parts, i);
        parts[i].stop = text->start + bk_part_start(size, n_parts, i + 1);
        parts[i].is_guess = i > 0;
    }
    if (!bk_running(context) || !bk_run_workers(context, n_parts, read_part, parts)) return false;
    for (uint32_t i = 1; i < n_parts; i++)
        if (!append_part(parts, &parts[i])) return false;
    *out = parts->splitter.cells;
    out->texts = parts->splitter.numbering.bytes;
    out->texts_size = parts->splitter.numbering.n_bytes;
    bk_keep(out->widths);
    bk_keep(out->codes);
    bk_keep(out->texts);
    bk_keep(out->breaks);
    return true;
}

bk_status bk_split_cells(bk_context *context, const bk_delimited *text, bk_cells *out) {
    bk_job_begin(context);
    split_cells(context, text, out);
    bk_status status = bk_job_end(context);
    if (status != BK_OK) *out = (bk_cells){0};
    return status;
}
