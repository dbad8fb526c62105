#include "data/lists.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

bool bk_lists_alloc(bk_context *context, uint64_t n_rows, uint64_t n_codes, uint32_t code_width, bk_lists *out) {
    *out =
        (bk_lists){n_rows, BK_NEW(context, int64_t, n_rows + 1), bk_alloc(context, n_codes, code_width), code_width};
    if (!out->offsets || !out->codes) return false;
    out->offsets[0] = 0;
    return true;
}

void bk_lists_keep(const bk_lists *lists) {
    bk_keep(lists->offsets);
    bk_keep(lists->codes);
}

void bk_lists_free(bk_context *context, bk_lists *lists) {
    bk_free(context, lists->offsets);
    bk_free(context, lists->codes);
    *lists = (bk_lists){0};
}

void bk_lists_release(bk_lists *lists) {
    bk_release(lists->offsets);
    bk_release(lists->codes);
    *lists = (bk_lists){0};
}

bool bk_lists_check_offsets(bk_context *context, const bk_lists *lists, uint32_t *longest) {
    if (lists->code_width != 1 && lists->code_width != 2 && lists->code_width != 4)
        return bk_fail(context, BK_INVALID, "code_width is %u; it must be 1, 2 or 4", lists->code_width);
    if (!lists->offsets || lists->offsets[0] < 0)
        return bk_fail(context, BK_INVALID, "offsets must start at 0 or above");
    uint64_t most = 0;
    for (uint64_t row = 0; row < lists->n_rows; row++) {
        if (lists->offsets[row + 1] < lists->offsets[row])
            return bk_fail(context, BK_INVALID, "offsets must not descend");
        most = BK_MAX(most, (uint64_t)(lists->offsets[row + 1] - lists->offsets[row]));
    }
    if (most && !lists->codes) return bk_fail(context, BK_INVALID, "the codes are NULL");
    if (most > BK_MAX_BASKET_SIZE)
        return bk_fail(context, BK_INVALID, "a basket has %llu items; the limit is %u", (unsigned long long)most,
                       BK_MAX_BASKET_SIZE);
    *longest = (uint32_t)most;
    return true;
}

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
