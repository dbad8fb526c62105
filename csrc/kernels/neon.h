/* NEON, which every 64-bit Arm processor has. See simd.h. */
#include <arm_neon.h>

#define BK_WIDE_BYTES 16
#define BK_MAX_PARTIALS 31
#define BK_HAS_PEXT 0
#define BK_SCALAR_WORDS 2
typedef bk_vector bk_wide;

BK_INLINE uint64_t bk_pext(uint64_t word, uint64_t mask) { return (void)mask, word; }
BK_INLINE uint32_t bk_popcount(uint64_t word) { return (uint32_t)__builtin_popcountll(word); }
BK_INLINE bk_wide bk_partial_counts(bk_wide bits) { return (bk_wide)vcntq_u8((uint8x16_t)bits); }

BK_INLINE bk_wide bk_lane_counts(bk_wide bytes) {
    return (bk_wide)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)bytes)));
}

BK_INLINE uint32_t bk_wide_reaching(bk_wide lanes, uint32_t least) {
    return (uint32_t)vaddvq_u64((uint64x2_t)((bk_wide)(lanes >= (uint64_t)least) & (bk_wide){1, 2}));
}

BK_INLINE uint32_t bk_reaching(uint32_t width, bk_vector lanes, uint32_t least) {
    if (width == 4)
        return vaddvq_u32((uint32x4_t)((bk_vector32)((bk_vector32)lanes >= least) & (bk_vector32){1, 2, 4, 8}));
    bk_vector16 reached = (bk_vector16)((bk_vector16)lanes >= (uint16_t)least);
    return vaddvq_u16((uint16x8_t)(reached & (bk_vector16){1, 2, 4, 8, 16, 32, 64, 128}));
}

BK_INLINE bk_vector bk_fold_down(bk_vector lanes, uint32_t bytes) {
    return (void)bytes, (bk_vector)vextq_u8((uint8x16_t)lanes, vdupq_n_u8(0), 8);
}

BK_INLINE bk_vector bk_shift_up(uint32_t width, bk_vector lanes) {
    if (width == 1) return (bk_vector)vextq_u8(vdupq_n_u8(0), (uint8x16_t)lanes, 15);
    if (width == 2) return (bk_vector)vextq_u8(vdupq_n_u8(0), (uint8x16_t)lanes, 14);
    return (bk_vector)vextq_u8(vdupq_n_u8(0), (uint8x16_t)lanes, 12);
}

BK_INLINE bk_vector bk_clamp(uint32_t width, bk_vector value, bk_vector low, bk_vector high) {
    if (width == 1) return (bk_vector)vminq_u8(vmaxq_u8((uint8x16_t)value, (uint8x16_t)low), (uint8x16_t)high);
    if (width == 2) return (bk_vector)vminq_u16(vmaxq_u16((uint16x8_t)value, (uint16x8_t)low), (uint16x8_t)high);
    return (bk_vector)vminq_u32(vmaxq_u32((uint32x4_t)value, (uint32x4_t)low), (uint32x4_t)high);
}
