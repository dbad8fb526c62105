/* What every published method is given: recoded baskets, a threshold, workers and a way to report.
 * A method reports all frequent itemsets up to a size. Kinds and constraints are left to query.c. */
#ifndef BK_CLASSIC_RUN_H
#define BK_CLASSIC_RUN_H

#include "base/pacer.h"
#include "base/tasks.h"
#include "data/item_ranks.h"
#include "data/lists.h"
#include "results/sink.h"

#define BK_NONE UINT32_MAX

typedef struct bk_worker {
    _Alignas(64) bk_context *context;
    uint32_t index;
    bk_pacer pacer;
    bk_arena arena;
    uint32_t *tally;   /* per rank; all zero between uses */
    uint32_t *touched; /* room for every rank */

    bk_emitter *emitter;
    uint32_t *items; /* the itemset to report; the run's fixed items lie just before it */
    uint32_t n_fixed, max_size;
    double *found; /* itemsets reported, by size */
} bk_worker;

typedef struct bk_run {
    bk_context *context;
    const bk_method *method;
    const bk_transactions *transactions;
    const uint32_t *closed_counts;
    uint32_t min_count, max_size;
    bk_items fixed; /* in every basket and added to every result, so the method never sees them */

    bk_ranking ranking;
    bk_lists rows; /* per basket, the ascending ranks of its frequent items */
    uint32_t longest;

    uint32_t n_workers;
    bk_worker *workers;
    bk_sink *sink;
} bk_run;

bool bk_apriori(bk_run *run);
bool bk_apriori_trim(bk_run *run);
bool bk_apriori_regression(bk_run *run);
bool bk_fpgrowth(bk_run *run);
bool bk_ctpro(bk_run *run);
bool bk_rehash(bk_run *run);
bool bk_dhp(bk_run *run);
bool bk_pcy(bk_run *run);
bool bk_multistage(bk_run *run);
bool bk_multihash(bk_run *run);
bool bk_expand_closed(bk_run *run);

/* Makes the ranking, rows and workers, once the fields above them are set. It lowers `max_size` to `longest`. */
bool bk_run_prepare(bk_run *run);

/* Records how many itemsets of each size were reported. */
void bk_run_record_found(bk_run *run);

/* Task `index` takes the pieces of work from `first` up to `end`. */
typedef struct bk_task {
    uint64_t index, first, end;
} bk_task;

/* Cuts `n_pieces` into `n_tasks` near-equal tasks. The worker's arena is rewound after each. Only reporting tasks may
 * report, and their itemsets arrive in task order. */
typedef void (*bk_part_fn)(void *state, bk_task task, bk_worker *worker);
bool bk_run_parts(bk_run *run, uint64_t n_pieces, uint64_t n_tasks, bk_part_fn body, void *state);
bool bk_run_reporting_parts(bk_run *run, uint64_t n_pieces, uint64_t n_tasks, bk_part_fn body, void *state);

/* How many tasks to cut `n` light pieces of work into. */
uint64_t bk_tasks_for(const bk_run *run, uint64_t n);

/* Reports the first `size` of the worker's items. */
static inline bool bk_report(bk_worker *worker, uint32_t size, uint32_t count) {
    worker->found[size]++;
    return bk_emit_itemset(worker->emitter, worker->items - worker->n_fixed, worker->n_fixed + size, count) &&
           bk_pace(&worker->pacer, size);
}

/* Reports them with every subset of `free`. */
bool bk_report_family(bk_worker *worker, uint32_t size, const uint32_t *free, uint32_t n_free, uint32_t count);

/* Adds to the worker's tally, listing each rank in `touched` once. Returns the new length of that list. */
static inline uint32_t bk_add_to_tally(bk_worker *worker, uint32_t n_touched, uint32_t rank, uint32_t weight) {
    worker->touched[n_touched] = rank;
    n_touched += worker->tally[rank] == 0;
    worker->tally[rank] += weight;
    return n_touched;
}

/* Leaves in `touched`, ascending, the ranks whose tally reaches `least`, and clears the tally of the others. */
uint32_t bk_keep_touched(bk_worker *worker, uint32_t n_touched, uint32_t least);

static inline const uint32_t *bk_row(const bk_lists *rows, uint64_t row) {
    return (const uint32_t *)rows->codes + rows->offsets[row];
}

static inline uint64_t bk_scramble(uint64_t value) {
    value *= 0x9e3779b97f4a7c15u;
    return (value ^ value >> 32) * 0xd6e8feb86659fd93u;
}

/* For each code from `first` up to `n_codes`, the ascending rows that hold it. Lower codes get no rows. */
bool bk_list_occurrences(bk_run *run, const bk_lists *rows, uint32_t first, uint32_t n_codes, bk_lists *out);

/* Sends a row to the method's receiver. Returns bk_running. */
bool bk_trace(bk_run *run, bk_trace_row row);

/* The same for a row whose items are given as ranks. */
bool bk_trace_ranks(bk_run *run, const char *table, uint32_t step, const uint32_t *ranks, uint32_t n_ranks,
                    const uint32_t *numbers, size_t n_numbers);

#endif
