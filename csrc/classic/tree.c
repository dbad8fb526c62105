#include "classic/tree.h"

#include <string.h>

/* The global tree starts with room for up to this many nodes, which spares a small job the copies of growing. */
enum { FIRST_ROOM = 1 << 16 };

bool bk_builder_grow(bk_builder *builder, bk_worker *worker, uint32_t n_more) {
    uint64_t needed = (uint64_t)BK_MAX(builder->n_nodes, builder->n_cells) + n_more;
    if (needed >= BK_NONE) return bk_fail(worker->context, BK_TOO_LARGE, "the tree has over 4 billion nodes");
    builder->room = (uint32_t)BK_MIN(BK_MAX(needed, 2 * (uint64_t)builder->room), BK_NONE - 1);
    return (builder->nodes = bk_grow(worker->context, builder->nodes, builder->room, sizeof(bk_node))) &&
           (builder->cells = bk_grow(worker->context, builder->cells, builder->room, sizeof(bk_cell)));
}

bool bk_builder_start(bk_builder *builder, bk_worker *worker, bk_item_table table, uint64_t n_paths, uint32_t n_nodes) {
    builder->n_nodes = builder->n_cells = 0;
    builder->table = table;
    /* A path branches off at most once, so it adds at most one child to the hash table. */
    builder->n_slots = 2 * n_paths + 1;
    builder->children = bk_grow(worker->context, builder->children, builder->n_slots, sizeof(uint32_t));
    if (!builder->children || !bk_builder_make_room(builder, worker, n_nodes)) return false;
    memset(builder->children, 0, builder->n_slots * sizeof(uint32_t));
    builder->n_nodes = n_nodes;
    return true;
}

bool bk_builder_finish(bk_builder *builder, bk_worker *worker, bk_tree *out) {
    uint32_t n_ids = builder->table.n_ids, n_cells = builder->n_cells;
    uint32_t *first_cell = BK_TAKE(&worker->arena, uint32_t, (size_t)n_ids + 2);
    bk_cell *cells = BK_TAKE(&worker->arena, bk_cell, n_cells), *built = builder->cells;
    if (!first_cell || !cells) return false;
    memset(first_cell, 0, ((size_t)n_ids + 2) * sizeof *first_cell);
    for (uint32_t cell = 0; cell < n_cells; cell++) first_cell[built[cell].id + 2]++;
    for (uint32_t id = 0; id < n_ids; id++) first_cell[id + 2] += first_cell[id + 1];
    /* A cell is made after the one above it, whose `node` by then holds its new place. */
    for (uint32_t cell = 0; cell < n_cells; cell++) {
        bk_cell moved = built[cell];
        if (moved.up != BK_NONE) moved.up = built[moved.up].node;
        cells[built[cell].node = first_cell[moved.id + 1]++] = moved;
        if (!bk_pace(&worker->pacer, 1)) return false;
    }
    *out = (bk_tree){builder->table, first_cell, cells};
    return true;
}

bool bk_read_prefixes(bk_builder *builder, bk_worker *worker, const bk_tree *tree, uint32_t id, uint32_t min_count,
                      bool table_only, bk_paths *out) {
    const bk_cell *cells = tree->cells, *ends = cells + tree->first_cell[id];
    uint32_t n_ends = tree->first_cell[id + 1] - tree->first_cell[id], n_touched = 0;
    int64_t *offsets = BK_TAKE(&worker->arena, int64_t, (size_t)n_ends + 1), n_walked = 0, room = -1;
    if (!offsets) return false;
    /* The last path is walked first and upwards, so reading `walked` backwards gives ascending ids. */
    for (uint32_t end = n_ends; end--;) {
        if (n_walked + id > room) {
            room = 2 * n_walked + 16 * (int64_t)id;
            if (!(builder->walked = bk_grow(worker->context, builder->walked, (uint64_t)room, sizeof(uint32_t))))
                return false;
        }
        offsets[end + 1] = n_walked;
        uint32_t *walked = builder->walked, weight = ends[end].count;
        for (uint32_t at = ends[end].up; at != BK_NONE; at = cells[at].up)
            n_touched = bk_add_to_tally(worker, n_touched, walked[n_walked++] = cells[at].id, weight);
        if (!bk_pace(&worker->pacer, (uint64_t)(n_walked - offsets[end + 1]) + 1)) return false;
    }

    uint32_t n_ids = bk_keep_touched(worker, n_touched, min_count), *tally = worker->tally, *kept = worker->touched;
    uint32_t *items = BK_TAKE(&worker->arena, uint32_t, 2 * (size_t)n_ids + n_ends);
    if (!items) return false;
    uint32_t *counts = items + n_ids, *weights = counts + n_ids;
    for (uint32_t local = 0; local < n_ids; local++) {
        items[local] = tree->table.items[kept[local]];
        counts[local] = tally[kept[local]];
        tally[kept[local]] = local + 1;
    }
    *out = (bk_paths){{n_ids, items, counts}, {0, offsets, NULL, sizeof(uint32_t)}, weights};
    if (!table_only && n_ids) {
        uint32_t *ids = out->rows.codes = BK_TAKE(&worker->arena, uint32_t, n_walked + 1), n_rows = 0;
        if (!ids) return false;
        const uint32_t *walked = builder->walked;
        int64_t n_codes = offsets[0] = 0;
        for (uint32_t end = 0; end < n_ends; end++) {
            for (int64_t stop = offsets[end + 1]; n_walked > stop;) {
                uint32_t local = tally[walked[--n_walked]];
                ids[n_codes] = local - 1;
                n_codes += local != 0;
            }
            weights[n_rows] = ends[end].count;
            offsets[n_rows + 1] = n_codes;
            n_rows += n_codes > offsets[n_rows];
        }
        out->rows.n_rows = n_rows;
    }
    for (uint32_t local = 0; local < n_ids; local++) tally[kept[local]] = 0;
    return true;
}

bool bk_trace_node(bk_run *run, const bk_builder *builder, const char *table, uint32_t owner, uint32_t node,
                   const uint32_t *numbers, size_t n_numbers) {
    uint32_t *end = run->workers->touched + builder->table.n_ids, *path = end;
    for (; node != BK_NONE && builder->nodes[node].id != BK_NONE; node = builder->nodes[node].parent)
        *--path = builder->table.items[builder->nodes[node].id];
    return bk_trace(run, (bk_trace_row){table, owner, path, numbers, NULL, (size_t)(end - path), n_numbers, 0});
}

bool bk_trace_item_table(bk_run *run, uint32_t owner, const bk_item_table *table) {
    for (uint32_t id = 0; id < table->n_ids; id++)
        if (!bk_trace(run, (bk_trace_row){"table_item", owner, &table->items[id], &table->counts[id], NULL, 1, 1, 0}))
            return false;
    return true;
}

bool bk_mine_forest(bk_run *run, bk_global_tree_fn build_global, bk_part_fn mine_item) {
    bk_context *context = run->context;
    uint32_t n_ids = run->ranking.n_ranks;
    bk_paths baskets = {{n_ids, run->ranking.item_of_rank, run->ranking.counts}, run->rows, NULL};
    bk_builder *builders = BK_NEW_ZEROED(context, bk_builder, run->n_workers);
    bk_forest forest = {.run = run, .builders = builders};
    bk_phase(context, "tree", 0);
    uint32_t room = (uint32_t)BK_MIN(run->rows.offsets[run->rows.n_rows], FIRST_ROOM);
    if (!builders || !bk_builder_grow(builders, run->workers, room) || !build_global(&forest, &baskets)) return false;
    if (builders->room > FIRST_ROOM) {
        bk_free(context, builders->nodes);
        bk_free(context, builders->cells);
        bk_free(context, builders->children);
        *builders = (bk_builder){0};
    }

    bk_phase(context, "mine", n_ids);
    if (!bk_run_reporting_parts(run, n_ids, n_ids, mine_item, &forest)) return false;
    for (uint32_t index = 0; index < run->n_workers; index++) {
        bk_record(context, "local_trees", BK_STAT_TOTAL, (double)builders[index].n_local_trees);
        bk_record(context, "local_tree_nodes", BK_STAT_TOTAL, (double)builders[index].n_local_nodes);
    }
    return true;
}
