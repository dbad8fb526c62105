#include "rules/singles.h"

#include <string.h>

#include "rules/records.h"
#include "rules/thresholds.h"

uint32_t bk_find_singles(const bk_count_table *shared_table, const bk_itemsets *itemsets, uint64_t first_row,
                         uint32_t n_rows, const bk_rule_query *query, uint32_t n_baskets, bk_single *out) {
    const bk_count_table table = *shared_table;
    const int64_t *offsets = itemsets->items.offsets + first_row, first = offsets[0];
    size_t n_codes = (size_t)(offsets[n_rows] - first);
    uint64_t hashes[BK_BATCH_CODES + 1], row_hashes[BK_BATCH_ROWS];
    uint32_t limits[BK_BATCH_ROWS], place_shifts[BK_BATCH_ROWS], counts[BK_BATCH_CODES];
    uint8_t row_of[BK_BATCH_CODES + BK_LONGEST_COMPLETE];
    uint16_t displaced[BK_BATCH_CODES + 1];

    BK_FOR_WIDTH(itemsets->items.code_width, bk_sum_keys, table.keys, itemsets->items.codes, first, n_codes, hashes);
    for (uint32_t row = 0; row < n_rows; row++) {
        uint32_t start = (uint32_t)(offsets[row] - first);
        row_hashes[row] = hashes[offsets[row + 1] - first] - hashes[start];
        place_shifts[row] = bk_place(row, 0) - start;
        memset(row_of + start, (int)row, BK_LONGEST_COMPLETE);
    }
    for (size_t i = 0; i < n_codes; i++) {
        hashes[i] += row_hashes[row_of[i]] - hashes[i + 1];
        __builtin_prefetch((const void *)&table.slots[bk_home_slot(&table, hashes[i])]);
    }
    for (uint32_t row = 0; row < n_rows; row++)
        limits[row] = bk_antecedent_limit(query, (uint32_t)itemsets->counts[first_row + row], n_baskets);

    size_t n_displaced = 0;
    for (size_t i = 0; i < n_codes; i++) {
        uint64_t held = bk_slot_at(&table, bk_home_slot(&table, hashes[i]));
        counts[i] = (uint32_t)held;
        displaced[n_displaced] = (uint16_t)i;
        n_displaced += held >> 32 != (uint32_t)hashes[i];
    }
    for (size_t distance = 1; n_displaced; distance++) {
        size_t n_left = 0;
        for (size_t k = 0; k < n_displaced; k++) {
            size_t i = displaced[n_left] = displaced[k];
            uint64_t held = bk_slot_at(&table, bk_home_slot(&table, hashes[i]) + distance);
            counts[i] = (uint32_t)held;
            n_left += held >> 32 != (uint32_t)hashes[i];
        }
        n_displaced = n_left;
    }

    uint32_t n_found = 0;
    for (uint32_t i = 0; i < n_codes; i++) {
        out[n_found] = (bk_single){i + place_shifts[row_of[i]], counts[i]};
        n_found += counts[i] <= limits[row_of[i]];
    }
    return n_found;
}
