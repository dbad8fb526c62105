/* Kinds and item constraints, judged after a method has run. */
#include "classic/query.h"
#include "data/counter.h"
#include "results/index.h"

typedef struct selection {
    bk_run *run;
    bk_kind kind;
    const bk_roles *roles;

    const bk_itemsets *frequent;
    uint32_t n_baskets;
    bk_index index;
    _Atomic uint8_t *rejected;

    const bk_counter *supersets;
} selection;

/* An itemset differs in count from all its subsets or supersets if it does from those one item away. */
static void compare_with_subsets(void *state, bk_task task, bk_worker *worker) {
    selection *self = state;
    const int64_t *counts = self->frequent->counts;
    uint32_t *subsets = worker->items - worker->n_fixed;
    for (uint64_t row = task.first; row < task.end; row++) {
        uint32_t size = bk_row_size(&self->frequent->items, row);
        if (size == 1 && self->kind == BK_GENERATORS && counts[row] == self->n_baskets) self->rejected[row] = 1;
        bk_index_find_subsets(&self->index, row, subsets);
        for (uint32_t i = 0; i < size; i++)
            if (subsets[i] != BK_NO_ROW && (self->kind == BK_MAXIMAL || counts[subsets[i]] == counts[row]))
                atomic_store_explicit(&self->rejected[self->kind == BK_GENERATORS ? row : subsets[i]], 1,
                                      memory_order_relaxed);
        if (!bk_pace(&worker->pacer, 8 * size)) return;
    }
}

static bool meets_constraints(const bk_roles *roles, const uint32_t *items, uint32_t size) {
    uint32_t n_contained = 0, seen = 0;
    for (uint32_t i = 0; i < size; i++) {
        n_contained += roles->of_item[items[i]] & BK_CONTAINED;
        seen |= roles->of_item[items[i]];
    }
    return n_contained == roles->n_contained && !(seen & BK_EXCLUDED);
}

static void report_selected(void *state, bk_task task, bk_worker *worker) {
    const selection *self = state;
    uint32_t *items = worker->items - worker->n_fixed;
    for (uint64_t row = task.first; row < task.end; row++) {
        if (self->rejected[row]) continue;
        uint32_t size = bk_read_row(&self->frequent->items, row, items);
        if (meets_constraints(self->roles, items, size))
            bk_emit_itemset(worker->emitter, items, size, (uint32_t)self->frequent->counts[row]);
        if (!bk_pace(&worker->pacer, size)) return;
    }
}

bool bk_select_kind(bk_run *run, const bk_itemsets *frequent, bk_kind kind, const bk_roles *roles, uint32_t n_baskets) {
    uint64_t n_rows = frequent->items.n_rows, n_tasks = bk_tasks_for(run, n_rows);
    selection self = {run, kind, roles, .frequent = frequent, .n_baskets = n_baskets};
    bk_phase(run->context, "select", 2 * n_tasks);
    if (!(self.rejected = BK_NEW_ZEROED(run->context, _Atomic uint8_t, n_rows))) return false;
    if (kind != BK_FREQUENT) {
        if (!bk_index_build(run->context, &frequent->items, &self.index) ||
            !bk_run_parts(run, n_rows, n_tasks, compare_with_subsets, &self))
            return false;
        bk_index_free(run->context, &self.index);
    }
    return bk_run_reporting_parts(run, n_rows, n_tasks, report_selected, &self);
}

/* A closed set is maximal if it lies in no closed set but itself. */
static void report_closed(void *state, bk_task task, bk_worker *worker) {
    const selection *self = state;
    const bk_transactions *closed = self->run->transactions;
    for (uint64_t row = task.first; row < task.end; row++) {
        const uint32_t *items = closed->items + closed->offsets[row];
        uint32_t size = (uint32_t)(closed->offsets[row + 1] - closed->offsets[row]);
        if (meets_constraints(self->roles, items, size) &&
            (!self->supersets || bk_counter_count(self->supersets, items, size, 2) == 1))
            bk_emit_itemset(worker->emitter, items, size, self->run->closed_counts[row]);
        if (!bk_pace(&worker->pacer, size + closed->n_baskets / 64)) return;
    }
}

bool bk_select_from_closed(bk_run *run, bk_kind kind, const bk_roles *roles) {
    uint64_t n_rows = run->transactions->n_baskets, n_tasks = bk_tasks_for(run, n_rows);
    selection self = {.run = run, .kind = kind, .roles = roles};
    if (kind == BK_MAXIMAL && !(self.supersets = bk_counter_create(run->context, run->transactions, 1))) return false;
    bk_phase(run->context, "select", n_tasks);
    return bk_run_reporting_parts(run, n_rows, n_tasks, report_closed, &self);
}
