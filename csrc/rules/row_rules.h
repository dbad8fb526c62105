/* The rules of itemsets that may lack some of their subsets, split row by row. */
#ifndef BK_RULES_ROW_RULES_H
#define BK_RULES_ROW_RULES_H

#include "basketry.h"

/* As bk_generate_rules. `all_closed` promises that the rows are closed and hold their closed subsets. */
bool bk_split_row_by_row(bk_context *context, const bk_itemsets *itemsets, uint32_t longest, const bk_origin *origin,
                         bool all_closed, const bk_rule_query *query, bk_rules *out, bool *lacked_count);

#endif
