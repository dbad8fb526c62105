/* Part of basketry.h: association rules. */

enum { BK_ANTECEDENT = 1, BK_CONSEQUENT = 2 };

/* A threshold holds when the correctly rounded quotient of counts reaches it. */
typedef struct bk_rule_query {
    double min_confidence;
    double min_lift;
    uint32_t max_consequent; /* 0: no limit */
    const uint8_t *sides;    /* per item, the sides it may take as BK_ANTECEDENT | BK_CONSEQUENT; NULL: any */
} bk_rule_query;

/* The library's rules are one allocation that starts at `counts`. */
typedef struct bk_rules {
    bk_lists antecedents, consequents;
    int64_t *counts;
    uint32_t *antecedent_counts, *consequent_counts;
    int32_t *short_offsets; /* if not NULL, these stand in for the antecedents' offsets and then the consequents' */
} bk_rules;

BK_API void bk_rules_release(bk_rules *rules);

/* The rules whose whole itemset answers `query`. Codes ascend within each side, and row order is the same
 * for every thread count and instruction set. On success the caller owns `out`. On failure it is empty. */
BK_API bk_status bk_mine_rules(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                               const bk_rule_query *rule_query, bk_rules *out);

/* What is known of the baskets that some itemsets came from. */
typedef struct bk_origin {
    uint32_t n_baskets, n_items;
    const uint32_t *item_counts;         /* may be NULL */
    const bk_transactions *transactions; /* may be NULL */
    const bk_query *query; /* NULL, or a promise that the itemsets are this query's whole answer, which saves time */
} bk_origin;

/* Splits any itemsets. Codes must ascend within a row. A subset that is not among them is counted
 * in the origin's transactions. Without those the job fails with BK_INVALID and sets `*lacked_count`,
 * unless that is NULL. */
BK_API bk_status bk_split_itemsets(bk_context *context, const bk_itemsets *itemsets, const bk_origin *origin,
                                   const bk_rule_query *rule_query, bk_rules *out, bool *lacked_count);

/* How many baskets hold each row of `itemsets`. A row may be empty and in any order. Rows that share items with
 * the row before are cheapest. The caller provides `counts`, one for each row. */
BK_API bk_status bk_count_given(bk_context *context, const bk_transactions *transactions, const bk_lists *itemsets,
                                int64_t *counts);

/* The two functions below set one byte of `kept` for each rule, to 1 or 0. Codes must ascend within each side. */

/* Keeps X -> Y if its confidence is above that of each rule X' -> Y of `rules` with X' a proper subset of X, and
 * by at least `min_improvement`. */
BK_API bk_status bk_select_non_redundant(bk_context *context, const bk_rules *rules, double min_improvement,
                                         uint8_t *kept);

/* Keeps the rule with the highest score among those of each itemset. NaN is lowest. Ties go to the smaller
 * consequent, then its item order. */
BK_API bk_status bk_select_best_per_itemset(bk_context *context, const bk_lists *antecedents,
                                            const bk_lists *consequents, const double *scores, uint8_t *kept);
