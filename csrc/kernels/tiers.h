/* A file named NAME.tiered.c is written once and compiled for each instruction set.
 * It defines BK_TIERED(function); other files declare that with BK_DECLARE_TIERED and call BK_DISPATCH(context,
 * function), once per job or task. Tiered files call each other directly. */
#ifndef BK_KERNELS_TIERS_H
#define BK_KERNELS_TIERS_H

#include "base/context.h"

#define BK_JOIN_NOW(name, tier) name##_##tier
#define BK_JOIN(name, tier) BK_JOIN_NOW(name, tier)
#define BK_TIERED(name) BK_JOIN(name, BK_TIER)

#define BK_DECLARE_TIERED(type, name, parameters) \
    type name##_portable parameters;              \
    type name##_avx2 parameters;                  \
    type name##_avx512 parameters;                \
    type name##_neon parameters

#if defined(__x86_64__)
#define BK_DISPATCH(context, name)                     \
    ((context)->simd == BK_SIMD_AVX512 ? name##_avx512 \
     : (context)->simd == BK_SIMD_AVX2 ? name##_avx2   \
                                       : name##_portable)
#elif defined(__aarch64__)
#define BK_DISPATCH(context, name) ((context)->simd == BK_SIMD_NEON ? name##_neon : name##_portable)
#else
#define BK_DISPATCH(context, name) ((void)(context), name##_portable)
#endif

#endif
