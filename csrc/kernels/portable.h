/* Plain C, for any processor. See simd.h. */

#define BK_WIDE_BYTES 16
#define BK_MAX_PARTIALS 31
#define BK_HAS_PEXT 0
#define BK_SCALAR_WORDS 2
typedef bk_vector bk_wide;

BK_INLINE uint64_t bk_pext(uint64_t word, uint64_t mask) { return (void)mask, word; }

BK_INLINE bk_wide bk_partial_counts(bk_wide bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu;
}

BK_INLINE bk_wide bk_lane_counts(bk_wide bytes) {
    bytes = (bytes & 0x00ff00ff00ff00ffu) + (bytes >> 8 & 0x00ff00ff00ff00ffu);
    bytes += bytes >> 16;
    return (bytes + (bytes >> 32)) & 0xffff;
}

BK_INLINE uint32_t bk_popcount(uint64_t word) {
    return (uint32_t)(bk_partial_counts((bk_wide){word, 0})[0] * 0x0101010101010101u >> 56);
}

BK_INLINE uint32_t bk_wide_reaching(bk_wide lanes, uint32_t least) {
    return (uint32_t)(lanes[0] >= least) | (uint32_t)(lanes[1] >= least) << 1;
}

BK_INLINE uint32_t bk_reaching(uint32_t width, bk_vector lanes, uint32_t least) {
    bk_vector bits = width == 2 ? (bk_vector)((bk_vector16)((bk_vector16)lanes >= (uint16_t)least) &
                                              (bk_vector16){1, 2, 4, 8, 16, 32, 64, 128})
                                : (bk_vector)((bk_vector32)((bk_vector32)lanes >= least) & (bk_vector32){1, 2, 4, 8});
    uint64_t merged = bits[0] | bits[1];
    merged |= merged >> 32;
    return (uint32_t)(merged | merged >> 16) & 0xff;
}

BK_INLINE bk_vector bk_fold_down(bk_vector lanes, uint32_t bytes) { return (void)bytes, (bk_vector){lanes[1], 0}; }

BK_INLINE bk_vector bk_shift_up(uint32_t width, bk_vector lanes) {
    return lanes << 8 * width | (bk_vector){0, lanes[0]} >> (64 - 8 * width);
}

BK_INLINE bk_vector bk_lesser_lanes(uint32_t width, bk_vector a, bk_vector b) {
    if (width == 1) return (bk_vector)((bk_vector8)a < (bk_vector8)b);
    if (width == 2) return (bk_vector)((bk_vector16)a < (bk_vector16)b);
    return (bk_vector)((bk_vector32)a < (bk_vector32)b);
}

BK_INLINE bk_vector bk_clamp(uint32_t width, bk_vector value, bk_vector low, bk_vector high) {
    value ^= (value ^ low) & bk_lesser_lanes(width, value, low);
    return value ^ ((value ^ high) & bk_lesser_lanes(width, high, value));
}
