#include "data/transactions.h"

#include "base/memory.h"
#include "data/lists.h"
#include "data/load.h"

static bk_transactions *create(bk_context *context, const bk_lists *baskets, uint32_t n_codes,
                               const uint32_t *item_of_code, uint32_t n_items) {
    if (baskets->n_rows > BK_MAX_BASKETS || n_items > BK_MAX_ITEMS) {
        bk_fail(context, BK_INVALID, "there are %llu baskets and %u distinct items; the limits are %u and %u",
                (unsigned long long)baskets->n_rows, n_items, BK_MAX_BASKETS, BK_MAX_ITEMS);
        return NULL;
    }
    bk_phase(context, "load", baskets->n_rows);
    uint32_t longest;
    if (!bk_lists_check_offsets(context, baskets, &longest)) return NULL;
    bk_transactions *made = BK_NEW(context, bk_transactions, 1);
    uint32_t *last_basket = BK_NEW_ZEROED(context, uint32_t, n_items);
    if (!made || !last_basket) return NULL;
    *made = (bk_transactions){
        .n_baskets = (uint32_t)baskets->n_rows,
        .n_items = n_items,
        .longest = BK_MIN(longest, n_items),
        .offsets = BK_NEW(context, int64_t, baskets->n_rows + 1),
        .items = BK_NEW(context, uint32_t, (uint64_t)(baskets->offsets[baskets->n_rows] - baskets->offsets[0])),
        .item_counts = BK_NEW_ZEROED(context, uint32_t, n_items),
    };
    bk_loader load = {context, baskets, n_codes, item_of_code, last_basket, made};
    if (!bk_running(context) || !BK_DISPATCH(context, bk_load_baskets)(&load)) return NULL;
    bk_keep(made->offsets);
    bk_keep(made->items);
    bk_keep(made->item_counts);
    bk_keep(made);
    return made;
}

bk_status bk_transactions_create(bk_context *context, const bk_lists *baskets, uint32_t n_codes,
                                 const uint32_t *item_of_code, uint32_t n_items, bk_transactions **out) {
    bk_job_begin(context);
    bk_transactions *made = create(context, baskets, n_codes, item_of_code, n_items);
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? made : NULL;
    return status;
}

void bk_transactions_destroy(bk_transactions *transactions) {
    if (!transactions) return;
    bk_release(transactions->offsets);
    bk_release(transactions->items);
    bk_release(transactions->item_counts);
    bk_release(transactions);
}

bk_lists bk_transactions_baskets(const bk_transactions *transactions) {
    return (bk_lists){transactions->n_baskets, transactions->offsets, transactions->items, sizeof(uint32_t)};
}

uint32_t bk_transactions_n_items(const bk_transactions *transactions) { return transactions->n_items; }

const uint32_t *bk_transactions_item_counts(const bk_transactions *transactions) {
    return transactions->item_counts;
}
