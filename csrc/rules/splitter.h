/* Splits one itemset into its rules. Moving an item to the consequent never raises confidence, so a consequent
 * grows only by items that passed beside it. */
#ifndef BK_RULES_SPLITTER_H
#define BK_RULES_SPLITTER_H

#include "rules/subsets.h"

typedef struct bk_rule {
    const uint32_t *items;         /* of the whole itemset */
    const uint32_t *in_consequent; /* bit i % 32 of word i / 32 is set if items[i] is */
    uint32_t n_items, consequent_size;
    uint32_t count, antecedent_count, consequent_count;
} bk_rule;

static inline uint32_t bk_mask_words(uint32_t n_items) { return (n_items + 31) / 32; }
static inline bool bk_mask_has(const uint32_t *mask, uint32_t position) {
    return mask[position / 32] >> position % 32 & 1;
}

/* Returns false to hear no more of this itemset. `rule` lasts until then. */
typedef bool (*bk_rule_fn)(void *state, const bk_rule *rule);

typedef struct bk_splitter bk_splitter;

/* One per worker, for itemsets of up to `longest` items. In transactions alone the source needs only
 * `n_baskets`, `item_counts` and `counter`. */
bk_splitter *bk_splitter_create(bk_context *context, const bk_rule_query *query, const bk_subset_source *source,
                                uint32_t longest, bk_rule_fn report, void *state);
void bk_splitter_free(bk_splitter *splitter);
bool bk_splitter_lacked_count(const bk_splitter *splitter);

/* `items` ascend. These return false if `report` did, a count was lacking or the job has stopped. */

/* For rules that will be stored: fails the job at once if this itemset alone is seen to have too many. */
bool bk_split(bk_splitter *splitter, const uint32_t *items, uint32_t n_items, uint32_t count);

/* Smaller consequents first, then by their item order. */
bool bk_split_in_order(bk_splitter *splitter, const uint32_t *items, uint32_t n_items, uint32_t count);

#endif
