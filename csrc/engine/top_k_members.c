/* The members of a family tie on count and may number 2**60, so they are made in sort order and only while they
 * can still enter. */
#include <string.h>

#include "data/lists.h"
#include "data/sort.h"
#include "engine/top_k.h"
#include "engine/top_k_choices.h"

enum { WORK_PER_STEP = 40, MANY_FREE = 20 };

bool bk_top_step(bk_top_worker *worker) {
    bk_top_search *search = worker->search;
    if (!bk_pace(&worker->pacer, WORK_PER_STEP)) return false;
    if (worker->pacer.work - worker->work_before_family > search->patience)
        bk_raise_to(&search->floor, worker->pattern->count + 1);
    return worker->pattern->count >= atomic_load_explicit(&search->floor, memory_order_relaxed);
}

static const uint32_t *sorted_copy(uint32_t *out, const uint32_t *items, uint32_t n_items) {
    if (n_items) memcpy(out, items, n_items * sizeof *out);
    bk_sort_codes(out, n_items);
    return out;
}

static void spell_out(bk_pattern *pattern, const bk_family *family, const bk_choices *choices) {
    pattern->n_items = bk_choices_merge(choices, family->free, family->base, family->n_base, pattern->items);
    pattern->n_consequent = 0;
}

/* Asks about every member that starts with the current picks. */
static bool may_give(bk_top_worker *worker, const bk_family *family, const bk_choices *choices) {
    const bk_top_judge *judge = worker->search->judge;
    if (!judge) return true;
    bk_pattern *pattern = worker->pattern;
    spell_out(pattern, family, choices);
    uint32_t open = bk_choices_open(choices);
    bk_family rest = {pattern->items, family->free + open, pattern->n_items, family->n_free - open, family->count};
    return judge->may_give(judge->state, worker, &rest);
}

/* Each of these two returns whether later members are still worth making. */
static bool offer_member(bk_top_worker *worker) {
    bk_top_search *search = worker->search;
    if (!search->judge) return bk_best_offer(&search->best, &worker->pending, worker->pattern);
    if (!bk_best_admits(&search->best, worker->pattern)) return false;
    search->judge->offer(search->judge->state, worker);
    return true;
}

static bool offer_members(bk_top_worker *worker, const bk_family *family, uint32_t n_picks) {
    bk_choices choices = bk_choices_start(worker->picks, family->n_free, n_picks);
    bool extend;
    do {
        if (!bk_top_step(worker)) return false;
        if (!bk_choices_complete(&choices)) {
            extend = !bk_choices_skipped(&choices) || may_give(worker, family, &choices);
            continue;
        }
        extend = false;
        spell_out(worker->pattern, family, &choices);
        if (!offer_member(worker)) return false;
    } while (bk_choices_next(&choices, extend));
    return true;
}

uint64_t bk_top_count_members(const bk_query *query, const bk_family *family, uint64_t most) {
    uint32_t n_base = family->n_base, n_free = family->n_free;
    uint32_t largest = BK_MIN(n_base + n_free, query->max_size ? query->max_size : UINT32_MAX);
    double total = 0;
    for (uint32_t size = BK_MAX(n_base, query->min_size); size <= largest && total < (double)most; size++) {
        double ways = 1;
        for (uint32_t i = 0; i < BK_MIN(size - n_base, n_base + n_free - size) && ways < (double)most; i++)
            ways = ways * (n_free - i) / (i + 1);
        total += ways;
    }
    return total < (double)most ? (uint64_t)total : most;
}

/* Refuses at once a k that this family alone would fill past the memory limit. */
static bool may_fit(const bk_top_search *search, const bk_family *family) {
    if (search->judge || family->n_free < MANY_FREE || bk_best_least_count(&search->best)) return true;
    double n_members = (double)bk_top_count_members(&search->query, family, search->top.k);
    return bk_would_fit(search->context, n_members * (sizeof(bk_best_entry) + sizeof(bk_pattern)));
}

void bk_top_offer_family(bk_top_worker *worker, const bk_family *found) {
    bk_top_search *search = worker->search;
    uint32_t n_base = found->n_base, smallest = BK_MAX(n_base, search->query.min_size);
    uint32_t largest = BK_MIN(n_base + found->n_free, search->query.max_size ? search->query.max_size : UINT32_MAX);
    if (smallest > largest || !bk_best_may_admit(&search->best, found->count, smallest)) return;
    if (!may_fit(search, found)) return;

    bk_family family = {sorted_copy(worker->base, found->base, n_base),
                        sorted_copy(worker->free, found->free, found->n_free), n_base, found->n_free, found->count};
    worker->pattern->count = family.count;
    worker->work_before_family = worker->pacer.work;
    bk_choices none = bk_choices_start(worker->picks, family.n_free, 0);
    if (family.n_free > 1 && !may_give(worker, &family, &none)) return;
    for (uint32_t size = smallest; size <= largest && offer_members(worker, &family, size - n_base); size++) {}
}
