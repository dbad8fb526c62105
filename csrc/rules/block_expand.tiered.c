/* Writes the rules that block splits stand for. Both sides of a rule are itemsets, so they are copied from there. */
#include "kernels/simd.h"
#include "rules/block_rules.h"

enum { RULES_PER_BATCH = 256, ROOM = RULES_PER_BATCH + 32 + BK_LANES, STRIDE = 32, PREFETCH_AHEAD = 12 };

typedef struct side {
    uint32_t rows[ROOM], counts[ROOM];
} side;

/* The places of the bits of `mask`, a byte each. */
BK_INLINE uint64_t list_lanes(uint32_t mask) {
    static const uint32_t PLACES[16] = {0,      0,        0x01,   0x0100,   0x02,     0x0200,     0x0201, 0x020100,
                                        0x03,   0x0300,   0x0301, 0x030100, 0x0302,   0x030200,   0x030201, 0x03020100};
    return PLACES[mask % 16] | (uint64_t)(PLACES[mask / 16] + 0x04040404u) << 8 * bk_popcount(mask % 16);
}

BK_INLINE void repeat_in_lanes(uint32_t *to, uint32_t value) {
    for (uint32_t at = 0; at < BK_LANES; at += BK_VECTOR_BYTES / 4) bk_store(to + at, bk_repeat(4, value));
}

/* Appends `n` rows of `from` to `to`, unless they would pass `end_code`. */
BK_INLINE bool copy_rows(uint32_t width, const bk_lists *from, const uint32_t *rows, size_t n, const bk_lists *to,
                         uint64_t first_row, uint64_t *next_code, uint64_t end_code) {
    const int64_t *offsets = from->offsets;
    const char *codes = from->codes, *sources[ROOM];
    uint32_t ends[ROOM + 1], end = ends[0] = 0, longest = 0;
    int64_t furthest = 0;
    for (size_t i = 0; i < n; i++) {
        int64_t start = offsets[rows[i]];
        uint32_t size = (uint32_t)(offsets[rows[i] + 1] - start);
        __builtin_prefetch(sources[i] = codes + start * width);
        ends[i + 1] = end += size;
        longest = BK_MAX(longest, size);
        furthest = BK_MAX(furthest, start);
    }
    if (end > end_code - *next_code) return false;
    char *out = (char *)to->codes + *next_code * width;
    uint32_t reach = (longest * width + STRIDE - 1) / STRIDE * STRIDE;
    if ((offsets[from->n_rows] - furthest) * width < reach || (end_code - *next_code - end) * width < reach) {
        for (size_t i = 0; i < n; i++) memcpy(out + ends[i] * width, sources[i], (ends[i + 1] - ends[i]) * width);
    } else if (reach == STRIDE) {
#pragma GCC unroll 4
        for (size_t i = 0; i < n; i++) memcpy(out + ends[i] * width, sources[i], STRIDE);
    } else {
        for (size_t i = 0; i < n; i++)
            for (uint32_t at = 0; at < reach; at += STRIDE) memcpy(out + ends[i] * width + at, sources[i] + at, STRIDE);
    }
    int64_t *row_ends = to->offsets + first_row + 1, first_code = (int64_t)*next_code;
    for (size_t i = 0; i < n; i++) row_ends[i] = first_code + ends[i + 1];
    *next_code += end;
    return true;
}

void BK_TIERED(bk_expand_block_splits)(const void *state, const bk_chunk *chunk, bk_rule_cursor *at) {
    const bk_blocks blocks = *(const bk_blocks *)state;
    const bk_rules *out = at->out;
    const uint32_t width = blocks.itemsets->code_width;
    const bk_block_split *next = (const void *)bk_records_of(chunk), *end = (const void *)(chunk->words + chunk->n_words);
    while (next < end) {
        side left, right;
        uint32_t counts[ROOM];
        size_t n = 0;
        for (; next < end && n < RULES_PER_BATCH; next++) {
            size_t ahead = bk_first_lane(&blocks, next[end - next > PREFETCH_AHEAD ? PREFETCH_AHEAD : 0].antecedents);
            __builtin_prefetch(blocks.counts + ahead);
            __builtin_prefetch(blocks.rows + ahead);
            size_t whole = bk_first_lane(&blocks, next->itemsets), x = bk_first_lane(&blocks, next->antecedents);
            size_t consequents = bk_first_lane(&blocks, next->consequents);
            for (uint64_t lanes = next->lanes; lanes;) {
                uint32_t y = bk_lowest_bit(lanes) / 8, mask = (uint8_t)(lanes >> 8 * y);
                uint64_t places = list_lanes(mask);
                lanes ^= (uint64_t)mask << 8 * y;
                uint32_t right_row = blocks.rows[consequents + y], right_count = blocks.counts[consequents + y];
                bk_pick_eight(counts + n, blocks.counts + whole + y, places);
                bk_pick_eight(left.counts + n, blocks.counts + x, places);
                bk_pick_eight(left.rows + n, blocks.rows + x, places);
                repeat_in_lanes(right.rows + n, right_row);
                repeat_in_lanes(right.counts + n, right_count);
                n += bk_popcount(mask);
            }
        }
        if (!BK_FOR_WIDTH(width, copy_rows, blocks.itemsets, left.rows, n, &out->antecedents, at->rule,
                          &at->antecedent, at->antecedents_end) ||
            !BK_FOR_WIDTH(width, copy_rows, blocks.itemsets, right.rows, n, &out->consequents, at->rule,
                          &at->consequent, at->consequents_end))
            break;
        int64_t *wide_counts = out->counts + at->rule;
        for (size_t i = 0; i < n; i++) wide_counts[i] = counts[i];
        memcpy(out->antecedent_counts + at->rule, left.counts, n * sizeof(uint32_t));
        memcpy(out->consequent_counts + at->rule, right.counts, n * sizeof(uint32_t));
        at->rule += n;
    }
    /* Only a missing itemset makes the sides' sizes differ from those that were recorded. */
    if (at->antecedent != at->antecedents_end || at->consequent != at->consequents_end) bk_fail_incomplete(at->context);
}
