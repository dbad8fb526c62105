/* The cells of an item's prefixes by two sweeps over the cells before it: counts move up, then cells are copied top
 * down, an id at a time. That visits shared prefixes once and needs no search for children. Scratch arrays number
 * the cells from 1, and 0 is the root. */
#include <string.h>

#include "classic/tree.h"

/* Walking and inserting one path costs about as much as sweeping this many cells. A sweep does not poll. */
enum { SWEPT_PER_PATH = 64, MOST_SWEPT = 1 << 22 };

bool bk_sweep_pays(const bk_run *run, const bk_tree *tree, uint32_t id) {
    uint32_t n_before = tree->first_cell[id], n_own = tree->first_cell[id + 1] - n_before;
    return n_before / SWEPT_PER_PATH <= n_own && n_before < MOST_SWEPT &&
           run->context->settings.strategy != BK_STRATEGY_LISTS;
}

bool bk_sweep_prefixes(bk_run *run, bk_builder *builder, bk_worker *worker, const bk_tree *tree, uint32_t id,
                       bool table_only, bk_tree *out) {
    const bk_cell *cells = tree->cells;
    const uint32_t *first_cell = tree->first_cell;
    size_t room = (size_t)first_cell[id] + 2;
    uint32_t *weights = bk_grow(run->context, builder->walked, 3 * room + 2 * (size_t)id + 1, sizeof(uint32_t));
    if (!weights) return false;
    builder->walked = memset(weights, 0, room * sizeof *weights);
    uint32_t *reached = weights + room, *newest_child = reached + room, *totals = newest_child + room,
             *ends = totals + id;
    for (uint32_t cell = first_cell[id]; cell < first_cell[id + 1]; cell++)
        weights[cells[cell].up + 1] += cells[cell].count;
    uint32_t n_reached = ends[id] = 0, n_ids = 0, most_cells = 0;
    for (uint32_t above = id; above--;) {
        uint32_t total = 0;
        for (uint32_t cell = first_cell[above], end = first_cell[above + 1]; cell < end; cell++) {
            uint32_t weight = weights[cell + 1];
            weights[cells[cell].up + 1] += weight;
            total += weight;
            reached[n_reached] = cell;
            n_reached += weight != 0;
        }
        ends[above] = n_reached;
        uint32_t frequent = (totals[above] = total) >= run->min_count;
        n_ids += frequent;
        most_cells += (n_reached - ends[above + 1]) & -frequent;
    }
    out->table.n_ids = n_ids;
    if (!bk_pace(&worker->pacer, room)) return false;
    if (!n_ids) return true;

    bool copying = !table_only && n_ids > 1;
    uint32_t *items = BK_TAKE(&worker->arena, uint32_t, 3 * (size_t)n_ids + 1);
    bk_cell *made = BK_TAKE(&worker->arena, bk_cell, copying ? (size_t)most_cells + 1 : 0);
    if (!items || !made) return false;
    uint32_t *counts = items + n_ids, *first_made = counts + n_ids, n_made = 0;
    /* Once its weight is read, a cell's place holds the new cell that stands for it. */
    uint32_t *images = weights;
    images[0] = newest_child[0] = 0;
    for (uint32_t above = 0, local = 0; local < n_ids; above++) {
        const uint32_t *at = reached + ends[above + 1], *end = copying ? reached + ends[above] : at;
        if (totals[above] < run->min_count) {
            for (; at < end; at++) images[*at + 1] = images[cells[*at].up + 1];
            continue;
        }
        items[local] = tree->table.items[above];
        counts[local] = totals[above];
        uint32_t n_before = first_made[local] = n_made;
        for (; at < end; at++) {
            uint32_t parent = images[cells[*at].up + 1], child = newest_child[parent], fresh = child <= n_before;
            made[n_made] = (bk_cell){local, 0, parent - 1, 0};
            newest_child[n_made + 1] = 0;
            n_made += fresh;
            newest_child[parent] = child = fresh ? n_made : child;
            made[child - 1].count += weights[*at + 1];
            images[*at + 1] = child;
        }
        local++;
    }
    first_made[n_ids] = n_made;
    *out = (bk_tree){{n_ids, items, counts}, first_made, made};
    return true;
}
