#include "rules/sides.h"

#include "base/memory.h"
#include "results/index.h"

bool bk_check_rule_query(bk_context *context, const bk_rule_query *rule_query) {
    return (rule_query->min_confidence >= 0 && rule_query->min_confidence <= 1 && rule_query->min_lift >= 0) ||
           bk_fail(context, BK_INVALID, "min_confidence must be from 0 to 1, and min_lift at least 0");
}

bool bk_check_sides(bk_context *context, const bk_lists *antecedents, const bk_lists *consequents, uint32_t *longest,
                    uint64_t *n_items) {
    if (antecedents->n_rows != consequents->n_rows) return bk_fail(context, BK_INVALID, "each rule needs both sides");
    uint32_t longest_right;
    uint64_t n_items_right;
    if (!bk_check_itemsets(context, antecedents, longest, n_items) ||
        !bk_check_itemsets(context, consequents, &longest_right, &n_items_right))
        return false;
    *longest = BK_MAX(*longest, longest_right);
    *n_items = BK_MAX(*n_items, n_items_right);
    return *n_items <= BK_MAX_ITEMS || bk_fail(context, BK_INVALID, "a rule has an item out of range");
}

/* The occurrences of the frequent items allowed on `side`. */
static uint64_t side_weight(const bk_transactions *transactions, const uint8_t *sides, uint8_t side,
                            uint32_t min_count) {
    uint64_t weight = 0;
    for (uint32_t item = 0; item < transactions->n_items; item++)
        if (sides[item] & side && transactions->item_counts[item] >= min_count)
            weight += transactions->item_counts[item];
    return weight;
}

bool bk_narrow_query(bk_context *context, const bk_transactions *transactions, const bk_rule_query *rule_query,
                     bk_query *query) {
    const uint8_t *sides = rule_query->sides;
    if (!sides) return true;
    uint64_t left = side_weight(transactions, sides, BK_ANTECEDENT, query->min_count);
    uint64_t right = side_weight(transactions, sides, BK_CONSEQUENT, query->min_count);
    if (!left || !right) {
        query->min_count = transactions->n_baskets + 1;
        return true;
    }
    /* Around common items, counting the subsets that a focus leaves out costs more than mining them. */
    bool focusing =
        !query->focus.n_items && 2 * BK_MIN(left, right) < (uint64_t)transactions->n_baskets + query->min_count;
    uint8_t focus_side = left < right ? BK_ANTECEDENT : BK_CONSEQUENT;

    uint32_t *excluded = BK_NEW(context, uint32_t, (uint64_t)query->excluding.n_items + transactions->n_items);
    uint32_t *focus = BK_NEW(context, uint32_t, transactions->n_items), n_excluded = 0, n_focus = 0;
    if (!excluded || !focus) return false;
    for (; n_excluded < query->excluding.n_items; n_excluded++)
        excluded[n_excluded] = query->excluding.items[n_excluded];
    for (uint32_t item = 0; item < transactions->n_items; item++) {
        if (transactions->item_counts[item] < query->min_count) continue;
        if (!sides[item]) excluded[n_excluded++] = item;
        if (sides[item] & focus_side) focus[n_focus++] = item;
    }
    query->excluding = (bk_items){excluded, n_excluded};
    if (focusing) query->focus = (bk_items){focus, n_focus};
    return true;
}
