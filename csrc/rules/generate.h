/* The rules of a table of itemsets, for use inside a job. */
#ifndef BK_RULES_GENERATE_H
#define BK_RULES_GENERATE_H

#include "basketry.h"

/* What the caller vouches for, beyond the counts of the rows. */
typedef enum bk_coverage {
    BK_COVERS_NOTHING,
    BK_COVERS_CLOSED_SUBSETS, /* the rows are closed, and each closed subset of one is a row */
    BK_COVERS_SUBSETS,        /* each subset of a row is a row; the search made them, and item counts are known */
} bk_coverage;

/* No row has more than `longest` items. `out` gets blocks that the job still owns. */
bool bk_generate_rules(bk_context *context, const bk_itemsets *itemsets, uint32_t longest, bk_coverage coverage,
                       const bk_origin *origin, const bk_rule_query *query, bk_rules *out, bool *lacked_count);

/* bk_job_end that hands `rules` to the caller, or empties them if the job failed. */
bk_status bk_job_deliver_rules(bk_context *context, bk_rules *rules);

#endif
