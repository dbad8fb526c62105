#include "rules/measures.h"
#include "rules/thresholds.h"

/* Up to here a product of two counts is exact in a double. */
static const uint32_t EXACT_PRODUCTS = 94906265;

/* Counts fit 31 bits, and converting from that width is what lets these loops vectorise. */
void BK_TIERED(bk_fill_ratios)(bk_rule_counts rules, uint64_t start, uint64_t stop, double *out) {
    double n = rules.n_baskets, *restrict support = out;
    for (uint64_t row = start; row < stop; row++) support[row] = (int32_t)rules.counts[row] / n;
    if (!rules.antecedent_counts) return;

    double *restrict confidence = out + rules.n_rows, *restrict lift = out + 2 * rules.n_rows;
    for (uint64_t row = start; row < stop; row++) {
        double both = (int32_t)rules.counts[row], x = (int32_t)rules.antecedent_counts[row];
        confidence[row] = both / x;
        lift[row] = both * n / (x * (int32_t)rules.consequent_counts[row]);
    }
    if (rules.n_baskets <= EXACT_PRODUCTS) return;
    for (uint64_t row = start; row < stop; row++)
        lift[row] = bk_lift((uint32_t)rules.counts[row], rules.antecedent_counts[row], rules.consequent_counts[row],
                            rules.n_baskets);
}
