#include "sequences/patterns.h"

enum {
    /* Checking a pattern against its rows is cheap when they are fewer than this. */
    FEWEST_ROWS_TO_LIST = 8,
    /* The list may take this share of the memory limit, which leaves room for its index and the search. */
    LISTING_SHARE = 16,
    MOST_LISTING_BYTES = 256 << 20,
};

/* Striking contained patterns from a list of all frequent ones is many times faster than checking each against its
 * rows, but only the search that does the latter can skip the parts of a long pattern. Both give the same order. */
static bool find_maximal(const bk_sequence_data *data, const bk_sequence_query *query, bk_chunks *chunks) {
    bk_context *context = chunks->context;
    bk_strategy strategy = context->settings.strategy;
    if (strategy == BK_STRATEGY_TABLES || (strategy == BK_STRATEGY_AUTO && query->min_count >= FEWEST_ROWS_TO_LIST)) {
        uint64_t limit = context->settings.memory_limit ? context->settings.memory_limit : bk_default_memory_limit();
        uint64_t max_bytes = BK_MIN(limit / LISTING_SHARE, MOST_LISTING_BYTES);
        if (bk_try_listing_sequences(data, query->min_count, bk_counted_size(query), max_bytes, chunks))
            return bk_keep_maximal(chunks, data, query->max_size);
        bk_chunks_init(chunks, context);
    }
    bk_price_patterns(chunks, data);
    return bk_running(context) && bk_search_sequences(data, query, chunks);
}

static bool find_patterns(const bk_sequence_data *data, const bk_sequence_query *query, bk_chunks *chunks) {
    if (!data->rows.n_items) return true;
    if (query->kind == BK_FREQUENT) bk_price_patterns(chunks, data);
    if (query->method == BK_SEQUENCES_APRIORIALL)
        return bk_aprioriall(data, query->min_count, bk_counted_size(query), chunks) &&
               (query->kind == BK_FREQUENT || bk_keep_maximal(chunks, data, query->max_size));
    return (query->kind == BK_FREQUENT ? bk_search_sequences : find_maximal)(data, query, chunks);
}

static bool mine(bk_context *context, const bk_sequences *sequences, const bk_sequence_query *query, bk_patterns *out,
                 uint32_t *item_counts) {
    if (query->min_count < 1) return bk_fail(context, BK_INVALID, "min_count must be at least 1");
    if (query->kind != BK_FREQUENT && query->kind != BK_MAXIMAL)
        return bk_fail(context, BK_INVALID, "sequential patterns are either frequent or maximal");
    if (query->method != BK_SEQUENCES_AUTO && query->method != BK_SEQUENCES_APRIORIALL)
        return bk_fail(context, BK_INVALID, "there is no sequence method %d", (int)query->method);
    bk_phase(context, "prepare", 0);
    bk_sequence_data data;
    if (!bk_sequence_data_build(context, sequences, query->min_count, item_counts, &data)) return false;
    bk_chunks chunks;
    bk_chunks_init(&chunks, context);
    return find_patterns(&data, query, &chunks) && bk_collect_patterns(&chunks, &data, out);
}

bk_status bk_mine_sequences(bk_context *context, const bk_sequences *sequences, const bk_sequence_query *query,
                            bk_patterns *out, uint32_t *item_counts) {
    bk_job_begin(context);
    mine(context, sequences, query, out, item_counts);
    bk_status status = bk_job_end(context);
    if (status != BK_OK) *out = (bk_patterns){0};
    return status;
}
