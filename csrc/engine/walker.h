/* One worker's state, and what the walk asks of each layout. For tiered files. */
#ifndef BK_ENGINE_WALKER_H
#define BK_ENGINE_WALKER_H

#include "engine/search.h"
#include "engine/tuning.h"
#include "kernels/bits.h"
#include "results/emitter.h"

typedef struct bk_walker {
    _Alignas(64) bk_context *context;
    bk_search_job *job;
    bk_emitter *emitter;
    bk_arena arena;
    uint32_t worker;
    bk_kind kind;
    bk_strategy strategy;
    bool guarded, uses_tables;
    bool replaying; /* rebuilding a node that another worker has reported */
    uint32_t min_count;
    uint64_t work;                  /* rough cycles since the last poll */
    uint32_t after_leaf, leaf_free; /* the root's child after the last one with no candidates, and that one's n_free */
    uint64_t n_nodes, n_tables;

    /* For lists, one entry per root column and 64 more. `tallies` is zero between uses, `new_slots` BK_NO_ITEM. */
    uint32_t *tallies, *new_slots, *found;
    uint64_t *slot_words;
} bk_walker;

/* A child adds the parent's columns from `first` up to `end`. */
typedef struct bk_pivot {
    uint32_t first, end;
} bk_pivot;

/* Each `project` gives `child` its rows and columns, in the parent's slots; candidates still include those in every
 * row. It returns false if a guard rules out the child and all below it, or if the job fails. */
#define bk_project_lists BK_TIERED(bk_project_lists)
#define bk_project_bitmaps BK_TIERED(bk_project_bitmaps)
#define bk_project_masks BK_TIERED(bk_project_masks)
bool bk_project_lists(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child);
bool bk_project_bitmaps(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child);
bool bk_project_masks(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child);

/* Each `prepare` readies a projected frame for its children: it picks the layout, the order and the leading run. */
#define bk_prepare_lists BK_TIERED(bk_prepare_lists)
#define bk_prepare_bitmaps BK_TIERED(bk_prepare_bitmaps)
#define bk_prepare_masks BK_TIERED(bk_prepare_masks)
bool bk_prepare_lists(bk_walker *walker, bk_frame *frame);
bool bk_prepare_bitmaps(bk_walker *walker, bk_frame *frame);
bool bk_prepare_masks(bk_walker *walker, bk_frame *frame);

/* Merges, in place, the rows that these slots cannot tell apart, and drops those that no child needs. */
#define bk_merge_masks BK_TIERED(bk_merge_masks)
bool bk_merge_masks(bk_walker *walker, uint64_t candidates, uint64_t guards, bk_mask_rows *rows);

/* Report the subsets of the frame's leading columns. */
#define bk_tabulate_bitmaps BK_TIERED(bk_tabulate_bitmaps)
#define bk_tabulate_masks BK_TIERED(bk_tabulate_masks)
bool bk_tabulate_bitmaps(bk_walker *walker, const bk_frame *frame);
bool bk_tabulate_masks(bk_walker *walker, const bk_frame *frame);

/* How many of the frame's first candidates one table should cover, when it is filled from `n_rows` rows. */
#define bk_table_items BK_TIERED(bk_table_items)
uint32_t bk_table_items(const bk_walker *walker, const bk_frame *frame, uint64_t n_rows);

/* By descending count. The root keeps the order it was given. */
#define bk_order_candidates BK_TIERED(bk_order_candidates)
bool bk_order_candidates(bk_walker *walker, bk_frame *frame);

/* Moves column i to slot i. */
#define bk_renumber_slots BK_TIERED(bk_renumber_slots)
bool bk_renumber_slots(bk_walker *walker, bk_frame *frame);

/* Copies the rows in `keep` of the first `n_columns` bitmaps into bitmaps of `n_words`. */
#define bk_squeeze BK_TIERED(bk_squeeze)
uint64_t *bk_squeeze(bk_walker *walker, const bk_frame *frame, uint32_t n_columns, const uint64_t *keep,
                     size_t n_words);

/* For frames whose bitmaps are in order. Writes the rows under `n_words` of them, each `row_words` long. */
#define bk_transpose_columns BK_TIERED(bk_transpose_columns)
#define bk_add_row_major_copy BK_TIERED(bk_add_row_major_copy)
void bk_transpose_columns(const bk_frame *frame, size_t n_words, uint64_t *rows, size_t row_words);
bool bk_add_row_major_copy(bk_walker *walker, bk_frame *frame);

/* A stand-in for `parent` with only the pivot and the columns that are frequent with it. */
#define bk_shortlist BK_TIERED(bk_shortlist)
bool bk_shortlist(bk_walker *walker, const bk_frame *parent, uint32_t pivot, bk_frame *shortlisted,
                  uint32_t *new_pivot);

static inline const uint64_t *bk_bitmap_of(const bk_frame *frame, uint32_t column) {
    return frame->bitmaps.words + bk_slot_of(frame->columns[column]) * frame->bitmaps.n_words;
}

static inline uint64_t bk_slot_mask(const bk_frame *frame, uint32_t first, uint32_t end) {
    uint64_t mask = 0;
    for (uint32_t i = first; i < end; i++) mask |= (uint64_t)1 << bk_slot_of(frame->columns[i]);
    return mask;
}

static inline uint64_t bk_low_bits(uint32_t n) { return n < 64 ? ((uint64_t)1 << n) - 1 : UINT64_MAX; }

/* A frame that searches only some of its children cannot take the first ones together. */
static inline bool bk_may_lead(const bk_walker *walker, const bk_frame *frame) {
    return frame->parent || !walker->job->first_child;
}

#endif
