/* Where a search reports itemsets. The sink applies the size limits, then counts, collects or streams them. */
#ifndef BK_RESULTS_SINK_H
#define BK_RESULTS_SINK_H

#include "results/chunks.h"

typedef enum bk_sink_mode { BK_SINK_COUNT, BK_SINK_COLLECT, BK_SINK_STREAM } bk_sink_mode;

/* Set the fields of the mode: `tally` to count, `itemsets` to collect, `callback` and `user` to stream. */
typedef struct bk_destination {
    bk_sink_mode mode;
    bk_tally *tally;
    bk_itemsets *itemsets;
    bk_batch_fn callback;
    void *user;
    bool short_offsets; /* collecting may give those */
} bk_destination;

typedef struct bk_sink bk_sink;
typedef struct bk_emitter bk_emitter;

/* `longest` bounds the size of an itemset. A `max_size` of 0 is no limit. */
bk_sink *bk_sink_open(bk_context *context, const bk_destination *destination, uint32_t n_items, uint32_t longest,
                      uint32_t min_size, uint32_t max_size, uint32_t n_workers);

/* Fills the destination with blocks that the job still owns. */
bool bk_sink_close(bk_sink *sink);

/* Tasks whose itemsets reach the sink in task order. It may be called many times, as once per level. */
typedef void (*bk_emitting_task_fn)(void *state, uint64_t task, uint32_t worker, bk_emitter *emitter);
bool bk_sink_run_tasks(bk_sink *sink, uint64_t n_tasks, bk_emitting_task_fn body, void *state);

/* Reports `base` with every subset of `free`. Items may be in any order, and it is cheapest when the base starts
 * as the previous one did. Returns bk_running. */
bool bk_emit_family(bk_emitter *emitter, const uint32_t *base, uint32_t n_base, const uint32_t *free, uint32_t n_free,
                    uint32_t count);

static inline bool bk_emit_itemset(bk_emitter *emitter, const uint32_t *items, uint32_t n_items, uint32_t count) {
    return bk_emit_family(emitter, items, n_items, NULL, 0, count);
}

/* bk_job_end that hands the destination's result to the caller, or empties it if the job failed. */
bk_status bk_job_deliver(bk_context *context, const bk_destination *destination);

#endif
