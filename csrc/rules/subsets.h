/* Where the counts of a rule's sides come from. */
#ifndef BK_RULES_SUBSETS_H
#define BK_RULES_SUBSETS_H

#include "base/pacer.h"
#include "data/counter.h"
#include "results/index.h"

/* Shared by all workers. Any pointer may be NULL; the first that knows a count gives it. */
typedef struct bk_subset_source {
    uint32_t n_baskets;
    const uint32_t *item_counts;
    const bk_index *index;
    const int64_t *row_counts; /* of the index */
    bool all_closed;           /* the itemsets split are closed, and their closed subsets are in the index */
    const bk_counter *counter;
} bk_subset_source;

/* One worker's view of a source. It remembers what it counted, since itemsets share most of their subsets. */
typedef struct bk_subsets {
    bk_context *context;
    bk_subset_source source;
    bool lacked_count; /* the source did not know a count, and has no counter */
    bk_pacer pacer;
    struct bk_remembered *remembered;
    uint32_t *remembered_items;
    uint32_t capacity, n_remembered_items;
} bk_subsets;

/* These return false if a count is lacking or the job has stopped. */
bool bk_subsets_count(bk_subsets *subsets, const bk_subset *subset, uint32_t *count);

/* Sets `counts[i]` to the count of `whole`, which leaves nothing out, without its item at `positions[i]`, or to
 * anything from `enough` on if it is that high. If `whole` is closed, `closed_count` is its count, or else 0. */
bool bk_subsets_count_without(bk_subsets *subsets, const bk_subset *whole, uint32_t closed_count,
                              const uint32_t *positions, uint32_t n_positions, uint32_t enough, uint32_t *counts);

void bk_subsets_free(bk_subsets *subsets);

#endif
