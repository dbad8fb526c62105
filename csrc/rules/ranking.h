/* One pass over a decision matrix. Rows are taken a block at a time, so that a row-major matrix is read from memory
 * once per pass. */
#ifndef BK_RULES_RANKING_H
#define BK_RULES_RANKING_H

#include <math.h>

#include "kernels/tiers.h"

enum { BK_BLOCK_ROWS = 256 };

typedef struct bk_ranking_pass bk_ranking_pass;

#define BK_BLOCK_PARAMETERS (const bk_ranking_pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows)

struct bk_ranking_pass {
    const bk_criterion *criteria;
    uint32_t n_criteria;
    uint64_t n_rows;
    void(*visit) BK_BLOCK_PARAMETERS;
    bk_merit_sums *parts; /* per task and criterion */
    const double *weights;
    double *closeness;
    uint32_t n_workers;
    uint64_t n_rounds;
};

BK_DECLARE_TIERED(void, bk_measure_block, BK_BLOCK_PARAMETERS);
BK_DECLARE_TIERED(void, bk_sum_block, BK_BLOCK_PARAMETERS);
BK_DECLARE_TIERED(void, bk_score_block, BK_BLOCK_PARAMETERS);

static inline void bk_widen_range(bk_range *range, double lowest, double highest) {
    if (lowest < range->lowest) range->lowest = lowest;
    if (highest > range->highest) range->highest = highest;
}

#endif
