/* One level of the driver: candidates are made, filtered and counted a parent at a time, so that only those that
 * last are ever stored. */
#include <string.h>

#include "classic/levels.h"

/* A stored candidate is its rank, its count, and its twin or else 0 and its subsets. The last subset is its parent. */
enum { RECORD_HEAD = 3, PARENTS_PER_TASK = 16 };

typedef struct figures {
    uint64_t same_column, pruned, filtered, counted, inferred;
} figures;

typedef struct lane {
    _Alignas(64) uint32_t *records;
    uint64_t n_words;
    figures figures;
} lane;

typedef struct part {
    uint32_t worker;
    uint64_t first_word;
    uint64_t n_nodes, n_rows; /* rows of `subsets` */
    uint64_t first_node, first_row;
} part;

struct bk_joiner {
    bk_levels *levels;
    uint32_t *columns;         /* per rank, or NULL */
    uint32_t *column_siblings; /* per rank, how many lower ranks share its column */
    lane *lanes;
    uint64_t n_tasks;
    part parts[BK_MAX_JOIN_TASKS];
};

/* Columns are used only if the baskets bear them out, so a wrong description cannot lose an itemset. */
static bool read_columns(bk_joiner *joiner) {
    bk_run *run = joiner->levels->run;
    uint32_t n_ranks = run->ranking.n_ranks, n_items = run->transactions->n_items;
    uint32_t *columns = BK_NEW(run->context, uint32_t, n_ranks), *earlier = BK_NEW(run->context, uint32_t, n_ranks);
    uint32_t *seen = BK_NEW_ZEROED(run->context, uint32_t, n_items);
    if (!bk_running(run->context)) return false;
    for (uint32_t rank = 0; rank < n_ranks; rank++) {
        uint32_t column = run->method->columns[run->ranking.item_of_rank[rank]];
        if (column != BK_NO_ITEM && column >= n_items)
            return bk_fail(run->context, BK_INVALID, "column numbers must be below the number of items");
        columns[rank] = column;
        earlier[rank] = column == BK_NO_ITEM ? 0 : seen[column]++;
    }
    memset(seen, 0xff, n_items * sizeof *seen);
    for (uint32_t row = 0; row < run->rows.n_rows; row++) {
        for (uint32_t i = 0; i < bk_row_size(&run->rows, row); i++) {
            uint32_t column = columns[bk_row(&run->rows, row)[i]];
            if (column == BK_NO_ITEM) continue;
            if (seen[column] == row) return true;
            seen[column] = row;
        }
        if (!bk_tick(run->workers, bk_row_size(&run->rows, row))) return false;
    }
    joiner->columns = columns;
    joiner->column_siblings = earlier;
    return true;
}

static void record_figures(bk_context *context, figures total) {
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
    joiner->columns = joiner->column_siblings = NULL;
    figures items = {0};
    for (uint32_t item = 0; item < run->transactions->n_items; item++)
        items.counted += run->transactions->item_counts[item] > 0;
    record_figures(run->context, items);
    return !run->method->columns || read_columns(joiner) ? joiner : NULL;
}

static void pick_other_columns(const bk_joiner *joiner, bk_batch *batch) {
    uint32_t column = joiner->columns ? joiner->columns[batch->path[0]] : BK_NO_ITEM;
    for (uint32_t pick = 0; pick < batch->n_siblings; pick++) {
        batch->picks[batch->n] = pick;
        batch->n += column == BK_NO_ITEM || joiner->columns[pick] != column;
    }
}

/* Each subset of a candidate is a child of a subset of its parent. `node_of_rank` needs no clearing between
 * parents, because an entry counts only if it lies among the children just written. */
static uint64_t pick_with_frequent_subsets(const bk_levels *levels, bk_batch *batch, uint32_t *node_of_rank) {
    const bk_level *level = &levels->levels[batch->size - 1];
    const uint32_t *first_child = level[-1].first_child, *ranks = level->ranks, *sibling_ranks = batch->sibling_ranks;
    size_t row = level->twins ? level->twins[bk_batch_parent(batch)] : bk_batch_parent(batch);
    const uint32_t *subsets = level->subsets + row * (batch->size - 1);
    uint32_t *picks = batch->picks, n = batch->n_siblings;
    uint64_t work = n;
    for (uint32_t pick = 0; pick < n; pick++) picks[pick] = pick;
    for (uint32_t place = 0; place + 2 < batch->size && n; place++) {
        uint32_t first = first_child[subsets[place]], n_children = first_child[subsets[place] + 1] - first;
        uint32_t *found = batch->subsets + (size_t)place * batch->n_siblings, n_left = 0;
        for (uint32_t child = first; child < first + n_children; child++) node_of_rank[ranks[child]] = child;
        for (uint32_t i = 0; i < n; i++) {
            uint32_t pick = picks[i], node = node_of_rank[sibling_ranks[pick]];
            found[pick] = node;
            picks[n_left] = pick;
            n_left += node - first < n_children;
        }
        work += n + n_children;
        n = n_left;
    }
    batch->n = n;
    return work;
}

static void trace_pick(bk_run *run, const char *table, bk_batch *batch, uint32_t pick, const uint32_t *count) {
    batch->path[batch->size - 1] = batch->sibling_ranks[pick];
    bk_trace_ranks(run, table, batch->size, batch->path, batch->size, count, count != NULL);
}

static void filter_traced(bk_levels *levels, bk_worker *worker, bk_batch *batch) {
    uint32_t n_before = batch->n, *before = BK_TAKE(&worker->arena, uint32_t, n_before);
    if (!before) return;
    memcpy(before, batch->picks, n_before * sizeof *before);
    levels->hooks.filter(levels, worker, batch);
    for (uint32_t i = 0, kept = 0; i < n_before; i++) {
        if (kept < batch->n && batch->picks[kept] == before[i])
            kept++;
        else
            trace_pick(levels->run, "filtered", batch, before[i], NULL);
    }
}

static void judge_batch(bk_joiner *joiner, bk_worker *worker, bk_batch *batch, uint32_t *node_of_rank) {
    bk_levels *levels = joiner->levels;
    const bk_hooks *hooks = &levels->hooks;
    figures *tally = &joiner->lanes[worker->index].figures;
    bool trace = levels->run->method->trace;
    if (batch->size == 2) {
        uint32_t same_column = joiner->columns ? joiner->column_siblings[batch->path[0]] : 0;
        tally->same_column += same_column;
        if (hooks->find_pairs && !hooks->filter && !trace) {
            tally->counted += batch->n_siblings - same_column;
            hooks->find_pairs(levels, worker, batch);
            return;
        }
        pick_other_columns(joiner, batch);
        worker->work_since_poll += batch->n_siblings;
    } else {
        worker->work_since_poll += pick_with_frequent_subsets(levels, batch, node_of_rank);
        tally->pruned += batch->n_siblings - batch->n;
    }
    uint32_t n_offered = batch->n;
    if (hooks->filter && batch->n) (trace ? filter_traced : hooks->filter)(levels, worker, batch);
    tally->filtered += n_offered - batch->n;
    tally->counted += batch->n;
    if (!hooks->count) {
        memset(batch->counts, 0, batch->n * sizeof *batch->counts);
    } else if (batch->n || batch->size == 2) {
        hooks->count(levels, worker, batch);
        for (uint32_t i = 0; trace && i < batch->n; i++)
            trace_pick(levels->run, "candidate", batch, batch->picks[i], &batch->counts[i]);
    }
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
        uint32_t *subsets = record + RECORD_HEAD, twin = 0;
        for (uint32_t place = 0; place + 1 < size; place++)
            subsets[place] = bk_batch_subset(batch, batch->picks[i], place);
        subsets[size - 1] = bk_batch_parent(batch);
        for (uint32_t place = 0; levels->infers && place < size; place++)
            if (counts_above[subsets[place]] == batch->counts[i]) twin = BK_HAS_TWIN | subsets[place];
        record[0] = batch->sibling_ranks[batch->picks[i]];
        record[1] = batch->counts[i];
        record[2] = twin;
        record += RECORD_HEAD + (twin ? 0 : size);
        done->n_rows += !twin;
        n_stored++;
    }
    out->n_words = (uint64_t)(record - records);
    return n_stored;
}

static bool has_twin(const bk_level *level, uint32_t node) { return level->twins && level->twins[node] & BK_HAS_TWIN; }

/* Leaves each parent's number of children in `first_child`. */
static void join_part(void *state, uint64_t task, bk_worker *worker) {
    bk_joiner *joiner = state;
    bk_levels *levels = joiner->levels;
    uint32_t size = levels->size, n_ranks = levels->run->ranking.n_ranks;
    bk_level *above = &levels->levels[size - 1];
    lane *out = &joiner->lanes[worker->index];
    part done = {.worker = worker->index, .first_word = out->n_words};
    bk_arena *arena = &worker->arena;
    bk_batch batch = {
        .task = task, .size = size, .path = BK_TAKE(arena, uint32_t, size), .nodes = BK_TAKE(arena, uint32_t, size)};
    batch.picks = BK_TAKE(arena, uint32_t, n_ranks);
    batch.counts = BK_TAKE(arena, uint32_t, n_ranks);
    uint32_t *node_of_rank = BK_TAKE(arena, uint32_t, n_ranks);
    if (!bk_running(worker->context)) return;
    memset(batch.nodes, 0xff, size * sizeof *batch.nodes);
    if (size > 2) memset(node_of_rank, 0xff, n_ranks * sizeof *node_of_rank);

    bk_arena_mark mark = bk_arena_position(arena);
    uint64_t end = bk_part_start(above->n, joiner->n_tasks, task + 1);
    for (uint32_t parent = (uint32_t)bk_part_start(above->n, joiner->n_tasks, task); parent < end; parent++) {
        above->first_child[parent] = 0;
        batch.first_sibling = above[-1].first_child[above->parents[parent]];
        batch.n_siblings = parent - batch.first_sibling;
        if (has_twin(above, parent)) {
            const uint32_t *children = &above[-1].first_child[above->twins[parent] - BK_HAS_TWIN];
            /* A twin that is the node above has the siblings as its children, and only the earlier ones are joined. */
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
        judge_batch(joiner, worker, &batch, node_of_rank);
        if (!bk_running(worker->context) || !bk_tick(worker, size)) return;
        if (batch.n) done.n_nodes += above->first_child[parent] = store_batch(levels, out, &done, &batch);
        bk_arena_rewind(arena, mark);
    }
    joiner->parts[task] = done;
}

static void gather_part(void *state, uint64_t task, bk_worker *worker) {
    bk_joiner *joiner = state;
    uint32_t size = joiner->levels->size;
    bk_level *level = &joiner->levels->levels[size], *above = level - 1;
    const part *done = &joiner->parts[task];
    uint64_t end = bk_part_start(above->n, joiner->n_tasks, task + 1), word = done->first_word;
    uint32_t node = (uint32_t)done->first_node, row = (uint32_t)done->first_row;
    for (uint32_t parent = (uint32_t)bk_part_start(above->n, joiner->n_tasks, task); parent < end; parent++) {
        uint32_t n_children = above->first_child[parent];
        above->first_child[parent] = node;
        uint32_t last = node + n_children;
        if (has_twin(above, parent)) {
            for (uint32_t twin = above[-1].first_child[above->twins[parent] - BK_HAS_TWIN]; node < last;
                 node++, twin++) {
                level->ranks[node] = above->ranks[twin];
                level->counts[node] = above->counts[twin];
                level->parents[node] = parent;
                level->twins[node] = BK_HAS_TWIN | twin;
            }
        }
        for (; node < last; node++) {
            const uint32_t *record = joiner->lanes[done->worker].records + word;
            level->ranks[node] = record[0];
            level->counts[node] = record[1];
            level->parents[node] = parent;
            if (level->twins) level->twins[node] = record[2] ? record[2] : row;
            if (!record[2]) memcpy(level->subsets + (size_t)row++ * size, record + RECORD_HEAD, size * sizeof *record);
            word += RECORD_HEAD + (record[2] ? 0 : size);
        }
        if (!bk_tick(worker, (uint64_t)n_children * size)) return;
    }
}

bool bk_join_level(bk_joiner *joiner) {
    bk_levels *levels = joiner->levels;
    bk_run *run = levels->run;
    bk_context *context = run->context;
    bk_level *level = &levels->levels[levels->size], *above = level - 1;
    /* The parts do not depend on the threads, so sums over them in floating point do not either. */
    joiner->n_tasks = BK_MIN((above->n + PARENTS_PER_TASK - 1) / PARENTS_PER_TASK, BK_MAX_JOIN_TASKS);
    bk_phase(context, levels->size == 2 ? "pairs" : "candidates", 2 * joiner->n_tasks);
    above->first_child = BK_NEW(context, uint32_t, (uint64_t)above->n + 1);
    if (!above->first_child || !bk_run_steps(run, joiner->n_tasks, join_part, joiner)) return false;

    uint64_t n = 0, n_rows = 0;
    for (part *done = joiner->parts; done < joiner->parts + joiner->n_tasks; done++) {
        done->first_node = n;
        done->first_row = n_rows;
        n += done->n_nodes;
        n_rows += done->n_rows;
    }
    if (n >= BK_HAS_TWIN) return bk_fail(context, BK_TOO_LARGE, "one level has over 2 billion itemsets");
    above->first_child[above->n] = (uint32_t)n;
    *level = (bk_level){.n = (uint32_t)n,
                        .ranks = BK_NEW(context, uint32_t, n),
                        .counts = BK_NEW(context, uint32_t, n),
                        .parents = BK_NEW(context, uint32_t, n),
                        .subsets = BK_NEW(context, uint32_t, n_rows * levels->size),
                        .twins = levels->infers ? BK_NEW(context, uint32_t, n) : NULL};
    if (!bk_running(context) || !bk_run_steps(run, joiner->n_tasks, gather_part, joiner)) return false;

    figures total = {0};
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
