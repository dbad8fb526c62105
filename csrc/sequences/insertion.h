/* Whether an item can be inserted into a pattern, judged from the rows that hold it, as in BIDE (Wang and Han 2004).
 * No store of other patterns is needed, so threads share nothing. After the job has stopped, answers are arbitrary. */
#ifndef BK_SEQUENCES_INSERTION_H
#define BK_SEQUENCES_INSERTION_H

#include "base/arena.h"
#include "sequences/rows.h"

typedef struct bk_insertion_tally {
    uint64_t stamp; /* of the last row counted */
    uint32_t count;
} bk_insertion_tally;

/* One per thread. `tallies` has a zeroed slot for every item. */
typedef struct bk_inserter {
    const uint32_t *entries;
    bool single_items;
    bk_arena *arena;
    bk_pacer *pacer;
    bk_insertion_tally *tallies;
    uint64_t stamp;
} bk_inserter;

/* A pattern, and where each row that holds it starts. */
typedef struct bk_held_pattern {
    const uint32_t *steps;
    uint32_t size;
    const uint32_t *origins;
    uint32_t count;
} bk_held_pattern;

/* Some item fits before or into one of the pattern's elements in at least `min_count` rows. */
bool bk_has_frequent_insertion(bk_inserter *inserter, const bk_held_pattern *pattern, uint32_t min_count);

/* Some item fits, in every row, into this pattern and all that grow from it, so none of them is maximal. */
bool bk_has_certain_insertion(bk_inserter *inserter, const bk_held_pattern *pattern);

#endif
