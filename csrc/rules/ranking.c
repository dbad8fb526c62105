/* Rows are taken a block at a time, so that a row-major matrix is read from memory once per pass. Loops keep several
 * independent lanes, which lets the compiler vectorise them without reordering any sum. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/tasks.h"

enum { LANES = 4, BLOCK_ROWS = 256, TASK_ROWS = 64 * BLOCK_ROWS, NANOSECONDS_PER_CELL = 1 };

typedef struct pass pass;
typedef void (*block_fn)(const pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows);

struct pass {
    const bk_criterion *criteria;
    uint32_t n_criteria;
    uint64_t n_rows;
    block_fn visit;
    bk_range *ranges;    /* per task and criterion */
    bk_merit_sums *sums; /* likewise */
    const double *weights, *lowest_merits;
    double *closeness;
};

static uint64_t count_tasks(uint64_t n_rows) { return (n_rows + TASK_ROWS - 1) / TASK_ROWS; }

static void run_task(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const pass *job = state;
    uint64_t end = BK_MIN(job->n_rows, (task + 1) * TASK_ROWS);
    for (uint64_t row = task * TASK_ROWS; row < end; row += BLOCK_ROWS)
        job->visit(job, task, row, (uint32_t)BK_MIN(BLOCK_ROWS, end - row));
}

static bool run_pass(bk_context *context, pass *job) {
    double work = (double)job->n_rows * job->n_criteria * NANOSECONDS_PER_CELL;
    bk_phase(context, "ranking", count_tasks(job->n_rows));
    return bk_run_tasks(context, bk_workers_for(context, work), count_tasks(job->n_rows), run_task, job);
}

static void read_merits(const bk_criterion *criterion, uint64_t first_row, uint32_t n_rows, double *restrict merits) {
    int64_t stride = criterion->stride;
    const double *values = criterion->values + (int64_t)first_row * stride;
    double best = criterion->best, worst = criterion->worst;
    if (best == worst)
        for (int64_t i = 0; i < n_rows; i++) merits[i] = 1;
    else if (criterion->reciprocal)
        for (int64_t i = 0; i < n_rows; i++) merits[i] = best / values[i * stride];
    else
        for (int64_t i = 0; i < n_rows; i++) merits[i] = (values[i * stride] - worst) / (best - worst);
}

static void widen_range(bk_range *range, double lowest, double highest) {
    if (lowest < range->lowest || isnan(lowest)) range->lowest = lowest;
    if (highest > range->highest || isnan(highest)) range->highest = highest;
}

static void measure_block(const pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        int64_t stride = job->criteria[c].stride;
        const double *values = job->criteria[c].values + (int64_t)first_row * stride;
        /* value - value is zero unless the value is NaN or infinite. */
        double lowest[LANES], highest[LANES], poison[LANES] = {0};
        for (int lane = 0; lane < LANES; lane++) lowest[lane] = highest[lane] = values[0];
        for (int64_t i = 0; i < n_rows; i += LANES) {
            for (int lane = 0; lane < LANES; lane++) {
                double value = values[BK_MIN(i + lane, n_rows - 1) * stride];
                lowest[lane] = BK_MIN(lowest[lane], value);
                highest[lane] = BK_MAX(highest[lane], value);
                poison[lane] += value - value;
            }
        }
        for (int lane = 0; lane < LANES; lane++)
            widen_range(&job->ranges[task * job->n_criteria + c], lowest[lane] + poison[lane],
                        highest[lane] + poison[lane]);
    }
}

bk_status bk_criteria_ranges(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                             bk_range *out) {
    bk_job_begin(context);
    uint64_t n_parts = count_tasks(n_rows) * n_criteria;
    pass job = {criteria, n_criteria, n_rows, measure_block, .ranges = BK_NEW(context, bk_range, n_parts)};
    if (!job.ranges) return bk_job_end(context);
    for (uint64_t part = 0; part < n_parts; part++) job.ranges[part] = (bk_range){INFINITY, -INFINITY};
    for (uint32_t c = 0; c < n_criteria; c++) out[c] = (bk_range){INFINITY, -INFINITY};
    if (run_pass(context, &job))
        for (uint64_t part = 0; part < n_parts; part++)
            widen_range(&out[part % n_criteria], job.ranges[part].lowest, job.ranges[part].highest);
    return bk_job_end(context);
}

/* The C library's log is a call per value, which would be most of the ranking's time. This one has no branch: with
 * x = 2^e * m and m near 1, log x = e log 2 + 2 atanh((m - 1) / (m + 1)). Its error is about 1e-15 of the result,
 * and zero gives a finite value, so 0 * log 0 is 0. */
BK_INLINE double branchless_log(double x) {
    const uint64_t ONE = 0x3ff0000000000000, ROOT_OF_HALF = 0x3fe6a09e667f3bcd, TWO_TO_52 = 0x4330000000000000;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint64_t biased_exponent = (bits + (ONE - ROOT_OF_HALF)) >> 52;
    uint64_t mantissa_bits = bits + ONE - (biased_exponent << 52), exponent_bits = TWO_TO_52 | biased_exponent;
    double mantissa, exponent;
    memcpy(&mantissa, &mantissa_bits, sizeof mantissa);
    memcpy(&exponent, &exponent_bits, sizeof exponent);
    double s = (mantissa - 1) / (mantissa + 1), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    double low = (2 + s2 * (2. / 3)) + s4 * (2. / 5 + s2 * (2. / 7));
    double high = (2. / 9 + s2 * (2. / 11)) + s4 * (2. / 13 + s2 * (2. / 15));
    return (exponent - (0x1p52 + 1023)) * M_LN2 + s * (low + s8 * (high + s8 * (2. / 17)));
}

static void sum_block(const pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    double merits[BLOCK_ROWS] = {0}, terms[BLOCK_ROWS] = {0};
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        read_merits(&job->criteria[c], first_row, n_rows, merits);
        for (uint32_t i = 0; i < n_rows; i++) terms[i] = merits[i] * branchless_log(merits[i]);
        double plain[LANES] = {0}, squared[LANES] = {0}, logged[LANES] = {0};
        for (int i = 0; i < BLOCK_ROWS; i += LANES) {
            for (int lane = 0; lane < LANES; lane++) {
                plain[lane] += merits[i + lane];
                squared[lane] += merits[i + lane] * merits[i + lane];
                logged[lane] += terms[i + lane];
            }
        }
        bk_merit_sums *sums = &job->sums[task * job->n_criteria + c];
        for (int lane = 0; lane < LANES; lane++) {
            sums->merit += plain[lane];
            sums->squared += squared[lane];
            sums->merit_log_merit += logged[lane];
        }
    }
}

bk_status bk_criteria_sums(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                           bk_merit_sums *out) {
    bk_job_begin(context);
    uint64_t n_parts = count_tasks(n_rows) * n_criteria;
    pass job = {criteria, n_criteria, n_rows, sum_block, .sums = BK_NEW_ZEROED(context, bk_merit_sums, n_parts)};
    if (!job.sums || !run_pass(context, &job)) return bk_job_end(context);
    for (uint32_t c = 0; c < n_criteria; c++) out[c] = (bk_merit_sums){0};
    for (uint64_t part = 0; part < n_parts; part++) {
        out[part % n_criteria].merit += job.sums[part].merit;
        out[part % n_criteria].squared += job.sums[part].squared;
        out[part % n_criteria].merit_log_merit += job.sums[part].merit_log_merit;
    }
    return bk_job_end(context);
}

static void score_block(const pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    (void)task;
    double merits[BLOCK_ROWS], to_best[BLOCK_ROWS] = {0}, to_worst[BLOCK_ROWS] = {0};
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        read_merits(&job->criteria[c], first_row, n_rows, merits);
        double weight = job->weights[c], lowest = job->lowest_merits[c];
        for (uint32_t i = 0; i < n_rows; i++) {
            double below_best = weight * (1 - merits[i]), above_worst = weight * (merits[i] - lowest);
            to_best[i] += below_best * below_best;
            to_worst[i] += above_worst * above_worst;
        }
    }
    for (uint32_t i = 0; i < n_rows; i++) {
        double from_worst = sqrt(to_worst[i]), both = from_worst + sqrt(to_best[i]);
        job->closeness[first_row + i] = both > 0 ? from_worst / both : 0.5;
    }
}

bk_status bk_closeness(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                       const double *weights, const double *lowest_merits, double **out) {
    bk_job_begin(context);
    pass job = {criteria, n_criteria, n_rows, score_block, .weights = weights, .lowest_merits = lowest_merits};
    job.closeness = BK_NEW(context, double, n_rows);
    if (job.closeness && run_pass(context, &job)) bk_keep(job.closeness);
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? job.closeness : NULL;
    return status;
}
