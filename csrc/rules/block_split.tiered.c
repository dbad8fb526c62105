/* Finds the rules of a batch of blocks. Moving an item to the consequent never raises confidence, so a consequent
 * grows only by items that passed beside it. Many moves are tried at once, in flat loops whose cache misses overlap. */
#include "base/memory.h"
#include "kernels/simd.h"
#include "rules/block_rules.h"
#include "rules/thresholds.h"

enum { TRIALS_PER_ROUND = 256, MOST_TRIALS = TRIALS_PER_ROUND + BK_LONGEST_COMPLETE };

/* The bits of bk_block_split.lanes whose antecedent, or whose consequent, holds each common item. */
static const uint64_t LEFT[] = {0xAAAAAAAAAAAAAAAAu, 0xCCCCCCCCCCCCCCCCu, 0xF0F0F0F0F0F0F0F0u};
static const uint64_t RIGHT[] = {0xFF00FF00FF00FF00u, 0xFFFF0000FFFF0000u, 0xFFFFFFFF00000000u};

/* Those whose consequent holds at most so many. */
static const uint64_t AT_MOST_RIGHT[] = {0xFF, 0xFF00FFFFFFu, UINT64_MAX >> 8, UINT64_MAX};

/* Some items of a head that have moved, and by position those of which one may follow. */
typedef struct bk_moves {
    uint64_t hash;
    uint16_t head, n_moved;
    uint32_t positions;
} bk_moves;

typedef struct batch {
    bk_blocks blocks;
    uint32_t first_block, n_heads, most_moved;
    uint64_t possible, allowed; /* of bk_block_split.lanes: by the number of lanes, and by the query's sides */
    const char *codes[BK_BLOCKS_PER_BATCH];
    uint32_t bounds[(BK_BLOCKS_PER_BATCH + 2) * BK_LANES]; /* by lane: an antecedent must be rarer than this */

    uint32_t n_trials, n_stacked;
    bk_moves trials[MOST_TRIALS]; /* `positions` is the one that has just moved */
    uint32_t antecedents[MOST_TRIALS];
    uint64_t passed[MOST_TRIALS];
} batch;

static void choose_lanes(batch *self, const uint8_t *sides) {
    self->possible = self->allowed = UINT64_MAX;
    for (uint32_t i = 0; i < BK_MOST_COMMON; i++) {
        self->possible &= i < self->blocks.n_common ? ~(LEFT[i] & RIGHT[i]) : ~(LEFT[i] | RIGHT[i]);
        if (!sides || i >= self->blocks.n_common) continue;
        if (!(sides[self->blocks.common[i]] & BK_ANTECEDENT)) self->allowed &= ~LEFT[i];
        if (!(sides[self->blocks.common[i]] & BK_CONSEQUENT)) self->allowed &= ~RIGHT[i];
    }
}

static void set_bounds(batch *self, const bk_rule_query *query, uint32_t n_baskets) {
    const uint32_t *counts = self->blocks.counts + bk_first_lane(&self->blocks, self->first_block);
    const uint32_t most = bk_commonest_antecedent(query, n_baskets);
    const double confidence = query->min_confidence;
    size_t n_lanes = bk_first_lane(&self->blocks, self->n_heads);
    for (size_t lane = 0; lane < n_lanes; lane++)
        self->bounds[lane] = (bk_largest_denominator(counts[lane], confidence, most) + 1) & -(counts[lane] != 0);
    memset(self->bounds + n_lanes, 0, 2 * BK_LANES * sizeof *self->bounds);
}

/* Each head's first trial moves just the items that may not stay. */
static void start_trials(batch *self, const uint8_t *sides, uint32_t *movable) {
    const bk_lists *rows = self->blocks.itemsets;
    self->n_trials = 0;
    for (uint32_t head = 0; head < self->n_heads; head++) {
        uint32_t block = self->first_block + head, size = self->blocks.head_sizes[block];
        size_t start = self->blocks.starts[bk_first_lane(&self->blocks, block)];
        self->codes[head] = (const char *)rows->codes + start * rows->code_width;
        bk_moves trial = {.head = (uint16_t)head};
        bool placeable = true;
        movable[head] = (uint32_t)(((uint64_t)1 << size) - 1);
        for (uint32_t position = 0; sides && position < size; position++) {
            uint32_t item = bk_code_at(self->codes[head], rows->code_width, position);
            if (sides[item] != (BK_ANTECEDENT | BK_CONSEQUENT)) movable[head] ^= 1u << position;
            placeable &= sides[item] != 0;
            if (sides[item] != BK_CONSEQUENT) continue;
            trial.hash += self->blocks.keys[item];
            trial.n_moved++;
        }
        self->antecedents[self->n_trials] = block;
        if (placeable && trial.n_moved <= self->most_moved) self->trials[self->n_trials++] = trial;
    }
}

/* Takes moves off the stack, and makes a trial for each item that may follow. */
BK_INLINE void take_trials(uint32_t width, batch *self, const bk_moves *stack) {
    const uint64_t *keys = self->blocks.keys;
    uint32_t first = self->n_stacked, n_trials = 0;
    while (first && n_trials < TRIALS_PER_ROUND) n_trials += bk_popcount(stack[--first].positions);
    bk_moves *trial = self->trials;
    for (uint32_t i = first; i < self->n_stacked; i++) {
        const bk_moves moves = stack[i];
        const char *codes = self->codes[moves.head];
        for (uint32_t positions = moves.positions; positions; positions &= positions - 1)
            *trial++ = (bk_moves){moves.hash + keys[bk_code_at(codes, width, bk_lowest_bit(positions))], moves.head,
                                  (uint16_t)(moves.n_moved + 1), positions & -positions};
    }
    self->n_stacked = first;
    self->n_trials = n_trials;
}

static bool find_antecedents(batch *self) {
    const bk_blocks blocks = self->blocks;
    const uint64_t *heads = blocks.hashes + self->first_block;
    const uint32_t n_trials = self->n_trials;
    uint64_t hashes[MOST_TRIALS];
    bool found = true;
    for (uint32_t i = 0; i < n_trials; i++)
        bk_prefetch_block(&blocks, hashes[i] = heads[self->trials[i].head] - self->trials[i].hash);
    for (uint32_t i = 0; i < n_trials; i++) {
        uint32_t block = self->antecedents[i] = bk_find_block(&blocks, hashes[i]);
        __builtin_prefetch(blocks.counts + bk_first_lane(&blocks, block));
        found &= block != BK_NO_BLOCK;
    }
    return found;
}

BK_INLINE uint64_t lanes_below(const uint32_t *counts, const uint32_t *bounds) {
    uint32_t below = 0;
    for (uint32_t at = 0; at < BK_LANES; at += BK_VECTOR_BYTES / 4)
        below |= bk_negative((bk_vector32)bk_load(counts + at) - (bk_vector32)bk_load(bounds + at)) << at;
    return below;
}

static void test_confidence(batch *self) {
    const bk_blocks blocks = self->blocks;
    const uint64_t possible = self->possible;
    for (uint32_t i = 0, n_trials = self->n_trials, most_moved = self->most_moved; i < n_trials; i++) {
        const uint32_t *counts = blocks.counts + bk_first_lane(&blocks, self->antecedents[i]);
        const uint32_t *bounds = self->bounds + bk_first_lane(&blocks, self->trials[i].head);
        uint64_t passed = lanes_below(counts, bounds);
        uint32_t room = most_moved - self->trials[i].n_moved;
        if (room && blocks.n_common) {
#pragma GCC unroll 8
            for (uint32_t y = 1; y < BK_LANES; y++) passed |= lanes_below(counts, bounds + y) << 8 * y;
            passed &= AT_MOST_RIGHT[BK_MIN(room, BK_MOST_COMMON)];
        }
        self->passed[i] = passed & possible;
    }
}

static uint64_t keep_lifted(const bk_block_splitter *splitter, bk_block_split split) {
    const bk_blocks *blocks = splitter->blocks;
    for (uint64_t lanes = split.lanes; lanes; lanes &= lanes - 1) {
        uint32_t x = bk_lowest_bit(lanes) % 8, y = bk_lowest_bit(lanes) / 8;
        double lift = bk_lift(blocks->counts[bk_first_lane(blocks, split.itemsets) + x + y],
                              blocks->counts[bk_first_lane(blocks, split.antecedents) + x],
                              blocks->counts[bk_first_lane(blocks, split.consequents) + y], splitter->n_baskets);
        split.lanes ^= lift >= splitter->query->min_lift ? 0 : lanes & -lanes;
    }
    return split.lanes;
}

static bool record_splits(bk_block_splitter *splitter, const batch *self) {
    const bk_blocks blocks = self->blocks;
    uint64_t lanes[MOST_TRIALS];
    uint32_t chosen[MOST_TRIALS], n_chosen = 0, n_splits = 0, n_rules = 0, n_left = 0, n_right = 0;
    for (uint32_t i = 0; i < self->n_trials; i++)
        lanes[i] = self->passed[i] & self->allowed & (self->trials[i].n_moved ? UINT64_MAX : ~AT_MOST_RIGHT[0]);
    for (uint32_t i = 0; i < self->n_trials; i++) {
        chosen[n_chosen] = i;
        n_chosen += lanes[i] != 0;
    }
    bk_block_split splits[MOST_TRIALS];
    for (uint32_t i = 0; i < n_chosen; i++) {
        const bk_moves trial = self->trials[chosen[i]];
        bk_block_split split = {self->first_block + trial.head, self->antecedents[chosen[i]],
                                bk_find_block(&blocks, trial.hash), lanes[chosen[i]]};
        if (BK_UNLIKELY(blocks.head_sizes[split.consequents] != trial.n_moved))
            return bk_fail_incomplete(splitter->writer.chunks->context);
        if (BK_UNLIKELY(splitter->query->min_lift > 0) && !(split.lanes = keep_lifted(splitter, split))) continue;
        uint32_t n = bk_popcount(split.lanes);
        n_rules += n;
        n_left += n * (blocks.head_sizes[split.itemsets] - trial.n_moved);
        n_right += n * trial.n_moved;
        for (uint32_t item = 0; item < BK_MOST_COMMON; item++) {
            n_left += bk_popcount(split.lanes & LEFT[item]);
            n_right += bk_popcount(split.lanes & RIGHT[item]);
        }
        splits[n_splits++] = split;
    }
    if (!n_splits) return true;
    size_t bytes = n_splits * sizeof *splits;
    uint32_t *record = bk_add_record(&splitter->writer, bytes / sizeof *record, n_rules, n_left + n_right, n_right);
    return record && memcpy(record, splits, bytes);
}

/* Two items that leave an itemset gain different baskets, so one of them must use at most half of the room. */
static bool leaves_room(const batch *self, uint32_t trial) {
    const bk_blocks *blocks = &self->blocks;
    size_t lane = bk_first_lane(blocks, self->trials[trial].head);
    const uint32_t *counts = blocks->counts + bk_first_lane(blocks, self->first_block) + lane;
    uint32_t halfway[BK_LANES];
    for (size_t i = 0; i < BK_LANES; i++) halfway[i] = (counts[i] + self->bounds[lane + i] + 1) / 2;
    return lanes_below(blocks->counts + bk_first_lane(blocks, self->antecedents[trial]), halfway) & self->passed[trial];
}

/* The trials of one set of moves are adjacent. Each that passed may be followed by those that passed before it. */
static void stack_moves(batch *self, bk_moves *stack, const uint32_t *movable) {
    const uint32_t width = self->blocks.itemsets->code_width;
    uint32_t n_stacked = self->n_stacked, siblings = 0, roomy_siblings = 0;
    bk_moves parent = {.head = UINT16_MAX};
    for (uint32_t i = 0; i < self->n_trials; i++) {
        bk_moves trial = self->trials[i];
        if (!(uint8_t)self->passed[i] || trial.n_moved == self->most_moved) continue;
        if (movable) {
            trial.positions = movable[trial.head];
        } else {
            uint32_t moved = trial.positions, item = bk_code_at(self->codes[trial.head], width, bk_lowest_bit(moved));
            uint64_t hash = trial.hash - self->blocks.keys[item];
            siblings &= -(uint32_t)((trial.head == parent.head) & (hash == parent.hash));
            roomy_siblings &= siblings;
            uint32_t roomy = -(uint32_t)(trial.n_moved > 1 || leaves_room(self, i));
            trial.positions = (siblings & roomy) | roomy_siblings;
            siblings |= moved;
            roomy_siblings |= moved & roomy;
            parent = (bk_moves){hash, .head = trial.head};
        }
        stack[n_stacked] = trial;
        n_stacked += trial.positions != 0;
    }
    self->n_stacked = n_stacked;
}

bool BK_TIERED(bk_split_blocks)(bk_block_splitter *splitter, uint32_t first_block) {
    bk_context *context = splitter->writer.chunks->context;
    const bk_rule_query *query = splitter->query;
    batch self;
    self.blocks = *splitter->blocks;
    self.first_block = first_block;
    self.n_heads = BK_MIN(self.blocks.end - first_block, BK_BLOCKS_PER_BATCH);
    self.most_moved = query->max_consequent ? query->max_consequent : UINT32_MAX;
    self.n_stacked = 0;
    uint32_t movable[BK_BLOCKS_PER_BATCH];
    choose_lanes(&self, query->sides);
    set_bounds(&self, query, splitter->n_baskets);
    start_trials(&self, query->sides, movable);
    for (bool first = true;; first = false) {
        if ((!first || query->sides) && !find_antecedents(&self)) return bk_fail_incomplete(context);
        test_confidence(&self);
        splitter->stack = bk_grow(context, splitter->stack, self.n_stacked + self.n_trials + 1, sizeof(bk_moves));
        if (!splitter->stack || !record_splits(splitter, &self)) return false;
        if (first || self.most_moved > 1) stack_moves(&self, splitter->stack, first ? movable : NULL);
        if (!bk_poll(context)) return false;
        if (!self.n_stacked) return true;
        BK_FOR_WIDTH(self.blocks.itemsets->code_width, take_trials, &self, splitter->stack);
    }
}
