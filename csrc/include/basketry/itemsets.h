/* Part of basketry.h: mining, counting and streaming itemsets. */

typedef enum bk_kind { BK_FREQUENT, BK_CLOSED, BK_MAXIMAL, BK_GENERATORS } bk_kind;

typedef struct bk_items {
    const uint32_t *items;
    uint32_t n_items;
} bk_items;

/* Kinds are judged among all frequent itemsets; sizes and items then select from those. */
typedef struct bk_query {
    uint32_t min_count; /* at least 1 */
    bk_kind kind;
    uint32_t min_size;
    uint32_t max_size;   /* 0: no limit */
    bk_items containing; /* every one of these */
    bk_items excluding;  /* none of these */
    bk_items focus;      /* a hint: if given, itemsets with none of these may or may not be left out */
    bool short_offsets;  /* a hint to bk_mine_itemsets and bk_mine_rules: the result may have those */
} bk_query;

/* Codes ascend within a row and have the narrowest width that fits the number of items.
 * Row order is the same for every thread count and instruction set. */
typedef struct bk_itemsets {
    bk_lists items;
    int64_t *counts;
    int32_t *short_offsets; /* if not NULL, these stand in for the offsets, as in Arrow's plain lists */
} bk_itemsets;

BK_API void bk_itemsets_release(bk_itemsets *itemsets);

/* On success the caller owns `out`. On failure it is empty. */
BK_API bk_status bk_mine_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                  bk_itemsets *out);

/* Batches arrive in row order, one at a time, on any of the job's threads. Return false to cancel.
 * `batch` lasts until the callback returns. */
typedef bool (*bk_batch_fn)(void *user, const bk_itemsets *batch);

BK_API bk_status bk_stream_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                    bk_batch_fn callback, void *user);

typedef struct bk_tally {
    uint64_t total;   /* stops at UINT64_MAX */
    uint32_t *digits; /* the exact number in base 2^32, lowest digit first; free it with bk_release */
    size_t n_digits;
} bk_tally;

BK_API bk_status bk_count_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                   bk_tally *out);
