#include "classic/query.h"

#include <math.h>

#include "engine/engine.h"

static bool (*const METHODS[])(bk_run *) = {
    [BK_APRIORI] = bk_apriori,
    [BK_APRIORI_TRIM] = bk_apriori_trim,
    [BK_APRIORI_REGRESSION] = bk_apriori_regression,
    [BK_FPGROWTH] = bk_fpgrowth,
    [BK_CTPRO] = bk_ctpro,
    [BK_REHASH] = bk_rehash,
    [BK_DHP] = bk_dhp,
    [BK_PCY] = bk_pcy,
    [BK_MULTISTAGE] = bk_multistage,
    [BK_MULTIHASH] = bk_multihash,
    [BK_FROM_CLOSED] = bk_expand_closed,
};

static bool check_method(bk_context *context, const bk_transactions *transactions, const bk_method *method) {
    bk_algorithm algorithm = method->algorithm;
    if ((unsigned)algorithm > BK_FROM_CLOSED) return bk_fail(context, BK_INVALID, "there is no such algorithm");
    if ((algorithm == BK_MULTISTAGE || algorithm == BK_MULTIHASH) &&
        (!method->n_tables || method->n_tables > BK_MAX_HASH_TABLES))
        return bk_fail(context, BK_INVALID, "n_tables must be from 1 to %d", BK_MAX_HASH_TABLES);
    if (algorithm == BK_APRIORI_REGRESSION && isnan(method->z))
        return bk_fail(context, BK_INVALID, "z must be a number");
    if ((method->trace || method->audit) && !method->receive_row)
        return bk_fail(context, BK_INVALID, "trace and audit need receive_row");
    for (uint32_t row = 0; algorithm == BK_FROM_CLOSED && row < transactions->n_baskets; row++)
        if (!method->closed_counts || (row && method->closed_counts[row] > method->closed_counts[row - 1]))
            return bk_fail(context, BK_INVALID, "closed_counts must be given, in descending order");
    return true;
}

static bool read_roles(bk_context *context, uint32_t n_items, const bk_query *query, bk_roles *out) {
    *out = (bk_roles){BK_NEW_ZEROED(context, uint8_t, n_items),
                      BK_NEW(context, uint32_t, query->containing.n_items), 0};
    if (!bk_running(context)) return false;
    for (uint32_t i = 0; i < query->containing.n_items; i++) {
        uint32_t item = query->containing.items[i];
        if (!out->of_item[item]) out->contained[out->n_contained++] = item;
        out->of_item[item] = BK_CONTAINED;
    }
    for (uint32_t i = 0; i < query->excluding.n_items; i++) out->of_item[query->excluding.items[i]] |= BK_EXCLUDED;
    return true;
}

/* Leaves the run only the baskets with all of its fixed items, and in those only the items with no role in
 * `hidden`. Closed sets that are too rare go as well. */
static bool restrict_baskets(bk_run *run, const bk_roles *roles, uint8_t hidden, uint32_t min_count) {
    bk_context *context = run->context;
    bk_transactions all = *run->transactions, *kept = BK_NEW(context, bk_transactions, 1);
    while (run->closed_counts && all.n_baskets && run->closed_counts[all.n_baskets - 1] < min_count) all.n_baskets--;
    uint32_t *closed_counts = run->closed_counts ? BK_NEW(context, uint32_t, all.n_baskets) : NULL;
    bk_basket_filter filter = {roles->of_item, BK_CONTAINED, hidden, run->fixed.n_items, all.n_baskets, closed_counts};
    if (!bk_running(context) || !bk_filter_baskets(context, &all, filter, kept)) return false;
    for (uint32_t i = 0; closed_counts && i < kept->n_baskets; i++)
        closed_counts[i] = run->closed_counts[closed_counts[i]];
    run->transactions = kept;
    run->closed_counts = closed_counts;
    return true;
}

static void report_fixed_items(void *state, bk_task task, bk_worker *worker) {
    (void)task;
    const bk_run *run = state;
    bk_report(worker, 0, run->closed_counts ? run->closed_counts[0] : run->transactions->n_baskets);
}

static bool open_sink(bk_run *run, const bk_destination *destination, uint32_t min_size, uint32_t max_size) {
    return (run->sink = bk_sink_open(run->context, destination, run->transactions->n_items,
                                     run->longest + run->fixed.n_items, min_size, max_size, run->n_workers));
}

/* Has the method report every frequent itemset, of which the sink takes those within the sizes. */
static bool mine(bk_run *run, const bk_destination *destination, uint32_t min_size, uint32_t max_size) {
    if (!bk_check_feasible(run, destination->mode, min_size) || !open_sink(run, destination, min_size, max_size))
        return false;
    if (run->fixed.n_items && run->transactions->n_baskets >= run->min_count &&
        !bk_run_reporting_parts(run, 1, 1, report_fixed_items, run))
        return false;
    if (run->max_size && !METHODS[run->method->algorithm](run)) return false;
    bk_run_record_found(run);
    return bk_sink_close(run->sink);
}

static bool answer(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                   const bk_method *method, const bk_destination *destination) {
    bk_roles roles;
    if (!bk_check_query(context, transactions, query) || !check_method(context, transactions, method) ||
        !read_roles(context, transactions->n_items, query, &roles))
        return false;
    bk_phase(context, "recode", 0);
    bool from_closed = method->algorithm == BK_FROM_CLOSED;
    bool by_supersets = query->kind == BK_CLOSED || query->kind == BK_MAXIMAL;
    bool listed = from_closed && by_supersets, constrained = query->containing.n_items || query->excluding.n_items;

    /* Supersets keep the contained items but may add excluded ones, and subsets do the reverse. Regression's fits
     * depend on everything that it counts, so its constraints can only select afterwards. */
    bool prunes = constrained && method->algorithm != BK_APRIORI_REGRESSION && !listed;
    uint8_t hidden = !prunes ? 0 : (query->kind == BK_GENERATORS ? 0 : BK_CONTAINED) | (by_supersets ? 0 : BK_EXCLUDED);
    uint32_t n_fixed = hidden & BK_CONTAINED ? roles.n_contained : 0;
    uint32_t largest = query->max_size && query->max_size < BK_NONE ? query->max_size + by_supersets : BK_NONE;
    bk_run run = {.context = context,
                  .method = method,
                  .transactions = transactions,
                  .closed_counts = from_closed ? method->closed_counts : NULL,
                  .min_count = from_closed ? 1 : query->min_count,
                  .max_size = largest - BK_MIN(n_fixed, largest),
                  .fixed = {roles.contained, n_fixed}};
    if (((hidden || from_closed) && !restrict_baskets(&run, &roles, hidden, query->min_count)) || !bk_run_prepare(&run))
        return false;

    if (query->kind == BK_FREQUENT && prunes == constrained)
        return mine(&run, destination, query->min_size, query->max_size);
    bk_itemsets frequent = {0};
    if (!listed && !mine(&run, &(bk_destination){.mode = BK_SINK_COLLECT, .itemsets = &frequent}, 1,
                         largest == BK_NONE ? 0 : largest))
        return false;
    uint32_t n_baskets = from_closed ? method->n_baskets : transactions->n_baskets;
    return open_sink(&run, destination, query->min_size, query->max_size) &&
           (listed ? bk_select_from_closed(&run, query->kind, &roles)
                   : bk_select_kind(&run, &frequent, query->kind, &roles, n_baskets)) &&
           bk_sink_close(run.sink);
}

static bk_status run_job(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                         const bk_method *method, bk_destination destination) {
    bk_job_begin(context);
    answer(context, transactions, query, method, &destination);
    return bk_job_deliver(context, &destination);
}

bk_status bk_classic_mine(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                          const bk_method *method, bk_itemsets *out) {
    *out = (bk_itemsets){0};
    return run_job(context, transactions, query, method, (bk_destination){.mode = BK_SINK_COLLECT, .itemsets = out});
}

bk_status bk_classic_count(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                           const bk_method *method, bk_tally *out) {
    *out = (bk_tally){0};
    return run_job(context, transactions, query, method, (bk_destination){.mode = BK_SINK_COUNT, .tally = out});
}

bk_status bk_classic_stream(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                            const bk_method *method, bk_batch_fn callback, void *user) {
    return run_job(context, transactions, query, method,
                   (bk_destination){.mode = BK_SINK_STREAM, .callback = callback, .user = user});
}

bk_status bk_classic_checkpoint(bk_context *context, const char *phase, uint64_t work_done, uint64_t work_total) {
    bk_job_begin(context);
    bk_phase(context, phase, work_total);
    bk_advance(context, work_done);
    bk_poll(context);
    /* The phase runs outside, so there is no time to record. */
    context->phase = NULL;
    return bk_job_end(context);
}
