/* Counts given itemsets. It is read-only once made, so all workers share one. */
#ifndef BK_DATA_COUNTER_H
#define BK_DATA_COUNTER_H

#include "data/transactions.h"

typedef struct bk_counter bk_counter;

/* Only itemsets whose items all reach `min_count` may be asked for. */
bk_counter *bk_counter_create(bk_context *context, const bk_transactions *transactions, uint32_t min_count);

/* Only itemsets whose items all occur in `itemsets` may be asked for. Fails the job on a code out of range. */
bk_counter *bk_counter_create_for(bk_context *context, const bk_transactions *transactions, const bk_lists *itemsets);

void bk_counter_free(bk_context *context, bk_counter *counter);

/* `items` may be empty and in any order. Counting may stop early, with any result of at least `enough`. */
uint32_t bk_counter_count(const bk_counter *counter, const uint32_t *items, uint32_t n_items, uint32_t enough);

/* Sets `counts[i]` to the count of the distinct `items` without the one at `positions[i]`, sharing the work.
 * `enough` is as above. */
void bk_counter_count_without(const bk_counter *counter, const uint32_t *items, uint32_t n_items,
                              const uint32_t *positions, uint32_t n_positions, uint32_t enough, uint32_t *counts);

/* Whether, for each of the distinct `items`, some basket lacks it and holds the others. `count` is their count. */
bool bk_counter_is_generator(const bk_counter *counter, const uint32_t *items, uint32_t n_items, uint32_t count);

#endif
