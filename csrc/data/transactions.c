#include "data/transactions.h"

#include "base/memory.h"
#include "data/lists.h"

enum { POLL_EVERY_CODES = 1 << 18 };

typedef struct item_tally {
    uint32_t count, last_basket;
} item_tally;

BK_INLINE bool copy_baskets(uint32_t width, bk_context *context, const bk_lists *baskets, uint32_t n_codes,
                            const uint32_t *item_of_code, item_tally *tallies, bk_transactions *out) {
    const void *codes = baskets->codes;
    uint32_t *items = out->items, n_items = out->n_items;
    int64_t n_kept = 0, next_poll = 0;
    out->offsets[0] = 0;
    for (uint32_t basket = 1; basket <= out->n_baskets; basket++) {
        int64_t end = baskets->offsets[basket];
        for (int64_t at = baskets->offsets[basket - 1]; at < end; at++) {
            uint32_t item = bk_code_at(codes, width, (uint64_t)at);
            if (BK_UNLIKELY(item >= n_codes)) return bk_fail(context, BK_INVALID, "code %u is out of range", item);
            if (item_of_code) item = item_of_code[item];
            if (BK_UNLIKELY(item >= n_items)) {
                if (item == BK_NO_ITEM) continue;
                return bk_fail(context, BK_INVALID, "item %u is out of range", item);
            }
            if (BK_UNLIKELY(tallies[item].last_basket == basket)) continue;
            tallies[item] = (item_tally){tallies[item].count + 1, basket};
            items[n_kept++] = item;
        }
        out->offsets[basket] = n_kept;
        if (end + basket >= next_poll) {
            next_poll = end + basket + POLL_EVERY_CODES;
            atomic_store(&context->work_done, basket);
            if (!bk_poll(context)) return false;
        }
    }
    return true;
}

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
    item_tally *tallies = BK_NEW_ZEROED(context, item_tally, n_items);
    if (!made || !tallies) return NULL;
    *made = (bk_transactions){
        .n_baskets = (uint32_t)baskets->n_rows,
        .n_items = n_items,
        .longest = BK_MIN(longest, n_items),
        .offsets = BK_NEW(context, int64_t, baskets->n_rows + 1),
        .items = BK_NEW(context, uint32_t, (uint64_t)(baskets->offsets[baskets->n_rows] - baskets->offsets[0])),
        .item_counts = BK_NEW(context, uint32_t, n_items),
    };
    if (!bk_running(context) ||
        !BK_FOR_WIDTH(baskets->code_width, copy_baskets, context, baskets, n_codes, item_of_code, tallies, made))
        return NULL;
    for (uint32_t item = 0; item < n_items; item++) made->item_counts[item] = tallies[item].count;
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
