#include "data/item_ranks.h"

#include "base/memory.h"
#include "data/lists.h"
#include "data/sort.h"

bool bk_rank_items(bk_context *context, const uint32_t *item_counts, uint32_t n_items, uint32_t min_count,
                   bk_ranking *out) {
    uint64_t *keys = BK_NEW(context, uint64_t, 2 * (uint64_t)n_items);
    if (!keys) return false;
    uint32_t n_ranks = 0;
    for (uint32_t item = 0; item < n_items; item++)
        if (item_counts[item] >= min_count) keys[n_ranks++] = (uint64_t)item_counts[item] << 32 | item;
    bk_sort_by_descending_high_half(keys, keys + n_ranks, n_ranks);
    *out = (bk_ranking){n_ranks, BK_NEW(context, uint32_t, n_ranks), BK_NEW(context, uint32_t, n_items),
                        BK_NEW(context, uint32_t, n_ranks)};
    if (!bk_running(context)) return false;
    for (uint32_t item = 0; item < n_items; item++) out->rank_of_item[item] = BK_NO_ITEM;
    for (uint32_t rank = 0; rank < n_ranks; rank++) {
        uint32_t item = (uint32_t)keys[rank];
        out->item_of_rank[rank] = item;
        out->rank_of_item[item] = rank;
        out->counts[rank] = item_counts[item];
    }
    bk_free(context, keys);
    return true;
}
