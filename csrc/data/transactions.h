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

/* Which baskets to copy, and which of their items. */
typedef struct bk_basket_filter {
    const uint8_t *roles; /* by item */
    uint8_t wanted_role;  /* a basket must hold all `n_wanted` items of this role */
    uint8_t hidden_bits;  /* items whose role has any of these are left out */
    uint32_t n_wanted, most_baskets;
    uint32_t *sources; /* if not NULL, gets each copy's place among all */
} bk_basket_filter;

bool bk_filter_baskets(bk_context *context, const bk_transactions *all, bk_basket_filter filter, bk_transactions *out);

#endif
