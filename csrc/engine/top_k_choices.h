/* Walks the ways to pick `size` of `n` positions in lexicographic order, one pick at a time, so that the caller can
 * leave out every choice that starts with the current picks. */
#ifndef BK_ENGINE_TOP_K_CHOICES_H
#define BK_ENGINE_TOP_K_CHOICES_H

#include "base/context.h"

/* A walk starts with no picks. `size` is at most `n`. */
typedef struct bk_choices {
    uint32_t *picks;
    uint32_t n, size;
    uint32_t n_picks;
} bk_choices;

static inline bk_choices bk_choices_start(uint32_t *picks, uint32_t n, uint32_t size) {
    return (bk_choices){picks, n, size, 0};
}

static inline bool bk_choices_complete(const bk_choices *choices) { return choices->n_picks == choices->size; }

/* The first position that may still be picked. */
static inline uint32_t bk_choices_open(const bk_choices *choices) {
    return choices->n_picks ? choices->picks[choices->n_picks - 1] + 1 : 0;
}

/* Whether the last pick passed over a position. */
static inline bool bk_choices_skipped(const bk_choices *choices) {
    uint32_t n = choices->n_picks;
    return n && choices->picks[n - 1] != (n > 1 ? choices->picks[n - 2] + 1 : 0);
}

/* Adds a pick if `extend` and there is room; otherwise moves past the current picks. False at the end. */
static inline bool bk_choices_next(bk_choices *choices, bool extend) {
    if (extend && !bk_choices_complete(choices)) {
        uint32_t open = bk_choices_open(choices);
        choices->picks[choices->n_picks++] = open;
        return true;
    }
    for (; choices->n_picks; choices->n_picks--)
        if (++choices->picks[choices->n_picks - 1] + (choices->size - choices->n_picks) < choices->n) return true;
    return false;
}

/* Merges ascending `fixed` with the picks from ascending `pool`, and returns how many items that makes. */
static inline uint32_t bk_choices_merge(const bk_choices *choices, const uint32_t *pool, const uint32_t *fixed,
                                        uint32_t n_fixed, uint32_t *out) {
    uint32_t n = 0, f = 0;
    for (uint32_t p = 0; p < choices->n_picks; p++) {
        uint32_t picked = pool[choices->picks[p]];
        while (f < n_fixed && fixed[f] < picked) out[n++] = fixed[f++];
        out[n++] = picked;
    }
    while (f < n_fixed) out[n++] = fixed[f++];
    return n;
}

#endif
