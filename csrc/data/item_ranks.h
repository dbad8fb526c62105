/* New codes for the items that matter, by descending count. */
#ifndef BK_DATA_ITEM_RANKS_H
#define BK_DATA_ITEM_RANKS_H

#include "data/transactions.h"

typedef struct bk_ranking {
    uint32_t n_ranks;
    uint32_t *item_of_rank; /* by descending count, ties by item */
    uint32_t *rank_of_item; /* BK_NO_ITEM for the rest */
    uint32_t *counts;       /* by rank */
} bk_ranking;

/* Ranks the items whose entry in `item_counts` reaches `min_count`. */
bool bk_rank_items(bk_context *context, const uint32_t *item_counts, uint32_t n_items, uint32_t min_count,
                   bk_ranking *out);

#endif
