/* How many itemsets a family stands for, exactly however many that is. */
#ifndef BK_RESULTS_TALLY_H
#define BK_RESULTS_TALLY_H

#include "base/context.h"

/* Base 2^32, lowest digit first. It starts as all zeros and grows as needed. */
typedef struct bk_big {
    uint32_t *digits;
    size_t n_digits;
} bk_big;

bool bk_big_add(bk_context *context, bk_big *sum, const uint32_t *digits, size_t n_digits);

/* Adds `times` the number of subsets of `n` items that have `fewest` to `most` of them. */
bool bk_big_add_subsets(bk_context *context, bk_big *sum, uint32_t n, uint32_t fewest, uint32_t most, uint32_t times);

/* The number of those subsets and the sum of their sizes. False if either reaches 2^40. */
bool bk_count_few_subsets(uint32_t n, uint32_t fewest, uint32_t most, uint64_t *n_subsets, uint64_t *n_members);

#endif
