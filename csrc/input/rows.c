#include "input/rows.h"

#include "base/memory.h"
#include "kernels/bytes.h"

/* Arrays are given room this far ahead, and the job is polled as often. */
enum { ROOM_STEP = 1 << 12 };

/* The separators and line ends still to come in a block of 64 bytes. */
typedef struct scanner {
    char *block;
    uint64_t marks;
    char separator;
} scanner;

BK_INLINE void scan_from(scanner *scan, char *block) {
    scan->block = block;
    scan->marks = bk_find_bytes(block, scan->separator, '\n', '\r');
}

BK_INLINE char *next_mark(scanner *scan) {
    while (!scan->marks) scan_from(scan, scan->block + 64);
    char *mark = scan->block + __builtin_ctzll(scan->marks);
    scan->marks &= scan->marks - 1;
    return mark;
}

typedef struct cell {
    char *start, *end;
    char *mark; /* the separator or line end after it */
} cell;

static bool note_break(bk_row_splitter *splitter) {
    bk_cells *cells = &splitter->cells;
    cells->breaks = bk_grow(splitter->numbering.context, cells->breaks, cells->n_breaks + 1, sizeof(int64_t));
    if (cells->breaks) cells->breaks[cells->n_breaks++] = (int64_t)cells->n_rows;
    return cells->breaks != NULL;
}

/* Text after the closing quote belongs to the cell, as in "12" pie. If the quotes also span lines, the first one was
 * a stray. There is no mark if the window ends first, or the job fails. */
static cell unquote(bk_row_splitter *splitter, const bk_window *window, char *quote) {
    bk_cells *cells = &splitter->cells;
    uint64_t n_breaks = cells->n_breaks;
    char *at = quote + 1, *out = quote;
    while (at < window->end && (at[0] != '"' || at[1] == '"')) {
        if (bk_is_line_end(*at)) {
            if (!note_break(splitter)) return (cell){0};
            at = bk_next_line(at);
            *out++ = '\n';
        } else {
            at += *at == '"';
            *out++ = *at++;
        }
    }
    bool is_stray = at >= window->end;
    if (is_stray && !window->is_last) return (cell){0};
    for (at = is_stray ? window->end : at + 1; *at != splitter->separator && !bk_is_line_end(*at); *out++ = *at++)
        is_stray |= *at != ' ' && cells->n_breaks > n_breaks;
    if (is_stray && cells->stray_row < 0) cells->stray_row = (int64_t)cells->n_rows;
    return (cell){quote, out, at};
}

BK_INLINE cell next_cell(bk_row_splitter *splitter, const bk_window *window, scanner *scan, char *at) {
    if (BK_UNLIKELY(*at == ' ' || *at == '"')) {
        while (*at == ' ') at++;
        if (*at == '"') {
            cell quoted = unquote(splitter, window, at);
            if (quoted.mark) scan_from(scan, quoted.mark + 1);
            return quoted;
        }
        scan_from(scan, at);
    }
    char *mark = next_mark(scan);
    return (cell){at, mark, mark};
}

static bool make_room(bk_row_splitter *splitter, uint64_t n_codes) {
    bk_context *context = splitter->numbering.context;
    bk_cells *cells = &splitter->cells;
    splitter->row_room = cells->n_rows + ROOM_STEP;
    splitter->code_room = n_codes + ROOM_STEP;
    cells->widths = bk_grow(context, cells->widths, splitter->row_room, sizeof(uint32_t));
    cells->codes = bk_grow(context, cells->codes, splitter->code_room, sizeof(int32_t));
    return bk_poll(context);
}

/* Returns the row's line end, or NULL as `unquote` gives no mark. */
BK_INLINE char *split_row(bool keeps_all, bk_row_splitter *splitter, const bk_window *window, scanner *scan, char *at) {
    bk_cells *cells = &splitter->cells;
    uint64_t first = cells->n_codes, n_kept = keeps_all ? 0 : splitter->n_kept;
    if ((cells->n_rows == splitter->row_room || first + n_kept > splitter->code_room) &&
        !make_room(splitter, first + n_kept))
        return NULL;
    for (uint32_t place = 0; place < n_kept; place++) cells->codes[first + place] = -1;
    for (uint32_t column = 0, width = 0;; column++) {
        cell found = next_cell(splitter, window, scan, at);
        if (BK_UNLIKELY(!found.mark)) return NULL;
        bk_text text = {found.start, (uint32_t)(found.end - found.start), 0};
        if (text.size) width = column + 1;
        if (keeps_all && BK_UNLIKELY(first + column >= splitter->code_room) && !make_room(splitter, first + column))
            return NULL;
        if (keeps_all || (column < splitter->n_places && splitter->places[column] >= 0)) {
            int32_t code = text.size ? bk_code_of(&splitter->numbering, text) : -1;
            if (BK_UNLIKELY(text.size && code < 0)) return NULL;
            cells->codes[first + (keeps_all ? column : (uint32_t)splitter->places[column])] = code;
        }
        if (*found.mark != scan->separator) {
            if (splitter->keeps_padding) width = column + 1;
            cells->widths[cells->n_rows++] = width;
            cells->n_codes += keeps_all ? width : n_kept;
            return found.mark;
        }
        at = found.mark + 1;
    }
}

char *bk_split_rows(bk_row_splitter *splitter, bk_window window, const char *stop) {
    scanner scan = {.separator = splitter->separator};
    char *at = window.start;
    scan_from(&scan, at);
    while (at < stop) {
        uint64_t n_breaks = splitter->cells.n_breaks;
        char *first = at;
        if (BK_UNLIKELY(!memcmp(at, "\xEF\xBB\xBF", 3))) first += 3; /* joined files keep their byte-order marks */
        char *end = splitter->places ? split_row(false, splitter, &window, &scan, first)
                                     : split_row(true, splitter, &window, &scan, first);
        if (!end) {
            splitter->cells.n_breaks = n_breaks;
            return bk_running(splitter->numbering.context) ? at : NULL;
        }
        at = bk_next_line(end);
        if (at > end + 1) next_mark(&scan);
    }
    return BK_MIN(at, window.end);
}
