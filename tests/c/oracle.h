/* Brute force, straight from the definitions. It serves where Python and its reference cannot run. */
#include "support.h"

typedef struct counted {
    set items;
    uint32_t count;
    bool is_kind[BK_GENERATORS + 1];
} counted;

typedef struct answer {
    counted *rows;
    size_t n_rows;
} answer;

uint32_t count_of(const sample *data, set items);

/* Every frequent itemset, in the order of top-k. The caller frees the rows. */
answer frequent_itemsets(const sample *data);
answer select_itemsets(const sample *data, answer all, const bk_query *query);

/* The fingerprint of the first `k` rules of the selected itemsets, in the order of top-k. */
uint64_t expected_rules(const sample *data, answer all, answer selected, const bk_rule_query *query, uint64_t k);
