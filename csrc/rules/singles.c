#include "rules/singles.h"

#include <string.h>

#include "rules/records.h"
#include "rules/thresholds.h"

typedef struct row_facts {
    uint64_t hash;
    uint32_t limit, place_shift;
} row_facts;

void bk_find_singles(const bk_count_table *shared_table, const bk_itemsets *itemsets, uint64_t first_row,
                     uint32_t n_rows, const bk_rule_query *query, uint32_t n_baskets, bk_singles *out) {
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
        rows[row].limit = out->limits[row] =
            bk_antecedent_limit(query, (uint32_t)itemsets->counts[first_row + row], n_baskets);
        memset(row_of + start, (int)row, BK_LONGEST_COMPLETE);
    }
    memset(row_of + n_codes, 0, BK_PREFETCH_DISTANCE);
    memset(sums + n_codes + 1, 0, BK_PREFETCH_DISTANCE * sizeof *sums);

    /* Each sum turns into the hash of its row without its code, some way ahead of the lookup. */
    for (size_t i = 0; i < BK_PREFETCH_DISTANCE; i++)
        bk_prefetch_member(&table, sums[i] += rows[row_of[i]].hash - sums[i + 1]);
    bk_single *next = out->singles;
    for (size_t i = 0; i < n_codes; i++) {
        size_t ahead = i + BK_PREFETCH_DISTANCE;
        bk_prefetch_member(&table, sums[ahead] += rows[row_of[ahead]].hash - sums[ahead + 1]);
        uint32_t count = bk_count_of_member(&table, sums[i]);
        const row_facts *row = &rows[row_of[i]];
        *next = (bk_single){(uint32_t)i + row->place_shift, count};
        next += count <= row->limit;
    }
    out->n_singles = (uint32_t)(next - out->singles);
}

/* If any two items can move together, so can the two that leave the rarest antecedents. */
uint32_t bk_find_growing_rows(const bk_singles *found, const int64_t *row_counts, uint32_t n_rows, bk_span *out) {
    struct {
        uint32_t least, second, end;
    } rows[BK_BATCH_ROWS];
    memset(rows, 0, n_rows * sizeof *rows);
    uint32_t least = 0, second = 0, previous_row = UINT32_MAX;
    for (uint32_t i = 0; i < found->n_singles; i++) {
        uint32_t row = bk_place_row(found->singles[i].place), count = found->singles[i].antecedent_count;
        uint32_t reset = -(uint32_t)(row != previous_row) >> 1;
        least |= reset;
        second |= reset;
        rows[row].second = second = BK_MIN(second, BK_MAX(least, count));
        rows[row].least = least = BK_MIN(least, count);
        rows[previous_row = row].end = i + 1;
    }
    uint32_t n_growing = 0;
    for (uint32_t row = 0, start = 0; row < n_rows; row++) {
        uint32_t end = BK_MAX(start, rows[row].end);
        out[n_growing] = (bk_span){start, end};
        n_growing += (end > start + 1) &
                     bk_may_move_both((uint32_t)row_counts[row], rows[row].least, rows[row].second, found->limits[row]);
        start = end;
    }
    return n_growing;
}
