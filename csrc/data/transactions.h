#ifndef BK_DATA_TRANSACTIONS_H
#define BK_DATA_TRANSACTIONS_H

#include "base/context.h"

struct bk_transactions {
    uint32_t n_baskets, n_items;
    uint32_t longest; /* no basket has more items */
    int64_t *offsets; /* from 0 */
    uint32_t *items;  /* distinct within a basket, in no particular order */
    uint32_t *item_counts;
};

#endif
