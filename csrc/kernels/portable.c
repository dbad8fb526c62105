#include "kernels/kernels.h"

static uint64_t count_both(const uint64_t *a, const uint64_t *b, size_t n_words) {
    uint64_t count = 0;
    for (size_t i = 0; i < n_words; i++) count += (uint64_t)__builtin_popcountll(a[i] & b[i]);
    return count;
}

static uint64_t intersect(uint64_t *out, const uint64_t *a, const uint64_t *b, size_t n_words) {
    uint64_t count = 0;
    for (size_t i = 0; i < n_words; i++) count += (uint64_t)__builtin_popcountll(out[i] = a[i] & b[i]);
    return count;
}

static const bk_kernels portable = {count_both, intersect};

const bk_kernels *bk_kernels_of(const bk_context *context) {
    (void)context;
    return &portable;
}
