/* The 256-bit lane operations that AVX2 and AVX-512 share. See simd.h. */
#include <immintrin.h>

#define BK_HAS_PEXT 1

BK_INLINE uint64_t bk_pext(uint64_t word, uint64_t mask) { return _pext_u64(word, mask); }
BK_INLINE uint32_t bk_popcount(uint64_t word) { return (uint32_t)__builtin_popcountll(word); }

BK_INLINE uint32_t bk_reaching(uint32_t width, bk_vector lanes, uint32_t least) {
    if (width == 4) return (uint32_t)_mm256_movemask_ps((__m256)((bk_vector32)lanes >= least));
    __m256i reached = (__m256i)((bk_vector16)lanes >= (uint16_t)least);
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(reached), _mm256_extracti128_si256(reached, 1)));
}

BK_INLINE uint32_t bk_negative(bk_vector32 lanes) { return (uint32_t)_mm256_movemask_ps((__m256)lanes); }

#define BK_HAS_PICK 1
BK_INLINE void bk_pick_eight(uint32_t *to, const uint32_t *from, uint64_t places) {
    __m256i lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)places));
    _mm256_storeu_si256((__m256i *)to, _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)from), lanes));
}

BK_INLINE bk_vector bk_fold_down(bk_vector lanes, uint32_t bytes) {
    if (bytes == 8) return (bk_vector)_mm256_srli_si256((__m256i)lanes, 8);
    return (bk_vector)_mm256_zextsi128_si256(_mm256_extracti128_si256((__m256i)lanes, 1));
}

BK_INLINE bk_vector bk_shift_up(uint32_t width, bk_vector lanes) {
    __m256i all = (__m256i)lanes, below = _mm256_permute2x128_si256(all, all, 0x08);
    if (width == 1) return (bk_vector)_mm256_alignr_epi8(all, below, 15);
    if (width == 2) return (bk_vector)_mm256_alignr_epi8(all, below, 14);
    return (bk_vector)_mm256_alignr_epi8(all, below, 12);
}

BK_INLINE bk_vector bk_clamp(uint32_t width, bk_vector value, bk_vector low, bk_vector high) {
    __m256i x = (__m256i)value, lo = (__m256i)low, hi = (__m256i)high;
    if (width == 1) return (bk_vector)_mm256_min_epu8(_mm256_max_epu8(x, lo), hi);
    if (width == 2) return (bk_vector)_mm256_min_epu16(_mm256_max_epu16(x, lo), hi);
    return (bk_vector)_mm256_min_epu32(_mm256_max_epu32(x, lo), hi);
}
