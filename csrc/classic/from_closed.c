/* All frequent itemsets from the closed ones: a subset of a closed set takes the largest count among its closed
 * supersets. The rows are the closed sets by descending count, so that is the count of the first row that holds it. */
#include "classic/run.h"

typedef struct expansion {
    bk_run *run;
    bk_lists occurrences;
} expansion;

/* The extensions of one itemset, each with the rows that hold it. */
typedef struct frame {
    uint32_t *ranks, *holders;
    uint64_t *starts;
    uint32_t n, next;
    bk_arena_mark mark;
} frame;

static bool visit(const bk_run *run, bk_worker *worker, uint32_t size, uint32_t rank, const uint32_t *holders,
                  uint32_t n_holders, frame *out) {
    *out = (frame){.mark = bk_arena_position(&worker->arena)};
    worker->items[size - 1] = run->ranking.item_of_rank[rank];
    uint32_t count = run->closed_counts[holders[0]], n_touched = 0, n_in_first = 0;
    if (size == run->max_size) return bk_report(worker, size, count);
    uint64_t n_occurrences = 0;
    for (uint32_t i = 0; i < n_holders; i++) {
        for (const uint32_t *at = bk_row(&run->rows, holders[i]); *at != rank; at++, n_occurrences++)
            n_touched = bk_add_to_tally(worker, n_touched, *at, 1);
        if (i == 0) n_in_first = n_touched;
    }
    uint32_t n = bk_keep_touched(worker, n_touched, 1), *tally = worker->tally;
    if (!bk_pace(&worker->pacer, 2 * n_occurrences) || !(out->ranks = BK_TAKE(&worker->arena, uint32_t, n)))
        return false;
    if (n == n_in_first) {
        for (uint32_t i = 0; i < n; i++) {
            tally[worker->touched[i]] = 0;
            out->ranks[i] = run->ranking.item_of_rank[worker->touched[i]];
        }
        return bk_report_family(worker, size, out->ranks, n, count);
    }

    out->n = n;
    out->starts = BK_TAKE(&worker->arena, uint64_t, (size_t)n + 2);
    out->holders = BK_TAKE(&worker->arena, uint32_t, n_occurrences);
    if (!out->starts || !out->holders) return false;
    out->starts[0] = out->starts[1] = 0;
    for (uint32_t i = 0; i < n; i++) {
        out->ranks[i] = worker->touched[i];
        out->starts[i + 2] = out->starts[i + 1] + tally[out->ranks[i]];
        tally[out->ranks[i]] = i + 1;
    }
    for (uint32_t i = 0; i < n_holders; i++)
        for (const uint32_t *at = bk_row(&run->rows, holders[i]); *at != rank; at++)
            out->holders[out->starts[tally[*at]]++] = holders[i];
    for (uint32_t i = 0; i < n; i++) tally[out->ranks[i]] = 0;
    return bk_report(worker, size, count);
}

static void expand_item(void *state, bk_task task, bk_worker *worker) {
    const expansion *self = state;
    const bk_run *run = self->run;
    frame *stack = BK_TAKE(&worker->arena, frame, run->max_size);
    const bk_lists *occurrences = &self->occurrences;
    uint32_t rank = (uint32_t)task.index;
    if (!stack || !visit(run, worker, 1, rank, bk_row(occurrences, rank), bk_row_size(occurrences, rank), stack))
        return;
    for (uint32_t size = 1; size;) {
        frame *top = &stack[size - 1];
        if (top->next == top->n) {
            bk_arena_rewind(&worker->arena, top->mark);
            size--;
            continue;
        }
        uint32_t i = top->next++, n_holders = (uint32_t)(top->starts[i + 1] - top->starts[i]);
        if (!visit(run, worker, ++size, top->ranks[i], top->holders + top->starts[i], n_holders, top + 1)) return;
    }
}

bool bk_expand_closed(bk_run *run) {
    expansion self = {.run = run};
    uint32_t n_ranks = run->ranking.n_ranks;
    bk_phase(run->context, "expand", n_ranks);
    return bk_list_occurrences(run, &run->rows, 0, n_ranks, &self.occurrences) &&
           bk_run_reporting_parts(run, n_ranks, n_ranks, expand_item, &self);
}
