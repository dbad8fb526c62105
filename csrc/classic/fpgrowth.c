/* FP-growth (Han, Pei and Yin 2000): a conditional FP-tree for every frequent itemset, down to single paths. */
#include "classic/tree.h"

/* The conditional tree of the itemset so far. */
typedef struct frame {
    bk_tree tree;
    uint32_t next_id;
    bk_arena_mark mark;
} frame;

static bool build(bk_builder *builder, bk_worker *worker, const bk_paths *paths, bk_tree *out) {
    if (!bk_builder_start(builder, worker, paths->table, paths->rows.n_rows, 1)) return false;
    builder->nodes[0] = (bk_node){BK_NONE, BK_NONE, 0, BK_NONE};
    for (uint64_t row = 0; row < paths->rows.n_rows; row++) {
        const uint32_t *ids = bk_row(&paths->rows, row);
        uint32_t size = bk_row_size(&paths->rows, row), weight = paths->weights ? paths->weights[row] : 1;
        if (!bk_builder_make_room(builder, worker, size)) return false;
        for (uint32_t i = 0, node = 0, cell = BK_NONE; i < size; i++) {
            node = bk_find_or_add_child(builder, node, ids[i]);
            cell = node > builder->n_cells ? bk_new_cell(builder, node, cell) : node - 1;
            builder->cells[cell].count += weight;
        }
    }
    return bk_builder_finish(builder, worker, out);
}

static bool trace_tree(bk_run *run, const bk_builder *builder, uint32_t owner, const bk_tree *tree) {
    for (const bk_cell *cell = tree->cells; cell < tree->cells + builder->n_cells; cell++)
        if (!bk_trace_node(run, builder, "slot", owner, cell->node, (uint32_t[]){0, cell->count}, 2)) return false;
    return bk_trace_item_table(run, owner, &tree->table);
}

static bool is_single_path(const bk_tree *tree) {
    uint32_t n_ids = tree->table.n_ids, id = 1;
    if (tree->first_cell[n_ids] != n_ids) return false;
    while (id < n_ids && tree->cells[id].up == id - 1) id++;
    return id >= n_ids;
}

/* On a single path, any choice of nodes has the count of its deepest one. With no room to grow, only that is chosen. */
static bool report_table(bk_worker *worker, uint32_t size, const bk_item_table *table) {
    for (uint32_t id = 0; id < table->n_ids; id++) {
        worker->items[size] = table->items[id];
        if (!(id && size + 1 < worker->max_size
                  ? bk_report_family(worker, size + 1, table->items, id, table->counts[id])
                  : bk_report(worker, size + 1, table->counts[id])))
            return false;
    }
    return true;
}

/* The conditional tree of `id`, by walking up from each of its nodes and inserting the paths. */
static bool project_by_paths(bk_run *run, bk_builder *builder, bk_worker *worker, const bk_tree *tree, uint32_t id,
                             bool table_only, bool traced, bk_tree *out) {
    bk_paths paths;
    if (!bk_read_prefixes(builder, worker, tree, id, run->min_count, table_only && !traced, &paths)) return false;
    out->table = paths.table;
    if ((table_only || paths.table.n_ids < 2) && !traced) return true;
    return build(builder, worker, &paths, out) && (!traced || trace_tree(run, builder, worker->items[0], out));
}

/* Reports the itemset of `size` items that ends with `id`. If it leaves a tree to mine, that goes in `below`. */
static bool grow(bk_forest *forest, bk_worker *worker, const bk_tree *tree, uint32_t id, uint32_t size, frame *below) {
    bk_run *run = forest->run;
    bk_builder *builder = &forest->builders[worker->index];
    *below = (frame){.mark = bk_arena_position(&worker->arena)};
    worker->items[size - 1] = tree->table.items[id];
    if (!bk_report(worker, size, tree->table.counts[id])) return false;
    if (id == 0 || size == run->max_size) return true;

    bool last = size + 1 == run->max_size, traced = run->method->trace && size == 1;
    bool sweeps = !traced && bk_sweep_pays(run, tree, id);
    bk_tree local = {0};
    if (!(sweeps ? bk_sweep_prefixes(run, builder, worker, tree, id, last, &local)
                 : project_by_paths(run, builder, worker, tree, id, last, traced, &local)))
        return false;
    if (last || local.table.n_ids < 2) return report_table(worker, size, &local.table);
    builder->n_local_trees++;
    builder->n_local_nodes += local.first_cell[local.table.n_ids];
    if (is_single_path(&local)) return report_table(worker, size, &local.table);
    below->tree = local;
    return true;
}

static void mine_item(void *state, bk_task task, bk_worker *worker) {
    bk_forest *forest = state;
    frame *stack = BK_TAKE(&worker->arena, frame, forest->run->max_size);
    if (!stack || !grow(forest, worker, &forest->global, bk_id_of_task(forest, task), 1, stack)) return;
    for (uint32_t size = 1; size;) {
        frame *top = &stack[size - 1];
        if (top->next_id == top->tree.table.n_ids) {
            bk_arena_rewind(&worker->arena, top->mark);
            size--;
        } else if (!grow(forest, worker, &top->tree, top->next_id++, ++size, top + 1)) {
            return;
        }
    }
}

static bool build_global(bk_forest *forest, const bk_paths *baskets) {
    bk_run *run = forest->run;
    if (!build(forest->builders, run->workers, baskets, &forest->global)) return false;
    bk_record(run->context, "tree_nodes", BK_STAT_TOTAL, forest->builders->n_cells);
    return !run->method->trace || trace_tree(run, forest->builders, BK_NO_ITEM, &forest->global);
}

bool bk_fpgrowth(bk_run *run) { return bk_mine_forest(run, build_global, mine_item); }
