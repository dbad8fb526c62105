#include "results/index.h"

#include <string.h>

#include "base/memory.h"
#include "base/tasks.h"

enum { ROWS_PER_TASK = 1024, NANOSECONDS_PER_ROW = 20 };

bool bk_check_row_count(bk_context *context, uint64_t n_rows) {
    return n_rows < BK_NO_ROW || bk_fail(context, BK_TOO_LARGE, "a table of %llu rows is past the limit of %u",
                                         (unsigned long long)n_rows, BK_NO_ROW - 1);
}

/* Codes may fail to ascend only where a row starts, so two flat counts must agree. */
BK_INLINE bool codes_ascend(uint32_t width, const bk_lists *rows, uint64_t first_row, uint64_t end_row,
                            uint32_t *highest) {
    uint64_t first = (uint64_t)rows->offsets[first_row], end = (uint64_t)rows->offsets[end_row], n_falls = 0;
    if (first == end) return true;
    uint32_t most = BK_MAX(*highest, bk_code_at(rows->codes, width, first));
    for (uint64_t at = first + 1; at < end; at++) {
        n_falls += bk_code_at(rows->codes, width, at) <= bk_code_at(rows->codes, width, at - 1);
        most = BK_MAX(most, bk_code_at(rows->codes, width, at));
    }
    for (uint64_t row = first_row; row < end_row; row++) {
        uint64_t at = (uint64_t)rows->offsets[row];
        if (at > first && bk_row_size(rows, row))
            n_falls -= bk_code_at(rows->codes, width, at) <= bk_code_at(rows->codes, width, at - 1);
    }
    *highest = most;
    return !n_falls;
}

bool bk_check_itemsets(bk_context *context, const bk_lists *rows, uint32_t *longest, uint64_t *n_items) {
    if (!bk_check_row_count(context, rows->n_rows) || !bk_lists_check_offsets(context, rows, longest)) return false;
    uint32_t highest = 0;
    for (uint64_t row = 0; row < rows->n_rows && bk_poll(context); row += ROWS_PER_TASK)
        if (!BK_FOR_WIDTH(rows->code_width, codes_ascend, rows, row, BK_MIN(row + ROWS_PER_TASK, rows->n_rows),
                          &highest))
            return bk_fail(context, BK_INVALID, "the codes of each itemset must ascend");
    *n_items = *longest ? (uint64_t)highest + 1 : 0;
    return bk_running(context);
}

BK_INLINE uint64_t hash_codes(uint32_t width, const bk_lists *rows, uint64_t row) {
    uint64_t hash = 0;
    for (int64_t at = rows->offsets[row]; at < rows->offsets[row + 1]; at++)
        hash += bk_item_key(bk_code_at(rows->codes, width, (uint64_t)at), 0);
    return hash;
}

static uint64_t hash_row(const bk_lists *rows, uint64_t row) {
    return BK_FOR_WIDTH(rows->code_width, hash_codes, rows, row);
}

static const char *row_bytes(const bk_lists *rows, uint64_t row) {
    return (const char *)rows->codes + rows->offsets[row] * rows->code_width;
}

static bool rows_equal(const bk_lists *rows, uint64_t a, uint64_t b) {
    size_t size = bk_row_size(rows, a);
    return a == b ||
           (size == bk_row_size(rows, b) && !memcmp(row_bytes(rows, a), row_bytes(rows, b), size * rows->code_width));
}

static void insert(bk_index *index, uint64_t hash, uint64_t row) {
    uint64_t entry = hash << 32 | (row + 1);
    for (uint64_t slot = hash >> index->shift;; slot = (slot + 1) & index->last_slot) {
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&index->slots[slot], &held, entry)) return;
        if ((held ^ entry) >> 32 || !rows_equal(&index->rows, (uint32_t)held - 1, row)) continue;
        while (entry < held && !atomic_compare_exchange_weak(&index->slots[slot], &held, entry)) {}
        return;
    }
}

static void insert_rows(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    bk_index *index = state;
    uint64_t first = task * ROWS_PER_TASK, n_rows = BK_MIN(index->rows.n_rows - first, ROWS_PER_TASK);
    uint64_t hashes[ROWS_PER_TASK];
    for (uint64_t i = 0; i < n_rows; i++) bk_index_prefetch(index, hashes[i] = hash_row(&index->rows, first + i));
    for (uint64_t i = 0; i < n_rows; i++) insert(index, hashes[i], first + i);
}

bool bk_index_build(bk_context *context, const bk_lists *rows, bk_index *out) {
    if (!bk_check_row_count(context, rows->n_rows)) return false;
    uint32_t bits = 1;
    while (1ull << bits < 2 * rows->n_rows) bits++;
    *out = (bk_index){*rows, BK_NEW_ZEROED(context, _Atomic uint64_t, 1ull << bits), (1ull << bits) - 1, 64 - bits};
    uint32_t n_workers = bk_workers_for(context, (double)rows->n_rows * NANOSECONDS_PER_ROW);
    return out->slots &&
           bk_run_tasks(context, n_workers, (rows->n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK, insert_rows, out);
}

void bk_index_free(bk_context *context, bk_index *index) {
    bk_free(context, (void *)index->slots);
    index->slots = NULL;
}

/* The next row from `*slot` on that may have this hash. */
BK_INLINE uint32_t next_match(const bk_index *index, uint64_t hash, uint64_t *slot) {
    for (;;) {
        uint64_t held = atomic_load_explicit(&index->slots[*slot], memory_order_relaxed);
        *slot = (*slot + 1) & index->last_slot;
        if (!held || held >> 32 == (uint32_t)hash) return (uint32_t)held - 1;
    }
}

uint32_t bk_index_find_subset(const bk_index *index, const bk_subset *subset) {
    const bk_lists *rows = &index->rows;
    uint64_t slot = subset->hash >> index->shift;
    uint32_t row;
    while ((row = next_match(index, subset->hash, &slot)) != BK_NO_ROW &&
           !BK_FOR_WIDTH(rows->code_width, bk_subset_equals, subset, row_bytes(rows, row), bk_row_size(rows, row))) {}
    return row;
}

static bool equals_without(const bk_lists *rows, uint64_t subset, uint64_t row, size_t position) {
    size_t width = rows->code_width, size = bk_row_size(rows, subset);
    const char *small = row_bytes(rows, subset), *large = row_bytes(rows, row);
    return size + 1 == bk_row_size(rows, row) && !memcmp(small, large, position * width) &&
           !memcmp(small + position * width, large + (position + 1) * width, (size - position) * width);
}

void bk_index_find_subsets(const bk_index *index, uint64_t row, uint32_t *found) {
    const bk_lists *rows = &index->rows;
    uint64_t whole = hash_row(rows, row);
    uint32_t size = bk_row_size(rows, row);
    const char *codes = row_bytes(rows, row);
    for (uint32_t i = 0; i < size; i++)
        bk_index_prefetch(index, whole - bk_item_key(bk_code_at(codes, rows->code_width, i), 0));
    for (uint32_t i = 0; i < size; i++) {
        uint64_t hash = whole - bk_item_key(bk_code_at(codes, rows->code_width, i), 0), slot = hash >> index->shift;
        while ((found[i] = next_match(index, hash, &slot)) != BK_NO_ROW && !equals_without(rows, found[i], row, i)) {}
    }
}

uint32_t bk_index_first_equal(const bk_index *index, uint64_t row) {
    uint64_t hash = hash_row(&index->rows, row), slot = hash >> index->shift;
    uint32_t first;
    while (!rows_equal(&index->rows, first = next_match(index, hash, &slot), row)) {}
    return first;
}
