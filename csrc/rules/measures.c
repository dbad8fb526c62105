/* Support, confidence and lift, which every export needs, in one pass over the counts. */
#include "base/memory.h"
#include "base/tasks.h"
#include "rules/thresholds.h"

/* A task fills up to one huge page of each column, so that threads seldom fault on the same page. */
enum { ROWS_PER_TASK = 1 << 18 };

/* Up to here a product of two counts is exact in a double. */
static const uint32_t EXACT_PRODUCTS = 94906265;

typedef struct ratio_job {
    const bk_rule_counts *rules;
    uint64_t n_tasks;
    double *out;
} ratio_job;

/* Counts fit 31 bits, and converting from that width is what lets these loops vectorise. */
static void ratio_task(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const ratio_job *job = state;
    const bk_rule_counts rules = *job->rules;
    uint64_t start = bk_part_start(rules.n_rows, job->n_tasks, task);
    uint64_t stop = bk_part_start(rules.n_rows, job->n_tasks, task + 1);
    double n = rules.n_baskets, *restrict support = job->out;
    for (uint64_t row = start; row < stop; row++) support[row] = (int32_t)rules.counts[row] / n;
    if (!rules.antecedent_counts) return;

    double *restrict confidence = job->out + rules.n_rows, *restrict lift = job->out + 2 * rules.n_rows;
    for (uint64_t row = start; row < stop; row++) {
        double both = (int32_t)rules.counts[row], x = (int32_t)rules.antecedent_counts[row];
        confidence[row] = both / x;
        lift[row] = both * n / (x * (int32_t)rules.consequent_counts[row]);
    }
    if (rules.n_baskets <= EXACT_PRODUCTS) return;
    for (uint64_t row = start; row < stop; row++)
        lift[row] = bk_lift((uint32_t)rules.counts[row], rules.antecedent_counts[row], rules.consequent_counts[row],
                            rules.n_baskets);
}

bk_status bk_measure_ratios(bk_context *context, const bk_rule_counts *rules, double **out) {
    bk_job_begin(context);
    uint64_t n_values = rules->n_rows * (rules->antecedent_counts ? 3 : 1);
    ratio_job job = {.rules = rules};
    if (rules->n_baskets > BK_MAX_BASKETS)
        bk_fail(context, BK_INVALID, "there may be at most %u baskets", BK_MAX_BASKETS);
    else
        job.out = BK_NEW(context, double, n_values);
    if (job.out) {
        uint32_t n_workers = bk_workers_for(context, (double)n_values);
        job.n_tasks = n_workers * (1 + rules->n_rows / n_workers / ROWS_PER_TASK);
        bk_phase(context, "measures", job.n_tasks);
        bk_run_tasks(context, n_workers, job.n_tasks, ratio_task, &job);
        bk_keep(job.out);
    }
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? job.out : NULL;
    return status;
}
