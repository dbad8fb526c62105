/* What the workers of one search share. */
#ifndef BK_ENGINE_SEARCH_H
#define BK_ENGINE_SEARCH_H

#include "data/counter.h"
#include "engine/engine.h"
#include "engine/frame.h"
#include "engine/schedule.h"
#include "kernels/tiers.h"

typedef struct bk_search_job {
    bk_context *context;
    const bk_query *query;
    bk_visitor *visitor; /* if set, the sink only lends its stacks */
    bk_sink *sink;
    bool streams;
    const bk_counter *counter; /* for generators */

    bk_frame root;
    uint32_t *root_base, *root_free;
    uint32_t first_child; /* earlier ones hold no item in focus */
    bool knows_twins;
    bk_schedule schedule;
} bk_search_job;

static inline bool bk_needs_guards(bk_kind kind) { return kind == BK_CLOSED || kind == BK_MAXIMAL; }

/* Fills in the root of `job`. Its count stays below the threshold if the query can have no result. */
bool bk_plant_root(bk_search_job *job, const bk_transactions *transactions);

/* Give the root its rows. `slot_of_item` maps the items that are not columns to the number of columns. */
typedef struct bk_root_source {
    bk_context *context;
    const bk_transactions *transactions;
    const uint32_t *slot_of_item;
    bool guarded;
    bk_frame *root;
} bk_root_source;

BK_DECLARE_TIERED(bool, bk_load_lists, (const bk_root_source *source));
BK_DECLARE_TIERED(bool, bk_load_bitmaps, (const bk_root_source *source));

BK_DECLARE_TIERED(bool, bk_walk, (bk_search_job * job, uint32_t n_workers));

#endif
