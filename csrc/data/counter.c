#include "data/covers.h"

#include "base/memory.h"
#include "base/pacer.h"
#include "data/lists.h"
#include "data/sort.h"

enum {
    /* An item in one basket of this many gets a bitmap, which then takes at most 32 bytes per occurrence. */
    BITMAP_DENSITY = 256,
    /* Merging two lists loses to binary searches once one is this many times longer. */
    SEARCH_FROM_RATIO = 8,
};

static uint32_t bitmap_threshold(const bk_context *context, uint32_t n_baskets) {
    if (context->settings.strategy == BK_STRATEGY_LISTS) return UINT32_MAX;
    return n_baskets / (context->settings.strategy == BK_STRATEGY_COMPACT ? 2 : BITMAP_DENSITY) + 1;
}

static size_t cover_words(const bk_counter *counter, const bk_cover *cover) {
    return cover->is_bitmap ? counter->n_words : ((size_t)cover->count + 1) / 2;
}

/* The covers hold the counts of the wanted items and 0 for the rest. */
static bool fill_covers(bk_context *context, const bk_transactions *transactions, bk_counter *counter) {
    bk_cover *covers = counter->covers;
    uint64_t n_words = 0;
    for (uint32_t item = 0; item < transactions->n_items; item++) {
        covers[item].is_bitmap = covers[item].count >= counter->bitmap_from;
        n_words += cover_words(counter, &covers[item]);
    }
    uint64_t *next = counter->storage = BK_NEW_ZEROED(context, uint64_t, n_words);
    if (!next) return false;
    for (uint32_t item = 0; item < transactions->n_items; item++) {
        covers[item].bits = next;
        next += cover_words(counter, &covers[item]);
    }
    bk_pacer pacer = {.context = context};
    for (uint32_t basket = 0; basket < transactions->n_baskets; basket++) {
        int64_t start = transactions->offsets[basket], end = transactions->offsets[basket + 1];
        for (int64_t at = start; at < end; at++) {
            bk_cover *cover = &covers[transactions->items[at]];
            if (cover->is_bitmap)
                cover->bits[basket / 64] |= 1ull << basket % 64;
            else if (cover->count)
                *cover->baskets++ = basket;
        }
        if (!bk_pace(&pacer, (uint64_t)(end - start) + 1)) return false;
    }
    for (uint32_t item = 0; item < transactions->n_items; item++)
        if (!covers[item].is_bitmap) covers[item].baskets -= covers[item].count;
    return true;
}

static bk_counter *empty_counter(bk_context *context, const bk_transactions *transactions) {
    bk_counter *counter = BK_NEW(context, bk_counter, 1);
    if (!counter) return NULL;
    *counter = (bk_counter){
        .counting = BK_DISPATCH(context, bk_counting_table)(),
        .kernels = bk_kernels_of(context),
        .n_baskets = transactions->n_baskets,
        .bitmap_from = bitmap_threshold(context, transactions->n_baskets),
        .n_words = bk_words_for(transactions->n_baskets),
        .covers = BK_NEW_ZEROED(context, bk_cover, transactions->n_items),
    };
    return counter->covers ? counter : NULL;
}

bk_counter *bk_counter_create(bk_context *context, const bk_transactions *transactions, uint32_t min_count) {
    bk_counter *counter = empty_counter(context, transactions);
    if (!counter) return NULL;
    for (uint32_t item = 0; item < transactions->n_items; item++)
        if (transactions->item_counts[item] >= min_count) counter->covers[item].count = transactions->item_counts[item];
    return fill_covers(context, transactions, counter) ? counter : NULL;
}

bk_counter *bk_counter_create_for(bk_context *context, const bk_transactions *transactions, const bk_lists *itemsets) {
    bk_counter *counter = empty_counter(context, transactions);
    if (!counter) return NULL;
    bk_pacer pacer = {.context = context};
    for (int64_t at = itemsets->offsets[0]; at < itemsets->offsets[itemsets->n_rows]; at++) {
        uint32_t item = bk_code_at(itemsets->codes, itemsets->code_width, (uint64_t)at);
        if (item >= transactions->n_items) {
            bk_fail(context, BK_INVALID, "item %u is out of range", item);
            return NULL;
        }
        counter->covers[item].count = transactions->item_counts[item];
        if (!bk_pace(&pacer, 1)) return NULL;
    }
    return fill_covers(context, transactions, counter) ? counter : NULL;
}

void bk_counter_free(bk_context *context, bk_counter *counter) {
    if (!counter) return;
    bk_free(context, counter->storage);
    bk_free(context, counter->covers);
    bk_free(context, counter);
}

uint32_t bk_counter_count(const bk_counter *counter, const uint32_t *items, uint32_t n_items, uint32_t enough) {
    return counter->counting->count(counter, items, n_items, enough);
}

void bk_counter_count_without(const bk_counter *counter, const uint32_t *items, uint32_t n_items,
                              const uint32_t *positions, uint32_t n_positions, uint32_t enough, uint32_t *counts) {
    counter->counting->count_without(counter, items, n_items, positions, n_positions, enough, counts);
}

bool bk_counter_is_generator(const bk_counter *counter, const uint32_t *items, uint32_t n_items, uint32_t count) {
    return counter->counting->is_generator(counter, items, n_items, count);
}

static uint32_t select_in_list(const bk_cover *cover, const uint32_t *baskets, uint32_t n_baskets, uint32_t *out) {
    if (!n_baskets || !cover->count) return 0;
    uint32_t first = bk_lower_bound(cover->baskets, cover->count, baskets[0]);
    const uint32_t *list = cover->baskets + first;
    uint32_t length = bk_lower_bound(list, cover->count - first, baskets[n_baskets - 1] + 1);
    uint32_t n_kept = 0;
    if (length / SEARCH_FROM_RATIO >= n_baskets) {
        for (uint32_t i = 0; i < n_baskets; i++) {
            uint32_t basket = out[n_kept] = baskets[i];
            n_kept += list[bk_lower_bound(list, length - 1, basket)] == basket;
        }
        return n_kept;
    }
    for (size_t i = 0, j = 0; i < n_baskets && j < length;) {
        uint32_t basket = baskets[i], other = list[j];
        out[n_kept] = basket;
        n_kept += basket == other;
        i += basket <= other;
        j += basket >= other;
    }
    return n_kept;
}

uint32_t bk_cover_select(const bk_cover *cover, const uint32_t *baskets, uint32_t n_baskets, uint32_t *out) {
    if (!cover->is_bitmap) return select_in_list(cover, baskets, n_baskets, out);
    const uint64_t *bits = cover->bits;
    uint32_t n_kept = 0;
    for (uint32_t i = 0; i < n_baskets; i++) {
        uint32_t basket = out[n_kept] = baskets[i];
        n_kept += bits[basket / 64] >> basket % 64 & 1;
    }
    return n_kept;
}
