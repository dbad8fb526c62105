/* Sequences cut down to their frequent items, one after another in a single array of entries.
 * An entry is an item and flags. Items ascend within a basket. An end mark follows each row and leads the array. */
#ifndef BK_SEQUENCES_ROWS_H
#define BK_SEQUENCES_ROWS_H

#include "base/pacer.h"

/* In a projection, the rows hold what follows the earliest match of a pattern. */
enum {
    BK_LAST = 1,   /* the item does not occur again in this row */
    BK_LATER = 2,  /* the item could start a new element of the pattern */
    BK_BESIDE = 4, /* the item could join the pattern's last element */
    BK_OPENS = 8,  /* the first entry of a basket, but not of the basket in which the earliest match ends */
    BK_FLAG_BITS = 4,
};

/* The other bits of an end mark say where its row starts in the unprojected array. */
#define BK_END_MARK 0x80000000u

static inline bool bk_is_end(uint32_t entry) { return entry & BK_END_MARK; }
static inline bool bk_leaves_basket(uint32_t entry) { return entry & (BK_END_MARK | BK_OPENS); }
static inline uint32_t bk_entry_item(uint32_t entry) { return entry >> BK_FLAG_BITS; }

typedef struct bk_rows {
    uint32_t *entries;
    uint32_t n_entries; /* with the end marks */
    uint32_t n_rows;    /* none is empty */
    uint32_t n_items;
    bool single_items; /* no basket holds two items */
} bk_rows;

typedef struct bk_sequence_data {
    bk_rows rows;
    uint32_t *codes;  /* by item, ascending: the caller's code */
    uint32_t *counts; /* by item */
    uint32_t n_codes;
    uint32_t longest; /* entries in a row */
} bk_sequence_data;

bool bk_sequence_data_build(bk_context *context, const bk_sequences *sequences, uint32_t min_count,
                            uint32_t *counts_by_code, bk_sequence_data *out);

#endif
