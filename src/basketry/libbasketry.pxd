# The core of basketry.h for Cython. The header documents each name.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

cdef extern from "basketry.h" nogil:
    ctypedef bint bk_bool "bool"

    ctypedef enum bk_status:
        BK_OK, BK_INVALID, BK_NO_MEMORY, BK_TOO_LARGE, BK_CANCELLED
    ctypedef enum bk_simd:
        BK_SIMD_BEST, BK_SIMD_PORTABLE, BK_SIMD_AVX2, BK_SIMD_AVX512, BK_SIMD_NEON
    ctypedef enum bk_strategy:
        BK_STRATEGY_AUTO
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
    ctypedef struct bk_itemsets:
        bk_lists items
        int64_t *counts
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
