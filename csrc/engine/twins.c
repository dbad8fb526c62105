#include "engine/twins.h"

#include "data/lists.h"
#include "data/sort.h"
#include "results/index.h"

bool bk_gather_twins(bk_context *context, const bk_transactions *transactions, bk_ranking *ranking) {
    uint32_t n_ranks = ranking->n_ranks, *hashes = BK_NEW_ZEROED(context, uint32_t, transactions->n_items);
    uint64_t *keys = BK_NEW(context, uint64_t, 2 * (uint64_t)n_ranks);
    if (!hashes || !keys) return false;
    for (uint32_t basket = 0; basket < transactions->n_baskets; basket++) {
        uint32_t key = (uint32_t)bk_item_key(basket, 0);
        for (int64_t at = transactions->offsets[basket]; at < transactions->offsets[basket + 1]; at++)
            hashes[transactions->items[at]] += key;
        if (basket % 1024 == 0 && !bk_poll(context)) return false;
    }
    uint32_t *items = ranking->item_of_rank;
    for (uint32_t rank = 0; rank < n_ranks; rank++) keys[rank] = (uint64_t)hashes[items[rank]] << 32 | items[rank];
    bk_sort_by_descending_high_half(keys, keys + n_ranks, n_ranks);
    for (uint32_t rank = 0; rank < n_ranks; rank++)
        keys[rank] = (uint64_t)transactions->item_counts[(uint32_t)keys[rank]] << 32 | (uint32_t)keys[rank];
    bk_sort_by_descending_high_half(keys, keys + n_ranks, n_ranks);
    for (uint32_t rank = 0; rank < n_ranks; rank++) ranking->rank_of_item[items[rank] = (uint32_t)keys[rank]] = rank;
    bk_free(context, hashes);
    bk_free(context, keys);
    return true;
}

/* Rows may have been squeezed out of bitmaps, so equal ones must also hold the whole count. */
bool bk_has_twin_after(const bk_frame *root, uint32_t column) {
    if (column + 1 >= root->n_columns) return false;
    uint32_t count = bk_count_of(root->columns[column]);
    if (count != bk_count_of(root->columns[column + 1]) || root->layout == BK_MASKS) return false;
    if (root->layout == BK_BITMAPS) {
        const uint64_t *words = root->bitmaps.words + column * root->bitmaps.n_words;
        uint32_t shared = 0;
        for (size_t at = 0; at < root->bitmaps.n_words; at++) {
            if (words[at] != words[at + root->bitmaps.n_words]) return false;
            shared += (uint32_t)__builtin_popcountll(words[at]);
        }
        return shared == count;
    }
    const uint64_t *runs = root->lists.runs + root->lists.run_starts[column];
    for (uint32_t row = 0; row < count; row++)
        if ((runs[row] ^ runs[count + row]) >> BK_RUN_LENGTH_BITS) return false;
    return true;
}
