/* Readies a bitmap frame for its children: squeezes out dead rows, or merges equal ones into masks. */
#include "engine/walker.h"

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

uint64_t *bk_squeeze(bk_walker *walker, const bk_frame *frame, uint32_t n_columns, const uint64_t *keep,
                     size_t n_words) {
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

    if (!bk_merging_paid(walker->strategy, walker->kind, n_rows, rows.n_rows)) {
        frame->bitmaps.merge_below = bk_next_merge_below(walker->kind, frame);
        bk_arena_rewind(&walker->arena, mark);
        return true;
    }
    frame->layout = BK_MASKS;
    frame->masks = rows;
    if (walker->uses_tables) frame->n_leading = bk_table_items(walker, frame, rows.n_rows);
    return true;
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

bool bk_prepare_bitmaps(bk_walker *walker, bk_frame *frame) {
    if (walker->kind == BK_FREQUENT && walker->strategy != BK_STRATEGY_MERGED) {
        frame->n_leading = bk_table_items(walker, frame, frame->count);
        if (frame->n_leading == frame->n_candidates) return true;
    }
    if (!frame->bitmaps.in_order && !bk_order_candidates(walker, frame)) return false;
    if (walker->kind == BK_MAXIMAL && bk_may_lead(walker, frame) && !find_frequent_run(walker, frame)) return false;
    bool merging = bk_merging_may_pay(walker->strategy, walker->kind, frame);
    uint64_t n_rows = 0;
    if ((merging || bk_compacting_pays(walker->strategy, walker->guarded, frame)) && !compact(walker, frame, &n_rows))
        return false;
    if (merging && !try_merging(walker, frame, n_rows)) return false;
    if (frame->layout != BK_BITMAPS || !frame->bitmaps.in_order) return true;
    return !bk_row_major_copy_pays(walker->strategy, walker->guarded, frame) || bk_add_row_major_copy(walker, frame);
}
