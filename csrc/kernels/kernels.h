/* Bitmap kernels for files that are not tiered. Bitmaps need no alignment or padding. */
#ifndef BK_KERNELS_KERNELS_H
#define BK_KERNELS_KERNELS_H

#include "kernels/tiers.h"

typedef struct bk_kernels {
    /* The number of bits in a & b. */
    uint64_t (*count_both)(const uint64_t *a, const uint64_t *b, size_t n_words);
    /* Stores a & b, and returns its number of bits. `out` may be `a` or `b`. */
    uint64_t (*intersect)(uint64_t *out, const uint64_t *a, const uint64_t *b, size_t n_words);
} bk_kernels;

BK_DECLARE_TIERED(const bk_kernels *, bk_kernel_table, (void));

static inline const bk_kernels *bk_kernels_of(const bk_context *context) {
    return BK_DISPATCH(context, bk_kernel_table)();
}

static inline size_t bk_words_for(uint64_t n_bits) { return (size_t)((n_bits + 63) / 64); }

#endif
