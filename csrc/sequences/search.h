/* The depth-first search. A node is a frequent pattern and its children are one step longer.
 * It starts on projected rows (projection.c) and moves a dense branch to bitmaps (bitmaps.c). Either way a node is
 * first given its children, and is opened, which prepares their own counting, only if the search goes on below. */
#ifndef BK_SEQUENCES_SEARCH_H
#define BK_SEQUENCES_SEARCH_H

#include "kernels/kernels.h"
#include "sequences/insertion.h"
#include "sequences/patterns.h"

enum { BK_MAX_BITMAP_ITEMS = 64 };

/* Children that join the last element come first, then those that open one, each by ascending item. */
typedef struct bk_child {
    uint32_t step; /* with the item as the parent's `items` number it */
    uint32_t count;
} bk_child;

typedef struct bk_sequence_node {
    bk_child *children;
    uint32_t n_children;
    const uint32_t *items; /* from this node's numbering to that of the data */

    bk_rows rows;
    uint32_t **matches; /* by child: its earliest entry in each of its rows */
    uint32_t n_scanned; /* entries that follow this node's matches in its parent's rows */

    struct bk_bitmap_node *bitmaps; /* if set, the rows are not */

    uint32_t next, end; /* children left to visit */
    bk_arena_mark mark; /* of the memory before this node */
    uint64_t path_work; /* what it took to open this node and its ancestors */
} bk_sequence_node;

/* What one thread needs to expand nodes. */
typedef struct bk_workspace {
    bk_arena arena;
    bk_pacer pacer;
    const bk_kernels *kernels;
    uint32_t min_count;
    bool needs_origins;
    uint32_t *later_counts, *beside_counts; /* by item; all zero between nodes */
    uint64_t *beside_rows, n_rows_counted;  /* by item: the last row that added to its count */
    uint32_t *found;                        /* room for every step */
    uint32_t *origins;                      /* where the rows that hold the node's pattern start in the data */
} bk_workspace;

/* In all that follows, `node` is the child of `parent` at `index`, and false means that the job has stopped. */

/* Also fills `origins`. */
bool bk_projection_find_children(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index,
                                 bk_sequence_node *node);
bool bk_projection_copy_rows(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index,
                             bk_sequence_node *node);
bool bk_projection_find_matches(bk_workspace *workspace, bk_sequence_node *node);

/* True if one item directly precedes all of the child's matches in a way that rules out maximal patterns below. */
bool bk_projection_skips_an_item(const bk_sequence_node *parent, uint32_t index);

/* Opens a node that has rows of at most BK_MAX_BITMAP_ITEMS items. */
bool bk_bitmaps_open_rows(bk_workspace *workspace, bk_sequence_node *node);
void bk_bitmaps_find_children(const bk_sequence_node *parent, uint32_t index, bk_sequence_node *node);
bool bk_bitmaps_open(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index, bk_sequence_node *node);
void bk_bitmaps_find_origins(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index);

#endif
