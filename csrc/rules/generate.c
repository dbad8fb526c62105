#include "rules/generate.h"

#include <string.h>

#include "base/tasks.h"
#include "rules/records.h"
#include "rules/singles.h"
#include "rules/thresholds.h"

enum { TASKS_PER_WORKER = 32, MOST_ROWS_PER_TASK = 16 * BK_BATCH_ROWS };

typedef struct generator {
    bk_writer writer;
    struct generation *job;
    bk_splitter *splitter;
    uint32_t *items;
    uint32_t row;
    /* One-item consequents wait here, so that those of many rows share one record. */
    uint32_t batch_row;
    const bk_single *unrecorded, *through_row;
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

static bool record_singles(generator *self) {
    const generation *job = self->job;
    const bk_lists *rows = &job->itemsets->items;
    const bk_single *singles = self->unrecorded;
    uint32_t n_singles = (uint32_t)(self->through_row - singles), n_codes = 0;
    self->unrecorded = self->through_row;
    bk_single lifted[BK_BATCH_CODES];
    if (job->query->min_lift > 0) {
        uint32_t n_lifted = 0;
        for (uint32_t i = 0; i < n_singles; i++) {
            uint32_t row = self->batch_row + bk_place_row(singles[i].place);
            uint32_t item = bk_code_at(rows->codes, rows->code_width,
                                       (uint64_t)rows->offsets[row] + bk_place_position(singles[i].place));
            lifted[n_lifted] = singles[i];
            n_lifted += bk_lift((uint32_t)job->itemsets->counts[row], singles[i].antecedent_count,
                                job->source.item_counts[item], job->source.n_baskets) >= job->query->min_lift;
        }
        singles = lifted;
        n_singles = n_lifted;
    }
    if (!n_singles) return true;
    for (uint32_t i = 0; i < n_singles; i++)
        n_codes += bk_row_size(rows, self->batch_row + bk_place_row(singles[i].place));
    uint32_t *record = bk_add_record(&self->writer, BK_HEAD_WORDS + 2 * n_singles, n_singles, n_codes, n_singles);
    if (!record) return false;
    record[0] = self->batch_row;
    record[1] = 0;
    record[2] = n_singles;
    memcpy(record + BK_HEAD_WORDS, singles, n_singles * sizeof *singles);
    return true;
}

static bool record_rule(void *state, const bk_rule *rule) {
    generator *self = state;
    if (self->unrecorded != self->through_row && !record_singles(self)) return false;
    if (BK_UNLIKELY(rule->count > BK_MIN(rule->antecedent_count, rule->consequent_count)))
        return bk_fail(self->job->context, BK_INVALID,
                       "an itemset has a higher count than its subset, so these itemsets are not from this data");
    return bk_record_rule(&self->writer, self->row, rule);
}

/* `singles` to `end` are those of one row. */
static bool split_further(generator *self, const bk_single *singles, const bk_single *end) {
    const bk_itemsets *itemsets = self->job->itemsets;
    uint32_t positions[BK_LONGEST_COMPLETE], counts[BK_LONGEST_COMPLETE], n_singles = (uint32_t)(end - singles);
    for (uint32_t i = 0; i < n_singles; i++) {
        positions[i] = bk_place_position(singles[i].place);
        counts[i] = singles[i].antecedent_count;
    }
    self->row = self->batch_row + bk_place_row(singles->place);
    self->through_row = end;
    uint32_t size = bk_read_row(&itemsets->items, self->row, self->items);
    return bk_split_further(self->splitter, self->items, size, (uint32_t)itemsets->counts[self->row], positions, counts,
                            n_singles);
}

static bool split_batch(generator *self, uint32_t first_row, uint32_t n_rows) {
    const generation *job = self->job;
    bk_singles found;
    bk_find_singles(job->source.complete, job->itemsets, first_row, n_rows, job->query, job->source.n_baskets, &found);
    self->batch_row = first_row;
    self->unrecorded = found.singles;
    if (job->query->max_consequent != 1) {
        bk_span spans[BK_BATCH_ROWS + 1];
        uint32_t n_spans = bk_find_growing_rows(&found, job->itemsets->counts + first_row, n_rows, spans);
        for (uint32_t i = 0; i < n_spans; i++)
            if (!split_further(self, found.singles + spans[i].start, found.singles + spans[i].end)) return false;
    }
    self->through_row = found.singles + found.n_singles;
    return record_singles(self);
}

static void split_rows(void *state, uint64_t task, uint32_t worker) {
    generation *job = state;
    generator *self = &job->generators[worker];
    uint64_t row = task * job->rows_per_task, end = BK_MIN(row + job->rows_per_task, job->itemsets->items.n_rows);
    if (job->source.complete && !job->query->sides) {
        for (; row < end; row += BK_BATCH_ROWS)
            if (!split_batch(self, (uint32_t)row, (uint32_t)BK_MIN(end - row, BK_BATCH_ROWS))) return;
        return;
    }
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
    bk_chunks_init(&job->chunks, context);
    job->chunks.bytes_per_row = BK_BYTES_PER_RULE;
    job->chunks.bytes_per_code = job->itemsets->items.code_width;
    job->lacked_count = false;
    bk_writer **writers = BK_NEW(context, bk_writer *, job->n_workers);
    for (uint32_t worker = 0; bk_running(context) && worker < job->n_workers; worker++) {
        generator *self = &job->generators[worker];
        *self = (generator){
            .job = job,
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

static bool record_from_complete(generation *job, uint32_t n_items) {
    bk_count_table table;
    job->source.complete = &table;
    if (!bk_count_table_build(job->context, job->itemsets, n_items, job->longest, &table) || !record_rules(job))
        return false;
    bk_count_table_free(job->context, &table);
    job->source.complete = NULL;
    return true;
}

/* A counter costs a pass over the baskets, so it is made only once a count is seen to be lacking. */
static bool record_from_partial(generation *job, const bk_transactions *transactions) {
    bk_context *context = job->context;
    bk_index index;
    job->source.index = &index;
    job->source.row_counts = job->itemsets->counts;
    if (!bk_index_build(context, &job->itemsets->items, &index) || !record_rules(job)) return false;
    if (job->lacked_count && transactions) {
        for (uint32_t worker = 0; worker < job->n_workers; worker++) bk_writer_free(&job->generators[worker].writer);
        bk_counter *counter = bk_counter_create_for(context, transactions, &job->itemsets->items);
        job->source.counter = counter;
        if (!counter || !record_rules(job)) return false;
        bk_counter_free(context, counter);
    }
    bk_index_free(context, &index);
    job->source.index = NULL;
    return !job->lacked_count ||
           bk_fail(context, BK_INVALID, "some rules need the count of an itemset that is not among those given");
}

/* One long itemset may be as much work as thousands of short ones. */
static void plan_tasks(generation *job, bool complete) {
    const bk_lists *rows = &job->itemsets->items;
    double nanoseconds_per_code = complete ? 4 : 50 + job->source.n_baskets / 256.0;
    double n_codes = (double)(rows->offsets[rows->n_rows] - rows->offsets[0]);
    job->n_workers = bk_workers_for(job->context, n_codes * nanoseconds_per_code);
    uint64_t fewest = complete && !job->context->settings.always_split ? BK_BATCH_ROWS : 1;
    job->rows_per_task = BK_MAX(fewest, BK_MIN(rows->n_rows / job->n_workers / TASKS_PER_WORKER, MOST_ROWS_PER_TASK));
}

/* Excluded items and a largest size take away no subset of what they leave. */
static bool keeps_subsets(const bk_query *query) {
    return query && !query->containing.n_items && !query->focus.n_items && query->min_size <= 1;
}

/* Every subset of a generator is a generator. */
bool bk_holds_all_subsets(const bk_query *query) {
    return keeps_subsets(query) && (query->kind == BK_FREQUENT || query->kind == BK_GENERATORS);
}

/* This tells the user which threshold emptied a result. */
static void record_splittable(bk_context *context, const bk_lists *rows) {
    uint64_t n_splittable = 0;
    for (uint64_t row = 0; row < rows->n_rows; row++) n_splittable += bk_row_size(rows, row) > 1;
    bk_record(context, "n_itemsets", BK_STAT_TOTAL, (double)n_splittable);
}

bool bk_generate_rules(bk_context *context, const bk_itemsets *itemsets, uint32_t longest, const bk_origin *origin,
                       const bk_rule_query *query, bk_rules *out, bool *lacked_count) {
    generation job = {.context = context, .itemsets = itemsets, .query = query, .longest = longest};
    job.source = (bk_subset_source){.n_baskets = origin->n_baskets,
                                    .item_counts = origin->item_counts,
                                    .all_closed = keeps_subsets(origin->query) && origin->query->kind == BK_CLOSED};
    bk_phase(context, "index", 0);
    if (!bk_check_row_count(context, itemsets->items.n_rows)) return false;
    bool complete = origin->item_counts && bk_holds_all_subsets(origin->query);
    plan_tasks(&job, complete);
    if (!(job.generators = BK_NEW(context, generator, job.n_workers))) return false;
    bool recorded =
        complete ? record_from_complete(&job, origin->n_items) : record_from_partial(&job, origin->transactions);
    if (lacked_count) *lacked_count = job.lacked_count && !origin->transactions;
    if (recorded && !job.chunks.n_rows) record_splittable(context, &itemsets->items);
    return recorded && bk_expand_rules(&job.chunks, itemsets, origin->item_counts, out);
}
