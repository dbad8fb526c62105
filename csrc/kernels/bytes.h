/* Finding bytes. Vectors of 16 keep up with memory and every processor has them, so this needs no tiers. */
#ifndef BK_KERNELS_BYTES_H
#define BK_KERNELS_BYTES_H

#include <string.h>

#include "base/context.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef char bk_bytes __attribute__((vector_size(16)));

/* A bit for each lane of a comparison that holds. */
BK_INLINE uint64_t bk_true_bytes(bk_bytes lanes) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)lanes);
#else
    const uint64_t own_bits = 0x8040201008040201u, sum = 0x0101010101010101u;
    uint64_t words[2];
    memcpy(words, &lanes, sizeof words);
    return (words[0] & own_bits) * sum >> 56 | (words[1] & own_bits) * sum >> 56 << 8;
#endif
}

/* A bit for each of 64 bytes that is `a`, `b` or `c`. */
BK_INLINE uint64_t bk_find_bytes(const char *bytes, char a, char b, char c) {
    uint64_t found = 0;
    for (int at = 0; at < 64; at += 16) {
        bk_bytes lanes;
        memcpy(&lanes, bytes + at, sizeof lanes);
        found |= bk_true_bytes((bk_bytes)((lanes == a) | (lanes == b) | (lanes == c))) << at;
    }
    return found;
}

#endif
