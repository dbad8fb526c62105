/* Support, confidence and lift, which every export needs, in one pass over the counts. */
#include "rules/measures.h"

#include "base/memory.h"
#include "base/tasks.h"

/* A task fills one huge page of each column, so that threads seldom fault on the same page. */
enum { ROWS_PER_TASK = 1 << 18 };

/* Nanoseconds, most of them spent on fresh pages. */
static const double WORK_PER_VALUE = 1;

typedef struct ratio_job {
    bk_context *context;
    const bk_rule_counts *rules;
    double *out;
} ratio_job;

static void ratio_task(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const ratio_job *job = state;
    uint64_t start = task * ROWS_PER_TASK, stop = BK_MIN(start + ROWS_PER_TASK, job->rules->n_rows);
    BK_DISPATCH(job->context, bk_fill_ratios)(*job->rules, start, stop, job->out);
}

bk_status bk_measure_ratios(bk_context *context, const bk_rule_counts *rules, double **out) {
    bk_job_begin(context);
    uint64_t n_values = rules->n_rows * (rules->antecedent_counts ? 3 : 1);
    ratio_job job = {.context = context, .rules = rules};
    if (rules->n_baskets > BK_MAX_BASKETS)
        bk_fail(context, BK_INVALID, "there may be at most %u baskets", BK_MAX_BASKETS);
    else
        job.out = BK_NEW(context, double, n_values);
    if (job.out) {
        uint32_t n_workers = bk_workers_for(context, (double)n_values * WORK_PER_VALUE);
        uint64_t n_tasks = (rules->n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
        bk_phase(context, "measures", n_tasks);
        bk_run_tasks(context, n_workers, n_tasks, ratio_task, &job);
        bk_keep(job.out);
    }
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? job.out : NULL;
    return status;
}
