#include <math.h>

#include "base/memory.h"
#include "base/tasks.h"
#include "results/index.h"
#include "rules/sides.h"

enum { RULES_PER_TASK = 4096, NANOSECONDS_PER_RULE = 40 };

typedef struct selection {
    const bk_lists *antecedents, *consequents;
    const double *scores;
    bk_lists itemsets; /* one for each rule */
    bk_index index;
    uint32_t *leaders; /* for each rule, the first rule of its itemset */
} selection;

static uint64_t end_of_task(const selection *job, uint64_t task) {
    return BK_MIN((task + 1) * RULES_PER_TASK, job->itemsets.n_rows);
}

static uint32_t code_or_last(const bk_lists *side, int64_t at, int64_t end) {
    return at < end ? bk_code_at(side->codes, side->code_width, (uint64_t)at) : UINT32_MAX;
}

static void merge_sides(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const selection *job = state;
    const bk_lists left = *job->antecedents, right = *job->consequents, out = job->itemsets;
    for (uint64_t rule = task * RULES_PER_TASK; rule < end_of_task(job, task); rule++) {
        int64_t i = left.offsets[rule], j = right.offsets[rule];
        int64_t left_end = left.offsets[rule + 1], right_end = right.offsets[rule + 1];
        int64_t at = i + j - left.offsets[0] - right.offsets[0];
        for (; i < left_end || j < right_end; at++) {
            uint32_t a = code_or_last(&left, i, left_end), b = code_or_last(&right, j, right_end);
            bk_set_code(out.codes, out.code_width, (uint64_t)at, BK_MIN(a, b));
            i += a < b;
            j += a >= b;
        }
        out.offsets[rule + 1] = at;
    }
}

static void find_leaders(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const selection *job = state;
    for (uint64_t rule = task * RULES_PER_TASK; rule < end_of_task(job, task); rule++)
        job->leaders[rule] = bk_index_first_equal(&job->index, rule);
}

static bool beats(const selection *job, uint32_t rule, uint32_t rival) {
    double score = job->scores[rule], other = job->scores[rival];
    if (isnan(score) != isnan(other)) return isnan(other);
    if (score > other || score < other) return score > other;
    const bk_lists *side = job->consequents;
    uint32_t size = bk_row_size(side, rule);
    if (size != bk_row_size(side, rival)) return size < bk_row_size(side, rival);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t item = bk_code_at(side->codes, side->code_width, (uint64_t)side->offsets[rule] + i);
        uint32_t rival_item = bk_code_at(side->codes, side->code_width, (uint64_t)side->offsets[rival] + i);
        if (item != rival_item) return item < rival_item;
    }
    return false;
}

/* Once a leader has had its turn, its own entry holds the best rule of its itemset so far. */
static bool keep_best(bk_context *context, const selection *job, uint8_t *kept) {
    for (uint32_t rule = 0; rule < job->itemsets.n_rows; rule++) {
        uint32_t *best = &job->leaders[job->leaders[rule]];
        kept[rule] = *best == rule;
        if (!kept[rule] && beats(job, rule, *best)) {
            kept[*best] = 0;
            kept[ *best = rule] = 1;
        }
        if (rule % RULES_PER_TASK == 0 && !bk_poll(context)) return false;
    }
    return true;
}

static uint64_t n_codes_of(const bk_lists *lists) {
    return (uint64_t)(lists->offsets[lists->n_rows] - lists->offsets[0]);
}

static bool select_best(bk_context *context, selection *job, uint8_t *kept) {
    uint64_t n_rules = job->antecedents->n_rows, n_tasks = (n_rules + RULES_PER_TASK - 1) / RULES_PER_TASK, n_items;
    uint32_t longest, n_workers = bk_workers_for(context, (double)n_rules * NANOSECONDS_PER_RULE);
    bk_phase(context, "select", 0);
    return bk_check_sides(context, job->antecedents, job->consequents, &longest, &n_items) &&
           bk_lists_alloc(context, n_rules, n_codes_of(job->antecedents) + n_codes_of(job->consequents),
                          bk_code_width((uint32_t)n_items), &job->itemsets) &&
           bk_run_tasks(context, n_workers, n_tasks, merge_sides, job) &&
           bk_index_build(context, &job->itemsets, &job->index) &&
           (job->leaders = BK_NEW(context, uint32_t, n_rules)) &&
           bk_run_tasks(context, n_workers, n_tasks, find_leaders, job) && keep_best(context, job, kept);
}

bk_status bk_select_best_per_itemset(bk_context *context, const bk_lists *antecedents, const bk_lists *consequents,
                                     const double *scores, uint8_t *kept) {
    bk_job_begin(context);
    select_best(context, &(selection){.antecedents = antecedents, .consequents = consequents, .scores = scores}, kept);
    return bk_job_end(context);
}
