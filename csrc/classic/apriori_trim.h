/* The shrinking database of the improved Apriori, which the regression variant builds on. */
#ifndef BK_CLASSIC_APRIORI_TRIM_H
#define BK_CLASSIC_APRIORI_TRIM_H

#include "classic/bitsets.h"

/* Start from zeros. */
typedef struct bk_trimmer {
    bk_lists rows;
    uint32_t *weights;
    bk_lists loaded; /* what the bitsets count in */
} bk_trimmer;

/* Trims by the level just found, then does what bk_bitsets_begin does. */
bool bk_trim_and_begin(bk_levels *levels, bk_trimmer *trimmer);

#endif
