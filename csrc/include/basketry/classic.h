/* Part of basketry.h: the published methods. They answer the same queries as the tuned search, in another row order,
 * and describe their work in bk_context_stats. */

typedef enum bk_algorithm {
    BK_APRIORI,
    BK_APRIORI_TRIM,
    BK_APRIORI_REGRESSION, /* approximate: it may miss itemsets, but its counts are true */
    BK_FPGROWTH,
    BK_CTPRO,
    BK_REHASH,
    BK_DHP,
    BK_PCY,
    BK_MULTISTAGE,
    BK_MULTIHASH,
    BK_FROM_CLOSED, /* the "transactions" are the closed frequent itemsets, by descending count */
} bk_algorithm;

/* Functions of item numbers, which are codes plus one. The value is taken modulo the number of buckets. */
typedef enum bk_hash {
    BK_HASH_MIXED,   /* scrambles the pair, differently for each table */
    BK_HASH_PRODUCT, /* i * j */
    BK_HASH_SUM,     /* i + j */
    BK_HASH_DIGITS,  /* the ascending numbers as digits in base max(10, items + 1); DHP always uses it */
} bk_hash;

#define BK_MAX_HASH_TABLES 16

typedef struct bk_hash_table {
    uint32_t n_buckets; /* 0: sized from the data */
    bk_hash hash;
} bk_hash_table;

/* One row of a table that a textbook would print. It lasts until the callback returns.
 *
 *   table         step                 items          numbers                 reals
 *   candidate     size                 the candidate  count
 *   filtered      size                 the candidate
 *   transaction   size just counted    what is left   weight
 *   buckets       size                                every bucket's count
 *   address       size                 the itemset    table size, address
 *   tids          size                 the itemset    basket numbers from 0
 *   node          tree                 path to it     length of count array
 *   slot          tree                 path to it     level, count
 *   table_item    tree                 the item       count
 *   audit         size                                true counts             predicted counts, then 1 if kept or 0
 *
 * A tree is BK_NO_ITEM for the global one, or else the item whose local tree it is. */
typedef struct bk_trace_row {
    const char *table;
    uint32_t step;
    const uint32_t *items, *numbers;
    const double *reals;
    size_t n_items, n_numbers, n_reals;
} bk_trace_row;

/* Return false to cancel. */
typedef bool (*bk_trace_fn)(void *user, const bk_trace_row *row);

/* A method reads only its own settings. */
typedef struct bk_method {
    bk_algorithm algorithm;

    /* Level-wise methods. Per item, its table column or BK_NO_ITEM; two values of a column are never joined. */
    const uint32_t *columns; /* may be NULL */

    /* Apriori, its trimming variant, PCY, multistage and multihash: take a candidate's count from a subset's where
     * the two must be equal. Candidates and results are the same either way. */
    bool infer;

    /* DHP and PCY take the first table, multistage and multihash `n_tables` of them, at least 1. */
    bk_hash_table tables[BK_MAX_HASH_TABLES];
    uint32_t n_tables;

    uint32_t max_table_size; /* rehashing stops growing here and chains; 0: from the number of itemsets */

    double z;                   /* regression: the safety margin in standard errors */
    const uint32_t *join_order; /* regression: per item, its place in an itemset; NULL: its code */
    bool audit;                 /* regression: also count what is skipped, and send "audit" rows */

    const uint32_t *closed_counts; /* BK_FROM_CLOSED: the count of each itemset */
    uint32_t n_baskets;            /* BK_FROM_CLOSED: the number of baskets that they were found in */

    /* With a receiver the job runs on the calling thread alone. */
    bk_trace_fn receive_row; /* may be NULL */
    void *trace_user;
    bool trace; /* send every table but "audit" */
} bk_method;

/* As bk_mine_itemsets, bk_count_itemsets and bk_stream_itemsets. Kinds other than BK_FREQUENT are selected from
 * all frequent itemsets, which must fit in memory. A job that plainly cannot end gives BK_TOO_LARGE at once. */
BK_API bk_status bk_classic_mine(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                 const bk_method *method, bk_itemsets *out);
BK_API bk_status bk_classic_count(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                  const bk_method *method, bk_tally *out);
BK_API bk_status bk_classic_stream(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                   const bk_method *method, bk_batch_fn callback, void *user);

/* For a method that runs outside the library: a job that only reports progress and notices cancellation. */
BK_API bk_status bk_classic_checkpoint(bk_context *context, const char *phase, uint64_t work_done, uint64_t work_total);
