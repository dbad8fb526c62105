/* The upper tail of the hypergeometric distribution: one term from Stirling's series, the rest relative to it.
 * Differences of log-factorials would lose five digits at a billion baskets, so the large parts are cancelled
 * algebraically, in the manner of Loader's binomial saddle point. */
#include <math.h>

#include "base/memory.h"
#include "base/tasks.h"

enum { ROWS_PER_TASK = 128, SERIES_FROM = 32, NANOSECONDS_PER_ROW = 300 };

static const double TWO_PI = 6.283185307179586;
static const double NEGLIGIBLE = 1e-13, LOG_NEGLIGIBLE = -30;

/* A tail this wide and flat has hundreds of terms, and is smooth enough to integrate to nine digits. */
static const double WIDE_VARIANCE = 1e4, FLAT_SLOPE = 0.1;
enum { DEGREE = 10, N_NODES = 10 };

/* The positive half of the 20-point Gauss-Legendre rule: node and weight. */
static const double NODES[N_NODES][2] = {
    {0.07652652113349734, 0.15275338713072628}, {0.22778585114164507, 0.14917298647260424},
    {0.37370608871541955, 0.1420961093183824},  {0.5108670019508271, 0.1316886384491769},
    {0.636053680726515, 0.1181945319615186},    {0.7463319064601508, 0.1019301198172407},
    {0.8391169718222188, 0.08327674157670471},  {0.912234428251326, 0.06267204833410879},
    {0.9639719272779138, 0.040601429800386446}, {0.993128599185095, 0.017614007139150893},
};

typedef struct fisher_job {
    const bk_rule_counts *rules;
    double *out;
    double small_remainders[SERIES_FROM];
} fisher_job;

/* Baskets with both sides, X alone, Y alone and neither. */
typedef struct cells {
    int64_t both, only_x, only_y, neither;
} cells;

/* log(k!) - (k log k - k) */
static double remainder_of(const fisher_job *job, int64_t k) {
    if (k < SERIES_FROM) return job->small_remainders[k];
    double inverse = 1 / (double)k, square = inverse * inverse;
    return log(TWO_PI * (double)k) / 2 + inverse * (1.0 / 12 - square * (1.0 / 360 - square / 1260));
}

/* k log(k / e) - (k - e) for the expected count e = row * column / n. */
static double deviance(int64_t k, int64_t row, int64_t column, int64_t n) {
    double excess = (double)(k * n - row * column);
    return (k ? (double)k * log1p(excess / (double)(row * column)) : 0) - excess / (double)n;
}

static double log_probability(const fisher_job *job, cells table) {
    int64_t rows[2] = {table.both + table.only_x, table.only_y + table.neither};
    int64_t columns[2] = {table.both + table.only_y, table.only_x + table.neither};
    int64_t counts[2][2] = {{table.both, table.only_x}, {table.only_y, table.neither}};
    int64_t n = rows[0] + rows[1];
    double sum = -remainder_of(job, n);
    for (int i = 0; i < 2; i++) {
        sum += remainder_of(job, rows[i]) + remainder_of(job, columns[i]);
        for (int j = 0; j < 2; j++)
            sum -= remainder_of(job, counts[i][j]) + deviance(counts[i][j], rows[i], columns[j], n);
    }
    return sum;
}

/* Four terms share one division, and a cell that reaches zero zeroes every later term. */
static double summed_tail(cells table) {
    double a = (double)table.both, b = (double)table.only_x, c = (double)table.only_y, d = (double)table.neither;
    double sum = 1, term = 1;
    for (; term > NEGLIGIBLE; a += 4, b -= 4, c -= 4, d += 4) {
        double up1 = b * c, up2 = up1 * ((b - 1) * (c - 1));
        double up3 = up2 * ((b - 2) * (c - 2)), up4 = up3 * ((b - 3) * (c - 3));
        double down4 = (a + 4) * (d + 4), down3 = down4 * ((a + 3) * (d + 3));
        double down2 = down3 * ((a + 2) * (d + 2)), scale = 1 / (down2 * ((a + 1) * (d + 1)));
        sum += term * (scale * (up1 * down2 + up2 * down3 + up3 * down4 + up4));
        term *= up4 * scale;
    }
    return sum;
}

static double exp_of_series(const double *coefficients, double u) {
    double sum = 0;
    for (int power = DEGREE; power >= 1; power--) sum = (sum + coefficients[power]) * u;
    return exp(sum);
}

/* The terms are samples at u = 1/2, 3/2, ... of a function whose logarithm has a short Taylor series in u, so
 * their sum is its integral from 0 with Euler-Maclaurin corrections. `steps` is each cell's relative change
 * per unit of u, and `slope` is how fast the logarithm falls at 0. */
static double integrated_tail(const double steps[4], double slope) {
    double series[DEGREE + 1] = {0, -slope};
    for (int cell = 0; cell < 4; cell++) {
        double step = steps[cell], product = fabs(step);
        series[1] -= step * product / 24;
        for (int power = 2; power <= DEGREE; power++, product *= -step) series[power] -= product;
    }
    for (int power = 2; power <= DEGREE; power++) series[power] /= power * (power - 1);
    double first = series[1], second = 2 * series[2];
    double half_width = -LOG_NEGLIGIBLE / (sqrt(first * first + 2 * second * LOG_NEGLIGIBLE) - first);
    double sum = 0;
    for (int node = 0; node < N_NODES; node++)
        sum += NODES[node][1] * (exp_of_series(series, half_width * (1 - NODES[node][0])) +
                                 exp_of_series(series, half_width * (1 + NODES[node][0])));
    double corrections = first / 24 - 7 * first * (first * first + 3 * second) / 5760;
    return (sum * half_width + corrections) / exp_of_series(series, 0.5);
}

/* The tail as a multiple of its first term, which is its largest. */
static double tail_ratio(cells table) {
    double steps[4] = {1 / (double)table.both, 1 / (double)table.neither, -1 / (double)(table.only_x + 1),
                       -1 / (double)(table.only_y + 1)};
    if ((steps[0] + steps[1] - steps[2] - steps[3]) * WIDE_VARIANCE > 1) return summed_tail(table);
    int64_t falling = (table.only_x + 1) * (table.only_y + 1);
    double slope = log1p((double)(table.both * table.neither - falling) / (double)falling);
    return slope < FLAT_SLOPE ? integrated_tail(steps, slope) : summed_tail(table);
}

static double log_upper_tail(const fisher_job *job, cells table) {
    if (table.both <= 0 || table.neither <= 0) return 0;
    if (table.both * table.neither > table.only_x * table.only_y)
        return log_probability(job, table) + log(tail_ratio(table));
    /* At or below the mean the other tail is the short one. Swapping Y with its absence makes it an upper tail. */
    cells below = {table.only_x + 1, table.both - 1, table.neither - 1, table.only_y + 1};
    return log1p(-exp(log_probability(job, below)) * tail_ratio(below));
}

static void fisher_task(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const fisher_job *job = state;
    const bk_rule_counts *rules = job->rules;
    for (uint64_t row = task * ROWS_PER_TASK; row < BK_MIN((task + 1) * ROWS_PER_TASK, rules->n_rows); row++) {
        int64_t both = rules->counts[row], x = rules->antecedent_counts[row], y = rules->consequent_counts[row];
        bool possible = both >= 0 && both <= BK_MIN(x, y) && x + y - both <= rules->n_baskets;
        job->out[row] =
            possible ? log_upper_tail(job, (cells){both, x - both, y - both, rules->n_baskets - x - y + both}) : NAN;
    }
}

bk_status bk_measure_log_fisher(bk_context *context, const bk_rule_counts *rules, double **out) {
    bk_job_begin(context);
    fisher_job job = {.rules = rules};
    double factorial = 1;
    for (int k = 1; k < SERIES_FROM; k++) {
        factorial *= k;
        job.small_remainders[k] = log(factorial / pow(k, k)) + k;
    }
    if (rules->n_baskets > BK_MAX_BASKETS)
        bk_fail(context, BK_INVALID, "there may be at most %u baskets", BK_MAX_BASKETS);
    else if (rules->n_rows && !(rules->antecedent_counts && rules->consequent_counts))
        bk_fail(context, BK_INVALID, "Fisher's test needs the counts of both sides");
    else
        job.out = BK_NEW(context, double, rules->n_rows);
    if (job.out) {
        uint64_t n_tasks = (rules->n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
        bk_phase(context, "fisher", n_tasks);
        uint32_t n_workers = bk_workers_for(context, (double)rules->n_rows * NANOSECONDS_PER_ROW);
        bk_run_tasks(context, n_workers, n_tasks, fisher_task, &job);
        bk_keep(job.out);
    }
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? job.out : NULL;
    return status;
}
