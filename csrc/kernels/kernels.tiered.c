#include "kernels/kernels.h"

#include "kernels/bits.h"

static uint64_t count_both(const uint64_t *a, const uint64_t *b, size_t n_words) {
    return bk_intersect(NULL, a, b, n_words);
}

__attribute__((nonnull)) static uint64_t intersect(uint64_t *out, const uint64_t *a, const uint64_t *b,
                                                   size_t n_words) {
    return bk_intersect(out, a, b, n_words);
}

const bk_kernels *BK_TIERED(bk_kernel_table)(void) {
    static const bk_kernels table = {count_both, intersect};
    return &table;
}
