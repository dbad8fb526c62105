/* The one-item consequents of a batch of itemsets whose subsets are all in a count table. This is most of the work
 * of mining rules, so it runs as flat loops without unpredictable branches, whose cache misses overlap. */
#ifndef BK_RULES_SINGLES_H
#define BK_RULES_SINGLES_H

#include "rules/count_table.h"

/* As a run holds it: see records.h. */
typedef struct bk_single {
    uint32_t place, antecedent_count;
} bk_single;

/* Finds those within bk_antecedent_limit, in order, and returns how many. `out` has room for BK_BATCH_CODES + 1. */
uint32_t bk_find_singles(const bk_count_table *table, const bk_itemsets *itemsets, uint64_t first_row, uint32_t n_rows,
                         const bk_rule_query *query, uint32_t n_baskets, bk_single *out);

#endif
