/* The tuned search, for use inside a job. */
#ifndef BK_ENGINE_ENGINE_H
#define BK_ENGINE_ENGINE_H

#include "data/transactions.h"
#include "results/sink.h"

/* Fails the job unless `query` is valid for `transactions`. */
bool bk_check_query(bk_context *context, const bk_transactions *transactions, const bk_query *query);

bool bk_search(bk_context *context, const bk_transactions *transactions, const bk_query *query,
               const bk_destination *destination);

/* Itemsets of one count: `base` with any subset of `free`. Only frequent itemsets have free items.
 * Both are in no particular order, `base` may be empty, and some members may be outside the query's sizes. */
typedef struct bk_family {
    const uint32_t *base, *free;
    uint32_t n_base, n_free;
    uint32_t count;
} bk_family;

/* `visit` runs on `n_workers` threads at once and sees each itemset in exactly one family, in no fixed order.
 * Common items come first. It may raise `min_count`, and the search then skips what falls below. Maximal sets
 * are still judged at the query's threshold. It stops the search by failing the job. */
typedef struct bk_visitor {
    void (*visit)(void *state, uint32_t worker, const bk_family *family);
    void *state;
    uint32_t n_workers;
    _Atomic uint32_t min_count;
} bk_visitor;

bool bk_search_families(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                        bk_visitor *visitor);

#endif
