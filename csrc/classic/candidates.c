#include "classic/candidates.h"

#include <string.h>

/* Columns are used only if the baskets bear them out, so a wrong description cannot lose an itemset. */
bool bk_read_columns(bk_levels *levels) {
    bk_run *run = levels->run;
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
        if (!bk_pace(&run->workers->pacer, bk_row_size(&run->rows, row))) return false;
    }
    levels->columns = columns;
    levels->column_siblings = earlier;
    return true;
}

static void pick_other_columns(const bk_levels *levels, bk_batch *batch) {
    uint32_t column = levels->columns ? levels->columns[batch->path[0]] : BK_NO_ITEM;
    for (uint32_t pick = 0; pick < batch->n_siblings; pick++) {
        batch->picks[batch->n] = pick;
        batch->n += column == BK_NO_ITEM || levels->columns[pick] != column;
    }
}

/* Each subset of a candidate is a child of a subset of its parent. `node_of_rank` needs no clearing between
 * parents, because an entry counts only if it lies among the children just written. */
static uint64_t pick_with_frequent_subsets(const bk_levels *levels, bk_batch *batch, uint32_t *node_of_rank) {
    const bk_level *level = &levels->levels[batch->size - 1];
    const uint32_t *first_child = level[-1].first_child, *ranks = level->ranks, *sibling_ranks = batch->sibling_ranks;
    size_t row = level->proxies ? level->proxies[bk_batch_parent(batch)] : bk_batch_parent(batch);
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

void bk_judge_batch(bk_levels *levels, bk_worker *worker, bk_batch *batch, uint32_t *node_of_rank,
                    bk_candidate_figures *figures) {
    const bk_hooks *hooks = &levels->hooks;
    bool trace = levels->run->method->trace;
    if (batch->size == 2) {
        uint32_t same_column = levels->columns ? levels->column_siblings[batch->path[0]] : 0;
        figures->same_column += same_column;
        if (hooks->find_pairs && !hooks->filter && !trace) {
            figures->counted += batch->n_siblings - same_column;
            hooks->find_pairs(levels, worker, batch);
            return;
        }
        pick_other_columns(levels, batch);
        worker->pacer.work += batch->n_siblings;
    } else {
        worker->pacer.work += pick_with_frequent_subsets(levels, batch, node_of_rank);
        figures->pruned += batch->n_siblings - batch->n;
    }
    uint32_t n_offered = batch->n;
    if (hooks->filter && batch->n) (trace ? filter_traced : hooks->filter)(levels, worker, batch);
    figures->filtered += n_offered - batch->n;
    figures->counted += batch->n;
    if (!hooks->count) {
        memset(batch->counts, 0, batch->n * sizeof *batch->counts);
    } else if (batch->n || batch->size == 2) {
        hooks->count(levels, worker, batch);
        for (uint32_t i = 0; trace && i < batch->n; i++)
            trace_pick(levels->run, "candidate", batch, batch->picks[i], &batch->counts[i]);
    }
}
