/* Counts given itemsets. It is read-only once made, so all workers share one. */
#ifndef BK_DATA_COUNTER_H
#define BK_DATA_COUNTER_H

#include "data/transactions.h"

typedef struct bk_counter bk_counter;

/* Only itemsets whose items all reach `min_count` may be asked for. */
bk_counter *bk_counter_create(bk_context *context, const bk_transactions *transactions, uint32_t min_count);

/* `items` may be empty and in any order. Counting may stop early, with any result of at least `enough`. */
uint32_t bk_counter_count(const bk_counter *counter, const uint32_t *items, uint32_t n_items, uint32_t enough);

#endif
