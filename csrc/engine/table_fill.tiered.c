/* The bottom of the search, where most itemsets are: all subsets of a few candidates are counted in one table. */
#include "data/lists.h"
#include "engine/table.h"

uint32_t bk_table_items(const bk_walker *walker, const bk_frame *frame, uint64_t n_rows) {
    if (!walker->uses_tables || !bk_may_lead(walker, frame)) return 0;
    uint32_t most = bk_best_table_items(walker->kind, frame->layout, bk_bit_length(n_rows));
    /* Forced strategies vary the size, so that small tests meet frames with and without a table. */
    if (walker->strategy) most = walker->strategy == BK_STRATEGY_TABLES ? UINT32_MAX : frame->count % 9;
    most = BK_MIN(most, walker->kind == BK_CLOSED ? BK_MAX_CLOSED_TABLE_ITEMS : BK_MAX_TABLE_ITEMS);
    /* Most of a larger table would be past the size limit. */
    most = BK_MIN(most, 2 * (walker->emitter->max_size - frame->n_base));
    return BK_MIN(most, frame->n_candidates);
}

static bool start_table(bk_walker *walker, bk_table *subsets, uint32_t n_items, uint32_t width) {
    subsets->n_items = n_items;
    subsets->n_blocks = n_items > BK_BLOCK_ITEMS ? 1u << (n_items - BK_BLOCK_ITEMS) : 1;
    subsets->width = width;
    size_t bytes = (size_t)subsets->n_blocks * 64 * width;
    if (!(subsets->counts = bk_arena_take(&walker->arena, bytes))) return false;
    if (width < 8) memset(subsets->counts, 0, bytes);
    return true;
}

static uint32_t histogram_width(const bk_frame *frame) { return frame->count <= UINT16_MAX ? 2 : 4; }

static void sum_supersets(bk_table *subsets, uint32_t min_count) {
    if (subsets->width == 2)
        bk_sum_supersets(2, subsets->counts, subsets->n_blocks, min_count, subsets->frequent);
    else
        bk_sum_supersets(4, subsets->counts, subsets->n_blocks, min_count, subsets->frequent);
}

BK_INLINE void add_weight(uint32_t width, void *histogram, uint64_t subset, uint32_t weight) {
    bk_set_code(histogram, width, subset, bk_code_at(histogram, width, subset) + weight);
}

static bool count_directly(bk_walker *walker, const bk_frame *frame, bk_table *subsets) {
    if (!start_table(walker, subsets, frame->n_leading, 8)) return false;
    const uint64_t *bitmaps[BK_MAX_DIRECT_ITEMS];
    for (uint32_t i = 0; i < frame->n_leading; i++) bitmaps[i] = bk_bitmap_of(frame, i);
    walker->work += frame->bitmaps.n_words << frame->n_leading;
#define DIRECTLY(n)                                                                                            \
    case n:                                                                                                    \
        bk_count_subsets_directly(n, bitmaps, frame->bitmaps.cover, frame->bitmaps.n_words, walker->min_count, \
                                  subsets->counts, subsets->frequent);                                         \
        break
    switch (frame->n_leading) {
        DIRECTLY(2);
        DIRECTLY(3);
        DIRECTLY(4);
        DIRECTLY(5);
        DIRECTLY(6);
        DIRECTLY(7);
        DIRECTLY(8);
    default: subsets->frequent[0] = 0;
    }
    return true;
}

BK_INLINE void add_rows(uint32_t width, bk_table *subsets, const uint64_t *words, size_t n_words, uint64_t n_rows) {
    enum { LANES = BK_VECTOR_BYTES / 2 };
    void *histogram = subsets->counts;
    for (size_t at = 0; at < n_words; at += BK_VECTOR_WORDS) {
        union {
            bk_vector vectors[16];
            uint16_t rows[16][LANES];
        } square;
        for (uint32_t i = 0; i < 16; i++)
            square.vectors[i] = i < subsets->n_items ? bk_load(words + i * n_words + at) : (bk_vector){0};
        bk_transpose(16, square.vectors);
        for (uint64_t lane = 0, end = BK_MIN(LANES, (n_rows - 64 * at + 15) / 16); lane < end; lane++) {
#pragma GCC unroll 16
            for (uint32_t i = 0; i < 16; i++) add_weight(width, histogram, square.rows[i][lane], 1);
        }
    }
}

/* Only rows with at least two of the items but not all of them are visited one by one. */
static bool count_by_histogram(bk_walker *walker, const bk_frame *frame, bk_table *subsets) {
    size_t n_words = frame->bitmaps.n_words;
    uint64_t *keep = BK_TAKE(&walker->arena, uint64_t, 2 * (n_words + BK_VECTOR_WORDS)), *full;
    if (!keep || !start_table(walker, subsets, frame->n_leading, histogram_width(frame))) return false;
    full = keep + n_words + BK_VECTOR_WORDS;
    for (size_t at = 0; at < n_words; at += BK_VECTOR_WORDS) {
        bk_vector cover = bk_load(frame->bitmaps.cover + at), all = cover, once = {0}, twice = {0};
        for (uint32_t i = 0; i < frame->n_leading; i++) {
            bk_vector bits = bk_load(bk_bitmap_of(frame, i) + at);
            twice |= once & bits;
            once |= bits;
            all &= bits;
        }
        bk_store(keep + at, cover & twice & ~all);
        bk_store(full + at, all);
    }
    uint64_t n_rows = bk_intersect(NULL, keep, keep, n_words);
    uint32_t n_full = (uint32_t)bk_intersect(NULL, full, full, n_words);
    n_words = (size_t)(n_rows + 63) / 64;
    const uint64_t *words = bk_squeeze(walker, frame, frame->n_leading, keep, n_words);
    if (!words) return false;
    if (subsets->width == 2)
        add_rows(2, subsets, words, n_words, n_rows);
    else
        add_rows(4, subsets, words, n_words, n_rows);
    bk_set_code(subsets->counts, subsets->width, 0, 0);
    add_weight(subsets->width, subsets->counts, (1u << frame->n_leading) - 1, n_full);
    sum_supersets(subsets, walker->min_count);
    walker->work += 2 * n_rows;
    return true;
}

bool bk_tabulate_bitmaps(bk_walker *walker, const bk_frame *frame) {
    bk_table subsets;
    if (!walker->emitter->counting) memcpy(subsets.columns, frame->columns, frame->n_leading * sizeof(bk_column));
    bool directly =
        frame->n_leading <= BK_MAX_DIRECT_ITEMS && bk_prefers_direct_counts(walker->strategy, frame, BK_WIDE_WORDS);
    bool counted = directly ? count_directly(walker, frame, &subsets) : count_by_histogram(walker, frame, &subsets);
    return counted && bk_report_frequent(walker, frame, &subsets);
}

BK_INLINE void add_masks(bool hardware, uint32_t width, const bk_mask_rows *rows, uint64_t slots, void *histogram,
                         uint64_t *lacked) {
    bk_extractor extractor = bk_extractor_for(hardware, slots);
    const uint64_t *masks = rows->masks;
    const uint32_t *weights = rows->weights;
    for (size_t row = 0, n = rows->n_rows; row < n; row++) {
        uint64_t subset = bk_extract(hardware, &extractor, masks[row]);
        add_weight(width, histogram, subset, weights[row]);
        if (lacked) lacked[subset] |= ~masks[row];
    }
}

bool bk_tabulate_masks(bk_walker *walker, const bk_frame *frame) {
    bk_table subsets;
    if (!start_table(walker, &subsets, frame->n_leading, histogram_width(frame))) return false;
    uint64_t slots = bk_slot_mask(frame, 0, frame->n_leading), *lacked = NULL;
    for (uint32_t i = 0; i < frame->n_leading; i++)
        subsets.columns[bk_popcount(slots & bk_low_bits(bk_slot_of(frame->columns[i])))] = frame->columns[i];
    if (walker->kind == BK_CLOSED) {
        if (!(lacked = BK_TAKE(&walker->arena, uint64_t, 64 * subsets.n_blocks))) return false;
        memset(lacked, 0, 64 * subsets.n_blocks * sizeof *lacked);
    }
    if (subsets.width == 2)
        BK_FOR_PEXT(walker->context, add_masks, 2, &frame->masks, slots, subsets.counts, lacked);
    else
        BK_FOR_PEXT(walker->context, add_masks, 4, &frame->masks, slots, subsets.counts, lacked);
    sum_supersets(&subsets, walker->min_count);
    walker->work += 2 * frame->masks.n_rows;
    return lacked ? bk_report_closed(walker, frame, &subsets, lacked) : bk_report_frequent(walker, frame, &subsets);
}
