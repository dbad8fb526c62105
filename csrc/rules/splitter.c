#include "rules/splitter.h"

#include "base/arena.h"
#include "rules/records.h"
#include "rules/thresholds.h"

enum {
    WORK_PER_ITEM = 4,
    /* Fewer movable items than this give too few rules to be worth a look ahead. */
    LOOK_AHEAD_FROM = 20,
    LIFT_BOUND_FROM = 6,
};

/* The items that may still join one consequent, as positions in the itemset. */
typedef struct level {
    const uint32_t *positions;
    const uint32_t *counts;    /* of the antecedent once each has moved */
    uint32_t antecedent_count; /* before any has */
    uint32_t n_positions, next;
    bk_arena_mark mark;
} level;

struct bk_splitter {
    bk_subsets subsets;
    bk_rule_query query;
    bk_rule_fn report;
    void *state;
    bk_arena arena;
    level *levels;
    uint32_t *mask, *candidates, *side, *side_positions, *left_out;
    uint64_t *keys; /* by position */

    bk_rule rule;
    uint64_t whole_hash, consequent_hash;
    uint32_t limit;             /* of the antecedent's count */
    uint32_t smallest, largest; /* of the consequents to report */
    bool reached_largest, stores_rules;
};

bk_splitter *bk_splitter_create(bk_context *context, const bk_rule_query *query, const bk_subset_source *source,
                                uint32_t longest, bk_rule_fn report, void *state) {
    bk_splitter *self = BK_NEW(context, bk_splitter, 1);
    if (!self) return NULL;
    *self = (bk_splitter){.subsets = {.context = context, .source = *source, .pacer = {.context = context}},
                          .query = *query,
                          .report = report,
                          .state = state};
    self->arena.context = context;
    self->levels = BK_TAKE(&self->arena, level, longest);
    self->keys = BK_TAKE(&self->arena, uint64_t, longest);
    uint32_t **arrays[] = {&self->mask, &self->candidates, &self->side, &self->side_positions, &self->left_out};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = BK_TAKE(&self->arena, uint32_t, longest + 1);
    self->rule.in_consequent = self->mask;
    return bk_running(context) ? self : NULL;
}

void bk_splitter_free(bk_splitter *self) {
    bk_subsets_free(&self->subsets);
    bk_arena_free(&self->arena);
    bk_free(self->subsets.context, self);
}

bool bk_splitter_lacked_count(const bk_splitter *self) { return self->subsets.lacked_count; }

BK_INLINE void move_right(bk_splitter *self, uint32_t position) {
    self->mask[position / 32] ^= 1u << position % 32;
    self->consequent_hash += self->keys[position];
    self->rule.consequent_size++;
}

BK_INLINE void move_left(bk_splitter *self, uint32_t position) {
    self->mask[position / 32] ^= 1u << position % 32;
    self->consequent_hash -= self->keys[position];
    self->rule.consequent_size--;
}

static bk_subset list_side(bk_splitter *self, bool consequent) {
    uint32_t size = 0;
    for (uint32_t position = 0; position < self->rule.n_items; position++) {
        self->side[size] = self->rule.items[position];
        self->side_positions[position] = size;
        size += bk_mask_has(self->mask, position) == consequent;
    }
    self->subsets.pacer.work += WORK_PER_ITEM * self->rule.n_items;
    return (bk_subset){self->side, size, size,
                       consequent ? self->consequent_hash : self->whole_hash - self->consequent_hash};
}

static bool count_side(bk_splitter *self, bool consequent, uint32_t *count) {
    bk_subset side = list_side(self, consequent);
    return bk_subsets_count(&self->subsets, &side, count);
}

/* Counts the antecedent that is left once each of `positions` moves. */
BK_INLINE bool count_antecedents(bk_splitter *self, const uint32_t *positions, uint32_t n_positions, uint32_t *counts) {
    const bk_subset_source *source = &self->subsets.source;
    bk_subset antecedent = list_side(self, false);
    for (uint32_t i = 0; i < n_positions; i++) self->left_out[i] = self->side_positions[positions[i]];
    uint32_t closed_count = source->all_closed && !self->rule.consequent_size ? self->rule.count : 0;
    return bk_subsets_count_without(&self->subsets, &antecedent, closed_count, self->left_out, n_positions,
                                    self->limit + 1, counts);
}

static bool lifted(const bk_splitter *self, uint32_t antecedent_count, uint32_t consequent_count) {
    return self->query.min_lift <= 0 || bk_lift(self->rule.count, antecedent_count, consequent_count,
                                                self->subsets.source.n_baskets) >= self->query.min_lift;
}

/* The rule with the item at `position` moved, whose antecedent is within the limit. */
BK_INLINE bool offer(bk_splitter *self, uint32_t position, uint32_t antecedent_count) {
    const bk_subset_source *source = &self->subsets.source;
    bk_rule *rule = &self->rule;
    self->reached_largest |= rule->consequent_size + 1 == self->largest;
    if (rule->consequent_size + 1 < self->smallest) return true;
    move_right(self, position);
    rule->antecedent_count = antecedent_count;
    if (rule->consequent_size == 1 && source->item_counts)
        rule->consequent_count = source->item_counts[rule->items[position]];
    else if (!count_side(self, true, &rule->consequent_count))
        return false;
    bool going_on = !lifted(self, antecedent_count, rule->consequent_count) || self->report(self->state, rule);
    move_left(self, position);
    return going_on;
}

/* The bytes of the rules that move 1 to `most` of `n_movable` items. */
static double bytes_of_rules(const bk_splitter *self, uint32_t n_movable, uint32_t most) {
    double total = 0, ways = 1;
    for (uint32_t size = 1; size <= BK_MIN(n_movable, most) && total < 1e18; size++)
        total += ways = ways * (n_movable - size + 1) / size;
    return total * (BK_BYTES_PER_RULE + self->rule.n_items);
}

/* If a rule holds with many more items moved, so does each rule between, and those alone may be too many. Lift is
 * bounded by the most common antecedent and the most common consequent of that range. */
static bool refuse_if_countless(bk_splitter *self, const level *top, uint32_t depth) {
    bk_context *context = self->subsets.context;
    bk_rule *rule = &self->rule;
    if (self->query.min_lift <= 0 && !bk_would_fit(context, bytes_of_rules(self, depth, depth))) return false;
    uint32_t n_moved = BK_MIN(top->n_positions, rule->n_items - rule->consequent_size - 1);
    if (n_moved < LOOK_AHEAD_FROM) return true;
    uint32_t antecedent_count, consequent_count;
    if (!count_side(self, true, &consequent_count)) return false;
    for (; n_moved >= LOOK_AHEAD_FROM; n_moved -= n_moved / 4) {
        for (uint32_t i = 0; i < n_moved; i++) move_right(self, top->positions[i]);
        if (!count_side(self, false, &antecedent_count)) return false;
        for (uint32_t i = 0; i < n_moved; i++) move_left(self, top->positions[i]);
        if (antecedent_count <= self->limit && lifted(self, antecedent_count, consequent_count))
            return bk_would_fit(context, bytes_of_rules(self, n_moved, self->largest - rule->consequent_size));
    }
    return true;
}

/* No rule that grows from here has a rarer antecedent than the present one, or a rarer consequent than the one
 * with every item of the level moved. */
static bool drop_if_never_lifted(bk_splitter *self, level *top) {
    uint32_t consequent_count;
    for (uint32_t i = 0; i < top->n_positions; i++) move_right(self, top->positions[i]);
    if (!count_side(self, true, &consequent_count)) return false;
    for (uint32_t i = 0; i < top->n_positions; i++) move_left(self, top->positions[i]);
    if (!lifted(self, top->antecedent_count, consequent_count)) top->n_positions = 0;
    return true;
}

/* Only itemsets whose subsets are counted can have far more splits than their table has rows. */
static bool look_ahead(bk_splitter *self, level *top, uint32_t depth) {
    if (self->query.min_lift > 0 && top->n_positions >= LIFT_BOUND_FROM && !drop_if_never_lifted(self, top))
        return false;
    return !self->stores_rules || top->n_positions + depth < LOOK_AHEAD_FROM || refuse_if_countless(self, top, depth);
}

/* Offers each rule that moves one of the first `n_positions` candidates, and makes level `depth` of those within
 * the limit. */
BK_INLINE bool try_moves(bk_splitter *self, uint32_t n_positions, uint32_t antecedent_count, uint32_t depth) {
    level *top = &self->levels[depth];
    top->mark = bk_arena_position(&self->arena);
    const uint32_t *positions = self->candidates, limit = self->limit;
    uint32_t *passed = BK_TAKE(&self->arena, uint32_t, 2 * n_positions), n_passed = 0;
    if (!passed) return false;
    uint32_t *counts = passed + n_positions;
    if (!count_antecedents(self, positions, n_positions, counts)) return false;
    for (uint32_t i = 0; i < n_positions; i++) {
        uint32_t count = counts[n_passed] = counts[i];
        passed[n_passed] = positions[i];
        n_passed += count <= limit;
    }
    for (uint32_t i = 0; i < n_passed; i++)
        if (!offer(self, passed[i], counts[i])) return false;
    top->positions = passed;
    top->counts = counts;
    top->antecedent_count = antecedent_count;
    top->n_positions = self->rule.consequent_size + 1 < self->largest ? n_passed : 0;
    top->next = 0;
    if (self->subsets.source.counter && !look_ahead(self, top, depth)) return false;
    return bk_pace(&self->subsets.pacer, WORK_PER_ITEM * n_positions);
}

/* Moving an item out of an antecedent gains the baskets that lack it alone. Two items gain different baskets, so
 * moving both gains at least the sum, and most pairs are ruled out without their count. */
static bool may_move_both(uint32_t before, uint32_t after_one, uint32_t after_other, uint32_t limit) {
    return after_one + after_other <= limit + before;
}

/* Depth first from level 0. */
static bool grow_consequents(bk_splitter *self) {
    for (uint32_t depth = 0;;) {
        level *top = &self->levels[depth];
        if (top->next + 1 < top->n_positions) {
            uint32_t moved = top->next++, n_candidates = 0;
            for (uint32_t i = moved + 1; i < top->n_positions; i++) {
                self->candidates[n_candidates] = top->positions[i];
                n_candidates += may_move_both(top->antecedent_count, top->counts[moved], top->counts[i], self->limit);
            }
            if (!n_candidates) continue;
            move_right(self, top->positions[moved]);
            if (!try_moves(self, n_candidates, top->counts[moved], ++depth)) return false;
            continue;
        }
        if (!depth--) return true;
        bk_arena_rewind(&self->arena, top->mark);
        move_left(self, top[-1].positions[top[-1].next - 1]);
    }
}

static void begin(bk_splitter *self, const uint32_t *items, uint32_t n_items, uint32_t count) {
    const bk_subset_source *source = &self->subsets.source;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < n_items; i++) hash += self->keys[i] = bk_item_key(items[i], 0);
    self->mask[0] = 0;
    for (uint32_t word = 1; word < bk_mask_words(n_items); word++) self->mask[word] = 0;
    self->rule = (bk_rule){.items = items, .in_consequent = self->mask, .n_items = n_items, .count = count};
    self->whole_hash = hash;
    self->consequent_hash = 0;
    self->limit = bk_largest_denominator(count, self->query.min_confidence,
                                         bk_commonest_antecedent(&self->query, source->n_baskets));
    self->smallest = 1;
    self->largest = BK_MIN(self->query.max_consequent - 1, n_items - 2) + 1;
    self->reached_largest = false;
}

/* Items allowed only in the consequent are in every one, so the search starts from them. */
static bool split_within_sizes(bk_splitter *self) {
    bk_rule *rule = &self->rule;
    uint32_t n_movable = 0, last_forced = 0;
    for (uint32_t position = 0; position < rule->n_items; position++) {
        uint8_t sides = self->query.sides ? self->query.sides[rule->items[position]] : BK_ANTECEDENT | BK_CONSEQUENT;
        if (!sides) return true;
        if (sides == BK_CONSEQUENT) move_right(self, last_forced = position);
        self->candidates[n_movable] = position;
        n_movable += sides == (BK_ANTECEDENT | BK_CONSEQUENT);
    }
    if (rule->consequent_size > self->largest) {
        self->reached_largest = true;
        return true;
    }
    uint32_t antecedent_count = rule->count;
    if (rule->consequent_size) {
        move_left(self, last_forced);
        if (!count_antecedents(self, &last_forced, 1, &antecedent_count)) return false;
        if (antecedent_count > self->limit) return true;
        if (!offer(self, last_forced, antecedent_count)) return false;
        move_right(self, last_forced);
    }
    if (!n_movable || rule->consequent_size == self->largest) return true;
    return try_moves(self, n_movable, antecedent_count, 0) && grow_consequents(self);
}

static bool rewinding(bk_splitter *self, bool (*step)(bk_splitter *)) {
    bk_arena_mark mark = bk_arena_position(&self->arena);
    bool finished = step(self);
    bk_arena_rewind(&self->arena, mark);
    return finished;
}

bool bk_split(bk_splitter *self, const uint32_t *items, uint32_t n_items, uint32_t count) {
    if (n_items < 2) return true;
    begin(self, items, n_items, count);
    self->stores_rules = true;
    return self->limit < count || rewinding(self, split_within_sizes);
}

bool bk_split_in_order(bk_splitter *self, const uint32_t *items, uint32_t n_items, uint32_t count) {
    self->stores_rules = false;
    for (uint32_t size = 1; size < n_items; size++) {
        begin(self, items, n_items, count);
        if (size > self->largest || self->limit < count) break;
        self->smallest = self->largest = size;
        if (!rewinding(self, split_within_sizes)) return false;
        if (!self->reached_largest) break;
    }
    return true;
}
