#include "rules/ranking.h"

#include "base/memory.h"
#include "base/tasks.h"

enum { TASK_ROWS = 64 * BK_BLOCK_ROWS, NANOSECONDS_PER_CELL = 1 };

static uint64_t count_tasks(uint64_t n_rows) { return (n_rows + TASK_ROWS - 1) / TASK_ROWS; }

/* Tasks that run together are far apart, or their workers would each clear the same fresh page of the result. */
static void run_task(void *state, uint64_t turn, uint32_t worker) {
    (void)worker;
    const bk_ranking_pass *job = state;
    uint64_t task = turn % job->n_workers * job->n_rounds + turn / job->n_workers;
    uint64_t end = BK_MIN(job->n_rows, (task + 1) * TASK_ROWS);
    for (uint64_t row = task * TASK_ROWS; row < end; row += BK_BLOCK_ROWS)
        job->visit(job, task, row, (uint32_t)BK_MIN(BK_BLOCK_ROWS, end - row));
}

static bool run_pass(bk_context *context, bk_ranking_pass *job) {
    double work = (double)job->n_rows * job->n_criteria * NANOSECONDS_PER_CELL;
    job->n_workers = bk_workers_for(context, work);
    job->n_rounds = (count_tasks(job->n_rows) + job->n_workers - 1) / job->n_workers;
    bk_phase(context, "ranking", job->n_rounds * job->n_workers);
    return bk_run_tasks(context, job->n_workers, job->n_rounds * job->n_workers, run_task, job);
}

static const bk_merit_sums NO_ROWS = {.range = {INFINITY, -INFINITY}};

/* Each task has its own part for each criterion. Adding them in order makes the threads irrelevant. */
static bool run_in_parts(bk_context *context, bk_ranking_pass *job) {
    uint64_t n_parts = BK_MAX(count_tasks(job->n_rows), 1) * job->n_criteria;
    if (!(job->parts = BK_NEW(context, bk_merit_sums, n_parts))) return false;
    for (uint64_t i = 0; i < n_parts; i++) job->parts[i] = NO_ROWS;
    if (!run_pass(context, job)) return false;
    for (uint64_t i = job->n_criteria; i < n_parts; i++) {
        bk_merit_sums part = job->parts[i], *total = &job->parts[i % job->n_criteria];
        total->merit += part.merit;
        total->squared += part.squared;
        total->merit_log_merit += part.merit_log_merit;
        bk_widen_range(&total->range, part.range.lowest, part.range.highest);
    }
    return true;
}

bk_status bk_criteria_ranges(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                             bk_range *out) {
    bk_job_begin(context);
    bk_ranking_pass job = {criteria, n_criteria, n_rows, .visit = BK_DISPATCH(context, bk_measure_block)};
    if (run_in_parts(context, &job))
        for (uint32_t c = 0; c < n_criteria; c++) out[c] = job.parts[c].range;
    return bk_job_end(context);
}

bk_status bk_criteria_sums(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                           bk_merit_sums *out) {
    bk_job_begin(context);
    bk_ranking_pass job = {criteria, n_criteria, n_rows, .visit = BK_DISPATCH(context, bk_sum_block)};
    if (run_in_parts(context, &job))
        for (uint32_t c = 0; c < n_criteria; c++) out[c] = job.parts[c];
    return bk_job_end(context);
}

bk_status bk_closeness(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                       const double *weights, double **out) {
    bk_job_begin(context);
    bk_ranking_pass job = {criteria, n_criteria, n_rows, BK_DISPATCH(context, bk_score_block), .weights = weights};
    if (n_criteria)
        job.closeness = BK_NEW(context, double, n_rows);
    else
        bk_fail(context, BK_INVALID, "there are no criteria");
    if (job.closeness && run_pass(context, &job)) bk_keep(job.closeness);
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? job.closeness : NULL;
    return status;
}
