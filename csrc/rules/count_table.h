/* The counts of itemsets that are known to hold all their subsets, by hash alone.
 *
 * A slot has a 32-bit tag and a count. Building checks that no itemset meets an equal tag on the way to its own
 * slot, and otherwise starts again with other keys. So a lookup of a member is exact without reading its items. */
#ifndef BK_RULES_COUNT_TABLE_H
#define BK_RULES_COUNT_TABLE_H

#include "data/lists.h"

enum {
    /* A longer itemset has more subsets than a table has rows. */
    BK_LONGEST_COMPLETE = 32,
    BK_PREFETCH_DISTANCE = 32,
    BK_BATCH_ROWS = 128,
    BK_BATCH_CODES = BK_BATCH_ROWS * BK_LONGEST_COMPLETE,
};

typedef struct bk_count_table {
    uint64_t *keys;          /* by item; a hash is the sum of its items' keys */
    _Atomic uint64_t *slots; /* the low half of a hash above the count; 0 is empty */
    uint64_t n_slots;
} bk_count_table;

/* Leaves out rows of size `longest`, which are no row's subset. The empty itemset gets the count INT32_MAX. */
bool bk_count_table_build(bk_context *context, const bk_itemsets *itemsets, uint32_t n_items, uint32_t longest,
                          bk_count_table *out);
void bk_count_table_free(bk_context *context, bk_count_table *table);

static inline uint64_t bk_home_slot(const bk_count_table *table, uint64_t hash) {
    return (hash >> 32) * table->n_slots >> 32;
}

static inline uint64_t bk_slot_at(const bk_count_table *table, uint64_t slot) {
    return atomic_load_explicit(&table->slots[slot], memory_order_relaxed);
}

static inline void bk_prefetch_member(const bk_count_table *table, uint64_t hash) {
    __builtin_prefetch((const void *)&table->slots[bk_home_slot(table, hash)]);
}

/* Nine members in ten are in the first two slots, so those are told apart without a branch.
 * A lookup of anything else stays within the table. */
BK_INLINE uint32_t bk_count_of_member(const bk_count_table *table, uint64_t hash) {
    uint64_t slot = bk_home_slot(table, hash), tag = hash << 32;
    uint64_t first = bk_slot_at(table, slot) ^ tag, second = bk_slot_at(table, slot + 1) ^ tag;
    uint64_t count = BK_MIN(first, second | 1ull << 31);
    for (slot += 2; BK_UNLIKELY(count >> 32); slot++) {
        if (!bk_slot_at(table, slot)) return INT32_MAX;
        count = bk_slot_at(table, slot) ^ tag;
    }
    return (uint32_t)count & INT32_MAX;
}

/* Sets `sums[i]` to the sum of the keys of `i` codes from `first` on. One flat loop has no row ends to mispredict. */
BK_INLINE void bk_sum_keys(uint32_t width, const uint64_t *keys, const void *codes, uint64_t first, size_t n_codes,
                           uint64_t *sums) {
    uint64_t sum = sums[0] = 0;
    for (size_t i = 0; i < n_codes; i++) sums[i + 1] = sum += keys[bk_code_at(codes, width, first + i)];
}

#endif
