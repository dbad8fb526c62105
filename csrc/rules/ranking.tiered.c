/* Four rows at a time on every tier, so that all of them add in the same order and round alike. */
#include "rules/ranking.h"

/* No vector is passed to a function that is not inlined. */
#pragma GCC diagnostic ignored "-Wpsabi"

enum { LANES = 4, BLOCK_VECTORS = BK_BLOCK_ROWS / LANES };

typedef double reals __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t words __attribute__((vector_size(LANES * sizeof(double))));

/* Returns the number of vectors. Lanes past the last row repeat it. */
BK_INLINE uint32_t load_block(const bk_criterion *criterion, uint64_t first_row, uint32_t n_rows, reals *values) {
    int64_t stride = criterion->stride, more = (n_rows - 1) % LANES;
    const double *at = criterion->values + (int64_t)first_row * stride;
    uint32_t last = (n_rows - 1) / LANES;
    for (uint32_t i = 0; i < last; i++, at += LANES * stride)
        values[i] = (reals){at[0], at[stride], at[2 * stride], at[3 * stride]};
    values[last] = (reals){at[0], at[BK_MIN(1, more) * stride], at[BK_MIN(2, more) * stride], at[more * stride]};
    return last + 1;
}

/* In a row-major matrix only the first criterion would wait for memory, and with no work to do meanwhile. So each one
 * fetches its share of the next block, a step for each vector. The addresses may be past the matrix. */
typedef struct lookahead {
    uintptr_t address, step;
} lookahead;

BK_INLINE lookahead next_share(const bk_ranking_pass *job, uint32_t c, uint64_t first_row) {
    int64_t row_bytes = job->criteria[c].stride * (int64_t)sizeof(double), step = LANES * row_bytes / job->n_criteria;
    int64_t start = (int64_t)(first_row + BK_BLOCK_ROWS) * row_bytes + c * BLOCK_VECTORS * step;
    return (lookahead){(uintptr_t)job->criteria[c].values + (uintptr_t)start, (uintptr_t)step};
}

BK_INLINE void fetch(lookahead *ahead) {
    __builtin_prefetch((const void *)ahead->address);
    ahead->address += ahead->step;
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

/* The usual scale needs only a multiplication. */
BK_INLINE void make_merits(scale by, reals *values, uint32_t n_vectors) {
    if (!by.reciprocal && by.origin == 0 && by.base == 0)
        for (uint32_t i = 0; i < n_vectors; i++) values[i] *= by.factor;
    else
        for (uint32_t i = 0; i < n_vectors; i++) values[i] = MERIT(by, values[i]);
}

#define TOTAL(lanes) (((lanes)[0] + (lanes)[1]) + ((lanes)[2] + (lanes)[3]))

/* After a few blocks hardly any has a new extreme. */
BK_INLINE void cover_block(bk_range *range, const reals *values, uint32_t n_vectors) {
    bk_range found = *range;
    words inside = ~(words){0};
    for (uint32_t i = 0; i < n_vectors; i++)
        inside &= (words)((values[i] >= found.lowest) & (values[i] <= found.highest));
    if (inside[0] & inside[1] & inside[2] & inside[3]) return;
    for (uint32_t row = 0; row < n_vectors * LANES; row++) {
        double value = values[row / LANES][row % LANES];
        bk_widen_range(&found, value, BK_UNLIKELY(isnan(value)) ? INFINITY : value);
    }
    *range = found;
}

void BK_TIERED(bk_measure_block)(const bk_ranking_pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    reals values[BLOCK_VECTORS];
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        uint32_t n_vectors = load_block(&job->criteria[c], first_row, n_rows, values);
        lookahead ahead = next_share(job, c, first_row);
        for (uint32_t i = 0; i < n_vectors; i++) fetch(&ahead);
        cover_block(&job->parts[task * job->n_criteria + c].range, values, n_vectors);
    }
}

/* The C library's log is a call per value, which would be most of the ranking's time. Here, with x = 2^e * m and m near
 * 1, log x = e log 2 + 2 atanh(s) for s = (m - 1) / (m + 1). The error is about 1e-15 of the result, and zero gives a
 * finite value, so 0 * log 0 is 0. */
typedef struct log_parts {
    reals exponent, s;
} log_parts;

BK_INLINE void split_log(const reals *x, log_parts *parts) {
    const uint64_t ONE = 0x3ff0000000000000, ROOT_OF_HALF = 0x3fe6a09e667f3bcd, TWO_TO_52 = 0x4330000000000000;
    words bits = (words)*x, biased_exponent = (bits + (ONE - ROOT_OF_HALF)) >> 52;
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
    reals merits[BLOCK_VECTORS];
    log_parts parts[BLOCK_VECTORS];
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        const scale by = scale_of(&job->criteria[c]);
        uint32_t n_vectors = load_block(&job->criteria[c], first_row, n_rows, merits);
        lookahead ahead = next_share(job, c, first_row);
        reals plain = {0}, squared = {0}, logged = {0};
        bk_merit_sums *sums = &job->parts[task * job->n_criteria + c];
        cover_block(&sums->range, merits, n_vectors);
        make_merits(by, merits, n_vectors);
        for (uint32_t row = n_rows; row < n_vectors * LANES; row++) merits[row / LANES][row % LANES] = 0;
        for (uint32_t i = 0; i < n_vectors; i++) {
            split_log(&merits[i], &parts[i]);
            plain += merits[i];
            squared += merits[i] * merits[i];
        }
        for (uint32_t i = 0; i < n_vectors; i++) {
            fetch(&ahead);
            logged += merits[i] * finish_log(&parts[i]);
        }
        sums->merit += TOTAL(plain);
        sums->squared += TOTAL(squared);
        sums->merit_log_merit += TOTAL(logged);
    }
}

void BK_TIERED(bk_score_block)(const bk_ranking_pass *job, uint64_t task, uint64_t first_row, uint32_t n_rows) {
    (void)task;
    reals values[BLOCK_VECTORS], to_best[BLOCK_VECTORS] = {0}, to_worst[BLOCK_VECTORS] = {0};
    for (uint32_t c = 0; c < job->n_criteria; c++) {
        const bk_criterion criterion = job->criteria[c];
        const scale by = scale_of(&criterion);
        uint32_t n_vectors = load_block(&criterion, first_row, n_rows, values);
        lookahead ahead = next_share(job, c, first_row);
        double weight = job->weights[c], highest = MERIT(by, criterion.best), lowest = MERIT(by, criterion.worst);
        make_merits(by, values, n_vectors);
        for (uint32_t i = 0; i < n_vectors; i++) {
            fetch(&ahead);
            reals below_best = weight * (highest - values[i]), above_worst = weight * (values[i] - lowest);
            to_best[i] += below_best * below_best;
            to_worst[i] += above_worst * above_worst;
        }
    }
    /* As D-^2 / (D-^2 + D+ D-), closeness takes one root instead of two. */
    const double *best = (const double *)to_best, *worst = (const double *)to_worst;
    double *closeness = job->closeness + first_row;
    for (uint32_t i = 0; i < n_rows; i++) closeness[i] = worst[i] / (worst[i] + sqrt(worst[i] * best[i]));
    for (uint32_t i = 0; i < n_rows; i++)
        if (BK_UNLIKELY(worst[i] == 0)) closeness[i] = best[i] > 0 ? 0 : 0.5;
}
