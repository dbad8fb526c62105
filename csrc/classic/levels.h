/* The level-wise driver: join, prune by subsets, filter, count, repeat. A method supplies the last steps as hooks.
 *
 * The levels form a prefix tree. A path starts at its rarest item, so ranks descend along it, and the children of
 * a node lie together by ascending rank. A node is joined with the siblings before it. */
#ifndef BK_CLASSIC_LEVELS_H
#define BK_CLASSIC_LEVELS_H

#include "classic/run.h"

typedef struct bk_level {
    uint32_t n;
    uint32_t *ranks, *counts, *parents;
    uint32_t *first_child; /* n + 1 places in the next level */
    uint32_t *subsets;     /* per node and place in its path, the node one level up that lacks that item */

    /* With inference, from the second level. A node's proxy is a subset one level up with the same count. Adding an
     * item to both gives proxies again, so the node's children are read off its proxy's and it needs no `subsets`.
     * An entry is BK_HAS_PROXY with the proxy, or else the node's row of `subsets`. */
    uint32_t *proxies;
} bk_level;

#define BK_HAS_PROXY 0x80000000u

/* The candidates of one size that extend one parent. */
typedef struct bk_batch {
    uint64_t task;
    uint32_t size;
    uint32_t *path, *nodes; /* the parent's ranks, and its node in each level from 1; `path` has a spare place */

    uint32_t first_sibling, n_siblings;
    const uint32_t *sibling_ranks;
    uint32_t *subsets; /* see bk_batch_subset */

    uint32_t n;
    uint32_t *picks;  /* per candidate, the sibling that it adds; ascending */
    uint32_t *counts; /* per candidate */
} bk_batch;

static inline uint32_t bk_batch_parent(const bk_batch *batch) { return batch->nodes[batch->size - 2]; }

/* The node, in the parent's level, of the candidate with sibling `pick` less the item at `place` of the parent. */
static inline uint32_t bk_batch_subset(const bk_batch *batch, uint32_t pick, uint32_t place) {
    return place == batch->size - 2 ? batch->first_sibling + pick
                                    : batch->subsets[(size_t)place * batch->n_siblings + pick];
}

typedef struct bk_levels bk_levels;
typedef void (*bk_batch_hook)(bk_levels *levels, bk_worker *worker, bk_batch *batch);

/* Any hook may be NULL, and `begin` may change the others. */
typedef struct bk_hooks {
    bool (*begin)(bk_levels *levels); /* before each level from the second */
    bk_batch_hook filter;             /* removes picks */
    bk_batch_hook count;              /* without it every candidate is kept for `finish` to count */
    bk_batch_hook find_pairs;         /* a shortcut for unfiltered pairs: picks and counts those reaching `keep_from` */
    bool (*finish)(bk_levels *levels);
} bk_hooks;

enum { BK_MAX_JOIN_TASKS = 512 };

struct bk_levels {
    bk_run *run;
    bk_hooks hooks;
    void *method;
    bool infers; /* only if later levels have no filter and `count` is set */
    struct bk_bitsets *bitsets;
    uint32_t keep_from; /* the count with which a candidate lasts until `finish`; the threshold unless changed */

    uint32_t size;    /* of the itemsets being found */
    bk_level *levels; /* by size, from the empty set */

    uint32_t *columns;         /* per rank, or NULL */
    uint32_t *column_siblings; /* per rank, how many lower ranks share its column */
};

/* Set the first four fields. */
bool bk_run_levels(bk_levels *levels);

/* Writes the ranks of a node. */
void bk_read_path(const bk_levels *levels, uint32_t size, uint32_t node, uint32_t *path);

/* For the driver: fills the level being found with the candidates that last. */
typedef struct bk_joiner bk_joiner;
bk_joiner *bk_joiner_create(bk_levels *levels);
bool bk_join_level(bk_joiner *joiner);

#endif
