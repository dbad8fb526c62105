/* Forced on the library by BASKETRY_EMULATE_AVX512. The processor seems to have AVX-512, the compiler lowers the
 * tier's 512-bit vector types to AVX2, and SIMDe stands in for its intrinsics. */
#define __builtin_cpu_supports(feature) (!__builtin_strncmp(feature, "avx512", 6) || __builtin_cpu_supports(feature))

#ifdef BK_TIER
#include <immintrin.h>
#include <simde/x86/avx512/cmpge.h>
#include <simde/x86/avx512/popcnt.h>
#include <simde/x86/avx512/set1.h>

#define _mm512_cmpge_epu64_mask simde_mm512_cmpge_epu64_mask
#define _mm512_popcnt_epi64 simde_mm512_popcnt_epi64
#define _mm512_set1_epi64 simde_mm512_set1_epi64
#endif
