/* The vector vocabulary of tiered files. Arithmetic uses the compiler's vector types; each instruction set's header
 * adds only what those cannot say. `width` is a constant number of bytes per lane. Loads need no alignment.
 *
 *   bk_vector                    BK_VECTOR_BYTES of 64-bit lanes
 *   bk_wide                      BK_WIDE_BYTES of 64-bit lanes, for counting bits
 *   bk_partial_counts(wide)      bit counts in a form of which BK_MAX_PARTIALS may be added up
 *   bk_lane_counts(partials)     the bits counted in each 64-bit lane
 *   bk_wide_reaching(wide, n)    a bit for each lane that is at least n
 *   bk_reaching(width, v, n)     the same for narrower lanes
 *   bk_negative(v)               a bit for each lane of 4 bytes whose highest is set
 *   bk_pick_eight(to, from, p)   to[i] = from[byte i of p], among eight of 4 bytes
 *   bk_fold_down(v, bytes)       each odd run of 8 or 16 bytes moved onto the run before it, leaving zeros
 *   bk_shift_up(width, v)        every lane moved one place up
 *   bk_clamp(width, x, lo, hi)   min(max(x, lo), hi), unsigned
 *   bk_popcount(word), BK_HAS_PEXT, bk_pext(word, mask) */
#ifndef BK_KERNELS_SIMD_H
#define BK_KERNELS_SIMD_H

#include <string.h>

#include "kernels/tiers.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "basketry needs a little-endian processor"
#endif

#define BK_BYTES_portable 16
#define BK_BYTES_neon 16
#define BK_BYTES_avx2 32
#define BK_BYTES_avx512 32
#define BK_VECTOR_BYTES BK_TIERED(BK_BYTES)

typedef uint64_t bk_vector __attribute__((vector_size(BK_VECTOR_BYTES)));
typedef uint32_t bk_vector32 __attribute__((vector_size(BK_VECTOR_BYTES)));
typedef uint16_t bk_vector16 __attribute__((vector_size(BK_VECTOR_BYTES)));
typedef uint8_t bk_vector8 __attribute__((vector_size(BK_VECTOR_BYTES)));

#define BK_HEADER_portable "kernels/portable.h"
#define BK_HEADER_neon "kernels/neon.h"
#define BK_HEADER_avx2 "kernels/avx2.h"
#define BK_HEADER_avx512 "kernels/avx512.h"
#include BK_TIERED(BK_HEADER)

enum { BK_VECTOR_WORDS = BK_VECTOR_BYTES / 8, BK_WIDE_WORDS = BK_WIDE_BYTES / 8 };

#ifndef BK_HAS_PICK
BK_INLINE uint32_t bk_negative(bk_vector32 lanes) { return bk_reaching(4, (bk_vector)lanes, 1u << 31); }

BK_INLINE void bk_pick_eight(uint32_t *to, const uint32_t *from, uint64_t places) {
    for (int i = 0; i < 8; i++) to[i] = from[(uint8_t)(places >> 8 * i)];
}
#endif

BK_INLINE bk_vector bk_load(const void *from) {
    bk_vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

BK_INLINE void bk_store(void *to, bk_vector vector) { memcpy(to, &vector, sizeof vector); }

BK_INLINE bk_wide bk_load_wide(const void *from) {
    bk_wide wide;
    memcpy(&wide, from, sizeof wide);
    return wide;
}

BK_INLINE bk_vector bk_repeat(uint32_t width, uint32_t value) {
    if (width == 1) return (bk_vector)((bk_vector8){0} + (uint8_t)value);
    if (width == 2) return (bk_vector)((bk_vector16){0} + (uint16_t)value);
    return (bk_vector)((bk_vector32){0} + value);
}

/* For lanes of 2 or 4 bytes. */
BK_INLINE bk_vector bk_add(uint32_t width, bk_vector a, bk_vector b) {
    if (width == 2) return (bk_vector)((bk_vector16)a + (bk_vector16)b);
    return (bk_vector)((bk_vector32)a + (bk_vector32)b);
}

BK_INLINE bk_vector bk_equal(uint32_t width, bk_vector a, bk_vector b) {
    if (width == 2) return (bk_vector)((bk_vector16)a == (bk_vector16)b);
    return (bk_vector)((bk_vector32)a == (bk_vector32)b);
}

BK_INLINE uint64_t bk_sum_wide(bk_wide lanes) {
    uint64_t sum = 0;
    for (int i = 0; i < BK_WIDE_WORDS; i++) sum += lanes[i];
    return sum;
}

/* The sum of lanes of 2 or 4 bytes, which must fit one lane. */
BK_INLINE uint32_t bk_sum(uint32_t width, bk_vector lanes) {
    uint64_t sum = 0;
    for (int i = 0; i < BK_VECTOR_WORDS; i++) sum += lanes[i];
    return (uint32_t)(width == 2 ? sum * 0x0001000100010001u >> 48 : sum + (sum >> 32));
}

BK_INLINE uint32_t bk_lowest_bit(uint64_t word) { return (uint32_t)__builtin_ctzll(word); }
BK_INLINE uint32_t bk_bit_length(uint64_t word) { return word ? 64 - (uint32_t)__builtin_clzll(word) : 0; }

#endif
