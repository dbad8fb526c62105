/* The pass that turns given baskets into bk_transactions: it renumbers, removes repeats and counts. */
#ifndef BK_DATA_LOAD_H
#define BK_DATA_LOAD_H

#include "data/transactions.h"
#include "kernels/tiers.h"

/* One worker's run of baskets. Its items go where they would if nothing before them were removed. */
typedef struct bk_loader {
    _Alignas(64) bk_context *context;
    const bk_lists *baskets;
    uint32_t n_codes;
    const uint32_t *item_of_code;
    bk_transactions *out;
    uint32_t first, end;
    int64_t next;                   /* where the next item goes */
    uint32_t *counts, *last_basket; /* by item; baskets count from 1 */
} bk_loader;

BK_DECLARE_TIERED(void, bk_load_baskets, (bk_loader * load));

#endif
