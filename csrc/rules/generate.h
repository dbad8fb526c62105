/* The rules of a table of itemsets, for use inside a job. */
#ifndef BK_RULES_GENERATE_H
#define BK_RULES_GENERATE_H

#include "basketry.h"

/* Whether each subset of an itemset in the answer to `query`, which may be NULL, is in the answer too. */
bool bk_holds_all_subsets(const bk_query *query);

/* No row has more than `longest` items. `short_offsets` is as in bk_query. `out` gets memory that the job still owns.
 */
bool bk_generate_rules(bk_context *context, const bk_itemsets *itemsets, uint32_t longest, const bk_origin *origin,
                       const bk_rule_query *query, bool short_offsets, bk_rules *out, bool *lacked_count);

/* bk_job_end that hands `rules` to the caller, or empties them if the job failed. */
bk_status bk_job_deliver_rules(bk_context *context, bk_rules *rules);

#endif
