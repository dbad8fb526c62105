#include "engine/engine.h"

#include <math.h>

#include "base/tasks.h"
#include "engine/search.h"

static bool check_items(bk_context *context, const bk_transactions *transactions, bk_items items) {
    if (items.n_items && !items.items) return bk_fail(context, BK_INVALID, "a list of items in the query is NULL");
    for (uint32_t i = 0; i < items.n_items; i++)
        if (items.items[i] >= transactions->n_items)
            return bk_fail(context, BK_INVALID, "the query names item %u, but there are %u", items.items[i],
                           transactions->n_items);
    return true;
}

bool bk_check_query(bk_context *context, const bk_transactions *transactions, const bk_query *query) {
    if (!query->min_count) return bk_fail(context, BK_INVALID, "min_count must be at least 1");
    if ((unsigned)query->kind > BK_GENERATORS)
        return bk_fail(context, BK_INVALID, "kind %d is unknown", (int)query->kind);
    return check_items(context, transactions, query->containing) &&
           check_items(context, transactions, query->excluding) && check_items(context, transactions, query->focus);
}

/* A guess at the search's length, good enough to keep tiny ones on one thread. */
static double likely_nanoseconds(const bk_frame *root) {
    double n_entries = 0;
    for (uint32_t i = 0; i < root->n_candidates; i++) n_entries += bk_count_of(root->columns[i]);
    return n_entries ? n_entries * exp2(fmin(n_entries / root->count / 2, 64)) : 0;
}

static bool run(bk_search_job *job, const bk_transactions *transactions, const bk_destination *destination) {
    bk_context *context = job->context;
    const bk_query *query = job->query;
    if (!bk_check_query(context, transactions, query)) return false;
    bk_phase(context, "prepare", 0);
    void *before_rows = bk_alloc(context, 0, 0);
    if (!before_rows) return false;
    if (!bk_plant_root(job, transactions)) return false;
    if (query->kind == BK_GENERATORS && !(job->counter = bk_counter_create(context, transactions, query->min_count)))
        return false;
    void *after_rows = bk_alloc(context, 0, 0);
    if (!after_rows) return false;

    uint32_t n_workers = bk_workers_for(context, likely_nanoseconds(&job->root));
    if (job->visitor) n_workers = BK_MIN(n_workers, BK_MAX(job->visitor->n_workers, 1));
    job->streams = destination->mode == BK_SINK_STREAM;
    job->sink = bk_sink_open(context, destination, transactions->n_items, transactions->longest, query->min_size,
                             query->max_size, n_workers);
    if (!job->sink || !BK_DISPATCH(context, bk_walk)(job, n_workers)) return false;
    bk_free_between(context, before_rows, after_rows);
    return bk_sink_close(job->sink);
}

bool bk_search(bk_context *context, const bk_transactions *transactions, const bk_query *query,
               const bk_destination *destination) {
    bk_search_job job = {.context = context, .query = query};
    return run(&job, transactions, destination);
}

bool bk_search_families(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                        bk_visitor *visitor) {
    bk_query raised = *query;
    if (query->kind != BK_MAXIMAL && query->min_count) raised.min_count = BK_MAX(query->min_count, visitor->min_count);
    bk_search_job job = {.context = context, .query = &raised, .visitor = visitor};
    bk_tally unused;
    return run(&job, transactions, &(bk_destination){BK_SINK_COUNT, .tally = &unused});
}

static bk_status run_job(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                         bk_destination destination) {
    bk_job_begin(context);
    bk_search(context, transactions, query, &destination);
    return bk_job_deliver(context, &destination);
}

bk_status bk_mine_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                           bk_itemsets *out) {
    return run_job(context, transactions, query,
                   (bk_destination){BK_SINK_COLLECT, .itemsets = out, .short_offsets = query->short_offsets});
}

bk_status bk_stream_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                             bk_batch_fn callback, void *user) {
    return run_job(context, transactions, query, (bk_destination){BK_SINK_STREAM, .callback = callback, .user = user});
}

bk_status bk_count_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                            bk_tally *out) {
    return run_job(context, transactions, query, (bk_destination){BK_SINK_COUNT, .tally = out});
}
