#include "base/memory.h"
#include "data/lists.h"
#include "engine/engine.h"
#include "results/index.h"
#include "rules/blocks.h"
#include "rules/generate.h"
#include "rules/sides.h"

void bk_rules_release(bk_rules *rules) {
    bk_release(rules->counts);
    *rules = (bk_rules){0};
}

bk_status bk_job_deliver_rules(bk_context *context, bk_rules *rules) {
    bk_keep(rules->counts);
    bk_status status = bk_job_end(context);
    if (status != BK_OK) *rules = (bk_rules){0};
    return status;
}

static bool mine_rules(bk_context *context, const bk_transactions *transactions, bk_query query,
                       const bk_rule_query *rule_query, bk_rules *out) {
    if (query.min_size <= 2) query.min_size = 1;
    uint32_t longest = query.max_size ? BK_MIN(query.max_size, transactions->longest) : transactions->longest;
    bk_itemsets itemsets = {0};
    bk_origin origin = {transactions->n_baskets, transactions->n_items, transactions->item_counts, transactions,
                        &query};
    return bk_check_query(context, transactions, &query) && bk_check_rule_query(context, rule_query) &&
           bk_narrow_query(context, transactions, rule_query, &query) &&
           bk_search(context, transactions, &query,
                     &(bk_destination){.mode = BK_SINK_COLLECT, .itemsets = &itemsets}) &&
           bk_generate_rules(context, &itemsets, longest, &origin, rule_query, query.short_offsets, out, NULL);
}

bk_status bk_mine_rules(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                        const bk_rule_query *rule_query, bk_rules *out) {
    *out = (bk_rules){0};
    bk_job_begin(context);
    mine_rules(context, transactions, *query, rule_query, out);
    return bk_job_deliver_rules(context, out);
}

static bool check_itemsets(bk_context *context, const bk_itemsets *itemsets, const bk_origin *origin,
                           uint32_t *longest) {
    const bk_transactions *transactions = origin->transactions;
    if (origin->n_baskets > BK_MAX_BASKETS ||
        (transactions && (transactions->n_baskets != origin->n_baskets || transactions->n_items != origin->n_items)))
        return bk_fail(context, BK_INVALID, "the numbers of baskets and items do not match the transactions");
    uint64_t n_items;
    if (!bk_check_itemsets(context, &itemsets->items, longest, &n_items)) return false;
    if (n_items > origin->n_items) return bk_fail(context, BK_INVALID, "an itemset has an item out of range");
    for (uint64_t row = 0; row < itemsets->items.n_rows; row++)
        if (itemsets->counts[row] < 1 || itemsets->counts[row] > origin->n_baskets)
            return bk_fail(context, BK_INVALID, "an itemset has the count %lld, and there are %u baskets",
                           (long long)itemsets->counts[row], origin->n_baskets);
    if (*longest > BK_LONGEST_COMPLETE && bk_holds_all_subsets(origin->query)) return bk_fail_incomplete(context);
    return true;
}

bk_status bk_split_itemsets(bk_context *context, const bk_itemsets *itemsets, const bk_origin *origin,
                            const bk_rule_query *rule_query, bk_rules *out, bool *lacked_count) {
    *out = (bk_rules){0};
    if (lacked_count) *lacked_count = false;
    bk_origin known = *origin;
    if (known.transactions) known.item_counts = known.transactions->item_counts;
    uint32_t longest;
    bk_job_begin(context);
    if (bk_check_rule_query(context, rule_query) && check_itemsets(context, itemsets, &known, &longest))
        bk_generate_rules(context, itemsets, longest, &known, rule_query, false, out, lacked_count);
    return bk_job_deliver_rules(context, out);
}
