/* Part of basketry.h: measures from counts. The caller frees each result array with bk_release. */

/* Row i is a rule X -> Y with n(XY), n(X) and n(Y) among `n_baskets` baskets. */
typedef struct bk_rule_counts {
    uint64_t n_rows;
    uint32_t n_baskets;
    const int64_t *counts;
    const uint32_t *antecedent_counts, *consequent_counts;
} bk_rule_counts;

/* `out` gets every row's support, then every confidence, then every lift, each correctly rounded.
 * For itemsets leave the side counts NULL, and it gets the supports alone. */
BK_API bk_status bk_measure_ratios(bk_context *context, const bk_rule_counts *rules, double **out);

/* The natural logarithm of Fisher's one-sided p: the chance of n(XY) or more if X and Y were independent.
 * Impossible counts give NaN. */
BK_API bk_status bk_measure_log_fisher(bk_context *context, const bk_rule_counts *rules, double **out);
