/* Shares a search among workers. The root's children go out in batches; after that a busy worker gives an idle one
 * the later half of its shallowest unfinished node. The taker rebuilds that node from the root, so workers never
 * read each other's memory. */
#ifndef BK_ENGINE_SCHEDULE_H
#define BK_ENGINE_SCHEDULE_H

#include "results/chunks.h"

/* The children from `first` up to `end` of the node that `path` leads to. */
typedef struct bk_branch {
    struct bk_branch *next;
    bk_chunk *place;
    uint32_t first, end;
    uint32_t depth;
    uint32_t path[];
} bk_branch;

typedef struct bk_schedule {
    bk_context *context;
    bool ordered;         /* branches have a place in the output */
    bool takes_any_offer; /* for tests; never when streaming, where unclaimed output would hold up the rest */
    uint32_t next_child, first_batch_end, n_children, batch_size;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bk_branch *offered;
    uint32_t n_busy;
    _Atomic int n_hungry; /* idle workers less branches on offer */
} bk_schedule;

/* The first batch reaches at least `first_batch_end`. */
void bk_schedule_init(bk_schedule *schedule, bk_context *context, bool ordered, uint32_t first_child,
                      uint32_t first_batch_end, uint32_t n_children, uint32_t n_workers);

/* Frees `finished`, if any, and waits for another branch. NULL ends the worker. */
bk_branch *bk_schedule_take(bk_schedule *schedule, bk_writer *writer, bk_branch *finished);

static inline bool bk_schedule_is_hungry(const bk_schedule *schedule) {
    return atomic_load_explicit(&schedule->n_hungry, memory_order_relaxed) > 0;
}

bk_branch *bk_branch_create(bk_context *context, uint32_t depth, uint32_t first, uint32_t end);

/* Its output will follow what `writer` has left to do. False if nobody wants it any more. Either way the caller no
 * longer owns it. */
bool bk_schedule_offer(bk_schedule *schedule, bk_writer *writer, bk_branch *branch);

#endif
