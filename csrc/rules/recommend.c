/* Matching baskets against the index of rules/recommender.h. */
#include "base/memory.h"
#include "base/pacer.h"
#include "base/tasks.h"
#include "data/lists.h"
#include "data/sort.h"
#include "rules/recommender.h"

enum { TASK_BASKETS = 256, NANOSECONDS_PER_BASKET = 2000 };

#define RULED_OUT UINT32_MAX

typedef struct sibling_range {
    uint32_t next, end;
} sibling_range;

/* One worker's state. It is clean between baskets. */
typedef struct matcher {
    _Alignas(64) const bk_offer_node *nodes;
    uint8_t *in_basket; /* by trigger */
    uint32_t *places;   /* by slot: its place in the heap, 0 for none, or RULED_OUT */
    uint64_t *heap;     /* offer << 32 | slot, from place 1, with the worst on top */
    uint32_t n_found, k;
    uint32_t bound; /* only an offer below this can still be among the k best */
    sibling_range *stack;
    bk_pacer pacer;
} matcher;

typedef struct matching {
    bk_context *context;
    const bk_recommender *index;
    const bk_lists *baskets, *settled;
    uint32_t task_baskets;
    matcher *matchers;
    uint32_t **offers_of_task;
    bk_recommendations result; /* offsets hold sizes until the tasks are done */
} matching;

static void put(matcher *match, uint32_t place, uint64_t entry) {
    match->heap[place] = entry;
    match->places[(uint32_t)entry] = place;
}

/* `offer` beats both the bound and any offer that its slot has. */
static void keep_offer(matcher *match, uint32_t slot, uint32_t offer) {
    uint64_t entry = (uint64_t)offer << 32 | slot, *heap = match->heap;
    uint32_t place = match->places[slot];
    if (!place && match->n_found < match->k) {
        for (place = ++match->n_found; place > 1 && heap[place / 2] < entry; place /= 2)
            put(match, place, heap[place / 2]);
    } else {
        if (!place) {
            match->places[(uint32_t)heap[1]] = 0;
            place = 1;
        }
        for (uint32_t child; (child = 2 * place) <= match->n_found; place = child) {
            child += child < match->n_found && heap[child + 1] > heap[child];
            if (heap[child] < entry) break;
            put(match, place, heap[child]);
        }
    }
    put(match, place, entry);
    if (match->n_found == match->k) match->bound = (uint32_t)(heap[1] >> 32);
}

/* The best offer at or beneath `top` that fires, if it is below `limit`; otherwise `limit`. */
static uint32_t best_firing(matcher *match, const bk_offer_node *top, uint32_t limit) {
    const bk_offer_node *nodes = match->nodes;
    const uint8_t *in_basket = match->in_basket;
    sibling_range *stack = match->stack, range = {top->first_child, top->end_child};
    uint64_t steps = 0;
    limit = BK_MIN(limit, top->offer);
    for (uint32_t depth = 0;; range = stack[--depth]) {
        while (range.next < range.end && nodes[range.next].best_offer < limit) {
            const bk_offer_node *node = &nodes[range.next++];
            steps++;
            if (!in_basket[node->key]) continue;
            limit = BK_MIN(limit, node->offer);
            stack[depth++] = range;
            range = (sibling_range){node->first_child, node->end_child};
        }
        if (!depth) break;
    }
    match->pacer.work += steps;
    return limit;
}

static void search_trigger(matcher *match, uint32_t trigger) {
    const bk_offer_node *node = match->nodes + match->nodes[trigger].first_child;
    const bk_offer_node *end = match->nodes + match->nodes[trigger].end_child;
    for (; node < end && node->best_offer < match->bound; node++) {
        uint32_t place = match->places[node->key];
        match->pacer.work++;
        if (place == RULED_OUT) continue;
        uint32_t limit = place ? (uint32_t)(match->heap[place] >> 32) : match->bound;
        if (node->best_offer >= limit) continue;
        uint32_t offer = best_firing(match, node, limit);
        if (offer < limit) keep_offer(match, node->key, offer);
    }
}

/* Sets or clears the marks of one row. Its items fire rules only if `present`. */
static bool mark_row(matching *job, matcher *match, const bk_lists *lists, uint64_t row, bool present, bool set) {
    for (int64_t at = lists->offsets[row]; at < lists->offsets[row + 1]; at++) {
        uint32_t item = bk_code_at(lists->codes, lists->code_width, at);
        if (item >= job->index->n_items) return bk_fail(job->context, BK_INVALID, "item %u is unknown", item);
        match->places[job->index->slot_of_item[item]] = set ? RULED_OUT : 0;
        if (present) match->in_basket[job->index->trigger_of_item[item]] = set;
    }
    return true;
}

static bool mark_basket(matching *job, matcher *match, uint64_t basket, bool set) {
    return mark_row(job, match, job->baskets, basket, true, set) &&
           (!job->settled || mark_row(job, match, job->settled, basket, false, set));
}

/* Leaves the basket's offers in the heap, best first. */
static bool match_basket(matching *job, matcher *match, uint64_t basket) {
    const bk_lists *baskets = job->baskets;
    match->n_found = 0;
    match->bound = match->k ? BK_NO_OFFER : 0;
    if (!mark_basket(job, match, basket, true)) return false;
    for (int64_t at = baskets->offsets[basket]; at < baskets->offsets[basket + 1]; at++) {
        search_trigger(match, job->index->trigger_of_item[bk_code_at(baskets->codes, baskets->code_width, at)]);
        if (!bk_pace(&match->pacer, 1)) return false;
    }
    for (uint32_t place = 1; place <= match->n_found; place++) match->places[(uint32_t)match->heap[place]] = 0;
    bk_sort_keys(match->heap + 1, match->n_found);
    return mark_basket(job, match, basket, false);
}

static void match_task(void *state, uint64_t task, uint32_t worker) {
    matching *job = state;
    matcher *match = &job->matchers[worker];
    uint64_t first = task * job->task_baskets, end = BK_MIN(first + job->task_baskets, job->baskets->n_rows);
    uint32_t *offers = NULL;
    for (uint64_t basket = first, n_offers = 0; basket < end && match_basket(job, match, basket); basket++) {
        /* Room for one more per remaining basket saves the first few doublings. */
        offers = bk_grow(job->context, offers, n_offers + match->n_found + (end - basket), sizeof *offers);
        if (!offers) return;
        for (uint32_t place = 1; place <= match->n_found; place++)
            offers[n_offers++] = (uint32_t)(match->heap[place] >> 32);
        job->result.items.offsets[basket + 1] = match->n_found;
    }
    job->offers_of_task[task] = offers;
}

static void copy_task(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    matching *job = state;
    const bk_lists *items = &job->result.items;
    const uint32_t *offer = job->offers_of_task[task];
    int64_t end = items->offsets[BK_MIN((task + 1) * job->task_baskets, items->n_rows)];
    for (int64_t at = items->offsets[task * job->task_baskets]; at < end; at++, offer++) {
        bk_set_code(items->codes, items->code_width, at, job->index->offered_items[*offer]);
        job->result.rows[at] = job->index->offering_rows[*offer];
    }
}

static bool make_matchers(matching *job, uint32_t n_workers, uint32_t k) {
    const bk_recommender *index = job->index;
    job->matchers = BK_NEW(job->context, matcher, n_workers);
    k = BK_MIN(k, index->n_slots - 1);
    for (uint32_t worker = 0; worker < n_workers && bk_running(job->context); worker++)
        job->matchers[worker] = (matcher){
            .nodes = index->nodes,
            .in_basket = BK_NEW_ZEROED(job->context, uint8_t, index->n_triggers),
            .places = BK_NEW_ZEROED(job->context, uint32_t, index->n_slots),
            .heap = BK_NEW(job->context, uint64_t, k + 1),
            .k = k,
            .stack = BK_NEW(job->context, sibling_range, index->longest_antecedent),
            .pacer = {.context = job->context},
        };
    return bk_running(job->context);
}

static bool match_all(matching *job, uint32_t k) {
    bk_context *context = job->context;
    uint64_t n_baskets = job->baskets->n_rows, n_tasks = (n_baskets + job->task_baskets - 1) / job->task_baskets;
    uint32_t n_workers = bk_workers_for(context, (double)n_baskets * NANOSECONDS_PER_BASKET);
    bk_lists *items = &job->result.items;
    *items = (bk_lists){n_baskets, BK_NEW(context, int64_t, n_baskets + 1), NULL, bk_code_width(job->index->n_items)};
    job->offers_of_task = BK_NEW(context, uint32_t *, n_tasks);
    bk_phase(context, "matching", 2 * n_tasks);
    if (!make_matchers(job, n_workers, k) || !bk_run_tasks(context, n_workers, n_tasks, match_task, job)) return false;

    items->offsets[0] = 0;
    for (uint64_t basket = 0; basket < n_baskets; basket++) items->offsets[basket + 1] += items->offsets[basket];
    items->codes = bk_alloc(context, items->offsets[n_baskets], items->code_width);
    job->result.rows = BK_NEW(context, int64_t, items->offsets[n_baskets]);
    return bk_running(context) && bk_run_tasks(context, n_workers, n_tasks, copy_task, job);
}

bk_status bk_recommend(bk_context *context, const bk_recommender *recommender, const bk_lists *baskets,
                       const bk_lists *settled, uint32_t k, bk_recommendations *out) {
    bk_job_begin(context);
    matching job = {context, recommender, baskets, settled,
                    .task_baskets = context->settings.always_split ? 1 : TASK_BASKETS};
    uint32_t longest;
    if (settled && settled->n_rows != baskets->n_rows)
        bk_fail(context, BK_INVALID, "settled must have one row per basket");
    else if (bk_lists_check_offsets(context, baskets, &longest) &&
             (!settled || bk_lists_check_offsets(context, settled, &longest)) && match_all(&job, k)) {
        bk_lists_keep(&job.result.items);
        bk_keep(job.result.rows);
    }
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? job.result : (bk_recommendations){0};
    return status;
}

void bk_recommendations_release(bk_recommendations *recommendations) {
    bk_lists_release(&recommendations->items);
    bk_release(recommendations->rows);
    recommendations->rows = NULL;
}
