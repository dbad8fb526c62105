#include "data/lists.h"
#include "engine/top_k.h"

static bool write_itemsets(bk_top_search *search, bk_itemsets *out) {
    bk_best *best = &search->best;
    uint32_t width = bk_code_width(search->transactions->n_items);
    uint64_t n_codes = 0;
    for (uint64_t row = 0; row < best->n_entries; row++) n_codes += (uint32_t)best->entries[row].rank;
    out->counts = BK_NEW(search->context, int64_t, best->n_entries);
    if (!out->counts || !bk_lists_alloc(search->context, best->n_entries, n_codes, width, &out->items)) return false;
    int64_t end = 0;
    for (uint64_t row = 0; row < best->n_entries; row++) {
        if (!bk_pace(&best->pacer, BK_WORK_PER_ENTRY)) return false;
        const bk_pattern *pattern = bk_best_at(best, row);
        for (uint32_t i = 0; i < pattern->n_items; i++) bk_set_code(out->items.codes, width, end++, pattern->items[i]);
        out->items.offsets[row + 1] = end;
        out->counts[row] = pattern->count;
    }
    return true;
}

bk_status bk_top_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                          const bk_top_query *top, bk_itemsets *out) {
    bk_job_begin(context);
    *out = (bk_itemsets){0};
    bk_top_query patient = {top->k, top->among, false};
    bk_top_search search;
    if (bk_top_open(&search, context, transactions, query, &patient) && bk_top_exclude_twins(&search, NULL) &&
        bk_top_run(&search))
        write_itemsets(&search, out);
    return bk_job_deliver(context, &(bk_destination){.mode = BK_SINK_COLLECT, .itemsets = out});
}
