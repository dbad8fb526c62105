#include "rules/subsets.h"

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 1 << 6,
    LAST_CAPACITY = 1 << 16,
    ITEMS_PER_ENTRY = 8,
    LONGEST_REMEMBERED = 64,
    POSITIONS_PER_PASS = 64,
};

typedef struct bk_remembered {
    uint32_t tag, count, first_item;
    uint16_t n_items;
    bool exact; /* or else the count is a lower bound */
} bk_remembered;

static bk_remembered *entry_for(const bk_subsets *subsets, uint64_t hash) {
    return &subsets->remembered[(hash >> 32) & (subsets->capacity - 1)];
}

void bk_subsets_free(bk_subsets *subsets) {
    bk_free(subsets->context, subsets->remembered);
    bk_free(subsets->context, subsets->remembered_items);
}

/* When the memory is full it is dropped for a larger one, so a small job never pays for a large one. */
static bool remember(bk_subsets *subsets, const bk_subset *subset, uint32_t count, bool exact) {
    uint32_t size = bk_subset_size(subset);
    if (size > LONGEST_REMEMBERED) return true;
    if (subsets->n_remembered_items + size >= subsets->capacity * ITEMS_PER_ENTRY) {
        uint32_t capacity = BK_MIN(BK_MAX(4 * subsets->capacity, FIRST_CAPACITY), LAST_CAPACITY);
        if (capacity != subsets->capacity) {
            bk_subsets_free(subsets);
            subsets->remembered = BK_NEW(subsets->context, bk_remembered, capacity);
            subsets->remembered_items = BK_NEW(subsets->context, uint32_t, capacity * ITEMS_PER_ENTRY);
            if (!bk_running(subsets->context)) return false;
        }
        for (uint32_t i = 0; i < capacity; i++) subsets->remembered[i] = (bk_remembered){0};
        subsets->capacity = capacity;
        subsets->n_remembered_items = 0;
    }
    *entry_for(subsets, subset->hash) =
        (bk_remembered){(uint32_t)subset->hash, count, subsets->n_remembered_items, (uint16_t)size, exact};
    for (uint32_t i = 0; i < size; i++)
        subsets->remembered_items[subsets->n_remembered_items++] = bk_subset_item(subset, i);
    return true;
}

static bool recall(const bk_subsets *subsets, const bk_subset *subset, uint32_t enough, uint32_t *count) {
    if (!subsets->capacity) return false;
    const bk_remembered *entry = entry_for(subsets, subset->hash);
    *count = entry->count;
    return entry->tag == (uint32_t)subset->hash && (entry->exact || entry->count >= enough) &&
           bk_subset_equals(sizeof(uint32_t), subset, subsets->remembered_items + entry->first_item, entry->n_items);
}

static bool look_up(const bk_subset_source *source, const bk_subset *subset, uint32_t *count) {
    if (source->item_counts && bk_subset_size(subset) == 1) {
        *count = source->item_counts[bk_subset_item(subset, 0)];
        return true;
    }
    uint32_t row = source->index ? bk_index_find_subset(source->index, subset) : BK_NO_ROW;
    if (row != BK_NO_ROW) *count = (uint32_t)source->row_counts[row];
    return row != BK_NO_ROW;
}

static bool may_count(bk_subsets *subsets, uint64_t n_items) {
    if (!subsets->source.counter) {
        subsets->lacked_count = true;
        return false;
    }
    return bk_pace(&subsets->pacer, n_items * (subsets->source.n_baskets / 64 + 1));
}

bool bk_subsets_count(bk_subsets *subsets, const bk_subset *subset, uint32_t *count) {
    if (recall(subsets, subset, UINT32_MAX, count) || look_up(&subsets->source, subset, count)) return true;
    if (!may_count(subsets, subset->n_items)) return false;
    *count = bk_counter_count(subsets->source.counter, subset->items, subset->n_items, UINT32_MAX);
    return remember(subsets, subset, *count, true);
}

static bk_subset without(const bk_subset *whole, uint32_t position) {
    return (bk_subset){whole->items, whole->n_items, position, whole->hash - bk_item_key(whole->items[position], 0)};
}

static bool count_some_without(bk_subsets *subsets, const bk_subset *whole, uint32_t closed_count,
                               const uint32_t *positions, uint32_t n_positions, uint32_t enough, uint32_t *counts) {
    bk_subset wanted[POSITIONS_PER_PASS];
    for (uint32_t i = 0; i < n_positions; i++) {
        wanted[i] = without(whole, positions[i]);
        if (subsets->source.index) bk_index_prefetch(subsets->source.index, wanted[i].hash);
    }
    uint32_t n_unknown = 0, unknown[POSITIONS_PER_PASS], left_out[POSITIONS_PER_PASS], counted[POSITIONS_PER_PASS];
    for (uint32_t i = 0; i < n_positions; i++) {
        if (recall(subsets, &wanted[i], enough, &counts[i]) || look_up(&subsets->source, &wanted[i], &counts[i]))
            continue;
        /* A closed itemset less one item is either closed, and so in the index, or has the itemset's count. */
        if ((counts[i] = closed_count)) continue;
        left_out[n_unknown] = positions[i];
        unknown[n_unknown++] = i;
    }
    if (!n_unknown) return true;
    if (!may_count(subsets, (uint64_t)n_unknown * whole->n_items)) return false;
    bk_counter_count_without(subsets->source.counter, whole->items, whole->n_items, left_out, n_unknown, enough,
                             counted);
    for (uint32_t i = 0; i < n_unknown; i++) {
        counts[unknown[i]] = counted[i];
        if (!remember(subsets, &wanted[unknown[i]], counted[i], counted[i] < enough)) return false;
    }
    return true;
}

bool bk_subsets_count_without(bk_subsets *subsets, const bk_subset *whole, uint32_t closed_count,
                              const uint32_t *positions, uint32_t n_positions, uint32_t enough, uint32_t *counts) {
    for (uint32_t done = 0; done < n_positions; done += POSITIONS_PER_PASS)
        if (!count_some_without(subsets, whole, closed_count, positions + done,
                                BK_MIN(n_positions - done, POSITIONS_PER_PASS), enough, counts + done))
            return false;
    return true;
}
