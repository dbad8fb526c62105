/* Top-k rules: the search for top-k itemsets, with a judge that splits each itemset. */
#include <string.h>

#include "data/lists.h"
#include "data/sort.h"
#include "engine/top_k.h"
#include "engine/top_k_choices.h"
#include "rules/generate.h"
#include "rules/records.h"
#include "rules/sides.h"
#include "rules/splitter.h"
#include "rules/thresholds.h"
#include "rules/top_k_focus.h"

/* In estimated nanoseconds for each item of an itemset that is split. */
enum { WORK_PER_ITEM = 60, BASKETS_PER_WORK = 128, SPLITS_PER_ITEM = 8 };

/* A smaller itemset has too few splits to be worth a bound, and the bound of a larger one may take long. */
enum { LIFT_BOUND_FROM = 4, LIFT_BOUND_UP_TO = 64 };

/* One worker's tools. */
typedef struct rule_worker {
    _Alignas(64) bk_top_worker *top;
    const struct rule_judge *judge;
    bk_splitter *splitter;
    uint32_t *kept, *optional, *picks, *items;
    bool probing, found; /* a probe only asks whether there is a rule */
} rule_worker;

typedef struct rule_judge {
    bk_top_search *search;
    const bk_rule_query *query;
    bk_counter *counter;
    rule_worker *workers;
} rule_judge;

static bool take_rule(void *state, const bk_rule *rule) {
    rule_worker *worker = state;
    worker->found = true;
    if (worker->probing) return false;
    bk_pattern *pattern = worker->top->pattern;
    pattern->antecedent_count = rule->antecedent_count;
    pattern->consequent_count = rule->consequent_count;
    pattern->n_consequent = 0;
    for (uint32_t i = 0; i < rule->n_items; i++)
        if (bk_mask_has(rule->in_consequent, i))
            pattern->items[rule->n_items + pattern->n_consequent++] = rule->items[i];
    return bk_best_offer(&worker->top->search->best, &worker->top->pending, pattern);
}

/* A basket that lacks just one item holds the side without that item. So the baskets that lack one are shared out
 * between the sides, whatever the split, and the product of the sides' counts is least for the most uneven shares. */
static bool may_reach_lift(rule_worker *worker, const uint32_t *items, uint32_t n_items, uint32_t count) {
    const bk_rule_query *query = worker->judge->query;
    uint32_t n_baskets = worker->top->search->transactions->n_baskets, n_lacking_one = 0, least_share = UINT32_MAX;
    if (bk_lift(count, count, count, n_baskets) < query->min_lift) return false;
    uint32_t positions[LIFT_BOUND_UP_TO] = {0}, counts_without[LIFT_BOUND_UP_TO];
    for (uint32_t i = 0; i < n_items; i++) positions[i] = i;
    bk_counter_count_without(worker->judge->counter, items, n_items, positions, n_items, UINT32_MAX, counts_without);
    for (uint32_t i = 0; i < n_items; i++) {
        n_lacking_one += counts_without[i] - count;
        least_share = BK_MIN(least_share, counts_without[i] - count);
    }
    return bk_lift(count, count + least_share, count + n_lacking_one - least_share, n_baskets) >= query->min_lift;
}

static bool split(rule_worker *worker, const uint32_t *items, uint32_t n_items, uint32_t count, bool probing) {
    const bk_transactions *transactions = worker->top->search->transactions;
    uint32_t reading = transactions->n_baskets / BASKETS_PER_WORK;
    for (uint32_t i = 0; i < n_items; i++) reading = BK_MIN(reading, transactions->item_counts[items[i]] * 2);
    uint64_t work = n_items > 2 ? (uint64_t)n_items * (WORK_PER_ITEM + reading) : 0;
    worker->top->pacer.work += work;
    const bk_rule_query *query = worker->judge->query;
    if (query->min_lift > 1 && query->max_consequent != 1 && n_items >= LIFT_BOUND_FROM &&
        n_items <= LIFT_BOUND_UP_TO) {
        if (!may_reach_lift(worker, items, n_items, count)) return false;
        /* A low lift does not rule out the larger consequents, so many splits are tried. */
        worker->top->pacer.work += work * SPLITS_PER_ITEM;
    }
    worker->probing = probing;
    worker->found = false;
    bk_split_in_order(worker->splitter, items, n_items, count);
    return worker->found;
}

static void offer_rules(void *state, bk_top_worker *top) {
    rule_judge *judge = state;
    split(&judge->workers[top->index], top->pattern->items, top->pattern->n_items, top->pattern->count, false);
}

/* A free item leaves the count as it is and can only make its side rarer, so adding it to a rule lowers neither
 * confidence nor lift. The largest member therefore answers for all, but for the free items that are allowed only
 * in a consequent and may not all fit there. */
static bool may_give_rules(void *state, bk_top_worker *top, const bk_family *family) {
    rule_judge *judge = state;
    rule_worker *worker = &judge->workers[top->index];
    const uint8_t *sides = judge->query->sides;
    uint32_t room = judge->query->max_consequent, n_kept = family->n_base, n_optional = 0;
    memcpy(worker->kept, family->base, n_kept * sizeof *worker->kept);
    for (uint32_t i = 0; i < family->n_free; i++) {
        uint32_t item = family->free[i];
        if (sides && sides[item] == BK_CONSEQUENT && room)
            worker->optional[n_optional++] = item;
        else if (!sides || sides[item])
            worker->kept[n_kept++] = item;
    }
    bk_sort_codes(worker->kept, n_kept);
    for (uint32_t n_picks = 0; n_picks <= BK_MIN(room, n_optional); n_picks++) {
        bk_choices choices = bk_choices_start(worker->picks, n_optional, n_picks);
        do {
            if (!bk_choices_complete(&choices)) continue;
            if (!bk_top_step(top)) return false;
            uint32_t n_items = bk_choices_merge(&choices, worker->optional, worker->kept, n_kept, worker->items);
            if (split(worker, worker->items, n_items, family->count, true)) return true;
        } while (bk_choices_next(&choices, true));
    }
    return false;
}

static bool prepare_splitters(void *state, uint32_t min_count) {
    rule_judge *judge = state;
    bk_context *context = judge->search->context;
    const bk_transactions *transactions = judge->search->transactions;
    bk_phase(context, "rules", 0);
    bk_counter_free(context, judge->counter);
    if (!(judge->counter = bk_counter_create(context, transactions, min_count))) return false;
    bk_subset_source source = {
        .n_baskets = transactions->n_baskets, .item_counts = transactions->item_counts, .counter = judge->counter};
    for (uint32_t index = 0; index < judge->search->n_workers; index++) {
        rule_worker *worker = &judge->workers[index];
        if (worker->splitter) bk_splitter_free(worker->splitter);
        worker->splitter = bk_splitter_create(context, judge->query, &source, transactions->longest, take_rule, worker);
        if (!worker->splitter) return false;
    }
    return true;
}

static bool equip_workers(rule_judge *judge) {
    bk_top_search *search = judge->search;
    size_t longest = search->transactions->longest;
    judge->workers = BK_NEW(search->context, rule_worker, search->n_workers);
    for (uint32_t index = 0; judge->workers && index < search->n_workers; index++) {
        uint32_t *words = BK_NEW(search->context, uint32_t, 4 * longest);
        if (!words) return false;
        judge->workers[index] = (rule_worker){.top = &search->workers[index],
                                              .judge = judge,
                                              .kept = words,
                                              .optional = words + longest,
                                              .picks = words + 2 * longest,
                                              .items = words + 3 * longest};
    }
    return bk_running(search->context);
}

static void append_sides(const bk_pattern *pattern, uint64_t row, bk_lists *antecedents, bk_lists *consequents) {
    const uint32_t *next = pattern->items + pattern->n_items, *end = next + pattern->n_consequent;
    antecedents->offsets[row + 1] = antecedents->offsets[row];
    consequents->offsets[row + 1] = consequents->offsets[row];
    for (uint32_t i = 0; i < pattern->n_items; i++) {
        bool in_consequent = next < end && *next == pattern->items[i];
        bk_lists *side = in_consequent ? consequents : antecedents;
        bk_set_code(side->codes, side->code_width, (uint64_t)side->offsets[row + 1]++, pattern->items[i]);
        next += in_consequent;
    }
}

static bool write_rules(bk_top_search *search, bk_rules *out) {
    bk_context *context = search->context;
    bk_best *best = &search->best;
    uint32_t width = bk_code_width(search->transactions->n_items);
    uint64_t n_rules = best->n_entries, n_left = 0, n_right = 0;
    for (uint64_t row = 0; row < n_rules; row++) {
        if (!bk_pace(&best->pacer, BK_WORK_PER_ENTRY)) return false;
        const bk_pattern *pattern = bk_best_at(best, row);
        n_left += pattern->n_items - pattern->n_consequent;
        n_right += pattern->n_consequent;
    }
    if (!bk_rules_alloc(context, n_rules, n_left, n_right, width, false, out)) return false;
    for (uint64_t row = 0; row < n_rules; row++) {
        if (!bk_pace(&best->pacer, BK_WORK_PER_ENTRY)) return false;
        const bk_pattern *pattern = bk_best_at(best, row);
        append_sides(pattern, row, &out->antecedents, &out->consequents);
        out->counts[row] = pattern->count;
        out->antecedent_counts[row] = pattern->antecedent_count;
        out->consequent_counts[row] = pattern->consequent_count;
    }
    return true;
}

static bool find_rules(bk_top_search *search, const bk_rule_query *rule_query) {
    rule_judge judge = {.search = search, .query = rule_query};
    bk_top_judge hooks = {&judge, prepare_splitters, may_give_rules, offer_rules};
    search->judge = &hooks;
    search->query.min_size = BK_MAX(search->query.min_size, 2);
    if (!bk_top_exclude_twins(search, rule_query->sides)) return false;
    if (!search->top.among && !bk_focus_on_rules(search, rule_query)) return false;
    return equip_workers(&judge) && bk_top_run(search);
}

bk_status bk_top_rules(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                       const bk_rule_query *rule_query, const bk_top_query *top, bk_rules *out, uint32_t *floor) {
    bk_job_begin(context);
    *out = (bk_rules){0};
    *floor = query->min_count;
    bk_top_search search;
    if (bk_check_rule_query(context, rule_query) && bk_top_open(&search, context, transactions, query, top) &&
        find_rules(&search, rule_query) && write_rules(&search, out))
        *floor = search.floor;
    return bk_job_deliver_rules(context, out);
}
