#include "rules/generate.h"

#include "base/tasks.h"
#include "results/index.h"
#include "rules/block_rules.h"
#include "rules/row_rules.h"

enum { TASKS_PER_WORKER = 32, MOST_BATCHES_PER_TASK = 32, NANOSECONDS_PER_BLOCK = 50 };

typedef struct block_tasks {
    bk_context *context;
    bk_block_splitter *splitters;
    uint64_t n_batches, n_tasks;
} block_tasks;

static void split_batches(void *state, uint64_t task, uint32_t worker) {
    const block_tasks *all = state;
    uint64_t batch = bk_part_start(all->n_batches, all->n_tasks, task);
    for (uint64_t end = bk_part_start(all->n_batches, all->n_tasks, task + 1); batch < end; batch++)
        if (!BK_DISPATCH(all->context, bk_split_blocks)(&all->splitters[worker],
                                                        (uint32_t)(BK_EMPTY_HEAD + batch * BK_BLOCKS_PER_BATCH)))
            return;
}

static bool split_in_blocks(bk_context *context, const bk_itemsets *itemsets, const bk_origin *origin,
                            const bk_rule_query *query, bool short_offsets, bk_rules *out) {
    bk_blocks blocks;
    if (!bk_blocks_build(context, itemsets, origin->n_items, &blocks)) return false;
    uint32_t n_workers = bk_workers_for(context, (double)blocks.end * NANOSECONDS_PER_BLOCK);
    block_tasks all = {context, BK_NEW(context, bk_block_splitter, n_workers),
                       .n_batches = (blocks.end - BK_EMPTY_HEAD + BK_BLOCKS_PER_BATCH - 1) / BK_BLOCKS_PER_BATCH};
    all.n_tasks = BK_MAX(BK_MIN(all.n_batches, n_workers * TASKS_PER_WORKER), all.n_batches / MOST_BATCHES_PER_TASK);
    bk_writer **writers = BK_NEW(context, bk_writer *, n_workers);
    if (!bk_running(context)) return false;
    bk_chunks chunks;
    bk_rule_chunks_init(&chunks, context, itemsets->items.code_width);
    for (uint32_t worker = 0; worker < n_workers; worker++) {
        all.splitters[worker] = (bk_block_splitter){.blocks = &blocks, query, origin->n_baskets};
        bk_writer_init(writers[worker] = &all.splitters[worker].writer, &chunks);
    }
    bk_phase(context, "rules", all.n_tasks);
    if (!bk_run_ordered_tasks(writers, n_workers, all.n_tasks, split_batches, &all)) return false;
    bk_blocks_drop_hashes(context, &blocks);
    return bk_expand_rules(&chunks, BK_DISPATCH(context, bk_expand_block_splits), &blocks, short_offsets, out);
}

/* Excluded items and a largest size take away no subset of what they leave. */
static bool keeps_subsets(const bk_query *query) {
    return query && !query->containing.n_items && !query->focus.n_items && query->min_size <= 1;
}

/* Every subset of a generator is a generator. */
bool bk_holds_all_subsets(const bk_query *query) {
    return keeps_subsets(query) && (query->kind == BK_FREQUENT || query->kind == BK_GENERATORS);
}

/* This tells the user which threshold emptied a result. */
static void record_splittable(bk_context *context, const bk_lists *rows) {
    uint64_t n_splittable = 0;
    for (uint64_t row = 0; row < rows->n_rows; row++) n_splittable += bk_row_size(rows, row) > 1;
    bk_record(context, "n_itemsets", BK_STAT_TOTAL, (double)n_splittable);
}

bool bk_generate_rules(bk_context *context, const bk_itemsets *itemsets, uint32_t longest, const bk_origin *origin,
                       const bk_rule_query *query, bool short_offsets, bk_rules *out, bool *lacked_count) {
    bk_phase(context, "index", 0);
    if (!bk_check_row_count(context, itemsets->items.n_rows)) return false;
    bool all_closed = keeps_subsets(origin->query) && origin->query->kind == BK_CLOSED;
    bool in_blocks = bk_holds_all_subsets(origin->query) && bk_fits_blocks(&itemsets->items);
    if (in_blocks ? !split_in_blocks(context, itemsets, origin, query, short_offsets, out)
                  : !bk_split_row_by_row(context, itemsets, longest, origin, all_closed, query, out, lacked_count))
        return false;
    if (!out->antecedents.n_rows) record_splittable(context, &itemsets->items);
    return true;
}
