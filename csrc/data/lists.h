/* Reading and writing bk_lists of any code width. With a constant `width` the switches fold away. */
#ifndef BK_DATA_LISTS_H
#define BK_DATA_LISTS_H

#include "base/context.h"

static inline uint32_t bk_code_width(uint32_t n_items) { return n_items <= 1u << 8 ? 1 : n_items <= 1u << 16 ? 2 : 4; }

BK_INLINE uint32_t bk_code_at(const void *codes, uint32_t width, uint64_t index) {
    if (width == 1) return ((const uint8_t *)codes)[index];
    if (width == 2) return ((const uint16_t *)codes)[index];
    return ((const uint32_t *)codes)[index];
}

BK_INLINE void bk_set_code(void *codes, uint32_t width, uint64_t index, uint32_t code) {
    if (width == 1)
        ((uint8_t *)codes)[index] = (uint8_t)code;
    else if (width == 2)
        ((uint16_t *)codes)[index] = (uint16_t)code;
    else
        ((uint32_t *)codes)[index] = code;
}

/* Where speculative store bypass is off, as in many virtual machines, a load waits until every earlier store knows its
 * address. So loops that store to computed places load several elements first, and this keeps them in that order. */
#define BK_LOADS_DONE() __asm__ volatile("" ::: "memory")

BK_INLINE void bk_load_eight(uint32_t width, const void *codes, uint64_t first, uint32_t *out) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) out[i] = bk_code_at(codes, width, first + i);
    BK_LOADS_DONE();
}

/* Adds one to the tally of each code. */
BK_INLINE void bk_tally_codes(uint32_t width, const void *codes, uint64_t n_codes, uint32_t *tallies) {
    uint64_t at = 0;
    for (uint32_t eight[8]; at + 8 <= n_codes; at += 8) {
        bk_load_eight(width, codes, at, eight);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) tallies[eight[i]]++;
    }
    for (; at < n_codes; at++) tallies[bk_code_at(codes, width, at)]++;
}

/* Calls an always-inline function with a constant width as its first argument. */
#define BK_FOR_WIDTH(width, function, ...) \
    ((width) == 1 ? function(1, __VA_ARGS__) : (width) == 2 ? function(2, __VA_ARGS__) : function(4, __VA_ARGS__))

static inline uint32_t bk_row_size(const bk_lists *lists, uint64_t row) {
    return (uint32_t)(lists->offsets[row + 1] - lists->offsets[row]);
}

/* Sets an offset in whichever of the two arrays is there. */
BK_INLINE void bk_set_offset(int64_t *offsets, int32_t *short_offsets, uint64_t row, uint64_t offset) {
    if (short_offsets)
        short_offsets[row] = (int32_t)offset;
    else
        offsets[row] = (int64_t)offset;
}

/* Copies a row's codes to `out` and returns how many there are. */
static inline uint32_t bk_read_row(const bk_lists *lists, uint64_t row, uint32_t *out) {
    uint32_t size = bk_row_size(lists, row);
    for (uint32_t i = 0; i < size; i++) out[i] = bk_code_at(lists->codes, lists->code_width, lists->offsets[row] + i);
    return size;
}

/* Sets only the first offset. */
bool bk_lists_alloc(bk_context *context, uint64_t n_rows, uint64_t n_codes, uint32_t code_width, bk_lists *out);
void bk_lists_keep(const bk_lists *lists);
void bk_lists_free(bk_context *context, bk_lists *lists);

/* Fails the job unless the offsets ascend and rows are within the limit on size. Gives the longest row's size. */
bool bk_lists_check_offsets(bk_context *context, const bk_lists *lists, uint32_t *longest);

#endif
