#include "data/sort.h"

#include <stdlib.h>
#include <string.h>

enum { INSERTION_SORT_UP_TO = 48 };

#define DEFINE_SORT(name, type)                                                               \
    static int compare_##type(const void *a, const void *b) {                                 \
        return (*(const type *)a > *(const type *)b) - (*(const type *)a < *(const type *)b); \
    }                                                                                         \
    void name(type *values, size_t n) {                                                       \
        if (n > INSERTION_SORT_UP_TO) {                                                       \
            qsort(values, n, sizeof *values, compare_##type);                                 \
            return;                                                                           \
        }                                                                                     \
        for (size_t i = 1; i < n; i++) {                                                      \
            type value = values[i];                                                           \
            size_t at = i;                                                                    \
            for (; at && values[at - 1] > value; at--) values[at] = values[at - 1];           \
            values[at] = value;                                                               \
        }                                                                                     \
    }

DEFINE_SORT(bk_sort_codes, uint32_t)
DEFINE_SORT(bk_sort_keys, uint64_t)

void bk_sort_by_descending_high_half(uint64_t *keys, uint64_t *scratch, size_t n) {
    uint64_t varying = 0, *from = keys, *to = scratch;
    for (size_t i = 0; i < n; i++) varying |= keys[i] ^ keys[0];
    for (uint32_t shift = 32; shift < 64; shift += 8) {
        if (!(varying >> shift & 0xff)) continue;
        uint32_t starts[256] = {0};
        for (size_t i = 0; i < n; i++) starts[from[i] >> shift & 0xff]++;
        for (uint32_t digit = 256, start = 0; digit--;) {
            uint32_t size = starts[digit];
            starts[digit] = start;
            start += size;
        }
        for (size_t i = 0; i < n; i++) to[starts[from[i] >> shift & 0xff]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != keys) memcpy(keys, from, n * sizeof *keys);
}
