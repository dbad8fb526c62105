#include <string.h>

#include "base/tasks.h"
#include "rules/records.h"

enum {
    /* Long stretches keep two workers from faulting in the same huge page. */
    RULES_PER_TASK = 1 << 20,
    NANOSECONDS_PER_RULE = 6,
    STRIDE = 16,
};

typedef struct expansion {
    bk_context *context;
    const bk_itemsets *itemsets;
    const uint32_t *item_counts;
    bk_chunk **chunks;
    uint64_t *first_consequent_codes; /* by chunk */
    size_t n_chunks, n_tasks;
    bk_rules *out;
} expansion;

/* Where the next rule goes, and where a copy may not reach: past the itemsets, or into the next chunk's antecedents,
 * which another worker may be writing. */
typedef struct cursor {
    uint64_t rule, consequent;
    char *antecedent;
    const char *antecedents_end, *itemsets_end;
} cursor;

/* Fixed-size copies need no call, and mostly no branch. Unless `exact`, they may run a stride too far. */
BK_INLINE char *copy(bool exact, char *to, const char *from, size_t bytes) {
    memcpy(to, from, exact ? bytes : STRIDE);
    for (size_t done = STRIDE; !exact && done < bytes; done += STRIDE) memcpy(to + done, from + done, STRIDE);
    return to + bytes;
}

/* Two passes, each with few enough columns to keep its pointers in registers. */
BK_INLINE const uint32_t *expand_run(uint32_t width, const expansion *job, const uint32_t *record, cursor *at) {
    const bk_rules *out = job->out;
    const uint32_t *pairs = record + BK_HEAD_WORDS, *item_counts = job->item_counts;
    const int64_t *offsets = job->itemsets->items.offsets + record[0], *row_counts = job->itemsets->counts + record[0];
    const char *codes = job->itemsets->items.codes, *start = out->antecedents.codes, *end = at->antecedents_end;
    char *to = at->antecedent, *consequents = (char *)out->consequents.codes + at->consequent * width;
    int64_t *ends = out->antecedents.offsets + at->rule + 1;
    size_t n_rules = record[2];
    const char *last_row_end = codes + offsets[bk_place_row(pairs[2 * n_rules - 2]) + 1] * width;
    if (at->itemsets_end - last_row_end < STRIDE * width) end = to;
    for (size_t i = 0; i < n_rules; i++) {
        size_t row = bk_place_row(pairs[2 * i]), before = bk_place_position(pairs[2 * i]) * width;
        size_t bytes = (size_t)(offsets[row + 1] - offsets[row] - 1) * width;
        const char *from = codes + offsets[row] * width;
        memcpy(consequents + i * width, from + before, width);
        if (BK_UNLIKELY(bytes > STRIDE * width || end - to < 2 * STRIDE * width)) {
            copy(true, copy(true, to, from, before), from + before + width, bytes - before);
        } else {
            memcpy(to, from, STRIDE * width);
            memcpy(to + before, from + before + width, STRIDE * width);
        }
        to += bytes;
        ends[i] = (int64_t)((size_t)(to - start) / width);
    }
    int64_t *counts = out->counts + at->rule, first_code = (int64_t)at->consequent;
    uint32_t *left = out->antecedent_counts + at->rule, *right = out->consequent_counts + at->rule;
    ends = out->consequents.offsets + at->rule + 1;
    for (size_t i = 0; i < n_rules; i++) {
        counts[i] = row_counts[bk_place_row(pairs[2 * i])];
        left[i] = pairs[2 * i + 1];
        right[i] = item_counts[bk_code_at(consequents, width, i)];
        ends[i] = first_code + (int64_t)i + 1;
    }
    at->antecedent = to;
    at->rule += n_rules;
    at->consequent += n_rules;
    return pairs + 2 * n_rules;
}

BK_INLINE void deal_codes(uint32_t width, bool exact, const char *from, size_t size, const uint32_t *mask,
                          void *consequents, cursor *at) {
    size_t done = 0;
    for (size_t first = 0; first < size; first += 32) {
        for (uint32_t bits = *mask++; bits; bits &= bits - 1) {
            size_t position = first + (size_t)__builtin_ctz(bits);
            at->antecedent = copy(exact, at->antecedent, from + done * width, (position - done) * width);
            bk_set_code(consequents, width, at->consequent++, bk_code_at(from, width, position));
            done = position + 1;
        }
    }
    at->antecedent = copy(exact, at->antecedent, from + done * width, (size - done) * width);
}

BK_INLINE const uint32_t *expand_rule(uint32_t width, const bk_itemsets *itemsets, const bk_rules *out,
                                      const uint32_t *record, cursor *at) {
    uint32_t size = bk_row_size(&itemsets->items, record[0]);
    const char *from = (const char *)itemsets->items.codes + itemsets->items.offsets[record[0]] * width;
    ptrdiff_t reach = (ptrdiff_t)size * width + STRIDE;
    if (BK_UNLIKELY(at->antecedents_end - at->antecedent < reach || at->itemsets_end - from < reach))
        deal_codes(width, true, from, size, record + BK_HEAD_WORDS, out->consequents.codes, at);
    else
        deal_codes(width, false, from, size, record + BK_HEAD_WORDS, out->consequents.codes, at);
    out->counts[at->rule] = itemsets->counts[record[0]];
    out->antecedent_counts[at->rule] = record[1];
    out->consequent_counts[at->rule++] = record[2];
    out->antecedents.offsets[at->rule] = (int64_t)((size_t)(at->antecedent - (char *)out->antecedents.codes) / width);
    out->consequents.offsets[at->rule] = (int64_t)at->consequent;
    return record + BK_HEAD_WORDS + bk_mask_words(size);
}

BK_INLINE void expand_chunk(uint32_t width, const expansion *job, size_t index) {
    const bk_chunk *chunk = job->chunks[index];
    const bk_itemsets itemsets = *job->itemsets;
    const bk_rules out = *job->out;
    cursor at = {.rule = chunk->first_row, .consequent = job->first_consequent_codes[index]};
    at.antecedent = (char *)out.antecedents.codes + (chunk->first_code - at.consequent) * width;
    at.antecedents_end = at.antecedent + (chunk->n_codes - chunk->words[0]) * width;
    at.itemsets_end = (const char *)itemsets.items.codes + itemsets.items.offsets[itemsets.items.n_rows] * width;
    for (const uint32_t *record = chunk->words + 1, *end = chunk->words + chunk->n_words; record < end;)
        record = record[1] ? expand_rule(width, &itemsets, &out, record, &at) : expand_run(width, job, record, &at);
}

/* Chunks differ in size, so tasks share out the rules. */
static size_t first_chunk_of(const expansion *job, uint64_t task) {
    uint64_t rule = bk_part_start(job->out->antecedents.n_rows, job->n_tasks, task);
    size_t low = 0;
    for (size_t high = job->n_chunks; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (job->chunks[middle]->first_row < rule)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void expand_chunks(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const expansion *job = state;
    if (!task) job->out->antecedents.offsets[0] = job->out->consequents.offsets[0] = 0;
    size_t end = first_chunk_of(job, task + 1);
    for (size_t index = first_chunk_of(job, task); index < end && bk_poll(job->context); index++)
        BK_FOR_WIDTH(job->itemsets->items.code_width, expand_chunk, job, index);
}

typedef struct column {
    char *block;
    uint64_t bytes;
} column;

static void touch_column(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const column *touched = (const column *)state + task;
    bk_touch_pages(touched->block, touched->bytes, 1, 0);
}

/* In a result of middling size all workers would start in the same huge pages and each clear them, so they first
 * share out the columns. */
static bool allocate_columns(const bk_chunks *chunks, uint64_t n_consequent_codes, uint32_t width, uint32_t n_workers,
                             bk_rules *out) {
    uint64_t n_rules = chunks->n_rows;
    column columns[] = {
        {.bytes = (n_rules + 1) * sizeof(int64_t)}, {.bytes = (chunks->n_codes - n_consequent_codes) * width},
        {.bytes = (n_rules + 1) * sizeof(int64_t)}, {.bytes = n_consequent_codes * width},
        {.bytes = n_rules * sizeof(int64_t)},       {.bytes = n_rules * sizeof(uint32_t)},
        {.bytes = n_rules * sizeof(uint32_t)},
    };
    size_t n_columns = sizeof columns / sizeof *columns;
    for (size_t i = 0; i < n_columns; i++)
        if (!(columns[i].block = bk_alloc(chunks->context, columns[i].bytes, 1))) return false;
    *out = (bk_rules){
        .antecedents = {n_rules, (int64_t *)columns[0].block, columns[1].block, width},
        .consequents = {n_rules, (int64_t *)columns[2].block, columns[3].block, width},
        .counts = (int64_t *)columns[4].block,
        .antecedent_counts = (uint32_t *)columns[5].block,
        .consequent_counts = (uint32_t *)columns[6].block,
    };
    bool middling = n_workers > 1 && n_rules / n_workers < BK_HUGE_PAGE / sizeof(uint32_t);
    return !middling || bk_run_tasks(chunks->context, n_workers, n_columns, touch_column, columns);
}

bool bk_expand_rules(bk_chunks *chunks, const bk_itemsets *itemsets, const uint32_t *item_counts, bk_rules *out) {
    bk_context *context = chunks->context;
    expansion job = {.context = context, .itemsets = itemsets, .item_counts = item_counts, .out = out};
    if (!(job.chunks = bk_chunks_finish(chunks, &job.n_chunks))) return false;
    if (!(job.first_consequent_codes = BK_NEW(context, uint64_t, job.n_chunks))) return false;
    uint64_t n_consequent_codes = 0;
    for (size_t index = 0; index < job.n_chunks; index++) {
        job.first_consequent_codes[index] = n_consequent_codes;
        n_consequent_codes += job.chunks[index]->words[0];
    }
    uint32_t n_workers = bk_workers_for(context, (double)chunks->n_rows * NANOSECONDS_PER_RULE);
    job.n_tasks = n_workers * (1 + chunks->n_rows / n_workers / RULES_PER_TASK);
    bk_phase(context, "write rules", job.n_tasks);
    return allocate_columns(chunks, n_consequent_codes, itemsets->items.code_width, n_workers, out) &&
           bk_run_tasks(context, n_workers, job.n_tasks, expand_chunks, &job);
}
