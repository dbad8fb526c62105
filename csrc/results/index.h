/* Finds the row of a table that holds a given itemset. Read-only once built, so all workers share one. */
#ifndef BK_RESULTS_INDEX_H
#define BK_RESULTS_INDEX_H

#include "data/lists.h"

#define BK_NO_ROW UINT32_MAX

/* An itemset's hash is the sum of its items' keys, so a subset's hash is one subtraction away. */
static inline uint64_t bk_item_key(uint32_t item, uint32_t seed) {
    uint64_t key = (((uint64_t)seed << 32 | item) + 1) * 0x9E3779B97F4A7C15u;
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9u;
    key = (key ^ key >> 27) * 0x94D049BB133111EBu;
    return key ^ key >> 31;
}

static inline uint64_t bk_hash_items(const uint32_t *items, uint32_t n_items) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < n_items; i++) hash += bk_item_key(items[i], 0);
    return hash;
}

typedef struct bk_index {
    bk_lists rows;
    _Atomic uint64_t *slots; /* the low half of a hash above its row number plus one; 0 is empty */
    uint64_t last_slot;
    uint32_t shift;
} bk_index;

/* Fails the job unless row numbers fit 32 bits. */
bool bk_check_row_count(bk_context *context, uint64_t n_rows);

/* Fails the job unless the offsets are sound and codes ascend within each row. Gives the longest row's size, and
 * the highest code plus one. */
bool bk_check_itemsets(bk_context *context, const bk_lists *rows, uint32_t *longest, uint64_t *n_items);

/* Codes ascend within each row, and the lists outlive the index. Calling thread only. */
bool bk_index_build(bk_context *context, const bk_lists *rows, bk_index *out);
void bk_index_free(bk_context *context, bk_index *index);

/* Ascending `items` but for the one at `left_out`, which is `n_items` to leave none out. */
typedef struct bk_subset {
    const uint32_t *items;
    uint32_t n_items, left_out;
    uint64_t hash; /* of those that remain */
} bk_subset;

static inline uint32_t bk_subset_size(const bk_subset *subset) {
    return subset->n_items - (subset->left_out < subset->n_items);
}

static inline uint32_t bk_subset_item(const bk_subset *subset, uint32_t i) {
    return subset->items[i + (i >= subset->left_out)];
}

BK_INLINE bool bk_subset_equals(uint32_t width, const bk_subset *subset, const void *codes, uint32_t n_codes) {
    if (bk_subset_size(subset) != n_codes) return false;
    uint32_t differences = 0;
    for (uint32_t i = 0; i < n_codes; i++) differences |= bk_code_at(codes, width, i) ^ bk_subset_item(subset, i);
    return !differences;
}

/* The first row that equals `subset`, or else BK_NO_ROW. */
uint32_t bk_index_find_subset(const bk_index *index, const bk_subset *subset);

static inline uint32_t bk_index_find(const bk_index *index, uint64_t hash, const uint32_t *items, uint32_t n_items) {
    return bk_index_find_subset(index, &(bk_subset){items, n_items, n_items, hash});
}

/* Sets `found[i]` to the row that equals row `row` without its item i, or BK_NO_ROW. */
void bk_index_find_subsets(const bk_index *index, uint64_t row, uint32_t *found);

/* The first row that equals row `row`. */
uint32_t bk_index_first_equal(const bk_index *index, uint64_t row);

static inline void bk_index_prefetch(const bk_index *index, uint64_t hash) {
    __builtin_prefetch((const void *)&index->slots[hash >> index->shift]);
}

#endif
