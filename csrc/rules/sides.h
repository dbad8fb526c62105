/* The two sides of rules: checking them, and turning limits on them into limits on the search for itemsets. */
#ifndef BK_RULES_SIDES_H
#define BK_RULES_SIDES_H

#include "data/transactions.h"

/* Fails the job unless the thresholds are numbers in range. */
bool bk_check_rule_query(bk_context *context, const bk_rule_query *rule_query);

/* bk_check_itemsets for both sides of some rules. */
bool bk_check_sides(bk_context *context, const bk_lists *antecedents, const bk_lists *consequents, uint32_t *longest,
                    uint64_t *n_items);

/* Adds the items allowed on no side to `excluding`, and sets `focus` to the items of a side if they are uncommon.
 * Every itemset that has a rule still answers the query. The new arrays belong to the job. */
bool bk_narrow_query(bk_context *context, const bk_transactions *transactions, const bk_rule_query *rule_query,
                     bk_query *query);

#endif
