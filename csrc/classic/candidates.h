/* The candidates that extend one parent: made, pruned by their subsets, then filtered and counted by the method. */
#ifndef BK_CLASSIC_CANDIDATES_H
#define BK_CLASSIC_CANDIDATES_H

#include "classic/levels.h"

/* What became of one level's candidates. */
typedef struct bk_candidate_figures {
    uint64_t same_column, pruned, filtered, counted, inferred;
} bk_candidate_figures;

/* Sets the levels' `columns` from the method's, unless a basket has two values of one column. */
bool bk_read_columns(bk_levels *levels);

/* Fills in the batch's picks, counts and subsets. `node_of_rank` starts as BK_NONE for every rank. */
void bk_judge_batch(bk_levels *levels, bk_worker *worker, bk_batch *batch, uint32_t *node_of_rank,
                    bk_candidate_figures *figures);

#endif
