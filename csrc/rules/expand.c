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

/* Where the next rule goes. Offsets count codes. */
typedef struct cursor {
    uint64_t rule, antecedent, consequent;
    uint64_t antecedents_end; /* of this chunk: beyond it another worker may be writing */
} cursor;

/* Fixed-size copies need no call, and for most rows no branch. They may run up to a stride too far. */
BK_INLINE void copy_in_strides(char *to, const char *from, size_t bytes) {
    memcpy(to, from, STRIDE);
    for (size_t done = STRIDE; BK_UNLIKELY(done < bytes); done += STRIDE) memcpy(to + done, from + done, STRIDE);
}

BK_INLINE const uint32_t *expand_run(uint32_t width, const expansion *job, const uint32_t *record, cursor *at) {
    const int64_t *offsets = job->itemsets->items.offsets + record[0], *counts = job->itemsets->counts + record[0];
    const char *codes = job->itemsets->items.codes;
    const uint32_t *item_counts = job->item_counts, *pair = record + BK_HEAD_WORDS, *end = pair + 2 * record[2];
    const bk_rules out = *job->out;
    cursor next = *at;
    for (; pair < end; pair += 2, next.rule++) {
        size_t row = bk_place_row(pair[0]), position = bk_place_position(pair[0]);
        const char *from = codes + offsets[row] * width;
        char *to = (char *)out.antecedents.codes + next.antecedent * width;
        size_t size = (size_t)(offsets[row + 1] - offsets[row]) - 1;
        size_t before = position * width, after = (size - position) * width;
        uint32_t item = bk_code_at(from, width, position);
        next.antecedent += size;
        if (BK_UNLIKELY(next.antecedent + STRIDE > next.antecedents_end)) {
            memcpy(to, from, before);
            memcpy(to + before, from + before + width, after);
        } else {
            copy_in_strides(to, from, before);
            copy_in_strides(to + before, from + before + width, after);
        }
        bk_set_code(out.consequents.codes, width, next.consequent++, item);
        out.antecedents.offsets[next.rule + 1] = (int64_t)next.antecedent;
        out.consequents.offsets[next.rule + 1] = (int64_t)next.consequent;
        out.counts[next.rule] = counts[row];
        out.antecedent_counts[next.rule] = pair[1];
        out.consequent_counts[next.rule] = item_counts[item];
    }
    *at = next;
    return end;
}

BK_INLINE const uint32_t *expand_rule(uint32_t width, const bk_itemsets *itemsets, const bk_rules *out,
                                      const uint32_t *record, cursor *at) {
    uint32_t size = bk_row_size(&itemsets->items, record[0]);
    const char *from = (const char *)itemsets->items.codes + itemsets->items.offsets[record[0]] * width;
    char *left = (char *)out->antecedents.codes + at->antecedent * width;
    char *right = (char *)out->consequents.codes + at->consequent * width;
    const uint32_t *mask = record + BK_HEAD_WORDS;
    for (uint32_t first = 0; first < size; first += 32) {
        uint32_t bits = *mask++;
        for (uint32_t i = first; i < BK_MIN(size, first + 32); i++, bits >>= 1) {
            size_t step = (bits & 1) * width;
            uintptr_t to = (uintptr_t)left ^ (((uintptr_t)left ^ (uintptr_t)right) & -(uintptr_t)(bits & 1));
            memcpy((char *)to, from + (size_t)i * width, width);
            right += step;
            left += width - step;
        }
    }
    at->antecedent = (uint64_t)(left - (char *)out->antecedents.codes) / width;
    at->consequent = (uint64_t)(right - (char *)out->consequents.codes) / width;
    out->counts[at->rule] = itemsets->counts[record[0]];
    out->antecedent_counts[at->rule] = record[1];
    out->consequent_counts[at->rule++] = record[2];
    out->antecedents.offsets[at->rule] = (int64_t)at->antecedent;
    out->consequents.offsets[at->rule] = (int64_t)at->consequent;
    return mask;
}

BK_INLINE void expand_chunk(uint32_t width, const expansion *job, size_t index) {
    const bk_chunk *chunk = job->chunks[index];
    const bk_itemsets itemsets = *job->itemsets;
    const bk_rules out = *job->out;
    cursor at = {.rule = chunk->first_row, .consequent = job->first_consequent_codes[index]};
    at.antecedent = chunk->first_code - at.consequent;
    at.antecedents_end = at.antecedent + chunk->n_codes - chunk->words[0];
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
    size_t end = first_chunk_of(job, task + 1);
    for (size_t index = first_chunk_of(job, task); index < end && bk_poll(job->context); index++)
        BK_FOR_WIDTH(job->itemsets->items.code_width, expand_chunk, job, index);
}

bool bk_expand_rules(bk_chunks *chunks, const bk_itemsets *itemsets, const uint32_t *item_counts, bk_rules *out) {
    bk_context *context = chunks->context;
    expansion job = {.context = context, .itemsets = itemsets, .item_counts = item_counts, .out = out};
    if (!(job.chunks = bk_chunks_finish(chunks, &job.n_chunks))) return false;
    if (!(job.first_consequent_codes = BK_NEW(context, uint64_t, job.n_chunks))) return false;
    uint64_t n_rules = chunks->n_rows, n_consequent_codes = 0;
    for (size_t index = 0; index < job.n_chunks; index++) {
        job.first_consequent_codes[index] = n_consequent_codes;
        n_consequent_codes += job.chunks[index]->words[0];
    }
    uint32_t width = itemsets->items.code_width;
    if (!bk_lists_alloc(context, n_rules, chunks->n_codes - n_consequent_codes, width, &out->antecedents) ||
        !bk_lists_alloc(context, n_rules, n_consequent_codes, width, &out->consequents) ||
        !(out->counts = BK_NEW(context, int64_t, n_rules)) ||
        !(out->antecedent_counts = BK_NEW(context, uint32_t, n_rules)) ||
        !(out->consequent_counts = BK_NEW(context, uint32_t, n_rules)))
        return false;
    uint32_t n_workers = bk_workers_for(context, (double)n_rules * NANOSECONDS_PER_RULE);
    job.n_tasks = n_workers * (1 + n_rules / n_workers / RULES_PER_TASK);
    bk_phase(context, "write rules", job.n_tasks);
    return bk_run_tasks(context, n_workers, job.n_tasks, expand_chunks, &job);
}
