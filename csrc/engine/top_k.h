/* The search for the k best patterns, for use inside a job. */
#ifndef BK_ENGINE_TOP_K_H
#define BK_ENGINE_TOP_K_H

#include "engine/engine.h"
#include "engine/top_k_best.h"

typedef struct bk_top_search bk_top_search;

/* Each array has room for the longest basket. */
typedef struct bk_top_worker {
    _Alignas(64) bk_top_search *search;
    uint32_t index;
    uint32_t *base, *free, *picks;
    bk_pattern *pattern;
    bk_pacer pacer; /* its work is in estimated nanoseconds, the same on every machine */
    uint64_t work_before_family;
    bk_pending pending;
} bk_top_worker;

/* Takes the place of offering each itemset itself. */
typedef struct bk_top_judge {
    void *state;
    /* Comes before any itemset of a count from `min_count`. */
    bool (*prepare)(void *state, uint32_t min_count);
    /* False if no member of the family, whose items ascend, can give a pattern. */
    bool (*may_give)(void *state, bk_top_worker *worker, const bk_family *family);
    /* Offers the patterns of the itemset in worker->pattern. */
    void (*offer)(void *state, bk_top_worker *worker);
} bk_top_judge;

struct bk_top_search {
    bk_context *context;
    const bk_transactions *transactions;
    bk_query query;
    bk_top_query top;
    const bk_top_judge *judge; /* NULL for itemsets */
    uint32_t n_workers;
    bk_top_worker *workers;

    uint32_t ceiling;       /* counts from here up have been dealt with */
    _Atomic uint32_t floor; /* counts below this have been given up */
    uint64_t patience;      /* the work after which a prompt search gives up */
    bk_visitor visitor;
    bk_best best;
};

/* The query and the judge may be changed between these two. The second leaves `best` sorted. */
bool bk_top_open(bk_top_search *search, bk_context *context, const bk_transactions *transactions, const bk_query *query,
                 const bk_top_query *top);
bool bk_top_run(bk_top_search *search);

/* Excludes items that cannot be among the best for their many earlier twins. `sides` is as in bk_rule_query. */
bool bk_top_exclude_twins(bk_top_search *search, const uint8_t *sides);

/* How many members of a family are within the query's sizes, or `most` if that is fewer. */
uint64_t bk_top_count_members(const bk_query *query, const bk_family *family, uint64_t most);

/* Offers the members of a family in sort order, until one is too poor. */
void bk_top_offer_family(bk_top_worker *worker, const bk_family *family);

/* One step of work on the worker's family. False means that it must be left. */
bool bk_top_step(bk_top_worker *worker);

static inline void bk_raise_to(_Atomic uint32_t *count, uint32_t least) {
    uint32_t seen = atomic_load_explicit(count, memory_order_relaxed);
    while (seen < least && !atomic_compare_exchange_weak(count, &seen, least)) {}
}

/* The lowest count from `min_count` that leaves at most `n_wanted` between it and the ceiling: families if there is
 * a judge, and otherwise itemsets. 0 means that the job has failed. */
uint32_t bk_top_survey(const bk_top_search *search, uint32_t min_count, uint64_t n_wanted);

#endif
