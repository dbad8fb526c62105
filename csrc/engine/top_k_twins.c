/* Twins are items that occur in the same baskets. Swapping one for an earlier twin gives a better pattern with the
 * same counts, and so does dropping one of many, so only the first of a great number can be among the best k.
 * Without this a basket of 100,000 items would have the search look at each pair of them. */
#include "engine/top_k.h"

typedef struct twin_class {
    uint32_t size, n_met; /* the second counts members in the current basket */
    uint32_t successor;   /* the class that those members move to */
} twin_class;

/* The classes start as the four values of `sides`. */
enum { FIRST_CLASSES = 4 };

/* The pairs of a shorter basket cost less than the look for twins. */
enum { MANY_ITEMS = 1000 };

/* Each basket splits the classes that it holds only a part of. */
static bool refine(bk_context *context, const bk_transactions *transactions, uint32_t *class_of, twin_class *classes) {
    uint32_t n_classes = FIRST_CLASSES;
    for (uint32_t basket = 0; basket < transactions->n_baskets; basket++) {
        const uint32_t *first = transactions->items + transactions->offsets[basket];
        const uint32_t *end = transactions->items + transactions->offsets[basket + 1];
        if ((basket % 64 == 0 || end - first > 1024) && !bk_poll(context)) return false;
        for (const uint32_t *item = first; item < end; item++) classes[class_of[*item]].n_met++;
        for (const uint32_t *item = first; item < end; item++) {
            twin_class *old = &classes[class_of[*item]];
            if (old->n_met) {
                old->successor = old->n_met == old->size ? class_of[*item] : n_classes++;
                old->size -= old->n_met;
                classes[old->successor].size = old->n_met;
                old->n_met = 0;
            }
            class_of[*item] = old->successor;
        }
    }
    return true;
}

bool bk_top_exclude_twins(bk_top_search *search, const uint8_t *sides) {
    bk_context *context = search->context;
    const bk_transactions *transactions = search->transactions;
    bk_query *query = &search->query;
    /* A pattern with more than k + min_size twins has k better subsets, and one with fewer has k better swaps. */
    uint64_t n_useful =
        2 * BK_MIN(search->top.k, UINT32_MAX) + query->min_size + query->containing.n_items + query->excluding.n_items;
    bool takes_all_twins = query->kind == BK_CLOSED || query->kind == BK_MAXIMAL;
    if (takes_all_twins || search->top.among || transactions->longest <= n_useful) return true;
    if (transactions->longest < MANY_ITEMS && !context->settings.always_split) return true;

    uint32_t n_items = transactions->n_items, n_excluded = 0;
    uint32_t *class_of = BK_NEW(context, uint32_t, n_items);
    uint32_t *excluded = BK_NEW(context, uint32_t, (uint64_t)n_items + query->excluding.n_items);
    twin_class *classes = BK_NEW_ZEROED(context, twin_class, (uint64_t)n_items + FIRST_CLASSES);
    if (!class_of || !excluded || !classes) return false;
    for (uint32_t item = 0; item < n_items; item++)
        classes[class_of[item] = sides ? sides[item] % FIRST_CLASSES : 0].size++;
    if (!refine(context, transactions, class_of, classes)) return false;

    for (uint32_t i = 0; i < query->containing.n_items; i++) class_of[query->containing.items[i]] = BK_NO_ITEM;
    for (; n_excluded < query->excluding.n_items; n_excluded++)
        excluded[n_excluded] = query->excluding.items[n_excluded];
    for (uint32_t item = 0; item < n_items; item++)
        if (class_of[item] != BK_NO_ITEM && ++classes[class_of[item]].n_met > n_useful) excluded[n_excluded++] = item;
    query->excluding = (bk_items){excluded, n_excluded};
    bk_free(context, classes);
    bk_free(context, class_of);
    return true;
}
