/* Writes the rules that block splits stand for. Both sides of a rule are itemsets, so they are copied from there. */
#include "kernels/simd.h"
#include "rules/block_rules.h"

enum { RULES_PER_BATCH = 256, ROOM = RULES_PER_BATCH + 32 + BK_LANES, PREFETCH_AHEAD = 12 };

static const uint64_t EACH_BYTE = 0x0101010101010101u;

typedef struct side {
    uint32_t starts[ROOM], counts[ROOM];
    uint8_t sizes[ROOM];
} side;

/* The places of the bits of `mask`, a byte each. */
BK_INLINE uint64_t list_lanes(uint32_t mask) {
    static const uint32_t PLACES[16] = {0,    0,      0x01,   0x0100,   0x02,   0x0200,   0x0201,   0x020100,
                                        0x03, 0x0300, 0x0301, 0x030100, 0x0302, 0x030200, 0x030201, 0x03020100};
    return PLACES[mask % 16] | (uint64_t)(PLACES[mask / 16] + 0x04040404u) << 8 * bk_popcount(mask % 16);
}

/* A lane has a common item for each of its bits. */
BK_INLINE void set_sizes(uint8_t *to, uint32_t head_size, uint64_t lanes) {
    uint64_t sizes = head_size * EACH_BYTE + lanes - (lanes >> 1 & 3 * EACH_BYTE) - (lanes >> 2 & EACH_BYTE);
    memcpy(to, &sizes, sizeof sizes);
}

BK_INLINE void repeat_in_lanes(uint32_t *to, uint32_t value) {
    for (uint32_t at = 0; at < BK_LANES; at += BK_VECTOR_BYTES / 4) bk_store(to + at, bk_repeat(4, value));
}

/* Appends `n` rows to `to`. Whole vectors are copied wherever they pass neither the itemsets nor `end_code`. */
BK_INLINE bool copy_rows(uint32_t width, const bk_lists *from, const side *rows, size_t n, const bk_lists *to,
                         uint64_t first_row, uint64_t *next_code, uint64_t end_code) {
    uint32_t total = 0, furthest = 0;
    uint8_t longest = 0;
    for (size_t i = 0; i < n; i++) {
        total += rows->sizes[i];
        longest = BK_MAX(longest, rows->sizes[i]);
        furthest = BK_MAX(furthest, rows->starts[i]);
    }
    const uint64_t n_codes = (uint64_t)from->offsets[from->n_rows];
    const char *codes = from->codes;
    char *out = to->codes;
    int64_t *ends = to->offsets + first_row + 1;
    uint64_t at = *next_code, spare = BK_MIN(n_codes - furthest, end_code - at - total) * width;
    size_t i = 0;
    if (longest * width <= BK_VECTOR_BYTES && spare >= BK_VECTOR_BYTES) {
        for (; i + 4 <= n; i += 4) {
            uint32_t sizes;
            bk_vector sides[4];
            memcpy(&sizes, rows->sizes + i, sizeof sizes);
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++) sides[j] = bk_load(codes + (size_t)rows->starts[i + j] * width);
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++) {
                bk_store(out + at * width, sides[j]);
                ends[i + j] = (int64_t)(at += (uint8_t)(sizes >> 8 * j));
            }
        }
    }
    for (; i < n; i++) {
        const char *source = codes + (size_t)rows->starts[i] * width;
        size_t bytes = rows->sizes[i] * width;
        if (spare >= longest * width + BK_VECTOR_BYTES)
            for (size_t done = 0; done < bytes; done += BK_VECTOR_BYTES)
                bk_store(out + at * width + done, bk_load(source + done));
        else if (rows->sizes[i] <= n_codes - rows->starts[i])
            memcpy(out + at * width, source, bytes);
        else
            return false;
        ends[i] = (int64_t)(at += rows->sizes[i]);
    }
    *next_code = at;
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
            __builtin_prefetch(blocks.starts + ahead);
            size_t whole = bk_first_lane(&blocks, next->itemsets), x = bk_first_lane(&blocks, next->antecedents);
            size_t consequents = bk_first_lane(&blocks, next->consequents);
            uint32_t n_moved = blocks.head_sizes[next->consequents], n_left = blocks.head_sizes[next->itemsets] - n_moved;
            __builtin_prefetch((const char *)blocks.itemsets->codes + (size_t)blocks.starts[x] * width);
            for (uint64_t lanes = next->lanes; lanes;) {
                uint32_t y = bk_lowest_bit(lanes) / 8, mask = (uint8_t)(lanes >> 8 * y);
                uint64_t places = list_lanes(mask), right_sizes = (n_moved + bk_popcount(y)) * EACH_BYTE;
                lanes ^= (uint64_t)mask << 8 * y;
                uint32_t right_start = blocks.starts[consequents + y], right_count = blocks.counts[consequents + y];
                bk_pick_eight(counts + n, blocks.counts + whole + y, places);
                bk_pick_eight(left.counts + n, blocks.counts + x, places);
                bk_pick_eight(left.starts + n, blocks.starts + x, places);
                set_sizes(left.sizes + n, n_left, places);
                repeat_in_lanes(right.starts + n, right_start);
                repeat_in_lanes(right.counts + n, right_count);
                memcpy(right.sizes + n, &right_sizes, sizeof right_sizes);
                n += bk_popcount(mask);
            }
        }
        int64_t *restrict wide_counts = out->counts + at->rule;
        uint32_t *restrict left_counts = out->antecedent_counts + at->rule;
        uint32_t *restrict right_counts = out->consequent_counts + at->rule;
        for (size_t i = 0; i < n; i++) {
            wide_counts[i] = counts[i];
            left_counts[i] = left.counts[i] & INT32_MAX;
            right_counts[i] = right.counts[i] & INT32_MAX;
        }
        if (!BK_FOR_WIDTH(width, copy_rows, blocks.itemsets, &right, n, &out->consequents, at->rule, &at->consequent,
                          at->consequents_end) ||
            !BK_FOR_WIDTH(width, copy_rows, blocks.itemsets, &left, n, &out->antecedents, at->rule, &at->antecedent,
                          at->antecedents_end)) {
            bk_fail_incomplete(at->context);
            return;
        }
        at->rule += n;
    }
}
