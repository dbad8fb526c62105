/* A node of the depth-first search, with the rows that hold its itemset.
 *
 * Its columns are the items frequent in those rows, less those in all of them. Child j adds candidate j and keeps
 * the candidates before j. For closed and maximal sets the columns after j stay on as guards: they never join the
 * itemset, but show when another branch holds a superset that rules it out. */
#ifndef BK_ENGINE_FRAME_H
#define BK_ENGINE_FRAME_H

#include "base/arena.h"

/* A count in the high half, and in the low half a slot: where the frame's rows keep that item. */
typedef uint64_t bk_column;

static inline bk_column bk_make_column(uint32_t count, uint32_t slot) { return (uint64_t)count << 32 | slot; }
static inline uint32_t bk_count_of(bk_column column) { return (uint32_t)(column >> 32); }
static inline uint32_t bk_slot_of(bk_column column) { return (uint32_t)column; }

typedef enum bk_layout { BK_LISTS, BK_BITMAPS, BK_MASKS } bk_layout;

/* A run of codes: its start, then its length in the low bits. */
enum { BK_RUN_LENGTH_BITS = 24 };

/* For sparse data: rows of slots, and for each candidate the runs of its partners in those rows. */
typedef struct bk_list_rows {
    void *codes;
    uint32_t code_width;
    uint32_t end_code; /* the number of slots, which ends each row */
    uint64_t n_codes, n_rows;
    uint64_t *word_ends; /* where each 64 rows end */
    uint64_t *runs, *run_starts, *run_ends;
} bk_list_rows;

/* One bitmap per slot, often an ancestor's. `cover` marks the rows that belong to this frame. */
typedef struct bk_bitmap_rows {
    const uint64_t *words, *cover;
    size_t n_words;         /* per bitmap; from bk_padded_words */
    uint32_t merge_below;   /* merging rows did not pay with this many columns */
    bool in_order;          /* column i has slot i, and the bitmaps hold no other frame's rows */
    const uint64_t *by_row; /* if not NULL, the same bits row by row */
} bk_bitmap_rows;

/* For up to 64 slots: each row is one word, and equal rows merge into a weight. */
typedef struct bk_mask_rows {
    uint64_t *masks;
    uint32_t *weights;
    size_t n_rows;
} bk_mask_rows;

typedef struct bk_frame {
    struct bk_frame *parent;
    bk_arena_mark mark;
    uint32_t count;
    uint32_t n_base, n_free; /* its itemset, on the emitter's stacks */

    bk_column *columns;
    uint32_t n_candidates, n_columns;
    const uint32_t *item_of_slot;

    /* The first children are dealt with at once: by a table of subsets, or for maximal sets as the longest run of
     * candidates that is frequent together, `leading_count` times. */
    uint32_t n_leading, leading_count;
    uint32_t current, next, end;

    bk_layout layout;
    union {
        bk_list_rows lists;
        bk_bitmap_rows bitmaps;
        bk_mask_rows masks;
    };
} bk_frame;

/* Short bitmaps are counted word by word and long ones in whole vectors of any instruction set. */
static inline size_t bk_padded_words(uint64_t n_rows) {
    size_t n_words = (size_t)((n_rows + 63) / 64);
    return n_words <= 8 ? BK_MAX(n_words, 1) : (n_words + 7) & ~(size_t)7;
}

#endif
