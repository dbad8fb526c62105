/* Frames whose rows are bitmaps. A child shares its parent's bitmaps under a narrower cover, until squeezing out the
 * dead rows or merging equal ones pays. */
#include "engine/walker.h"

/* `n_words` is a constant for short bitmaps and whole vectors otherwise. */
BK_INLINE uint32_t count_both(size_t n_words, bool is_short, const uint64_t *a, const uint64_t *b) {
    if (!is_short) return (uint32_t)bk_intersect(NULL, a, b, n_words & ~(size_t)7);
    if (n_words > BK_SCALAR_WORDS) return (uint32_t)bk_intersect(NULL, a, b, n_words);
    uint32_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < n_words; i++) count += bk_popcount(a[i] & b[i]);
    return count;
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
    for (uint32_t i = 0; i < pivot.first; i++) {
        uint32_t slot = bk_slot_of(columns[i]), count = count_both(n_words, is_short, cover, words + slot * n_words);
        out[n] = bk_make_column(count, slot);
        n += count >= min_count;
        n_open += count - min_count < own_count - min_count;
    }
    child->n_candidates = n;
    if (walker->guarded && (n_open || walker->kind == BK_MAXIMAL)) {
        for (const bk_column *guard = columns + pivot.end; guard < end; guard++) {
            uint32_t slot = bk_slot_of(*guard), count = count_both(n_words, is_short, cover, words + slot * n_words);
            out[n] = bk_make_column(count, slot);
            n += count >= min_count;
            if (!n_open && count >= min_count) return false;
        }
    }
    child->n_columns = n;
    return true;
}

/* In cycles, for a child with `count` rows and `n_columns` to test. */
static double shortlist_saving(size_t n_words, uint32_t n_columns, double count) {
    return n_columns * (TUNE(SB, 0.4) * (double)n_words + 2) - (100 + 5.0 * (double)n_words + count * (2 + 2 * (n_columns / 256 + 1)));
}

bool bk_project_bitmaps(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child) {
    size_t n_words = parent->bitmaps.n_words;
    uint64_t *cover = BK_TAKE(&walker->arena, uint64_t, n_words);
    if (!cover) return false;
    child->bitmaps = (bk_bitmap_rows){parent->bitmaps.words, cover, n_words, parent->bitmaps.merge_below, false, NULL};
    bk_frame shortlisted;
    if (parent->bitmaps.by_row && pivot.end == pivot.first + 1 &&
        (walker->strategy != BK_STRATEGY_AUTO ||
         shortlist_saving(n_words, walker->guarded ? parent->n_columns : pivot.first, child->count) > 0)) {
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

BK_INLINE void squeeze(bool hardware, const bk_frame *frame, uint32_t n_columns, const uint64_t *keep,
                       uint64_t *restrict out, size_t out_words) {
    const uint64_t *words = frame->bitmaps.words;
    const bk_column *columns = frame->columns;
    const size_t n_words = frame->bitmaps.n_words;
    uint64_t n_rows = 0;
    for (size_t at = 0; at < n_words; at++) {
        if (!keep[at]) continue;
        bk_extractor extractor = bk_extractor_for(hardware, keep[at]);
        uint32_t shift = n_rows % 64;
        uint64_t *to = out + n_rows / 64;
        n_rows += bk_popcount(keep[at]);
        /* What spills over goes first, to the same word when there is none: that avoids a branch. */
        size_t spill = (n_rows - 1) / 64 - (size_t)(to - out);
        for (uint32_t i = 0; i < n_columns; i++, to += out_words) {
            uint64_t bits = bk_extract(hardware, &extractor, words[bk_slot_of(columns[i]) * n_words + at]);
            uint64_t joined = *to | bits << shift;
            to[spill] = bits >> (-shift % 64);
            *to = joined;
        }
    }
}

uint64_t *bk_squeeze(bk_walker *walker, const bk_frame *frame, uint32_t n_columns, const uint64_t *keep, size_t n_words) {
    uint64_t *out = BK_TAKE(&walker->arena, uint64_t, (n_columns + 1) * n_words);
    if (!out) return NULL;
    memset(out, 0, (n_columns + 1) * n_words * sizeof *out);
    BK_FOR_PEXT(walker->context, squeeze, frame, n_columns, keep, out, n_words);
    walker->work += 2 * n_columns * frame->bitmaps.n_words;
    return out;
}

/* Children's counts are known, so only rows that can tell more about them stay: those with two candidates, or with
 * one where guards are counted too. */
static bool compact(bk_walker *walker, bk_frame *frame, uint64_t *n_rows) {
    size_t n_words = frame->bitmaps.n_words;
    uint64_t *keep = BK_TAKE(&walker->arena, uint64_t, n_words);
    if (!keep) return false;
    for (size_t at = 0; at < n_words; at += BK_VECTOR_WORDS) {
        bk_vector once = walker->guarded ? ~(bk_vector){0} : (bk_vector){0}, twice = {0};
        for (uint32_t i = 0; i < frame->n_candidates; i++) {
            bk_vector bits = bk_load(bk_bitmap_of(frame, i) + at);
            twice |= once & bits;
            once |= bits;
        }
        bk_store(keep + at, twice & bk_load(frame->bitmaps.cover + at));
    }
    *n_rows = bk_intersect(NULL, keep, keep, n_words);
    n_words = bk_padded_words(*n_rows);
    uint64_t *words = bk_squeeze(walker, frame, frame->n_columns, keep, n_words);
    if (!words) return false;
    frame->bitmaps.words = words;
    frame->bitmaps.cover = memset(words + frame->n_columns * n_words, 0xff, n_words * sizeof *words);
    frame->bitmaps.n_words = n_words;
    frame->bitmaps.in_order = true;
    return bk_renumber_slots(walker, frame);
}

/* The frame has just been compacted. It takes the merged rows only if they are far fewer. */
static bool try_merging(bk_walker *walker, bk_frame *frame, uint64_t n_rows) {
    size_t n_words = (size_t)(n_rows + 63) / 64, room = 64 * n_words;
    bk_arena_mark mark = bk_arena_position(&walker->arena);
    bk_mask_rows rows = {BK_TAKE(&walker->arena, uint64_t, room), BK_TAKE(&walker->arena, uint32_t, room), n_rows};
    if (!rows.masks || !rows.weights) return false;
    bk_transpose_columns(frame, n_words, rows.masks, 1);
    for (uint64_t row = 0; row < n_rows; row++) rows.weights[row] = 1;
    uint64_t candidates = bk_low_bits(frame->n_candidates);
    if (!bk_merge_masks(walker, candidates, bk_low_bits(frame->n_columns) - candidates, &rows)) return false;

    double share = walker->kind == BK_FREQUENT ? TUNE(MSF, 0.6) : walker->kind == BK_CLOSED ? TUNE(MSC, 1.0) : TUNE(MSM, 0.1);
    if (walker->strategy == BK_STRATEGY_AUTO && (double)rows.n_rows > share * (double)n_rows) {
        frame->bitmaps.merge_below = (walker->kind == BK_MAXIMAL ? frame->n_columns : frame->n_candidates) * TUNE(MB, 0.8);
        bk_arena_rewind(&walker->arena, mark);
        return true;
    }
    frame->layout = BK_MASKS;
    frame->masks = rows;
    return bk_lead_masks(walker, frame);
}

static bool find_frequent_run(bk_walker *walker, bk_frame *frame) {
    size_t n_words = frame->bitmaps.n_words;
    uint64_t *together = BK_TAKE(&walker->arena, uint64_t, n_words);
    if (!together) return false;
    const uint64_t *rows = frame->bitmaps.cover;
    for (; frame->n_leading < frame->n_candidates; frame->n_leading++, rows = together) {
        uint32_t count = (uint32_t)bk_intersect(together, rows, bk_bitmap_of(frame, frame->n_leading), n_words);
        if (count < walker->min_count) break;
        frame->leading_count = count;
    }
    return true;
}

static bool merging_may_pay(const bk_walker *walker, const bk_frame *frame) {
    if (frame->n_columns > 64) return false;
    if (walker->strategy != BK_STRATEGY_AUTO) return walker->strategy == BK_STRATEGY_MERGED;
    uint32_t n_distinguishing = walker->kind == BK_MAXIMAL ? frame->n_columns : frame->n_candidates;
    return frame->count >= (walker->kind == BK_CLOSED ? 10 : walker->guarded ? TUNE(MRG, 400) : TUNE(MR, 1000)) && frame->n_candidates >= frame->n_leading + (walker->kind == BK_CLOSED ? 5 : walker->guarded ? TUNE(MKG, 6) : TUNE(MK, 3)) &&
           n_distinguishing < frame->bitmaps.merge_below;
}

static bool compacting_pays(const bk_walker *walker, const bk_frame *frame) {
    if (walker->strategy != BK_STRATEGY_AUTO) return walker->strategy == BK_STRATEGY_COMPACT;
    uint64_t n_words = frame->bitmaps.n_words, saved = n_words - bk_padded_words(frame->count);
    if (!saved || n_words < bk_padded_words(frame->count)) return false;
    uint64_t n_children = frame->n_candidates - (walker->kind == BK_MAXIMAL ? frame->n_leading - 1 : frame->n_leading);
    uint64_t n_tests = n_children * (walker->guarded ? frame->n_columns : (frame->n_candidates + frame->n_leading) / 2);
    return (double)saved * (double)n_tests * TUNE(CG, 1.0) > 2.0 * frame->n_columns * BK_MIN(n_words, frame->count) + 100;
}

static bool row_major_copy_pays(const bk_walker *walker, const bk_frame *frame) {
    if (!frame->bitmaps.in_order) return false;
    if (walker->strategy != BK_STRATEGY_AUTO) return frame->count % 2;
    if (frame->n_columns < TUNE(SK, 24) || frame->n_leading == frame->n_candidates) return false;
    uint32_t middle = (frame->n_leading + frame->n_candidates) / 2;
    double saving = shortlist_saving(frame->bitmaps.n_words, walker->guarded ? frame->n_columns : middle, bk_count_of(frame->columns[middle]));
    return saving * (frame->n_candidates - frame->n_leading) > TUNE(ST, 3.0) * (double)(frame->bitmaps.n_words + 2) * (frame->n_columns + 32);
}

bool bk_prepare_bitmaps(bk_walker *walker, bk_frame *frame) {
    if (walker->kind == BK_FREQUENT && walker->strategy != BK_STRATEGY_MERGED) {
        frame->n_leading = bk_table_items(walker, frame, frame->count);
        if (frame->n_leading == frame->n_candidates) return true;
    }
    if (!frame->bitmaps.in_order && !bk_order_candidates(walker, frame)) return false;
    if (walker->kind == BK_MAXIMAL && bk_may_lead(walker, frame) && !find_frequent_run(walker, frame)) return false;
    bool merging = merging_may_pay(walker, frame);
    uint64_t n_rows = 0;
    if ((merging || compacting_pays(walker, frame)) && !compact(walker, frame, &n_rows)) return false;
    if (merging && !try_merging(walker, frame, n_rows)) return false;
    return frame->layout != BK_BITMAPS || !row_major_copy_pays(walker, frame) || bk_add_row_major_copy(walker, frame);
}
