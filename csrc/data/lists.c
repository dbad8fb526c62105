#include "data/lists.h"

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
