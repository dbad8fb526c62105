/* Counting, extracting and transposing bits, for tiered files. */
#ifndef BK_KERNELS_BITS_H
#define BK_KERNELS_BITS_H

#include "kernels/simd.h"

/* The bits in a & b, which is also stored unless `out` is NULL. */
BK_INLINE uint64_t bk_intersect(uint64_t *out, const uint64_t *a, const uint64_t *b, size_t n_words) {
    size_t whole = n_words - n_words % BK_WIDE_WORDS, at = 0;
    bk_wide counts = {0};
    while (at < whole) {
        size_t stop = BK_MIN(whole, at + (size_t)BK_MAX_PARTIALS * BK_WIDE_WORDS);
        bk_wide partials = {0};
        for (; at < stop; at += BK_WIDE_WORDS) {
            bk_wide both = bk_load_wide(a + at) & bk_load_wide(b + at);
            if (out) memcpy(out + at, &both, sizeof both);
            partials += bk_partial_counts(both);
        }
        counts += bk_lane_counts(partials);
    }
    uint64_t count = bk_sum_wide(counts);
    for (; at < n_words; at++) {
        uint64_t both = a[at] & b[at];
        if (out) out[at] = both;
        count += bk_popcount(both);
    }
    return count;
}

/* Moves the bits under one mask to the low end of many words. Without a fast instruction, each bit moves by its
 * distance in six steps of 1, 2, 4, ... places. */
typedef struct bk_extractor {
    uint64_t mask, moves[6];
} bk_extractor;

BK_INLINE bk_extractor bk_extractor_for(bool hardware, uint64_t mask) {
    bk_extractor extractor = {.mask = mask};
    uint64_t gaps = ~mask << 1;
    for (int step = 0; !hardware && step < 6; step++) {
        uint64_t odd_gaps_below = gaps;
        for (int span = 1; span < 64; span *= 2) odd_gaps_below ^= odd_gaps_below << span;
        uint64_t moving = extractor.moves[step] = odd_gaps_below & mask;
        mask = (mask ^ moving) | moving >> (1 << step);
        gaps &= ~odd_gaps_below;
    }
    return extractor;
}

BK_INLINE uint64_t bk_extract(bool hardware, const bk_extractor *extractor, uint64_t word) {
    if (hardware) return bk_pext(word, extractor->mask);
    word &= extractor->mask;
    for (int step = 0; step < 6; step++) {
        uint64_t moving = word & extractor->moves[step];
        word = (word ^ moving) | moving >> (1 << step);
    }
    return word;
}

/* Calls an always-inline function whose first argument is the constant `hardware`. */
#define BK_FOR_PEXT(context, function, ...) \
    (BK_HAS_PEXT && (context)->fast_pext ? function(true, __VA_ARGS__) : function(false, __VA_ARGS__))

/* Transposes squares of `side` (16 or 64) bits in place: lane l of vector r comes to hold bit `side * l + r` of
 * each of the vectors. */
BK_INLINE void bk_transpose(uint32_t side, bk_vector *vectors) {
#pragma GCC unroll 6
    for (uint32_t span = side / 2; span; span /= 2) {
        uint64_t low_halves = UINT64_MAX / (((uint64_t)1 << span) + 1);
#pragma GCC unroll 8
        for (uint32_t pair = 0; pair < side / 2; pair++) {
            uint32_t low = (pair & ~(span - 1)) * 2 + (pair & (span - 1));
            bk_vector swapped = (vectors[low] >> span ^ vectors[low + span]) & low_halves;
            vectors[low + span] ^= swapped;
            vectors[low] ^= swapped << span;
        }
    }
}

#endif
