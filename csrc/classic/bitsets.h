/* Support counting with bitsets, as hooks for the level-wise driver.
 *
 * Common items have a bitset over all rows. Candidates whose rarest item is not common use bitsets over that item's
 * rows alone, and its pairs are tallied from those rows. */
#ifndef BK_CLASSIC_BITSETS_H
#define BK_CLASSIC_BITSETS_H

#include "classic/levels.h"

/* A weight is written in base 8, and a row appears in the plane of each digit that many times. */
enum { BK_PLANE_BITS = 3, BK_MAX_PLANES = 11 };

typedef struct bk_planes {
    uint32_t n;
    uint32_t ends[BK_MAX_PLANES]; /* in rows, or in words of a bitset */
} bk_planes;

/* Counts from now on in `rows`, which must last until the next call. `planes` is NULL if every weight is 1. */
bool bk_bitsets_load(bk_levels *levels, const bk_lists *rows, const bk_planes *planes);

/* Call it before each level. It loads the run's rows unless others were loaded. */
bool bk_bitsets_begin(bk_levels *levels);

void bk_bitsets_count(bk_levels *levels, bk_worker *worker, bk_batch *batch);
void bk_bitsets_find_pairs(bk_levels *levels, bk_worker *worker, bk_batch *batch);

#endif
