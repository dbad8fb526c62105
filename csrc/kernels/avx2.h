/* AVX2 counts bits by looking up each half of a byte. See simd.h. */
#include "kernels/x86_lanes.h"

#define BK_WIDE_BYTES 32
#define BK_MAX_PARTIALS 31
#define BK_SCALAR_WORDS 8
typedef bk_vector bk_wide;

BK_INLINE bk_wide bk_partial_counts(bk_wide bits) {
    const __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    return (bk_wide)_mm256_add_epi8(_mm256_shuffle_epi8(table, (__m256i)(bits & 0x0f0f0f0f0f0f0f0fu)),
                                    _mm256_shuffle_epi8(table, (__m256i)(bits >> 4 & 0x0f0f0f0f0f0f0f0fu)));
}

BK_INLINE bk_wide bk_lane_counts(bk_wide bytes) {
    return (bk_wide)_mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
}

BK_INLINE uint32_t bk_wide_reaching(bk_wide lanes, uint32_t least) {
    return (uint32_t)_mm256_movemask_pd((__m256d)(((uint64_t)least - 1) - lanes));
}
