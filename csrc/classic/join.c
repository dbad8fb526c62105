/* One level of the driver: candidates are judged a parent at a time, so that only those that last are ever stored.
 * Workers store them apart, and then gather them into the level. */
#include <string.h>

#include "classic/candidates.h"

/* A stored candidate is its rank, its count, and its proxy or else 0 and its subsets. The last subset is its parent. */
enum { RECORD_HEAD = 3, PARENTS_PER_TASK = 16 };

/* What one worker has stored in this level. */
typedef struct lane {
    _Alignas(64) uint32_t *records;
    uint64_t n_words;
    bk_candidate_figures figures;
} lane;

/* Where one task's records lie in its lane, and where they go in the level. */
typedef struct part {
    uint32_t worker;
    uint64_t first_word;
    uint64_t n_nodes, n_rows; /* rows of `subsets` */
    uint64_t first_node, first_row;
} part;

struct bk_joiner {
    bk_levels *levels;
    lane *lanes;
    part parts[BK_MAX_JOIN_TASKS];
};

static void record_figures(bk_context *context, bk_candidate_figures total) {
    bk_record(context, "candidates", BK_STAT_SERIES, (double)total.counted);
    bk_record(context, "pruned", BK_STAT_SERIES, (double)total.pruned);
    bk_record(context, "filtered", BK_STAT_SERIES, (double)total.filtered);
    bk_record(context, "same_column", BK_STAT_SERIES, (double)total.same_column);
    bk_record(context, "inferred", BK_STAT_SERIES, (double)total.inferred);
}

bk_joiner *bk_joiner_create(bk_levels *levels) {
    bk_run *run = levels->run;
    bk_joiner *joiner = BK_NEW(run->context, bk_joiner, 1);
    lane *lanes = BK_NEW_ZEROED(run->context, lane, run->n_workers);
    if (!joiner || !lanes) return NULL;
    joiner->levels = levels;
    joiner->lanes = lanes;
    bk_candidate_figures items = {0};
    for (uint32_t item = 0; item < run->transactions->n_items; item++)
        items.counted += run->transactions->item_counts[item] > 0;
    record_figures(run->context, items);
    return !run->method->columns || bk_read_columns(levels) ? joiner : NULL;
}

static uint32_t store_batch(const bk_levels *levels, lane *out, part *done, const bk_batch *batch) {
    const uint32_t *counts_above = levels->levels[batch->size - 1].counts;
    uint32_t size = batch->size, n_stored = 0;
    uint64_t most_words = out->n_words + (uint64_t)batch->n * (RECORD_HEAD + size);
    uint32_t *records = bk_grow(levels->run->context, out->records, most_words, sizeof *records);
    if (!records) return 0;
    out->records = records;
    uint32_t *record = records + out->n_words;
    for (uint32_t i = 0; i < batch->n; i++) {
        if (batch->counts[i] < levels->keep_from) continue;
        uint32_t *subsets = record + RECORD_HEAD, proxy = 0;
        for (uint32_t place = 0; place + 1 < size; place++)
            subsets[place] = bk_batch_subset(batch, batch->picks[i], place);
        subsets[size - 1] = bk_batch_parent(batch);
        for (uint32_t place = 0; levels->infers && place < size; place++)
            if (counts_above[subsets[place]] == batch->counts[i]) proxy = BK_HAS_PROXY | subsets[place];
        record[0] = batch->sibling_ranks[batch->picks[i]];
        record[1] = batch->counts[i];
        record[2] = proxy;
        record += RECORD_HEAD + (proxy ? 0 : size);
        done->n_rows += !proxy;
        n_stored++;
    }
    out->n_words = (uint64_t)(record - records);
    return n_stored;
}

static bool has_proxy(const bk_level *level, uint32_t node) {
    return level->proxies && level->proxies[node] & BK_HAS_PROXY;
}

/* Leaves each parent's number of children in `first_child`. */
static void join_part(void *state, bk_task task, bk_worker *worker) {
    bk_joiner *joiner = state;
    bk_levels *levels = joiner->levels;
    uint32_t size = levels->size, n_ranks = levels->run->ranking.n_ranks;
    bk_level *above = &levels->levels[size - 1];
    lane *out = &joiner->lanes[worker->index];
    part done = {.worker = worker->index, .first_word = out->n_words};
    bk_arena *arena = &worker->arena;
    bk_batch batch = {.task = task.index,
                      .size = size,
                      .path = BK_TAKE(arena, uint32_t, size),
                      .nodes = BK_TAKE(arena, uint32_t, size)};
    batch.picks = BK_TAKE(arena, uint32_t, n_ranks);
    batch.counts = BK_TAKE(arena, uint32_t, n_ranks);
    uint32_t *node_of_rank = BK_TAKE(arena, uint32_t, n_ranks);
    if (!bk_running(worker->context)) return;
    memset(batch.nodes, 0xff, size * sizeof *batch.nodes);
    if (size > 2) memset(node_of_rank, 0xff, n_ranks * sizeof *node_of_rank);

    bk_arena_mark mark = bk_arena_position(arena);
    for (uint32_t parent = (uint32_t)task.first; parent < task.end; parent++) {
        above->first_child[parent] = 0;
        batch.first_sibling = above[-1].first_child[above->parents[parent]];
        batch.n_siblings = parent - batch.first_sibling;
        if (has_proxy(above, parent)) {
            const uint32_t *children = &above[-1].first_child[above->proxies[parent] - BK_HAS_PROXY];
            /* A proxy that is the node above has the siblings as its children, and only the earlier ones are joined. */
            uint32_t n_children = BK_MIN(children[1] - children[0], batch.n_siblings);
            done.n_nodes += above->first_child[parent] = n_children;
            out->figures.inferred += n_children;
            out->figures.pruned += batch.n_siblings - n_children;
            continue;
        }
        if (!batch.n_siblings) continue;
        for (uint32_t depth = size - 1, at = parent; depth && batch.nodes[depth - 1] != at; depth--) {
            batch.nodes[depth - 1] = at;
            batch.path[depth - 1] = levels->levels[depth].ranks[at];
            at = levels->levels[depth].parents[at];
        }
        batch.sibling_ranks = above->ranks + batch.first_sibling;
        batch.n = 0;
        if (!(batch.subsets = BK_TAKE(arena, uint32_t, (size_t)(size - 2) * batch.n_siblings))) return;
        bk_judge_batch(levels, worker, &batch, node_of_rank, &out->figures);
        if (!bk_running(worker->context) || !bk_pace(&worker->pacer, size)) return;
        if (batch.n) done.n_nodes += above->first_child[parent] = store_batch(levels, out, &done, &batch);
        bk_arena_rewind(arena, mark);
    }
    joiner->parts[task.index] = done;
}

static void gather_part(void *state, bk_task task, bk_worker *worker) {
    bk_joiner *joiner = state;
    uint32_t size = joiner->levels->size;
    bk_level *level = &joiner->levels->levels[size], *above = level - 1;
    const part *done = &joiner->parts[task.index];
    uint64_t word = done->first_word;
    uint32_t node = (uint32_t)done->first_node, row = (uint32_t)done->first_row;
    for (uint32_t parent = (uint32_t)task.first; parent < task.end; parent++) {
        uint32_t n_children = above->first_child[parent];
        above->first_child[parent] = node;
        uint32_t last = node + n_children;
        if (has_proxy(above, parent)) {
            for (uint32_t proxy = above[-1].first_child[above->proxies[parent] - BK_HAS_PROXY]; node < last;
                 node++, proxy++) {
                level->ranks[node] = above->ranks[proxy];
                level->counts[node] = above->counts[proxy];
                level->parents[node] = parent;
                level->proxies[node] = BK_HAS_PROXY | proxy;
            }
        }
        for (; node < last; node++) {
            const uint32_t *record = joiner->lanes[done->worker].records + word;
            level->ranks[node] = record[0];
            level->counts[node] = record[1];
            level->parents[node] = parent;
            if (level->proxies) level->proxies[node] = record[2] ? record[2] : row;
            if (!record[2]) memcpy(level->subsets + (size_t)row++ * size, record + RECORD_HEAD, size * sizeof *record);
            word += RECORD_HEAD + (record[2] ? 0 : size);
        }
        if (!bk_pace(&worker->pacer, (uint64_t)n_children * size)) return;
    }
}

bool bk_join_level(bk_joiner *joiner) {
    bk_levels *levels = joiner->levels;
    bk_run *run = levels->run;
    bk_context *context = run->context;
    bk_level *level = &levels->levels[levels->size], *above = level - 1;
    /* The parts do not depend on the threads, so sums over them in floating point do not either. */
    uint64_t n_tasks = BK_MIN((above->n + PARENTS_PER_TASK - 1) / PARENTS_PER_TASK, BK_MAX_JOIN_TASKS);
    bk_phase(context, levels->size == 2 ? "pairs" : "candidates", 2 * n_tasks);
    above->first_child = BK_NEW(context, uint32_t, (uint64_t)above->n + 1);
    if (!above->first_child || !bk_run_parts(run, above->n, n_tasks, join_part, joiner)) return false;

    uint64_t n = 0, n_rows = 0;
    for (part *done = joiner->parts; done < joiner->parts + n_tasks; done++) {
        done->first_node = n;
        done->first_row = n_rows;
        n += done->n_nodes;
        n_rows += done->n_rows;
    }
    if (n >= BK_HAS_PROXY) return bk_fail(context, BK_TOO_LARGE, "one level has over 2 billion itemsets");
    above->first_child[above->n] = (uint32_t)n;
    *level = (bk_level){.n = (uint32_t)n,
                        .ranks = BK_NEW(context, uint32_t, n),
                        .counts = BK_NEW(context, uint32_t, n),
                        .parents = BK_NEW(context, uint32_t, n),
                        .subsets = BK_NEW(context, uint32_t, n_rows * levels->size),
                        .proxies = levels->infers ? BK_NEW(context, uint32_t, n) : NULL};
    if (!bk_running(context) || !bk_run_parts(run, above->n, n_tasks, gather_part, joiner)) return false;

    bk_candidate_figures total = {0};
    for (lane *out = joiner->lanes; out < joiner->lanes + run->n_workers; out++) {
        total.same_column += out->figures.same_column;
        total.pruned += out->figures.pruned;
        total.filtered += out->figures.filtered;
        total.counted += out->figures.counted + out->figures.inferred;
        total.inferred += out->figures.inferred;
        *out = (lane){.records = out->records};
    }
    if (total.same_column + total.pruned + total.filtered + total.counted) record_figures(context, total);
    return bk_running(context);
}
