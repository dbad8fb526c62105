/* Turns any method's frequent itemsets into the answer to any query. */
#ifndef BK_CLASSIC_QUERY_H
#define BK_CLASSIC_QUERY_H

#include "classic/run.h"

enum { BK_CONTAINED = 1, BK_EXCLUDED = 2 };

/* A query's item constraints, by item. */
typedef struct bk_roles {
    uint8_t *of_item;
    uint32_t *contained; /* each once */
    uint32_t n_contained;
} bk_roles;

/* Reports the rows of `frequent` that are of the kind and meet the constraints. `frequent` has every itemset that
 * they are judged against. */
bool bk_select_kind(bk_run *run, const bk_itemsets *frequent, bk_kind kind, const bk_roles *roles, uint32_t n_baskets);

/* The same for the closed or maximal sets among the rows of a BK_FROM_CLOSED run. */
bool bk_select_from_closed(bk_run *run, bk_kind kind, const bk_roles *roles);

/* Fails the job if one long frequent itemset shows that its subsets could not be stored or visited. The sink
 * receives those of `min_size` or more items, the fixed ones included. */
bool bk_check_feasible(bk_run *run, bk_sink_mode mode, uint32_t min_size);

#endif
