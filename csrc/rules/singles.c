#include "rules/singles.h"

#include <string.h>

#include "rules/records.h"
#include "rules/thresholds.h"

typedef struct row_facts {
    uint64_t hash;
    uint32_t limit, place_shift;
} row_facts;

uint32_t bk_find_singles(const bk_count_table *shared_table, const bk_itemsets *itemsets, uint64_t first_row,
                         uint32_t n_rows, const bk_rule_query *query, uint32_t n_baskets, bk_single *out) {
    const bk_count_table table = *shared_table;
    const int64_t *offsets = itemsets->items.offsets + first_row, first = offsets[0];
    size_t n_codes = (size_t)(offsets[n_rows] - first);
    uint64_t sums[BK_BATCH_CODES + BK_PREFETCH_DISTANCE + 1];
    uint8_t row_of[BK_BATCH_CODES + BK_PREFETCH_DISTANCE + BK_LONGEST_COMPLETE];
    row_facts rows[BK_BATCH_ROWS];

    BK_FOR_WIDTH(itemsets->items.code_width, bk_sum_keys, table.keys, itemsets->items.codes, first, n_codes, sums);
    for (uint32_t row = 0; row < n_rows; row++) {
        uint32_t start = (uint32_t)(offsets[row] - first);
        rows[row].hash = sums[offsets[row + 1] - first] - sums[start];
        rows[row].place_shift = bk_place(row, 0) - start;
        rows[row].limit = bk_antecedent_limit(query, (uint32_t)itemsets->counts[first_row + row], n_baskets);
        memset(row_of + start, (int)row, BK_LONGEST_COMPLETE);
    }
    memset(row_of + n_codes, 0, BK_PREFETCH_DISTANCE);
    memset(sums + n_codes + 1, 0, BK_PREFETCH_DISTANCE * sizeof *sums);

    /* Each sum turns into the hash of its row without its code, some way ahead of the lookup. */
    for (size_t i = 0; i < BK_PREFETCH_DISTANCE; i++) bk_prefetch_member(&table, sums[i] += rows[row_of[i]].hash - sums[i + 1]);
    uint64_t *next = (uint64_t *)out;
    for (size_t i = 0; i < n_codes; i++) {
        size_t ahead = i + BK_PREFETCH_DISTANCE;
        bk_prefetch_member(&table, sums[ahead] += rows[row_of[ahead]].hash - sums[ahead + 1]);
        uint64_t count = bk_count_of_member(&table, sums[i]);
        const row_facts *row = &rows[row_of[i]];
        *next = count << 32 | (uint32_t)(i + row->place_shift);
        next += count <= row->limit;
    }
    return (uint32_t)(next - (uint64_t *)out);
}
