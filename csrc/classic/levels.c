#include "classic/levels.h"

#include <string.h>

void bk_read_path(const bk_levels *levels, uint32_t size, uint32_t node, uint32_t *path) {
    for (; size; node = levels->levels[size--].parents[node]) path[size - 1] = levels->levels[size].ranks[node];
}

static bool make_first_levels(bk_levels *levels) {
    bk_run *run = levels->run;
    bk_context *context = run->context;
    uint32_t n_ranks = run->ranking.n_ranks;
    levels->levels = BK_NEW_ZEROED(context, bk_level, (uint64_t)run->longest + 2);
    uint32_t *root = BK_NEW(context, uint32_t, 3), *ranks = BK_NEW(context, uint32_t, n_ranks);
    uint32_t *zeros = BK_NEW_ZEROED(context, uint32_t, n_ranks);
    if (!bk_running(context)) return false;
    memcpy(root, (uint32_t[]){run->transactions->n_baskets, 0, n_ranks}, 3 * sizeof *root);
    for (uint32_t rank = 0; rank < n_ranks; rank++) ranks[rank] = rank;
    levels->levels[0] = (bk_level){.n = 1, .counts = root, .first_child = root + 1};
    levels->levels[1] =
        (bk_level){.n = n_ranks, .ranks = ranks, .counts = run->ranking.counts, .parents = zeros, .subsets = zeros};
    return true;
}

static bool trace_candidates(bk_levels *levels) {
    const bk_level *level = &levels->levels[levels->size];
    uint32_t *path = levels->run->workers->items;
    for (uint32_t node = 0; node < level->n; node++) {
        bk_read_path(levels, levels->size, node, path);
        if (!bk_trace_ranks(levels->run, "candidate", levels->size, path, levels->size, &level->counts[node], 1))
            return false;
    }
    return true;
}

static bool drop_infrequent(bk_levels *levels) {
    uint32_t size = levels->size, n_kept = 0;
    bk_level *level = &levels->levels[size], *above = level - 1;
    for (uint32_t parent = 0, node = 0; parent < above->n; parent++) {
        uint32_t end = above->first_child[parent + 1];
        if (!bk_pace(&levels->run->workers->pacer, (uint64_t)(end - node) * size + 1)) return false;
        above->first_child[parent] = n_kept;
        for (; node < end; node++) {
            if (level->counts[node] < levels->run->min_count) continue;
            level->ranks[n_kept] = level->ranks[node];
            level->counts[n_kept] = level->counts[node];
            level->parents[n_kept] = parent;
            memmove(level->subsets + (size_t)n_kept++ * size, level->subsets + (size_t)node * size,
                    size * sizeof(uint32_t));
        }
    }
    level->n = above->first_child[above->n] = n_kept;
    return true;
}

static void report_part(void *state, bk_task task, bk_worker *worker) {
    const bk_levels *levels = state;
    uint32_t size = levels->size;
    const bk_level *level = &levels->levels[size];
    const uint32_t *item_of_rank = levels->run->ranking.item_of_rank;
    uint32_t *held = BK_TAKE(&worker->arena, uint32_t, size + 1);
    if (!held) return;
    memset(held, 0xff, (size + 1) * sizeof *held);
    for (uint32_t node = (uint32_t)task.first; node < task.end; node++) {
        for (uint32_t depth = size, at = node; depth && held[depth] != at; at = levels->levels[depth--].parents[at]) {
            held[depth] = at;
            worker->items[depth - 1] = item_of_rank[levels->levels[depth].ranks[at]];
        }
        if (!bk_report(worker, size, level->counts[node])) return;
    }
}

static bool report_level(bk_levels *levels) {
    uint64_t n_nodes = levels->levels[levels->size].n, n_tasks = bk_tasks_for(levels->run, n_nodes);
    bk_phase(levels->run->context, "report", n_tasks);
    return bk_run_reporting_parts(levels->run, n_nodes, n_tasks, report_part, levels);
}

static bool find_level(bk_levels *levels, bk_joiner *joiner) {
    bk_run *run = levels->run;
    const bk_hooks *hooks = &levels->hooks;
    levels->keep_from = run->min_count;
    if (hooks->begin && !hooks->begin(levels)) return false;
    if (!hooks->count) levels->keep_from = 0;
    if (!bk_join_level(joiner) || (hooks->finish && !hooks->finish(levels))) return false;
    if (run->method->trace && !hooks->count && !trace_candidates(levels)) return false;
    if (levels->size > 2) {
        bk_free(run->context, levels->levels[levels->size - 1].subsets);
        bk_free(run->context, levels->levels[levels->size - 1].proxies);
    }
    return levels->keep_from == run->min_count || drop_infrequent(levels);
}

bool bk_run_levels(bk_levels *levels) {
    levels->infers &= !levels->run->method->trace;
    bk_joiner *joiner = make_first_levels(levels) ? bk_joiner_create(levels) : NULL;
    if (!joiner) return false;
    for (levels->size = 1; levels->levels[levels->size].n;) {
        if (!report_level(levels)) return false;
        if (levels->size++ == levels->run->max_size) break;
        if (!find_level(levels, joiner)) return false;
    }
    return true;
}
