/* Part of basketry.h: sequential patterns. */

/* The limit on the number of sequences plus the items in all their baskets. */
#define BK_MAX_SEQUENCE_ENTRIES 2000000000u

/* Sequence s is baskets offsets[s] up to offsets[s + 1], in time order. The caller owns both parts. */
typedef struct bk_sequences {
    const bk_transactions *baskets;
    uint64_t n_sequences;
    const int64_t *offsets;
} bk_sequences;

typedef enum bk_sequence_method { BK_SEQUENCES_AUTO, BK_SEQUENCES_APRIORIALL } bk_sequence_method;

/* Patterns are judged maximal among all frequent ones; `max_size` then selects from those. */
typedef struct bk_sequence_query {
    uint32_t min_count; /* sequences; at least 1 */
    bk_kind kind;       /* BK_FREQUENT or BK_MAXIMAL */
    uint32_t max_size;  /* items in all elements together; 0: no limit */
    bk_sequence_method method;
} bk_sequence_query;

/* Pattern p is rows offsets[p] up to offsets[p + 1] of `elements`. Codes ascend within an element.
 * Row order is the same for every thread count and instruction set. */
typedef struct bk_patterns {
    uint64_t n_patterns;
    int64_t *offsets;
    bk_lists elements;
    int64_t *counts;
} bk_patterns;

BK_API void bk_patterns_release(bk_patterns *patterns);

/* On success the caller owns `out`. On failure it is empty.
 * Unless it is NULL, `item_counts` receives for every item the number of sequences that hold it. */
BK_API bk_status bk_mine_sequences(bk_context *context, const bk_sequences *sequences, const bk_sequence_query *query,
                                   bk_patterns *out, uint32_t *item_counts);
