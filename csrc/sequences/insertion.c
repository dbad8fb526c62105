#include "sequences/insertion.h"

#include "sequences/patterns.h"

/* The entries that lie after the earliest match of the elements before element i and before the latest match of
 * the elements from i on. An item there can be inserted as a new element. */
typedef struct gap {
    uint32_t start, end;
} gap;

typedef struct probe {
    bk_inserter *inserter;
    const bk_held_pattern *pattern;
    uint32_t needed;
    bool within_earliest; /* matches may not end later than the earliest one does */
    uint32_t n_elements;
    uint32_t *element_starts; /* into the steps */
    gap **gaps;               /* by row, n_elements + 1 each; found only when a row is reached */
    uint32_t n_rows_matched;
} probe;

/* Whether the basket holds the element from `at` on, where its first item is. */
static inline bool holds_rest(const uint32_t *at, const uint32_t *step, const uint32_t *end) {
    for (step++; step < end; step++) {
        do {
            if (bk_leaves_basket(*++at)) return false;
        } while (bk_entry_item(*at) != bk_step_item(*step));
    }
    return true;
}

static inline bool matches_at(const probe *self, uint32_t element, uint32_t position) {
    const uint32_t *at = self->inserter->entries + position, *steps = self->pattern->steps;
    const uint32_t *step = steps + self->element_starts[element];
    return bk_entry_item(*at) == bk_step_item(*step) && holds_rest(at, step, steps + self->element_starts[element + 1]);
}

static inline uint32_t basket_start(const uint32_t *entries, uint32_t position) {
    while (!(entries[position] & BK_OPENS)) position--;
    return position;
}

static inline uint32_t basket_end(const uint32_t *entries, uint32_t position) {
    while (!bk_leaves_basket(entries[++position])) {}
    return position;
}

static inline uint32_t row_end(const uint32_t *entries, uint32_t position) {
    while (!bk_is_end(entries[position])) position++;
    return position;
}

/* NULL means that the job has stopped. */
static const gap *gaps_of(probe *self, uint32_t row) {
    if (row < self->n_rows_matched) return self->gaps[row];
    const uint32_t *entries = self->inserter->entries;
    gap *gaps = self->gaps[row] = BK_TAKE(self->inserter->arena, gap, self->n_elements + 1);
    if (!gaps) return NULL;
    self->n_rows_matched++;
    uint32_t position = gaps[0].start = self->pattern->origins[row];
    for (uint32_t element = 0; element < self->n_elements; element++) {
        while (!matches_at(self, element, position)) position++;
        gaps[element + 1].start = position = basket_end(entries, position);
    }
    if (!self->within_earliest) position = row_end(entries, position);
    gaps[self->n_elements].end = position;
    for (uint32_t element = self->n_elements; element-- > 0;) {
        while (!matches_at(self, element, --position)) {}
        gaps[element].end = position = basket_start(entries, position);
    }
    return bk_pace(self->inserter->pacer, 2 * (uint64_t)(gaps[self->n_elements].end - gaps[0].start)) ? gaps : NULL;
}

/* Counts each item once per stamp; counts from before `first_stamp` are void. Returns the highest count reached. */
static uint32_t tally_entries(bk_inserter *inserter, uint32_t start, uint32_t end, uint64_t first_stamp,
                              uint32_t best) {
    const uint64_t stamp = inserter->stamp;
    for (uint32_t position = start; position < end; position++) {
        bk_insertion_tally *tally = &inserter->tallies[bk_entry_item(inserter->entries[position])];
        uint32_t count = (tally->stamp >= first_stamp ? tally->count : 0) + (tally->stamp != stamp);
        *tally = (bk_insertion_tally){stamp, count};
        best = BK_MAX(best, count);
    }
    return best;
}

/* Makes the element's own items look counted already, and from zero. */
static void exempt_element(const probe *self, uint32_t element) {
    for (uint32_t i = self->element_starts[element]; i < self->element_starts[element + 1]; i++)
        self->inserter->tallies[bk_step_item(self->pattern->steps[i])] = (bk_insertion_tally){self->inserter->stamp, 0};
}

/* Whether enough rows have one item in the gap before `element` or, with `into`, in a basket that matches it. */
static bool fits(probe *self, uint32_t element, bool into) {
    bk_inserter *inserter = self->inserter;
    const uint64_t first_stamp = inserter->stamp + 1;
    uint32_t best = 0;
    for (uint32_t row = 0; best < self->needed; row++) {
        if (best + (self->pattern->count - row) < self->needed) return false;
        const gap *gaps = gaps_of(self, row);
        if (!gaps) return true;
        uint32_t start = gaps[element].start, end = gaps[element + into].end;
        if (!bk_pace(inserter->pacer, end - start + 8)) return true;
        inserter->stamp++;
        if (!into) {
            best = tally_entries(inserter, start, end, first_stamp, best);
            continue;
        }
        exempt_element(self, element);
        for (uint32_t at = start; at < end; at++)
            if (matches_at(self, element, at))
                best = tally_entries(inserter, basket_start(inserter->entries, at), basket_end(inserter->entries, at),
                                     first_stamp, best);
    }
    return true;
}

/* The last element may still grow and so move to a later basket. An item is certain to fit only if it is in every
 * basket that could match, and is too small to be added by that growth. */
static bool fits_every_last_basket(probe *self) {
    bk_inserter *inserter = self->inserter;
    const uint32_t *entries = inserter->entries, element = self->n_elements - 1;
    const uint32_t last_item = bk_step_item(self->pattern->steps[self->pattern->size - 1]);
    const uint64_t first_stamp = inserter->stamp + 1;
    for (uint32_t row = 0, n_baskets = 0; row < self->pattern->count; row++) {
        const gap *gaps = gaps_of(self, row);
        if (!gaps) return true;
        for (uint32_t at = gaps[element].start; !bk_is_end(entries[at]); at++) {
            if (!matches_at(self, element, at)) continue;
            uint32_t end = at;
            while (bk_entry_item(entries[end]) != last_item) end++;
            inserter->stamp++;
            exempt_element(self, element);
            if (tally_entries(inserter, basket_start(entries, at), end, first_stamp, 0) < ++n_baskets) return false;
        }
    }
    return true;
}

static bool has_insertion(bk_inserter *inserter, const bk_held_pattern *pattern, uint32_t needed, bool certain) {
    bk_arena_mark mark = bk_arena_position(inserter->arena);
    probe self = {
        .inserter = inserter,
        .pattern = pattern,
        .needed = needed,
        .within_earliest = certain,
        .element_starts = BK_TAKE(inserter->arena, uint32_t, pattern->size + 1),
        .gaps = BK_TAKE(inserter->arena, gap *, pattern->count),
    };
    if (!self.element_starts || !self.gaps) return true;
    for (uint32_t i = 0; i < pattern->size; i++)
        if (bk_step_opens(pattern->steps[i])) self.element_starts[self.n_elements++] = i;
    self.element_starts[self.n_elements] = pattern->size;

    bool found = false;
    for (uint32_t element = self.n_elements; !found && element-- > 0;) {
        found = fits(&self, element, false);
        if (found || inserter->single_items) continue;
        found = certain && element == self.n_elements - 1 ? fits_every_last_basket(&self) : fits(&self, element, true);
    }
    bk_arena_rewind(inserter->arena, mark);
    return found;
}

bool bk_has_frequent_insertion(bk_inserter *inserter, const bk_held_pattern *pattern, uint32_t min_count) {
    return has_insertion(inserter, pattern, min_count, false);
}

bool bk_has_certain_insertion(bk_inserter *inserter, const bk_held_pattern *pattern) {
    return has_insertion(inserter, pattern, pattern->count, true);
}
