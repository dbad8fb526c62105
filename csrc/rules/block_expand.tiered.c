/* Writes the rules that block splits stand for. Both sides of a rule are itemsets, so they are copied from there. */
#include "kernels/simd.h"
#include "rules/block_rules.h"

enum { RULES_PER_BATCH = 256, ROOM = RULES_PER_BATCH + 32 + BK_LANES, PREFETCH_AHEAD = 12 };

typedef char piece __attribute__((vector_size(16), aligned(1), may_alias));

static const uint64_t EACH_BYTE = 0x0101010101010101u;

typedef struct side {
    uint32_t starts[ROOM], counts[ROOM];
    uint8_t sizes[ROOM];
} side;

/* Rules are put together here, where whole vectors may be stored, and then copied out column by column. */
typedef struct batch {
    side left, right;
    uint32_t counts[ROOM];
    size_t n;
} batch;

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

/* One side of the result, from the row and code where a batch starts. */
typedef struct destination {
    char *codes;
    int64_t *offsets;
    int32_t *short_offsets;
    uint64_t row, code, end_code;
} destination;

/* Copies `stride` bytes for each row, which may run past it. Loading four before storing any lets the stores overlap.
 */
BK_INLINE size_t copy_in_strides(uint32_t width, size_t stride, const char *codes, const side *rows, size_t n,
                                 destination *to) {
    for (size_t i = 0; i + 4 <= n; i += 4) {
        uint32_t sizes;
        piece held[4][2];
        memcpy(&sizes, rows->sizes + i, sizeof sizes);
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++)
            for (size_t k = 0; k < stride / sizeof(piece); k++)
                held[j][k] = ((const piece *)(codes + (size_t)rows->starts[i + j] * width))[k];
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++) {
            for (size_t k = 0; k < stride / sizeof(piece); k++)
                ((piece *)(to->codes + to->code * width))[k] = held[j][k];
            bk_set_offset(to->offsets, to->short_offsets, ++to->row, to->code += (uint8_t)(sizes >> 8 * j));
        }
    }
    return n - n % 4;
}

/* Returns false if a row would end past the itemsets. */
BK_INLINE bool copy_rows(uint32_t width, const bk_lists *from, const side *rows, size_t n, destination *shared) {
    uint32_t total = 0, furthest = 0;
    uint8_t longest = 0;
    for (size_t i = 0; i < n; i++) {
        total += rows->sizes[i];
        longest = BK_MAX(longest, rows->sizes[i]);
        furthest = BK_MAX(furthest, rows->starts[i]);
    }
    destination to = *shared;
    const char *codes = from->codes;
    const uint64_t n_codes = (uint64_t)from->offsets[from->n_rows];
    bool may_overrun = BK_MIN(n_codes - furthest, to.end_code - to.code - total) * width >= 2 * sizeof(piece);
    size_t i = 0;
    if (longest == 1 && total == n && furthest < n_codes) {
        for (; i < n; i++) bk_set_code(to.codes, width, to.code + i, bk_code_at(codes, width, rows->starts[i]));
        for (i = 0; i < n; i++) bk_set_offset(to.offsets, to.short_offsets, ++to.row, ++to.code);
    } else if (may_overrun && longest * width <= sizeof(piece)) {
        i = copy_in_strides(width, sizeof(piece), codes, rows, n, &to);
    } else if (may_overrun && longest * width <= 2 * sizeof(piece)) {
        i = copy_in_strides(width, 2 * sizeof(piece), codes, rows, n, &to);
    }
    for (; i < n; i++) {
        if (rows->sizes[i] > n_codes - rows->starts[i]) return false;
        memcpy(to.codes + to.code * width, codes + (size_t)rows->starts[i] * width, rows->sizes[i] * width);
        bk_set_offset(to.offsets, to.short_offsets, ++to.row, to.code += rows->sizes[i]);
    }
    *shared = to;
    return true;
}

BK_INLINE void add_rules(const bk_blocks *blocks, const bk_block_split *split, batch *rules) {
    size_t whole = bk_first_lane(blocks, split->itemsets), left = bk_first_lane(blocks, split->antecedents);
    size_t right = bk_first_lane(blocks, split->consequents), n = rules->n;
    uint32_t n_moved = blocks->head_sizes[split->consequents], n_left = blocks->head_sizes[split->itemsets] - n_moved;
    __builtin_prefetch((const char *)blocks->itemsets->codes +
                       (size_t)blocks->starts[left] * blocks->itemsets->code_width);
    for (uint64_t lanes = split->lanes; lanes;) {
        uint32_t y = bk_lowest_bit(lanes) / 8, mask = (uint8_t)(lanes >> 8 * y);
        uint32_t right_start = blocks->starts[right + y], right_count = blocks->counts[right + y];
        uint64_t places = list_lanes(mask);
        bk_pick_eight(rules->counts + n, blocks->counts + whole + y, places);
        bk_pick_eight(rules->left.counts + n, blocks->counts + left, places);
        bk_pick_eight(rules->left.starts + n, blocks->starts + left, places);
        set_sizes(rules->left.sizes + n, n_left, places);
        repeat_in_lanes(rules->right.starts + n, right_start);
        repeat_in_lanes(rules->right.counts + n, right_count);
        set_sizes(rules->right.sizes + n, n_moved + bk_popcount(y), 0);
        n += bk_popcount(mask);
        lanes ^= (uint64_t)mask << 8 * y;
    }
    rules->n = n;
}

/* The masks keep the compiler from making slow string moves of these loops. */
static void copy_counts(const batch *rules, const bk_rules *out, uint64_t first) {
    int64_t *restrict counts = out->counts + first;
    uint32_t *restrict left = out->antecedent_counts + first, *restrict right = out->consequent_counts + first;
    for (size_t i = 0; i < rules->n; i++) {
        counts[i] = rules->counts[i];
        left[i] = rules->left.counts[i] & INT32_MAX;
        right[i] = rules->right.counts[i] & INT32_MAX;
    }
}

void BK_TIERED(bk_expand_block_splits)(const void *state, const bk_chunk *chunk, bk_rule_cursor *at) {
    const bk_blocks blocks = *(const bk_blocks *)state;
    const bk_rules out = *at->out;
    int32_t *right_offsets = out.short_offsets ? out.short_offsets + out.antecedents.n_rows + 1 : NULL;
    destination left = {out.antecedents.codes, out.antecedents.offsets, out.short_offsets, at->rule,
                        at->antecedent,        at->antecedents_end};
    destination right = {out.consequents.codes, out.consequents.offsets, right_offsets, at->rule,
                         at->consequent,        at->consequents_end};
    const bk_block_split *next = (const void *)bk_records_of(chunk),
                         *end = (const void *)(chunk->words + chunk->n_words);
    while (next < end) {
        batch rules;
        for (rules.n = 0; next < end && rules.n < RULES_PER_BATCH; next++) {
            size_t ahead = bk_first_lane(&blocks, next[end - next > PREFETCH_AHEAD ? PREFETCH_AHEAD : 0].antecedents);
            __builtin_prefetch(blocks.counts + ahead);
            __builtin_prefetch(blocks.starts + ahead);
            add_rules(&blocks, next, &rules);
            __builtin_prefetch(out.counts + left.row + rules.n, 1);
            __builtin_prefetch(out.antecedent_counts + left.row + rules.n, 1);
            __builtin_prefetch(out.consequent_counts + left.row + rules.n, 1);
        }
        copy_counts(&rules, &out, left.row);
        if (!BK_FOR_WIDTH(blocks.itemsets->code_width, copy_rows, blocks.itemsets, &rules.right, rules.n, &right) ||
            !BK_FOR_WIDTH(blocks.itemsets->code_width, copy_rows, blocks.itemsets, &rules.left, rules.n, &left)) {
            bk_fail_incomplete(at->context);
            return;
        }
    }
}
