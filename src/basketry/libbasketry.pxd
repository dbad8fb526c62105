# basketry.h for Cython. The header documents each name.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

cdef extern from "basketry.h" nogil:
    ctypedef bint bk_bool "bool"

    ctypedef enum bk_status:
        BK_OK, BK_INVALID, BK_NO_MEMORY, BK_TOO_LARGE, BK_CANCELLED
    ctypedef enum bk_simd:
        BK_SIMD_BEST, BK_SIMD_PORTABLE, BK_SIMD_AVX2, BK_SIMD_AVX512, BK_SIMD_NEON
    ctypedef enum bk_strategy:
        BK_STRATEGY_AUTO, BK_STRATEGY_LISTS, BK_STRATEGY_BITMAPS, BK_STRATEGY_COMPACT, BK_STRATEGY_MERGED
        BK_STRATEGY_TABLES
    ctypedef struct bk_allocator:
        void *(*allocate)(void *user, size_t size) noexcept nogil
        void (*release)(void *user, void *block, size_t size) noexcept nogil
        void *user
    ctypedef bk_bool (*bk_progress_fn)(void *user, const char *phase, double fraction) noexcept nogil
    ctypedef struct bk_settings:
        uint32_t threads
        uint64_t memory_limit
        bk_allocator allocator
        bk_progress_fn progress
        void *progress_user
        bk_simd simd
        bk_strategy strategy
        bk_bool always_split
    ctypedef struct bk_context:
        pass
    ctypedef enum bk_stat_kind:
        BK_STAT_SECONDS, BK_STAT_TOTAL, BK_STAT_SERIES
    ctypedef struct bk_stat:
        const char *name
        bk_stat_kind kind
        double value

    bk_status bk_context_create(const bk_settings *settings, bk_context **out)
    void bk_context_destroy(bk_context *context)
    const char *bk_context_message(const bk_context *context)
    void bk_context_cancel(bk_context *context)
    const bk_stat *bk_context_stats(const bk_context *context, size_t *n_stats)
    uint64_t bk_context_peak_memory(const bk_context *context)
    void bk_release(void *array)
    uint32_t bk_default_threads()
    uint64_t bk_default_memory_limit()
    bk_bool bk_simd_supported(bk_simd simd)
    bk_simd bk_simd_best()

    const uint32_t BK_MAX_BASKETS, BK_MAX_ITEMS, BK_MAX_BASKET_SIZE, BK_NO_ITEM
    ctypedef struct bk_lists:
        uint64_t n_rows
        int64_t *offsets
        void *codes
        uint32_t code_width
    ctypedef struct bk_transactions:
        pass

    uint32_t bk_lists_code(const bk_lists *lists, int64_t index)
    void bk_lists_release(bk_lists *lists)
    bk_status bk_transactions_create(bk_context *context, const bk_lists *baskets, uint32_t n_codes,
                                     const uint32_t *item_of_code, uint32_t n_items, bk_transactions **out)
    void bk_transactions_destroy(bk_transactions *transactions)
    bk_lists bk_transactions_baskets(const bk_transactions *transactions)
    uint32_t bk_transactions_n_items(const bk_transactions *transactions)
    const uint32_t *bk_transactions_item_counts(const bk_transactions *transactions)

    ctypedef enum bk_kind:
        BK_FREQUENT, BK_CLOSED, BK_MAXIMAL, BK_GENERATORS
    ctypedef struct bk_items:
        const uint32_t *items
        uint32_t n_items
    ctypedef struct bk_query:
        uint32_t min_count
        bk_kind kind
        uint32_t min_size
        uint32_t max_size
        bk_items containing
        bk_items excluding
        bk_items focus
        bk_bool short_offsets
    ctypedef struct bk_itemsets:
        bk_lists items
        int64_t *counts
        int32_t *short_offsets
    ctypedef bk_bool (*bk_batch_fn)(void *user, const bk_itemsets *batch) noexcept nogil
    ctypedef struct bk_tally:
        uint64_t total
        uint32_t *digits
        size_t n_digits

    void bk_itemsets_release(bk_itemsets *itemsets)
    bk_status bk_mine_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                               bk_itemsets *out)
    bk_status bk_stream_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                 bk_batch_fn callback, void *user)
    bk_status bk_count_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                                bk_tally *out)

    enum:
        BK_ANTECEDENT, BK_CONSEQUENT
    ctypedef struct bk_rule_query:
        double min_confidence
        double min_lift
        uint32_t max_consequent
        const uint8_t *sides
    ctypedef struct bk_rules:
        bk_lists antecedents
        bk_lists consequents
        int64_t *counts
        uint32_t *antecedent_counts
        uint32_t *consequent_counts
        int32_t *short_offsets

    void bk_rules_release(bk_rules *rules)
    ctypedef struct bk_origin:
        uint32_t n_baskets
        uint32_t n_items
        const uint32_t *item_counts
        const bk_transactions *transactions
        const bk_query *query
    bk_status bk_mine_rules(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                            const bk_rule_query *rule_query, bk_rules *out)
    bk_status bk_split_itemsets(bk_context *context, const bk_itemsets *itemsets, const bk_origin *origin,
                                const bk_rule_query *rule_query, bk_rules *out, bk_bool *lacked_count)
    bk_status bk_count_given(bk_context *context, const bk_transactions *transactions, const bk_lists *itemsets,
                             int64_t *counts)

    bk_status bk_select_non_redundant(bk_context *context, const bk_rules *rules, double min_improvement,
                                      uint8_t *kept)
    bk_status bk_select_best_per_itemset(bk_context *context, const bk_lists *antecedents,
                                         const bk_lists *consequents, const double *scores, uint8_t *kept)

    ctypedef struct bk_top_query:
        uint64_t k
        const bk_itemsets *among
        bk_bool prompt
    bk_status bk_top_itemsets(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                              const bk_top_query *top, bk_itemsets *out)
    bk_status bk_top_rules(bk_context *context, const bk_transactions *transactions, const bk_query *query,
                           const bk_rule_query *rule_query, const bk_top_query *top, bk_rules *out, uint32_t *floor)

    const uint32_t BK_MAX_SEQUENCE_ENTRIES
    ctypedef struct bk_sequences:
        const bk_transactions *baskets
        uint64_t n_sequences
        const int64_t *offsets
    ctypedef enum bk_sequence_method:
        BK_SEQUENCES_AUTO, BK_SEQUENCES_APRIORIALL
    ctypedef struct bk_sequence_query:
        uint32_t min_count
        bk_kind kind
        uint32_t max_size
        bk_sequence_method method
    ctypedef struct bk_patterns:
        uint64_t n_patterns
        int64_t *offsets
        bk_lists elements
        int64_t *counts
    void bk_patterns_release(bk_patterns *patterns)
    bk_status bk_mine_sequences(bk_context *context, const bk_sequences *sequences, const bk_sequence_query *query,
                                bk_patterns *out, uint32_t *item_counts)

    ctypedef enum bk_algorithm:
        BK_APRIORI, BK_APRIORI_TRIM, BK_APRIORI_REGRESSION, BK_FPGROWTH, BK_CTPRO, BK_REHASH, BK_DHP, BK_PCY
        BK_MULTISTAGE, BK_MULTIHASH, BK_FROM_CLOSED
    ctypedef enum bk_hash:
        BK_HASH_MIXED, BK_HASH_PRODUCT, BK_HASH_SUM, BK_HASH_DIGITS
    enum:
        BK_MAX_HASH_TABLES
    ctypedef struct bk_hash_table:
        uint32_t n_buckets
        bk_hash hash
    ctypedef struct bk_trace_row:
        const char *table
        uint32_t step
        const uint32_t *items
        const uint32_t *numbers
        const double *reals
        size_t n_items, n_numbers, n_reals
    ctypedef struct bk_method:
        bk_algorithm algorithm
        const uint32_t *columns
        bk_bool infer
        bk_hash_table tables[BK_MAX_HASH_TABLES]
        uint32_t n_tables
        uint32_t max_table_size
        double z
        const uint32_t *join_order
        bk_bool audit
        const uint32_t *closed_counts
        uint32_t n_baskets
        bk_bool (*receive_row)(void *user, const bk_trace_row *row) noexcept nogil
        void *trace_user
        bk_bool trace
    bk_status bk_classic_mine(bk_context *, const bk_transactions *, const bk_query *, const bk_method *, bk_itemsets *)
    bk_status bk_classic_count(bk_context *, const bk_transactions *, const bk_query *, const bk_method *, bk_tally *)
    bk_status bk_classic_stream(bk_context *, const bk_transactions *, const bk_query *, const bk_method *,
                                bk_batch_fn, void *)
    bk_status bk_classic_checkpoint(bk_context *, const char *phase, uint64_t work_done, uint64_t work_total)

    ctypedef struct bk_rule_counts:
        uint64_t n_rows
        uint32_t n_baskets
        const int64_t *counts
        const uint32_t *antecedent_counts
        const uint32_t *consequent_counts
    bk_status bk_measure_ratios(bk_context *context, const bk_rule_counts *rules, double **out)
    bk_status bk_measure_log_fisher(bk_context *context, const bk_rule_counts *rules, double **out)

    ctypedef struct bk_criterion:
        const double *values
        int64_t stride
        double worst
        double best
        bk_bool by_range
    ctypedef struct bk_range:
        double lowest, highest
    ctypedef struct bk_merit_sums:
        double merit, squared, merit_log_merit
    bk_status bk_criteria_ranges(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria,
                                 uint64_t n_rows, bk_range *out)
    bk_status bk_criteria_sums(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria,
                               uint64_t n_rows, bk_merit_sums *out)
    bk_status bk_closeness(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                           const double *weights, double **out)

    ctypedef struct bk_recommender:
        pass
    ctypedef struct bk_recommendations:
        bk_lists items
        int64_t *rows
    bk_status bk_recommender_create(bk_context *context, const bk_lists *antecedents, const bk_lists *consequents,
                                    const int64_t *rows, uint64_t n_rules, uint32_t n_items,
                                    const uint32_t *group_of_item, bk_recommender **out)
    void bk_recommender_destroy(bk_recommender *recommender)
    bk_status bk_recommend(bk_context *context, const bk_recommender *recommender, const bk_lists *baskets,
                           const bk_lists *settled, uint32_t k, bk_recommendations *out)
    void bk_recommendations_release(bk_recommendations *recommendations)
