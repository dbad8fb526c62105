/* Four rows at a time on every tier, so that all of them add in the same order and round alike. */
#include "rules/ranking.h"

/* No vector is passed to a function that is not inlined. */
#pragma GCC diagnostic ignored "-Wpsabi"

enum { LANES = 4, BLOCK_VECTORS = BK_BLOCK_ROWS / LANES };

typedef double reals __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t words __attribute__((vector_size(LANES * sizeof(double))));

/* Lanes past the matrix's last row repeat it. */
BK_INLINE reals load_rows(const bk_criterion *criterion, int64_t row, int64_t end) {
    int64_t stride = criterion->stride, more = end - row - 1;
    const double *at = criterion->values + row * stride;
    if (BK_UNLIKELY(more < 3))
        return (reals){at[0], at[BK_MIN(1, more) * stride], at[more * stride], at[more * stride]};
    return (reals){at[0], at[stride], at[2 * stride], at[3 * stride]};
}

/* A value's merit is (value - origin) * factor + base, or factor / value. */
typedef struct scale {
    double origin, factor, base;
    bool reciprocal;
} scale;

static scale scale_of(const bk_criterion *criterion) {
    if (criterion->best == criterion->worst) return (scale){.origin = criterion->best, .base = 1};
    if (criterion->by_range) return (scale){criterion->worst, 1 / (criterion->best - criterion->worst), 0, false};
    bool is_cost = criterion->best < criterion->worst;
    return (scale){0, is_cost ? criterion->best : 1 / criterion->best, 0, is_cost};
}

#define MERIT(by, values) \
    ((by).reciprocal ? (by).factor / (values) : ((values) - (by).origin) * (by).factor + (by).base)
#define TOTAL(lanes) (((lanes)[0] + (lanes)[1]) + ((lanes)[2] + (lanes)[3]))

void BK_TIERED(bk_measure_block)(const bk_ranking_pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        const bk_criterion criterion = job->criteria[c];
        bk_range range = job->ranges[task * job->n_criteria + c];
        reals poison = {0};
        for (int64_t row = first_row, end = row + n_rows; row < end; row += LANES) {
            reals values = load_rows(&criterion, row, end);
            poison += values - values; /* zero unless a value is NaN or infinite */
            /* After a few blocks hardly any value is a new extreme. */
            words outside = (words)((values < range.lowest) | (values > range.highest));
            if (BK_UNLIKELY(outside[0] | outside[1] | outside[2] | outside[3]))
                for (int lane = 0; lane < LANES; lane++) bk_widen_range(&range, values[lane], values[lane]);
        }
        if (isnan(TOTAL(poison))) range.highest = INFINITY;
        job->ranges[task * job->n_criteria + c] = range;
    }
}

/* The C library's log is a call per value, which would be most of the ranking's time. Here, with x = 2^e * m and m near
 * 1, log x = e log 2 + 2 atanh(s) for s = (m - 1) / (m + 1). The error is about 1e-15 of the result, and zero gives a
 * finite value, so 0 * log 0 is 0. */
typedef struct log_parts {
    reals x, exponent, s;
} log_parts;

BK_INLINE void split_log(log_parts *parts) {
    const uint64_t ONE = 0x3ff0000000000000, ROOT_OF_HALF = 0x3fe6a09e667f3bcd, TWO_TO_52 = 0x4330000000000000;
    words bits = (words)parts->x, biased_exponent = (bits + (ONE - ROOT_OF_HALF)) >> 52;
    reals mantissa = (reals)(bits + ONE - (biased_exponent << 52));
    parts->exponent = (reals)(biased_exponent | TWO_TO_52) - (0x1p52 + 1023);
    parts->s = (mantissa - 1) / (mantissa + 1);
}

BK_INLINE reals finish_log(const log_parts *parts) {
    reals s = parts->s, s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    reals low = (2 + s2 * (2. / 3)) + s4 * (2. / 5 + s2 * (2. / 7));
    reals high = (2. / 9 + s2 * (2. / 11)) + s4 * (2. / 13 + s2 * (2. / 15));
    return parts->exponent * M_LN2 + s * (low + s8 * (high + s8 * (2. / 17)));
}

/* Short loops one after another keep the processor busier than one long chain of dependent steps. */
void BK_TIERED(bk_sum_block)(const bk_ranking_pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    log_parts parts[BLOCK_VECTORS];
    int64_t n_vectors = (n_rows + LANES - 1) / LANES, end = first_row + n_rows;
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        const bk_criterion criterion = job->criteria[c];
        const scale by = scale_of(&criterion);
        reals plain = {0}, squared = {0}, logged = {0};
        for (int64_t i = 0; i < n_vectors; i++) {
            reals values = load_rows(&criterion, first_row + i * LANES, end);
            parts[i].x = MERIT(by, values);
        }
        for (int64_t row = n_rows; row < n_vectors * LANES; row++) parts[row / LANES].x[row % LANES] = 0;
        for (int64_t i = 0; i < n_vectors; i++) {
            split_log(&parts[i]);
            plain += parts[i].x;
            squared += parts[i].x * parts[i].x;
        }
        for (int64_t i = 0; i < n_vectors; i++) logged += parts[i].x * finish_log(&parts[i]);
        bk_merit_sums *sums = &job->sums[task * job->n_criteria + c];
        sums->merit += TOTAL(plain);
        sums->squared += TOTAL(squared);
        sums->merit_log_merit += TOTAL(logged);
    }
}

void BK_TIERED(bk_score_block)(const bk_ranking_pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    (void)task;
    reals to_best[BLOCK_VECTORS], to_worst[BLOCK_VECTORS];
    int64_t n_vectors = (n_rows + LANES - 1) / LANES, end = first_row + n_rows;
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        const bk_criterion criterion = job->criteria[c];
        const scale by = scale_of(&criterion);
        double weight = job->weights[c], highest = MERIT(by, criterion.best), lowest = MERIT(by, criterion.worst);
        for (int64_t i = 0; i < n_vectors; i++) {
            reals values = load_rows(&criterion, first_row + i * LANES, end), merits = MERIT(by, values);
            reals below_best = weight * (highest - merits), above_worst = weight * (merits - lowest);
            to_best[i] = c ? to_best[i] + below_best * below_best : below_best * below_best;
            to_worst[i] = c ? to_worst[i] + above_worst * above_worst : above_worst * above_worst;
        }
    }
    /* As D-^2 / (D-^2 + D+ D-), closeness takes one root instead of two. */
    const double *best = (const double *)to_best, *worst = (const double *)to_worst;
    double *closeness = job->closeness + first_row;
    for (uint32_t i = 0; i < n_rows; i++) closeness[i] = worst[i] / (worst[i] + sqrt(worst[i] * best[i]));
    for (uint32_t i = 0; i < n_rows; i++)
        if (BK_UNLIKELY(worst[i] == 0)) closeness[i] = best[i] > 0 ? 0 : 0.5;
}
