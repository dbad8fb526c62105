/* The counts of all subsets of a frame's leading columns. For tiered files. */
#ifndef BK_ENGINE_TABLE_H
#define BK_ENGINE_TABLE_H

#include "engine/walker.h"
#include "kernels/subsets.h"

typedef struct bk_table {
    uint32_t n_items, n_blocks;
    bk_column columns[BK_MAX_TABLE_ITEMS]; /* column i is bit i of a subset */
    void *counts;
    uint32_t width; /* bytes per count: 2, 4 or 8 */
    uint64_t frequent[1 << (BK_MAX_TABLE_ITEMS - BK_BLOCK_ITEMS)];
} bk_table;

#define bk_report_frequent BK_TIERED(bk_report_frequent)
bool bk_report_frequent(bk_walker *walker, const bk_frame *frame, bk_table *subsets);

/* `lacked` has, for each subset, the slots missing from the rows that hold just that subset. */
#define bk_report_closed BK_TIERED(bk_report_closed)
bool bk_report_closed(bk_walker *walker, const bk_frame *frame, const bk_table *subsets, uint64_t *lacked);

#endif
