/* The one-item consequents of a batch of itemsets whose subsets are all in a count table. This is most of the work
 * of mining rules, so it runs as flat loops without unpredictable branches, whose cache misses overlap. */
#ifndef BK_RULES_SINGLES_H
#define BK_RULES_SINGLES_H

#include "rules/count_table.h"

/* As a run holds it: see records.h. */
typedef struct bk_single {
    uint32_t place, antecedent_count;
} bk_single;

typedef struct bk_singles {
    uint32_t limits[BK_BATCH_ROWS]; /* bk_antecedent_limit, by row */
    uint32_t n_singles;
    bk_single singles[BK_BATCH_CODES + 1]; /* those within the limit, in order */
} bk_singles;

void bk_find_singles(const bk_count_table *table, const bk_itemsets *itemsets, uint64_t first_row, uint32_t n_rows,
                     const bk_rule_query *query, uint32_t n_baskets, bk_singles *out);

typedef struct bk_span {
    uint32_t start, end;
} bk_span;

/* Finds the singles of each row that may have a larger consequent too, and returns the number of such rows. */
uint32_t bk_find_growing_rows(const bk_singles *found, const int64_t *row_counts, uint32_t n_rows, bk_span *out);

#endif
