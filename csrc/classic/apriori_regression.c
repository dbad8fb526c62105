/* The improved Apriori with regression pruning, which is approximate. For a candidate P+a+b, where a and b are its
 * last items in the join order, x = n(Pa) n(Pb) / n(P). Each level fits count = intercept + slope x, and the next
 * skips the candidates whose prediction stays below the threshold by more than z standard errors. */
#include <math.h>
#include <string.h>

#include "classic/apriori_trim.h"

enum { FEWEST_POINTS = 10 };

/* A prediction that lies on the threshold must not be lost to rounding. */
static const double ROUNDING = 1e-9;

/* Sums about the first point, which keeps them small and makes a constant x give exactly zero. */
typedef struct moments {
    _Alignas(64) double n;
    double x0, y0, x, y, xx, xy, yy;
} moments;

typedef struct regression {
    bk_trimmer trimmer;
    uint32_t *order; /* per rank */
    moments *parts;  /* per task */
    bool fitted;
    double intercept, slope, sigma;
} regression;

static double *estimates(const bk_levels *levels, bk_worker *worker, const bk_batch *batch) {
    const uint32_t *order = ((const regression *)levels->method)->order;
    double *x = BK_TAKE(&worker->arena, double, batch->n);
    if (!x) return NULL;
    uint32_t n_places = batch->size - 1, last = 0, second = BK_NONE;
    for (uint32_t place = 1; place < n_places; place++) {
        if (order[batch->path[place]] > order[batch->path[last]]) {
            second = last;
            last = place;
        } else if (second == BK_NONE || order[batch->path[place]] > order[batch->path[second]]) {
            second = place;
        }
    }
    const bk_level *level = &levels->levels[n_places];
    size_t parent = bk_batch_parent(batch);
    double share = (double)level->counts[parent] / level[-1].counts[level->subsets[parent * n_places + last]];
    for (uint32_t i = 0; i < batch->n; i++) {
        uint32_t pick = batch->picks[i];
        size_t without_last = bk_batch_subset(batch, pick, last);
        if (second == BK_NONE || order[batch->sibling_ranks[pick]] > order[batch->path[second]]) {
            x[i] = share * level->counts[without_last];
        } else {
            uint32_t without_both = level->subsets[without_last * n_places + second - (second > last)];
            x[i] = (double)level->counts[bk_batch_subset(batch, pick, second)] / level[-1].counts[without_both] *
                   level->counts[without_last];
        }
    }
    return x;
}

static void audit(bk_levels *levels, bk_worker *worker, bk_batch *batch, const double *predicted, double least) {
    size_t n = batch->n;
    double *reals = BK_TAKE(&worker->arena, double, 2 * n);
    if (!reals) return;
    for (size_t i = 0; i < n; i++) {
        reals[i] = predicted[i];
        reals[n + i] = !(predicted[i] < least);
    }
    bk_bitsets_count(levels, worker, batch);
    bk_trace(levels->run, (bk_trace_row){"audit", batch->size, NULL, batch->counts, reals, 0, n, 2 * n});
}

static void filter(bk_levels *levels, bk_worker *worker, bk_batch *batch) {
    const regression *self = levels->method;
    bk_run *run = levels->run;
    double *predicted = estimates(levels, worker, batch);
    if (!predicted) return;
    for (uint32_t i = 0; i < batch->n; i++) predicted[i] = self->intercept + self->slope * predicted[i];
    double least = run->min_count * (1 - ROUNDING) - run->method->z * self->sigma;
    if (run->method->audit) audit(levels, worker, batch, predicted, least);
    uint32_t n_left = 0;
    for (uint32_t i = 0; i < batch->n; i++) {
        batch->picks[n_left] = batch->picks[i];
        n_left += !(predicted[i] < least);
    }
    batch->n = n_left;
}

/* Two values of one column have a count of zero. Fitting them too keeps the column filter from changing the result. */
static bool with_unjoined_pairs(bk_worker *worker, const bk_batch *batch, bk_batch *out) {
    *out = *batch;
    out->n = batch->n_siblings;
    if (!(out->picks = BK_TAKE(&worker->arena, uint32_t, 2 * (size_t)out->n))) return false;
    out->counts = memset(out->picks + out->n, 0, out->n * sizeof(uint32_t));
    for (uint32_t pick = 0; pick < out->n; pick++) out->picks[pick] = pick;
    for (uint32_t i = 0; i < batch->n; i++) out->counts[batch->picks[i]] = batch->counts[i];
    return true;
}

static void count_and_observe(bk_levels *levels, bk_worker *worker, bk_batch *batch) {
    bk_bitsets_count(levels, worker, batch);
    bk_batch all;
    if (batch->size == 2 && batch->n < batch->n_siblings) {
        if (!with_unjoined_pairs(worker, batch, &all)) return;
        batch = &all;
    }
    const double *estimate = estimates(levels, worker, batch);
    if (!estimate || !bk_running(worker->context)) return;
    moments *part = &((regression *)levels->method)->parts[batch->task], sums = *part;
    if (sums.n == 0) sums = (moments){.x0 = estimate[0], .y0 = batch->counts[0]};
    for (uint32_t i = 0; i < batch->n; i++) {
        double x = estimate[i] - sums.x0, y = batch->counts[i] - sums.y0;
        sums.x += x;
        sums.y += y;
        sums.xx += x * x;
        sums.xy += x * y;
        sums.yy += y * y;
    }
    sums.n += batch->n;
    *part = sums;
}

static bool fit(bk_levels *levels) {
    regression *self = levels->method;
    double n = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (const moments *part = self->parts; part < self->parts + BK_MAX_JOIN_TASKS; part++) {
        if (part->n == 0) continue;
        double dx = part->x0 + part->x / part->n - mean_x, dy = part->y0 + part->y / part->n - mean_y;
        double share = part->n / (n + part->n);
        xx += part->xx - part->x * part->x / part->n + dx * dx * n * share;
        xy += part->xy - part->x * part->y / part->n + dx * dy * n * share;
        yy += part->yy - part->y * part->y / part->n + dy * dy * n * share;
        mean_x += dx * share;
        mean_y += dy * share;
        n += part->n;
    }
    self->fitted = n >= FEWEST_POINTS && sqrt(xx / n) > ROUNDING * mean_x;
    if (!self->fitted) return true;
    self->slope = xy / xx;
    self->intercept = mean_y - self->slope * mean_x;
    self->sigma = sqrt(BK_MAX(yy - self->slope * xy, 0) / (n - 2));
    bk_context *context = levels->run->context;
    bk_record(context, "fit_size", BK_STAT_SERIES, levels->size);
    bk_record(context, "fit_intercept", BK_STAT_SERIES, self->intercept);
    bk_record(context, "fit_slope", BK_STAT_SERIES, self->slope);
    bk_record(context, "fit_sigma", BK_STAT_SERIES, self->sigma);
    return bk_running(context);
}

static bool begin(bk_levels *levels) {
    regression *self = levels->method;
    memset(self->parts, 0, BK_MAX_JOIN_TASKS * sizeof *self->parts);
    levels->hooks.filter = self->fitted ? filter : NULL;
    return bk_trim_and_begin(levels, &self->trimmer);
}

bool bk_apriori_regression(bk_run *run) {
    regression self = {.order = BK_NEW(run->context, uint32_t, run->ranking.n_ranks),
                       .parts = BK_NEW(run->context, moments, BK_MAX_JOIN_TASKS)};
    if (!bk_running(run->context)) return false;
    for (uint32_t rank = 0; rank < run->ranking.n_ranks; rank++) {
        uint32_t item = run->ranking.item_of_rank[rank];
        self.order[rank] = run->method->join_order ? run->method->join_order[item] : item;
    }
    bk_hooks hooks = {.begin = begin, .count = count_and_observe, .finish = fit};
    return bk_run_levels(&(bk_levels){.run = run, .hooks = hooks, .method = &self});
}
