/* The threshold descends in rounds, so that the search never strays far below the answer, and within a round it
 * rises to the count of the k-th best pattern. Each round takes only the counts that the rounds before it left. */
#include "engine/top_k.h"

#include "base/tasks.h"
#include "data/item_ranks.h"
#include "data/lists.h"

enum {
    /* Of the number of families, from round to round. Each round searches again from the top, which favours few
     * rounds, until the judge costs more than the search and going too far down is the greater waste. */
    FAST_GROWTH = 4,
    SLOW_GROWTH = 2,
    /* A round of this many costs less than the pass over the data that it starts with. */
    CHEAP_ROUND = 4096,
    ROWS_PER_TASK = 256,
    /* In estimated nanoseconds. */
    WORK_PER_FAMILY = 200, /* in the survey and the search together */
    WORK_PER_GENERATOR = 1000,
    WORK_PER_ENTRY = 10,
    PATIENCE = 150000000,
    PATIENCE_PER_ENTRY = 300,
};

static const uint64_t LARGEST_ROUND = (uint64_t)1 << 44;

static bool equip_workers(bk_top_search *search) {
    bk_context *context = search->context;
    size_t longest = search->transactions->longest;
    search->workers = BK_NEW(context, bk_top_worker, search->n_workers);
    for (uint32_t index = 0; search->workers && index < search->n_workers; index++) {
        uint32_t *words = BK_NEW(context, uint32_t, 5 * longest + BK_PATTERN_HEADER);
        if (!words) return false;
        bk_pattern *pattern = (bk_pattern *)(words + 3 * longest);
        *pattern = (bk_pattern){0};
        search->workers[index] = (bk_top_worker){
            search, index, words, words + longest, words + 2 * longest, pattern, .pacer = {.context = context}};
    }
    return bk_running(context);
}

bool bk_top_open(bk_top_search *search, bk_context *context, const bk_transactions *transactions, const bk_query *query,
                 const bk_top_query *top) {
    if (!bk_check_query(context, transactions, query)) return false;
    if (!top->k) return bk_fail(context, BK_INVALID, "k must be at least 1");
    *search = (bk_top_search){.context = context, .transactions = transactions, .query = *query, .top = *top};
    search->query.min_size = BK_MAX(query->min_size, 1);
    search->floor = query->min_count;
    bk_best_init(&search->best, context, top->k);

    search->ceiling = transactions->n_baskets + 1;
    for (uint32_t i = 0; i < query->containing.n_items && !top->among; i++)
        search->ceiling = BK_MIN(search->ceiling, transactions->item_counts[query->containing.items[i]] + 1);

    uint64_t n_entries = (uint64_t)transactions->offsets[transactions->n_baskets];
    search->patience = top->prompt ? PATIENCE + PATIENCE_PER_ENTRY * n_entries : UINT64_MAX;
    double expected = (double)n_entries * WORK_PER_ENTRY + (double)top->k * WORK_PER_FAMILY;
    search->n_workers = bk_workers_for(context, expected);
    return equip_workers(search);
}

static bool prepare(const bk_top_search *search, uint32_t min_count) {
    return !search->judge || search->judge->prepare(search->judge->state, min_count);
}

static void visit(void *state, uint32_t worker, const bk_family *family) {
    bk_top_search *search = state;
    if (family->count >= search->ceiling || family->count < search->visitor.min_count) return;
    bk_top_offer_family(&search->workers[worker], family);
    bk_raise_to(&search->visitor.min_count, BK_MAX(bk_best_least_count(&search->best), search->floor));
}

static bool take_pending(bk_top_search *search) {
    for (uint32_t worker = 0; worker < search->n_workers; worker++)
        bk_best_take_pending(&search->best, &search->workers[worker].pending);
    return bk_running(search->context);
}

static bool search_down_to(bk_top_search *search, uint32_t min_count) {
    if (min_count >= search->ceiling) return true;
    bk_query query = search->query;
    query.min_count = min_count;
    search->visitor = (bk_visitor){visit, search, search->n_workers, min_count};
    if (!prepare(search, min_count) ||
        !bk_search_families(search->context, search->transactions, &query, &search->visitor) || !take_pending(search))
        return false;
    search->ceiling = min_count;
    bk_record(search->context, "thresholds", BK_STAT_SERIES, min_count);
    return true;
}

static uint64_t work_of_searching(const bk_top_search *search, uint64_t n_families) {
    return (uint64_t)search->transactions->offsets[search->transactions->n_baskets] * WORK_PER_ENTRY +
           n_families * (search->query.kind == BK_GENERATORS ? WORK_PER_GENERATOR : WORK_PER_FAMILY);
}

static uint64_t work_of_judging(const bk_top_search *search) {
    uint64_t work = 0;
    for (uint32_t worker = 0; worker < search->n_workers; worker++) work += search->workers[worker].pacer.work;
    return work;
}

static bool is_finished(const bk_top_search *search) {
    return search->ceiling <= search->floor || search->best.n_entries == search->best.k;
}

/* Twice the families that would fill the places left if they yield as those so far did, within the limits of growth. */
static uint64_t next_round_size(const bk_top_search *search, uint64_t last_size, uint64_t n_searched) {
    const bk_best *best = &search->best;
    bool judge_is_cheap = work_of_judging(search) * FAST_GROWTH < work_of_searching(search, n_searched * FAST_GROWTH);
    uint64_t most = BK_MIN(last_size * (judge_is_cheap ? FAST_GROWTH : SLOW_GROWTH), LARGEST_ROUND);
    double enough = 2.0 * (double)n_searched * (double)(best->k - best->n_entries) / (double)(best->n_entries + 1);
    return (uint64_t)BK_MIN(BK_MAX(enough, (double)n_searched / 4 + 1), (double)most);
}

static bool descend(bk_top_search *search) {
    const bk_transactions *transactions = search->transactions;
    bk_ranking ranking;
    if (!bk_rank_items(search->context, transactions->item_counts, transactions->n_items, search->floor, &ranking))
        return false;
    uint64_t k = BK_MIN(search->top.k, UINT32_MAX), n_wanted = k, n_searched = 0;
    if (search->judge) n_wanted = BK_MAX(k / 2, BK_MIN(k * FAST_GROWTH, CHEAP_ROUND));
    for (; !is_finished(search); n_wanted = next_round_size(search, n_wanted, n_searched)) {
        n_searched += n_wanted;
        uint32_t min_count = n_searched <= ranking.n_ranks ? ranking.counts[n_searched - 1] : search->floor;
        if (min_count >= search->ceiling) continue;
        if (search->judge || k > CHEAP_ROUND || search->context->settings.always_split) {
            uint32_t surveyed = bk_top_survey(search, min_count, search->judge ? n_wanted : k);
            if (!surveyed) return false;
            /* The k-th itemset is among those that would have been too many. */
            min_count = search->judge ? surveyed : BK_MAX(min_count, surveyed - 1);
        }
        if (!search_down_to(search, min_count)) return false;
        uint64_t work = work_of_searching(search, n_searched) + work_of_judging(search);
        if (!is_finished(search) && work > search->patience) bk_raise_to(&search->floor, search->ceiling);
    }
    return true;
}

static void offer_rows(void *state, uint64_t task, uint32_t index) {
    bk_top_search *search = state;
    bk_top_worker *worker = &search->workers[index];
    const bk_itemsets *among = search->top.among;
    const bk_transactions *transactions = search->transactions;
    for (uint64_t row = task * ROWS_PER_TASK; row < BK_MIN((task + 1) * ROWS_PER_TASK, among->items.n_rows); row++) {
        int64_t count = among->counts[row];
        if (count < search->floor) continue;
        uint32_t *items = worker->pattern->items, size = bk_row_size(&among->items, row);
        bool valid = size <= transactions->longest;
        if (valid) bk_read_row(&among->items, row, items);
        for (uint32_t i = 0; valid && i < size; i++)
            valid = items[i] < transactions->n_items && transactions->item_counts[items[i]] >= count;
        if (!valid) {
            bk_fail(search->context, BK_INVALID, "an itemset does not belong to these baskets");
            return;
        }
        bk_top_offer_family(worker, &(bk_family){.base = items, .n_base = size, .count = (uint32_t)count});
    }
}

static bool choose_among_given(bk_top_search *search) {
    const bk_itemsets *among = search->top.among;
    uint32_t longest;
    int64_t least = UINT32_MAX;
    if (!bk_lists_check_offsets(search->context, &among->items, &longest)) return false;
    for (uint64_t row = 0; row < among->items.n_rows; row++) least = BK_MIN(least, among->counts[row]);
    uint64_t n_tasks = (among->items.n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    bk_phase(search->context, "select", n_tasks);
    return prepare(search, (uint32_t)BK_MAX(least, search->floor)) &&
           bk_run_tasks(search->context, search->n_workers, n_tasks, offer_rows, search) && take_pending(search);
}

bool bk_top_run(bk_top_search *search) {
    bool found = search->top.among                  ? choose_among_given(search)
                 : search->query.kind == BK_MAXIMAL ? search_down_to(search, search->floor)
                                                    : descend(search);
    if (!found || !bk_running(search->context)) return false;
    bk_phase(search->context, "select", 0);
    return bk_best_sort(&search->best, search->floor);
}
