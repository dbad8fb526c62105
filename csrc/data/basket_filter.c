#include "base/memory.h"
#include "data/transactions.h"

bool bk_filter_baskets(bk_context *context, const bk_transactions *all, bk_basket_filter filter, bk_transactions *out) {
    uint64_t most_codes = BK_MIN((uint64_t)filter.most_baskets * all->longest, (uint64_t)all->offsets[all->n_baskets]);
    *out = (bk_transactions){.n_items = all->n_items, .longest = all->longest};
    out->offsets = BK_NEW_ZEROED(context, int64_t, (uint64_t)filter.most_baskets + 1);
    out->items = BK_NEW(context, uint32_t, most_codes);
    out->item_counts = BK_NEW_ZEROED(context, uint32_t, all->n_items);
    if (!bk_running(context)) return false;
    for (uint32_t basket = 0; basket < all->n_baskets; basket++) {
        const uint32_t *first = all->items + all->offsets[basket], *end = all->items + all->offsets[basket + 1];
        if (basket % 1024 == 0 && !bk_poll(context)) return false;
        uint32_t n_held = 0;
        for (const uint32_t *item = first; item < end; item++) n_held += filter.roles[*item] == filter.wanted_role;
        if (n_held < filter.n_wanted) continue;
        int64_t at = out->offsets[out->n_baskets];
        for (const uint32_t *item = first; item < end; item++) {
            bool shown = !(filter.roles[*item] & filter.hidden_bits);
            out->item_counts[out->items[at] = *item] += shown;
            at += shown;
        }
        if (filter.sources) filter.sources[out->n_baskets] = basket;
        out->offsets[++out->n_baskets] = at;
    }
    return true;
}
