#include "rules/row_rules.h"

#include <string.h>

#include "base/tasks.h"
#include "rules/records.h"
#include "rules/splitter.h"

enum { TASKS_PER_WORKER = 32, MOST_ROWS_PER_TASK = 2048, STRIDE = 16 };

/* The record of one rule. */
typedef struct split {
    uint32_t row, antecedent_count, consequent_count, in_consequent[];
} split;

typedef struct generator {
    bk_writer writer;
    bk_splitter *splitter;
    uint32_t *items;
    uint32_t row;
} generator;

typedef struct generation {
    bk_context *context;
    const bk_itemsets *itemsets;
    const bk_rule_query *query;
    bk_subset_source source;
    uint32_t longest, n_workers;
    uint64_t rows_per_task;
    bk_chunks chunks;
    generator *generators;
    _Atomic bool lacked_count;
} generation;

static size_t words_of_split(uint32_t n_items) { return sizeof(split) / sizeof(uint32_t) + bk_mask_words(n_items); }

static bool record_rule(void *state, const bk_rule *rule) {
    generator *self = state;
    if (BK_UNLIKELY(rule->count > BK_MIN(rule->antecedent_count, rule->consequent_count)))
        return bk_fail(self->writer.chunks->context, BK_INVALID,
                       "an itemset has a higher count than its subset, so these itemsets are not from this data");
    split *record =
        (split *)bk_add_record(&self->writer, words_of_split(rule->n_items), 1, rule->n_items, rule->consequent_size);
    if (!record) return false;
    *record = (split){self->row, rule->antecedent_count, rule->consequent_count};
    for (uint32_t word = 0; word < bk_mask_words(rule->n_items); word++)
        record->in_consequent[word] = rule->in_consequent[word];
    return true;
}

static void split_rows(void *state, uint64_t task, uint32_t worker) {
    generation *job = state;
    generator *self = &job->generators[worker];
    uint64_t row = task * job->rows_per_task, end = BK_MIN(row + job->rows_per_task, job->itemsets->items.n_rows);
    for (; row < end && !atomic_load_explicit(&job->lacked_count, memory_order_relaxed); row++) {
        self->row = (uint32_t)row;
        uint32_t size = bk_read_row(&job->itemsets->items, row, self->items);
        if (bk_split(self->splitter, self->items, size, (uint32_t)job->itemsets->counts[row])) continue;
        if (bk_splitter_lacked_count(self->splitter)) job->lacked_count = true;
        return;
    }
}

static bool record_rules(generation *job) {
    bk_context *context = job->context;
    uint64_t n_rows = job->itemsets->items.n_rows, n_tasks = (n_rows + job->rows_per_task - 1) / job->rows_per_task;
    bk_phase(context, "rules", n_tasks);
    bk_rule_chunks_init(&job->chunks, context, job->itemsets->items.code_width);
    job->lacked_count = false;
    bk_writer **writers = BK_NEW(context, bk_writer *, job->n_workers);
    for (uint32_t worker = 0; bk_running(context) && worker < job->n_workers; worker++) {
        generator *self = &job->generators[worker];
        *self = (generator){
            .splitter = bk_splitter_create(context, job->query, &job->source, job->longest, record_rule, self),
            .items = BK_NEW(context, uint32_t, job->longest),
        };
        bk_writer_init(writers[worker] = &self->writer, &job->chunks);
    }
    if (!bk_running(context) || !bk_run_ordered_tasks(writers, job->n_workers, n_tasks, split_rows, job)) return false;
    for (uint32_t worker = 0; worker < job->n_workers; worker++) {
        bk_splitter_free(job->generators[worker].splitter);
        bk_free(context, job->generators[worker].items);
    }
    return true;
}

/* A counter costs a pass over the baskets, so it is made only once a count is seen to be lacking. */
static bool record_counting_if_needed(generation *job, const bk_transactions *transactions) {
    bk_context *context = job->context;
    if (!record_rules(job)) return false;
    if (!job->lacked_count) return true;
    if (!transactions)
        return bk_fail(context, BK_INVALID, "some rules need the count of an itemset that is not among those given");
    for (uint32_t worker = 0; worker < job->n_workers; worker++) bk_writer_free(&job->generators[worker].writer);
    bk_counter *counter = bk_counter_create_for(context, transactions, &job->itemsets->items);
    job->source.counter = counter;
    if (!counter || !record_rules(job)) return false;
    bk_counter_free(context, counter);
    return true;
}

/* Fixed-size copies need no call, and mostly no branch. Unless `exact`, they may run a stride too far. */
BK_INLINE void copy_left(uint32_t width, bool exact, const char *from, size_t n_codes, bk_rule_cursor *at) {
    char *to = (char *)at->out->antecedents.codes + at->antecedent * width;
    size_t bytes = n_codes * width;
    memcpy(to, from, exact ? bytes : STRIDE);
    for (size_t done = STRIDE; !exact && done < bytes; done += STRIDE) memcpy(to + done, from + done, STRIDE);
    at->antecedent += n_codes;
}

BK_INLINE void deal_codes(uint32_t width, bool exact, const char *from, size_t size, const uint32_t *mask,
                          bk_rule_cursor *at) {
    size_t done = 0;
    for (size_t first = 0; first < size; first += 32) {
        for (uint32_t bits = *mask++; bits; bits &= bits - 1) {
            size_t position = first + (size_t)__builtin_ctz(bits);
            copy_left(width, exact, from + done * width, position - done, at);
            bk_set_code(at->out->consequents.codes, width, at->consequent++, bk_code_at(from, width, position));
            done = position + 1;
        }
    }
    copy_left(width, exact, from + done * width, size - done, at);
}

BK_INLINE void expand_splits(uint32_t width, bk_itemsets itemsets, const bk_chunk *chunk, bk_rule_cursor at) {
    const bk_rules out = *at.out;
    at.out = &out;
    const uint64_t n_codes = (uint64_t)itemsets.items.offsets[itemsets.items.n_rows];
    for (const uint32_t *next = bk_records_of(chunk), *end = chunk->words + chunk->n_words; next < end;) {
        const split *record = (const split *)next;
        uint32_t size = bk_row_size(&itemsets.items, record->row);
        uint64_t start = (uint64_t)itemsets.items.offsets[record->row];
        const char *from = (const char *)itemsets.items.codes + start * width;
        if (BK_UNLIKELY(BK_MIN(at.antecedents_end - at.antecedent, n_codes - start) < size + STRIDE))
            deal_codes(width, true, from, size, record->in_consequent, &at);
        else
            deal_codes(width, false, from, size, record->in_consequent, &at);
        out.counts[at.rule] = itemsets.counts[record->row];
        out.antecedent_counts[at.rule] = record->antecedent_count;
        out.consequent_counts[at.rule++] = record->consequent_count;
        out.antecedents.offsets[at.rule] = (int64_t)at.antecedent;
        out.consequents.offsets[at.rule] = (int64_t)at.consequent;
        next += words_of_split(size);
    }
}

static void expand_chunk(const void *state, const bk_chunk *chunk, bk_rule_cursor *at) {
    const bk_itemsets *itemsets = state;
    BK_FOR_WIDTH(itemsets->items.code_width, expand_splits, *itemsets, chunk, *at);
}

bool bk_split_row_by_row(bk_context *context, const bk_itemsets *itemsets, uint32_t longest, const bk_origin *origin,
                         bool all_closed, const bk_rule_query *query, bk_rules *out, bool *lacked_count) {
    const bk_lists *rows = &itemsets->items;
    bk_index index;
    generation job = {.context = context, .itemsets = itemsets, .query = query, .longest = longest};
    job.source = (bk_subset_source){.n_baskets = origin->n_baskets,
                                    .item_counts = origin->item_counts,
                                    .index = &index,
                                    .row_counts = itemsets->counts,
                                    .all_closed = all_closed};
    /* One long itemset may be as much work as thousands of short ones, so tasks may be as small as a row. */
    double n_codes = (double)(rows->offsets[rows->n_rows] - rows->offsets[0]);
    job.n_workers = bk_workers_for(context, n_codes * (50 + origin->n_baskets / 256.0));
    job.rows_per_task = BK_MAX(1, BK_MIN(rows->n_rows / job.n_workers / TASKS_PER_WORKER, MOST_ROWS_PER_TASK));
    if (!(job.generators = BK_NEW(context, generator, job.n_workers)) || !bk_index_build(context, rows, &index))
        return false;
    bool recorded = record_counting_if_needed(&job, origin->transactions);
    if (lacked_count) *lacked_count = job.lacked_count && !origin->transactions;
    bk_index_free(context, &index);
    return recorded && bk_expand_rules(&job.chunks, expand_chunk, itemsets, false, out);
}
