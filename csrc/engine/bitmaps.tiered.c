/* Children of frames whose rows are bitmaps. A child shares its parent's bitmaps under a narrower cover. */
#include "engine/walker.h"

enum { WORDS_PER_LOOK = 32 };

/* Counts the rows that the bitmap lacks, so it can give up as soon as too few of the `n_live` are left. */
static uint32_t count_if_frequent(const uint64_t *cover, const uint64_t *bitmap, size_t n_words, uint32_t n_live,
                                  uint32_t min_count) {
    for (size_t at = 0; at < n_words && n_live >= min_count;) {
        bk_wide lacking = {0};
        for (size_t stop = BK_MIN(n_words, at + WORDS_PER_LOOK); at < stop; at += BK_WIDE_WORDS)
            lacking += bk_partial_counts(bk_load_wide(cover + at) & ~bk_load_wide(bitmap + at));
        n_live -= (uint32_t)bk_sum_wide(bk_lane_counts(lacking));
    }
    return n_live;
}

BK_INLINE uint32_t count_short(size_t n_words, const uint64_t *a, const uint64_t *b) {
    if (n_words > BK_SCALAR_WORDS) return (uint32_t)bk_intersect(NULL, a, b, n_words);
    uint32_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < n_words; i++) count += bk_popcount(a[i] & b[i]);
    return count;
}

/* `n_words` is a constant for short bitmaps and whole vectors otherwise. */
BK_INLINE uint32_t count_with(size_t n_words, bool is_short, const uint64_t *cover, const uint64_t *bitmap,
                              uint32_t n_live, uint32_t min_count) {
    if (is_short) return count_short(n_words, cover, bitmap);
    if (n_words > WORDS_PER_LOOK) return count_if_frequent(cover, bitmap, n_words, n_live, min_count);
    return (uint32_t)bk_intersect(NULL, cover, bitmap, n_words & ~(size_t)7);
}

BK_INLINE bool any_contains(size_t n_words, const uint64_t *words, const bk_column *column, const bk_column *end,
                            const uint64_t *cover) {
    size_t first = 0;
    while (n_words > 2 && first < n_words - 2 && !cover[first]) first++;
    size_t second = first + (n_words > 1);
    for (; column < end; column++) {
        const uint64_t *bitmap = words + bk_slot_of(*column) * n_words;
        uint64_t missing = (cover[first] & ~bitmap[first]) | (cover[second] & ~bitmap[second]);
        for (size_t at = second + 1; !missing && at < n_words; at += 8)
            for (size_t i = at; i < BK_MIN(at + 8, n_words); i++) missing |= cover[i] & ~bitmap[i];
        if (!missing) return true;
    }
    return false;
}

BK_INLINE bool project(size_t n_words, bool is_short, bk_walker *walker, const bk_frame *parent, bk_pivot pivot,
                       uint64_t *restrict cover, bk_frame *child) {
    const uint64_t *words = parent->bitmaps.words, *rows = parent->bitmaps.cover;
    const bk_column *columns = parent->columns, *end = columns + parent->n_columns;
    const uint32_t min_count = walker->min_count;
    for (uint32_t column = pivot.first; column < pivot.end; column++, rows = cover) {
        const uint64_t *bitmap = words + bk_slot_of(columns[column]) * n_words;
        for (size_t i = 0; i < n_words; i++) cover[i] = rows[i] & bitmap[i];
    }
    if (walker->guarded && any_contains(n_words, words, columns + pivot.end, end, cover)) return false;

    bk_column *restrict out = child->columns;
    uint32_t n = 0, n_open = 0;
    const uint32_t own_count = child->count;
    /* Fewer than the count where rows were squeezed out. */
    const uint32_t n_live = n_words > WORDS_PER_LOOK ? (uint32_t)bk_intersect(NULL, cover, cover, n_words) : 0;
    for (uint32_t i = 0; i < pivot.first; i++) {
        uint32_t slot = bk_slot_of(columns[i]),
                 count = count_with(n_words, is_short, cover, words + slot * n_words, n_live, min_count);
        out[n] = bk_make_column(count, slot);
        n += count >= min_count;
        n_open += count - min_count < own_count - min_count;
    }
    child->n_candidates = n;
    if (walker->guarded && (n_open || walker->kind == BK_MAXIMAL)) {
        for (const bk_column *guard = columns + pivot.end; guard < end; guard++) {
            uint32_t slot = bk_slot_of(*guard),
                     count = count_with(n_words, is_short, cover, words + slot * n_words, n_live, min_count);
            out[n] = bk_make_column(count, slot);
            n += count >= min_count;
            if (!n_open && count >= min_count) return false;
        }
    }
    child->n_columns = n;
    return true;
}

bool bk_project_bitmaps(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child) {
    size_t n_words = parent->bitmaps.n_words;
    uint64_t *cover = BK_TAKE(&walker->arena, uint64_t, n_words);
    if (!cover) return false;
    child->bitmaps = (bk_bitmap_rows){parent->bitmaps.words, cover, n_words, parent->bitmaps.merge_below, false, NULL};
    bk_frame shortlisted;
    if (parent->bitmaps.by_row && pivot.end == pivot.first + 1 &&
        (walker->strategy ||
         bk_shortlist_saving(n_words, walker->guarded ? parent->n_columns : pivot.first, child->count) > 0)) {
        if (!bk_shortlist(walker, parent, pivot.first, &shortlisted, &pivot.first)) return false;
        parent = &shortlisted;
        pivot.end = pivot.first + 1;
    }
    walker->work += n_words * (walker->guarded ? parent->n_columns : pivot.first);
    switch (n_words) {
    case 1: return project(1, true, walker, parent, pivot, cover, child);
    case 2: return project(2, true, walker, parent, pivot, cover, child);
    case 3: return project(3, true, walker, parent, pivot, cover, child);
    case 4: return project(4, true, walker, parent, pivot, cover, child);
    case 5: return project(5, true, walker, parent, pivot, cover, child);
    case 6: return project(6, true, walker, parent, pivot, cover, child);
    case 7: return project(7, true, walker, parent, pivot, cover, child);
    case 8: return project(8, true, walker, parent, pivot, cover, child);
    default: return project(n_words, false, walker, parent, pivot, cover, child);
    }
}
