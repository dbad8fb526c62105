/* A descent from the highest counts would wade through every itemset that can have no rule, so it is first told of
 * a set of items that each rule draws on. */
#ifndef BK_RULES_TOP_K_FOCUS_H
#define BK_RULES_TOP_K_FOCUS_H

#include "engine/top_k.h"

/* Narrows the search's query and lowers its ceiling. No itemset that has a rule is lost. */
bool bk_focus_on_rules(bk_top_search *search, const bk_rule_query *rule_query);

#endif
