/* Part of basketry.h: the k results with the highest counts.
 *
 * Rows come best first. Ties go to the smaller itemset, then item order, then the smaller consequent and its order.
 * The query's `min_count` is a floor, and the threshold at which maximal sets are judged. */

typedef struct bk_top_query {
    uint64_t k; /* at least 1 */
    /* If given, these distinct itemsets take the place of a search, and the query's items and kind are not used. */
    const bk_itemsets *among;
    /* Where few rules meet the conditions, stop descending after a fixed amount of work. */
    bool prompt;
} bk_top_query;

/* On success the caller owns `out`. On failure it is empty. */
BK_API bk_status bk_top_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                 const bk_top_query *top, bk_itemsets *out);

/* The result is exact for a floor of `*floor`, which is above the query's only if `prompt` ended the descent. */
BK_API bk_status bk_top_rules(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                              const bk_rule_query *rule_query, const bk_top_query *top, bk_rules *out, uint32_t *floor);
