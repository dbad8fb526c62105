/* A threshold holds when the correctly rounded quotient of counts reaches it. Counts are below 2**31. */
#ifndef BK_RULES_THRESHOLDS_H
#define BK_RULES_THRESHOLDS_H

#include <math.h>

#include "base/context.h"

/* Correctly rounded, also where the operands are too large for a double to hold. */
static inline double bk_quotient(uint64_t numerator, uint64_t denominator) {
    if (!BK_UNLIKELY((numerator | denominator) >> 53 && numerator && denominator))
        return (double)(int64_t)numerator / (double)(int64_t)denominator;
    /* The quotient has over 60 bits, and its last one records a remainder, so the conversion rounds only once. */
    int shift = __builtin_clzll(numerator) + 63;
    unsigned __int128 scaled = (unsigned __int128)numerator << shift;
    return ldexp((double)(scaled / denominator | (scaled % denominator != 0)), -shift);
}

static inline double bk_confidence(uint32_t count, uint32_t antecedent_count) {
    return (double)count / (double)antecedent_count;
}

static inline double bk_lift(uint32_t count, uint32_t antecedent_count, uint32_t consequent_count, uint32_t n_baskets) {
    return bk_quotient((uint64_t)count * n_baskets, (uint64_t)antecedent_count * consequent_count);
}

/* The largest denominator up to `most` at which the quotient still reaches `threshold`, or 0. Signed conversions let a
 * loop of these vectorise. */
static inline uint32_t bk_largest_denominator(uint32_t numerator, double threshold, uint32_t most) {
    double top = (int32_t)numerator, real = top / threshold;
    int32_t nearest = (int32_t)(BK_MIN(real + 0.5, (double)(int32_t)most));
    return (uint32_t)(nearest - (top / nearest < threshold));
}

/* A consequent is at least as common as its itemset, so lift cannot pass N / n(antecedent). */
static inline uint32_t bk_commonest_antecedent(const bk_rule_query *query, uint32_t n_baskets) {
    return query->min_lift > 1 ? bk_largest_denominator(n_baskets, query->min_lift, n_baskets) : n_baskets;
}

#endif
