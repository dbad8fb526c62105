/* Sorting and searching arrays of integers. */
#ifndef BK_DATA_SORT_H
#define BK_DATA_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Ascending, for short arrays: these do not poll, and the C library sorts a long one with memory of its own. */
void bk_sort_codes(uint32_t *codes, size_t n);
void bk_sort_keys(uint64_t *keys, size_t n);

/* Stable, in linear time. `scratch` has room for `n` keys. */
void bk_sort_by_descending_high_half(uint64_t *keys, uint64_t *scratch, size_t n);

/* The first place in ascending `values` that holds `value` or more. */
static inline uint32_t bk_lower_bound(const uint32_t *values, uint32_t n, uint32_t value) {
    uint32_t start = 0;
    for (; n > 1; n -= n / 2) start += values[start + n / 2 - 1] < value ? n / 2 : 0;
    return start + (n && values[start] < value);
}

#endif
