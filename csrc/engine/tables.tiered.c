/* The bottom of the search, where most itemsets are: all subsets of a few candidates are counted in one table. */
#include "data/lists.h"
#include "engine/walker.h"
#include "kernels/subsets.h"

typedef struct table {
    uint32_t n_items, n_blocks;
    bk_column columns[BK_MAX_TABLE_ITEMS]; /* column i is bit i of a subset */
    void *counts;
    uint32_t width; /* bytes per count: 2, 4 or 8 */
    uint64_t frequent[1 << (BK_MAX_TABLE_ITEMS - BK_BLOCK_ITEMS)];
} table;

uint32_t bk_table_items(const bk_walker *walker, const bk_frame *frame, uint64_t n_rows) {
    if (!walker->uses_tables || !bk_may_lead(walker, frame)) return 0;
    uint32_t most = walker->kind == BK_CLOSED ? BK_MAX_CLOSED_TABLE_ITEMS : BK_MAX_TABLE_ITEMS;
    if (walker->strategy == BK_STRATEGY_MERGED) most = frame->count % 9;
    else if (walker->strategy != BK_STRATEGY_AUTO && walker->strategy != BK_STRATEGY_TABLES) most = frame->count % 3;
    else if (walker->strategy == BK_STRATEGY_AUTO) {
        uint32_t by_rows = bk_bit_length(n_rows) + (walker->kind == BK_CLOSED ? TUNE(TC, 2) : frame->layout == BK_MASKS ? TUNE(TM, 5) : TUNE(TB, 4));
        most = BK_MIN(most, BK_MAX(by_rows, (uint32_t)TUNE(TMIN, 8)));
    }
    most = BK_MIN(most, 2 * (walker->emitter->max_size - frame->n_base));
    return BK_MIN(most, frame->n_candidates);
}

BK_INLINE uint32_t count_at(const table *subsets, uint32_t subset) {
    uint32_t count;
    memcpy(&count, (const char *)subsets->counts + (size_t)subset * subsets->width, sizeof count);
    return subsets->width == 2 ? (uint16_t)count : count;
}

/* Rows with a single candidate may have been dropped, but those counts are known. */
static void restore_singles(table *subsets, bool with_counts) {
    subsets->frequent[0] = (subsets->frequent[0] | 0x100010116u) & bk_low_bits(1u << subsets->n_items) & ~(uint64_t)1;
    for (uint32_t block = 1; block < subsets->n_blocks; block *= 2) subsets->frequent[block] |= 1;
    for (uint32_t i = 0; with_counts && i < subsets->n_items; i++) {
        char *entry = (char *)subsets->counts + ((size_t)subsets->width << i);
        uint32_t count = bk_count_of(subsets->columns[i]);
        if (subsets->width == 2) memcpy(entry, &count, 2); else memcpy(entry, &count, 4);
    }
}

static bool account_within_limits(bk_emitter *emitter, const bk_frame *frame, const table *subsets) {
    uint64_t by_size[BK_MAX_TABLE_ITEMS + 1] = {0};
    for (uint32_t block = 0; block < subsets->n_blocks; block++)
        for (uint64_t bits = subsets->frequent[block]; bits; bits &= bits - 1)
            by_size[bk_popcount(block * 64 + bk_lowest_bit(bits))]++;
    for (uint32_t size = 1; size <= subsets->n_items; size++)
        if (!bk_account_slowly(emitter, frame->n_base + size, frame->n_free, by_size[size])) return false;
    return true;
}

/* In counting order each subset is an earlier one plus its lowest member, so it takes one entry. */
static bool report_frequent(bk_walker *walker, const bk_frame *frame, table *subsets) {
    bk_emitter *emitter = walker->emitter;
    restore_singles(subsets, !emitter->counting);
    uint64_t n_frequent = 0, base_codes = 0;
    for (uint32_t block = 0; block < subsets->n_blocks; block++) n_frequent += bk_popcount(subsets->frequent[block]);
    walker->work += 4 * n_frequent + 32 * subsets->n_blocks;

    if (!emitter->counting) {
        uint32_t items[BK_MAX_TABLE_ITEMS], n_base = frame->n_base, max_size = emitter->max_size;
        for (uint32_t i = 0; i < subsets->n_items; i++) items[i] = frame->item_of_slot[bk_slot_of(subsets->columns[i])];
        bk_entry *entry = bk_record_stacks(emitter, n_base, frame->n_free, n_frequent);
        if (!entry) return false;
        for (uint32_t block = 0; block < subsets->n_blocks; block++) {
            for (uint64_t bits = subsets->frequent[block]; bits; bits &= bits - 1) {
                uint32_t subset = block * 64 + bk_lowest_bit(bits), size = n_base + bk_popcount(subset);
                *entry = (bk_entry){items[bk_lowest_bit(subset)], count_at(subsets, subset), size};
                entry += size <= max_size;
                base_codes += size;
            }
        }
        emitter->writer.next = (uint32_t *)entry;
    }
    if (!bk_is_plain(emitter, frame->n_base + 1, frame->n_base + subsets->n_items, frame->n_free))
        return account_within_limits(emitter, frame, subsets);
    bk_account(emitter, n_frequent, base_codes, frame->n_free);
    return true;
}

static bool start_table(bk_walker *walker, table *subsets, uint32_t n_items, uint32_t width) {
    subsets->n_items = n_items;
    subsets->n_blocks = n_items > BK_BLOCK_ITEMS ? 1u << (n_items - BK_BLOCK_ITEMS) : 1;
    subsets->width = width;
    size_t bytes = (size_t)subsets->n_blocks * 64 * width;
    if (!(subsets->counts = bk_arena_take(&walker->arena, bytes))) return false;
    if (width < 8) memset(subsets->counts, 0, bytes);
    return true;
}

static uint32_t histogram_width(const bk_frame *frame) { return frame->count <= UINT16_MAX ? 2 : 4; }

static void sum_supersets(table *subsets, uint32_t min_count) {
    if (subsets->width == 2)
        bk_sum_supersets(2, subsets->counts, subsets->n_blocks, min_count, subsets->frequent);
    else
        bk_sum_supersets(4, subsets->counts, subsets->n_blocks, min_count, subsets->frequent);
}

BK_INLINE void add_weight(uint32_t width, void *histogram, uint64_t subset, uint32_t weight) {
    bk_set_code(histogram, width, subset, bk_code_at(histogram, width, subset) + weight);
}

static bool count_directly(bk_walker *walker, const bk_frame *frame, table *subsets) {
    if (!start_table(walker, subsets, frame->n_leading, 8)) return false;
    const uint64_t *bitmaps[BK_MAX_DIRECT_ITEMS];
    for (uint32_t i = 0; i < frame->n_leading; i++) bitmaps[i] = bk_bitmap_of(frame, i);
    walker->work += frame->bitmaps.n_words << frame->n_leading;
#define DIRECTLY(n) \
    case n: bk_count_subsets_directly(n, bitmaps, frame->bitmaps.cover, frame->bitmaps.n_words, walker->min_count, subsets->counts, subsets->frequent); break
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

BK_INLINE void add_rows(uint32_t width, table *subsets, const uint64_t *words, size_t n_words, uint64_t n_rows) {
    enum { LANES = BK_VECTOR_BYTES / 2 };
    void *histogram = subsets->counts;
    for (size_t at = 0; at < n_words; at += BK_VECTOR_WORDS) {
        union {
            bk_vector vectors[16];
            uint16_t rows[16][LANES];
        } square;
        for (uint32_t i = 0; i < 16; i++) square.vectors[i] = i < subsets->n_items ? bk_load(words + i * n_words + at) : (bk_vector){0};
        bk_transpose(16, square.vectors);
        for (uint64_t lane = 0, end = BK_MIN(LANES, (n_rows - 64 * at + 15) / 16); lane < end; lane++) {
#pragma GCC unroll 16
            for (uint32_t i = 0; i < 16; i++) add_weight(width, histogram, square.rows[i][lane], 1);
        }
    }
}

/* Only rows with at least two of the items but not all of them are visited one by one. */
static bool count_by_histogram(bk_walker *walker, const bk_frame *frame, table *subsets) {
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
    if (subsets->width == 2) add_rows(2, subsets, words, n_words, n_rows); else add_rows(4, subsets, words, n_words, n_rows);
    bk_set_code(subsets->counts, subsets->width, 0, 0);
    add_weight(subsets->width, subsets->counts, (1u << frame->n_leading) - 1, n_full);
    sum_supersets(subsets, walker->min_count);
    walker->work += 2 * n_rows;
    return true;
}

/* The choice changes no output, so it may depend on the instruction set. */
static bool directly_is_cheaper(const bk_walker *walker, const bk_frame *frame) {
    uint64_t n_items = frame->n_leading, n_words = frame->bitmaps.n_words;
    if (n_items > BK_MAX_DIRECT_ITEMS || (n_items > 1 && walker->strategy == BK_STRATEGY_TABLES)) return false;
    return n_items < 3 || (double)(n_words << n_items) * TUNE(DC, 2.0) / BK_WIDE_WORDS < 2.0 * (double)(n_items * n_words + frame->count) + 250;
}

bool bk_tabulate_bitmaps(bk_walker *walker, const bk_frame *frame) {
    table subsets;
    if (!walker->emitter->counting) memcpy(subsets.columns, frame->columns, frame->n_leading * sizeof(bk_column));
    bool counted = directly_is_cheaper(walker, frame) ? count_directly(walker, frame, &subsets) : count_by_histogram(walker, frame, &subsets);
    return counted && report_frequent(walker, frame, &subsets);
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

/* A subset is closed if each other column is lacked by one of its rows. */
static bool report_closed(bk_walker *walker, const bk_frame *frame, const table *subsets, uint64_t *lacked) {
    bk_emitter *emitter = walker->emitter;
    bk_unite_supersets(lacked, subsets->n_blocks, subsets->frequent);
    uint64_t slots = bk_slot_mask(frame, 0, frame->n_columns);
    uint32_t items[BK_MAX_TABLE_ITEMS], previous = 0;
    for (uint32_t i = 0; i < subsets->n_items; i++) items[i] = frame->item_of_slot[bk_slot_of(subsets->columns[i])];
    for (uint32_t block = 0; block < subsets->n_blocks; block++) {
        uint64_t closed = 0;
        for (uint64_t bits = subsets->frequent[block] & (block ? UINT64_MAX : ~(uint64_t)1); bits; bits &= bits - 1) {
            uint32_t subset = block * 64 + bk_lowest_bit(bits);
            closed |= (uint64_t)(bk_popcount(slots & ~lacked[subset]) == bk_popcount(subset)) << subset % 64;
        }
        for (; closed; closed &= closed - 1) {
            uint32_t subset = block * 64 + bk_lowest_bit(closed), size = frame->n_base + bk_popcount(subset);
            /* The members above the highest difference are on the stack already. */
            uint32_t changed = subset & (uint32_t)bk_low_bits(bk_bit_length(subset ^ previous));
            for (uint32_t at = size; changed; changed &= changed - 1) bk_set_base(emitter, --at, items[bk_lowest_bit(changed)]);
            previous = subset;
            if (!bk_emit(emitter, size, 0, count_at(subsets, subset))) return false;
        }
    }
    walker->work += 512 * subsets->n_blocks;
    return true;
}

bool bk_tabulate_masks(bk_walker *walker, const bk_frame *frame) {
    table subsets;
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
    return lacked ? report_closed(walker, frame, &subsets, lacked) : report_frequent(walker, frame, &subsets);
}
