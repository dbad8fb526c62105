/* The counts of itemsets that hold all their own subsets, arranged so that eight can be split at once.
 *
 * Up to three items that are in many itemsets are called common, and the rest of an itemset is its head. The
 * itemsets with one head make a block, with a lane for each subset of the common items. Taking an item out of the
 * head leads to another block, and taking a common one out to another lane. */
#ifndef BK_RULES_BLOCKS_H
#define BK_RULES_BLOCKS_H

#include "data/lists.h"

enum {
    /* A longer itemset has more subsets than a table has rows. */
    BK_LONGEST_COMPLETE = 32,
    BK_MOST_COMMON = 3,
    BK_LANES = 1 << BK_MOST_COMMON,
    BK_NO_BLOCK = 0,
    BK_EMPTY_HEAD = 1,
};

typedef struct bk_blocks {
    const bk_lists *itemsets;
    uint32_t n_common, common[BK_MOST_COMMON];
    uint32_t end; /* blocks run from BK_EMPTY_HEAD up to here, in the order of their heads' rows */

    /* By lane. An itemset that is not in the table has the count 0, and the empty one INT32_MAX.
     * A start is the offset of the itemset's codes. */
    uint32_t *counts, *starts;
    uint8_t *head_sizes;

    /* A hash is the sum of its items' keys. The key of a common item is its bit in the lane, and no other has those. */
    uint64_t *keys, *hashes;
    _Atomic uint64_t *slots; /* the low half of a head's hash above its block; 0 is empty */
    uint64_t n_slots;
} bk_blocks;

/* Starts and block numbers are short. */
static inline bool bk_fits_blocks(const bk_lists *rows) {
    return rows->offsets[rows->n_rows] <= UINT32_MAX && rows->n_rows < INT32_MAX / 2;
}

bool bk_blocks_build(bk_context *context, const bk_itemsets *itemsets, uint32_t n_items, bk_blocks *out);

/* Frees what only bk_find_block needs. */
void bk_blocks_drop_hashes(bk_context *context, bk_blocks *blocks);

/* Fails the job. */
bool bk_fail_incomplete(bk_context *context);

static inline size_t bk_first_lane(const bk_blocks *blocks, uint32_t block) {
    return (size_t)block << blocks->n_common;
}

static inline const _Atomic uint64_t *bk_home_slot(const bk_blocks *blocks, uint64_t hash) {
    return blocks->slots + ((hash >> 32) * blocks->n_slots >> 32);
}

static inline uint64_t bk_read_slot(const _Atomic uint64_t *slot) {
    return atomic_load_explicit(slot, memory_order_relaxed);
}

static inline void bk_prefetch_block(const bk_blocks *blocks, uint64_t hash) {
    __builtin_prefetch((const void *)bk_home_slot(blocks, hash));
}

/* Building checks that no head meets an equal tag on the way to its own slot, so a head that is there is found
 * without reading its items. Nine in ten are in the first two slots, which are told apart without a branch. */
BK_INLINE uint32_t bk_find_block(const bk_blocks *blocks, uint64_t hash) {
    const _Atomic uint64_t *slot = bk_home_slot(blocks, hash);
    uint64_t tag = hash << 32, first = bk_read_slot(slot) ^ tag, second = bk_read_slot(slot + 1) ^ tag;
    uint64_t block = BK_MIN(first, second | 1ull << 31);
    for (slot += 2; BK_UNLIKELY(block >> 32); slot++) {
        if (!bk_read_slot(slot)) return BK_NO_BLOCK;
        block = bk_read_slot(slot) ^ tag;
    }
    return (uint32_t)block & INT32_MAX;
}

#endif
