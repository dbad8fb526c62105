#include "data/transactions.h"

#include <string.h>

#include "base/memory.h"
#include "base/tasks.h"
#include "data/lists.h"
#include "data/load.h"

static void load_part(void *state, uint32_t worker) {
    bk_loader *load = (bk_loader *)state + worker;
    BK_DISPATCH(load->context, bk_load_baskets)(load);
}

/* Moves a part's items down to meet those before it, and adds its counts to theirs. */
static bool join_part(const bk_loader *part, bk_transactions *made) {
    int64_t start = part->baskets->offsets[part->first] - part->baskets->offsets[0];
    int64_t gap = start - made->offsets[part->first];
    if (gap) memmove(made->items + start - gap, made->items + start, (size_t)(part->next - start) * sizeof(uint32_t));
    for (uint32_t basket = part->first; gap && basket < part->end; basket++) made->offsets[basket + 1] -= gap;
    for (uint32_t item = 0; item < made->n_items; item++) made->item_counts[item] += part->counts[item];
    return bk_poll(part->context);
}

static bool load_in_parts(const bk_loader *whole) {
    bk_context *context = whole->context;
    bk_transactions *made = whole->out;
    const int64_t *offsets = whole->baskets->offsets;
    uint64_t n_entries = (uint64_t)(offsets[made->n_baskets] - offsets[0]);
    uint32_t n_parts = bk_workers_for(context, (double)n_entries);
    /* Each part has two arrays by item. */
    if (!context->settings.always_split) n_parts = (uint32_t)BK_MIN(n_parts, n_entries / 4 / (made->n_items + 1) + 1);
    bk_loader *parts = BK_NEW(context, bk_loader, n_parts);
    for (uint32_t i = 0; bk_running(context) && i < n_parts; i++) {
        parts[i] = *whole;
        parts[i].first = (uint32_t)bk_part_start(made->n_baskets, n_parts, i);
        parts[i].end = (uint32_t)bk_part_start(made->n_baskets, n_parts, i + 1);
        parts[i].next = offsets[parts[i].first] - offsets[0];
        parts[i].counts = i ? BK_NEW_ZEROED(context, uint32_t, made->n_items) : made->item_counts;
        parts[i].last_basket = BK_NEW_ZEROED(context, uint32_t, made->n_items);
    }
    if (!bk_running(context) || !bk_run_workers(context, n_parts, load_part, parts)) return false;
    made->offsets[0] = 0;
    for (uint32_t i = 1; i < n_parts; i++)
        if (!join_part(&parts[i], made)) return false;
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
    if (!made) return NULL;
    *made = (bk_transactions){
        .n_baskets = (uint32_t)baskets->n_rows,
        .n_items = n_items,
        .longest = BK_MIN(longest, n_items),
        .offsets = BK_NEW(context, int64_t, baskets->n_rows + 1),
        .items = BK_NEW(context, uint32_t, (uint64_t)(baskets->offsets[baskets->n_rows] - baskets->offsets[0])),
        .item_counts = BK_NEW_ZEROED(context, uint32_t, n_items),
    };
    bk_loader whole = {context, baskets, n_codes, item_of_code, .out = made};
    if (!bk_running(context) || !load_in_parts(&whole)) return NULL;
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

const uint32_t *bk_transactions_item_counts(const bk_transactions *transactions) { return transactions->item_counts; }
