/* The pass that turns given baskets into bk_transactions: it renumbers, removes repeats and counts. */
#ifndef BK_DATA_LOAD_H
#define BK_DATA_LOAD_H

#include "data/transactions.h"
#include "kernels/tiers.h"

typedef struct bk_loader {
    bk_context *context;
    const bk_lists *baskets;
    uint32_t n_codes;
    const uint32_t *item_of_code;
    uint32_t *last_basket; /* by item, counting from 1 */
    bk_transactions *out;
} bk_loader;

BK_DECLARE_TIERED(bool, bk_load_baskets, (const bk_loader *load));

#endif
