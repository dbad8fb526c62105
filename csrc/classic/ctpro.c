/* CT-PRO (Sucahyo and Gopalan 2004). A compressed FP-tree has a spine through all ids, and a transaction enters it
 * at its first id, so transactions that start differently share nodes. Each item gets one local tree, which is mined
 * in place and without recursion. Count arrays are sparse: a cell is one non-zero slot. */
#include <string.h>

#include "classic/tree.h"

/* A local tree with, per id, the list of the cells that count for the itemset in hand. */
typedef struct projection {
    bk_tree tree;
    uint32_t *listed; /* an id's list starts where its cells do */
    uint32_t *list_ends;
} projection;

/* The frequent extensions of one itemset, by descending id, so that the smallest is on top. */
typedef struct frame {
    uint32_t *ids, *counts;
    uint32_t n_left;
    bool begun;
    bk_arena_mark mark;
} frame;

/* Row numbers by first id, without the empty rows. Slots then fill a level at a time, and only a node's newest
 * cell can be the one wanted. */
static uint32_t *order_by_level(bk_worker *worker, const bk_paths *paths, uint32_t *n_ordered) {
    const bk_lists *rows = &paths->rows;
    uint32_t n_ids = paths->table.n_ids, *starts = BK_TAKE(&worker->arena, uint32_t, (size_t)n_ids + 1);
    uint32_t *order = BK_TAKE(&worker->arena, uint32_t, rows->n_rows);
    if (!starts || !order) return NULL;
    memset(starts, 0, ((size_t)n_ids + 1) * sizeof *starts);
    for (uint32_t row = 0; row < rows->n_rows; row++)
        if (bk_row_size(rows, row)) starts[*bk_row(rows, row) + 1]++;
    for (uint32_t id = 0; id < n_ids; id++) starts[id + 1] += starts[id];
    *n_ordered = starts[n_ids];
    for (uint32_t row = 0; row < rows->n_rows; row++)
        if (bk_row_size(rows, row)) order[starts[*bk_row(rows, row)]++] = row;
    return order;
}

static bool start_with_spine(bk_builder *builder, bk_worker *worker, bk_item_table table, uint64_t n_paths) {
    if (!bk_builder_start(builder, worker, table, n_paths, table.n_ids)) return false;
    for (uint32_t id = 0; id < table.n_ids; id++)
        builder->nodes[id] = (bk_node){id, id - 1, id + 1 < table.n_ids ? id + 1 : 0, BK_NONE};
    return true;
}

/* Gives each cell of merged prefixes its node. A prefix starts on the spine. */
static bool attach_cells(bk_builder *builder, bk_worker *worker, const bk_tree *tree, uint32_t n_paths) {
    uint32_t n_cells = tree->first_cell[tree->table.n_ids];
    if (!start_with_spine(builder, worker, tree->table, n_paths) || !bk_builder_make_room(builder, worker, n_cells))
        return false;
    for (bk_cell *cell = tree->cells; cell < tree->cells + n_cells; cell++)
        cell->node =
            cell->up == BK_NONE ? cell->id : bk_find_or_add_child(builder, tree->cells[cell->up].node, cell->id);
    return true;
}

static bool build(bk_builder *builder, bk_worker *worker, const bk_paths *paths, bk_tree *out) {
    uint32_t n_rows, *order = order_by_level(worker, paths, &n_rows);
    if (!order || !start_with_spine(builder, worker, paths->table, n_rows)) return false;
    for (uint32_t at = 0, level = BK_NONE, first_of_level = 0; at < n_rows; at++) {
        const uint32_t *ids = bk_row(&paths->rows, order[at]);
        uint32_t size = bk_row_size(&paths->rows, order[at]), weight = paths->weights ? paths->weights[order[at]] : 1;
        if (!bk_builder_make_room(builder, worker, size)) return false;
        if (ids[0] != level) {
            level = ids[0];
            first_of_level = builder->n_cells;
        }
        for (uint32_t i = 0, node = level, cell = BK_NONE; i < size; i++) {
            if (i) node = bk_find_or_add_child(builder, node, ids[i]);
            uint32_t newest = builder->nodes[node].cell;
            cell = newest != BK_NONE && newest >= first_of_level ? newest : bk_new_cell(builder, node, cell);
            builder->cells[cell].count += weight;
        }
    }
    return bk_builder_finish(builder, worker, out);
}

static bool trace_tree(bk_run *run, const bk_builder *builder, uint32_t owner, const bk_tree *tree) {
    for (uint32_t node = 0; node < builder->n_nodes; node++) {
        uint32_t on_spine = node;
        while (on_spine >= tree->table.n_ids) on_spine = builder->nodes[on_spine].parent;
        if (!bk_trace_node(run, builder, "node", owner, node, (uint32_t[]){on_spine + 1}, 1)) return false;
    }
    for (const bk_cell *cell = tree->cells; cell < tree->cells + builder->n_cells; cell++) {
        const bk_cell *first = cell;
        while (first->up != BK_NONE) first = &tree->cells[first->up];
        if (!bk_trace_node(run, builder, "slot", owner, cell->node, (uint32_t[]){first->id, cell->count}, 2))
            return false;
    }
    return bk_trace_item_table(run, owner, &tree->table);
}

/* Recounts the ids below `top` from its listed cells. Counts move up a parent at a time, from the highest id down,
 * so an ancestor that many cells share is visited once. */
static bool recount_below(projection *local, bk_worker *worker, uint32_t top, uint32_t min_count, frame *out) {
    bk_cell *cells = local->tree.cells;
    const uint32_t *first_cell = local->tree.first_cell;
    uint32_t *listed = local->listed, *list_ends = local->list_ends;
    *out = (frame){.mark = bk_arena_position(&worker->arena)};
    if (!(out->ids = BK_TAKE(&worker->arena, uint32_t, 2 * (size_t)top))) return false;
    out->counts = out->ids + top;
    for (uint32_t id = 0; id < top; id++) {
        for (uint32_t at = first_cell[id]; at < list_ends[id]; at++) cells[listed[at]].count = 0;
        list_ends[id] = first_cell[id];
    }
    uint64_t work = top;
    for (uint32_t id = top + 1; id--;) {
        uint32_t total = 0, end = list_ends[id];
        for (uint32_t at = first_cell[id]; at < end; at++) {
            const bk_cell *cell = &cells[listed[at]];
            total += cell->count;
            if (cell->up == BK_NONE) continue;
            bk_cell *above = &cells[cell->up];
            if (!above->count) listed[list_ends[above->id]++] = cell->up;
            above->count += cell->count;
        }
        work += end - first_cell[id];
        if (id == top || total < min_count) continue;
        out->ids[out->n_left] = id;
        out->counts[out->n_left++] = total;
    }
    return bk_pace(&worker->pacer, work);
}

/* Smallest ids go first, because handling an id overwrites only the counts of smaller ones. */
static void mine_local_tree(const bk_run *run, bk_worker *worker, const bk_tree *tree) {
    uint32_t n_ids = tree->table.n_ids, n_cells = tree->first_cell[n_ids];
    bk_arena *arena = &worker->arena;
    projection local = {*tree, BK_TAKE(arena, uint32_t, (size_t)n_cells + 1), BK_TAKE(arena, uint32_t, n_ids)};
    frame *stack = BK_TAKE(arena, frame, run->max_size);
    uint32_t *ids = BK_TAKE(arena, uint32_t, 2 * (size_t)n_ids);
    if (!bk_running(run->context)) return;
    stack[0] = (frame){ids, ids + n_ids, n_ids, false, bk_arena_position(arena)};
    for (uint32_t cell = 0; cell < n_cells; cell++) local.listed[cell] = cell;
    for (uint32_t id = 0; id < n_ids; id++) {
        local.list_ends[id] = tree->first_cell[id + 1];
        stack->ids[n_ids - 1 - id] = id;
        stack->counts[n_ids - 1 - id] = tree->table.counts[id];
    }
    for (uint32_t size = 1; size;) {
        frame *top = &stack[size - 1];
        if (!top->n_left) {
            bk_arena_rewind(arena, top->mark);
            size--;
            continue;
        }
        /* The smallest extension has no frequent one below it, so there is nothing to recount. */
        uint32_t id = top->ids[--top->n_left];
        bool smallest = !top->begun;
        top->begun = true;
        worker->items[size] = tree->table.items[id];
        if (!bk_report(worker, size + 1, top->counts[top->n_left])) return;
        if (smallest || size + 1 == run->max_size) continue;
        if (!recount_below(&local, worker, id, run->min_count, &stack[size++])) return;
    }
}

static bool make_local_tree(bk_forest *forest, bk_worker *worker, uint32_t id, bk_tree *out) {
    bk_run *run = forest->run;
    bk_builder *builder = &forest->builders[worker->index];
    const bk_tree *global = &forest->global;
    if (!run->method->trace && bk_sweep_pays(run, global, id)) {
        if (!bk_sweep_prefixes(run, builder, worker, global, id, false, out)) return false;
        if (!out->table.n_ids) return true;
        if (out->table.n_ids > 1)
            return attach_cells(builder, worker, out, global->first_cell[id + 1] - global->first_cell[id]);
    }
    bk_paths paths;
    if (!bk_read_prefixes(builder, worker, global, id, run->min_count, false, &paths)) return false;
    return !paths.table.n_ids || (build(builder, worker, &paths, out) &&
                                  (!run->method->trace || trace_tree(run, builder, worker->items[0], out)));
}

static void mine_item(void *state, bk_task task, bk_worker *worker) {
    bk_forest *forest = state;
    bk_run *run = forest->run;
    bk_builder *builder = &forest->builders[worker->index];
    uint32_t id = bk_id_of_task(forest, task);
    worker->items[0] = forest->global.table.items[id];
    if (!bk_report(worker, 1, forest->global.table.counts[id]) || run->max_size == 1) return;
    bk_tree local = {0};
    if (!make_local_tree(forest, worker, id, &local) || !local.table.n_ids) return;
    builder->n_local_trees++;
    builder->n_local_nodes += builder->n_nodes;
    mine_local_tree(run, worker, &local);
}

static bool build_global(bk_forest *forest, const bk_paths *baskets) {
    bk_run *run = forest->run;
    if (!build(forest->builders, run->workers, baskets, &forest->global)) return false;
    bk_record(run->context, "tree_nodes", BK_STAT_TOTAL, forest->builders->n_nodes);
    bk_record(run->context, "tree_slots", BK_STAT_TOTAL, forest->builders->n_cells);
    return !run->method->trace || trace_tree(run, forest->builders, BK_NO_ITEM, &forest->global);
}

bool bk_ctpro(bk_run *run) { return bk_mine_forest(run, build_global, mine_item); }
