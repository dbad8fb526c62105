/* AVX-512 counts 512 bits in one instruction. See simd.h. */
#include "kernels/x86_lanes.h"

#define BK_WIDE_BYTES 64
#define BK_MAX_PARTIALS (1 << 26)
#define BK_SCALAR_WORDS 6
typedef uint64_t bk_wide __attribute__((vector_size(BK_WIDE_BYTES)));

BK_INLINE bk_wide bk_partial_counts(bk_wide bits) { return (bk_wide)_mm512_popcnt_epi64((__m512i)bits); }
BK_INLINE bk_wide bk_lane_counts(bk_wide partials) { return partials; }

BK_INLINE uint32_t bk_wide_reaching(bk_wide lanes, uint32_t least) {
    return _mm512_cmpge_epu64_mask((__m512i)lanes, _mm512_set1_epi64(least));
}
