/* Every choice between ways of searching. Costs are rough cycles on one core. They were fitted on public and
 * generated data, and halving or doubling one changes the time little.
 *
 * Layouts and table sizes decide the order of rows, so they must not depend on the instruction set. */
#ifndef BK_ENGINE_TUNING_H
#define BK_ENGINE_TUNING_H

#include "engine/frame.h"

enum {
    /* Larger tables leave the first-level cache. Closed sets need 8 more bytes per subset. */
    BK_MAX_TABLE_ITEMS = 15,
    BK_MAX_CLOSED_TABLE_ITEMS = 12,
    /* A table this small costs less than visiting its columns one by one. */
    BK_MIN_TABLE_ITEMS = 8,
    /* Merged rows are merged again only for at least this many children beyond the leading ones. */
    BK_CHILDREN_TO_MERGE_AGAIN = 3,
    /* Tens of microseconds: how often a worker looks for an interrupt or an idle colleague. */
    BK_WORK_PER_POLL = 1 << 16,
    /* With no basket this long, looking for twins costs more than it can save. */
    BK_TWINS_FROM = 4096,
    BK_ROOT_BATCHES_PER_WORKER = 64,
};

/* Filling a table costs in proportion to the rows and summing it to the subsets, so the two are kept in step. */
static inline uint32_t bk_best_table_items(bk_kind kind, bk_layout layout, uint32_t log_rows) {
    uint32_t n_items = log_rows + (kind == BK_CLOSED ? 2 : layout == BK_MASKS ? 5 : 4);
    return BK_MAX(n_items, BK_MIN_TABLE_ITEMS);
}

/* Bitmaps pay for every pair of columns, or below the root for a row-major copy; lists pay only for what occurs.
 * When forced, lists give way every fourth level so that the change of layout is tested too. */
static inline bool bk_prefers_lists(bk_strategy forced, const bk_frame *frame, double n_rows, double n_entries,
                                    double n_pairs, uint32_t min_count) {
    if (forced) return forced == BK_STRATEGY_LISTS && frame->n_base % 4 != 3;
    double k = frame->n_columns, n_words = (double)bk_padded_words((uint64_t)n_rows);
    double by_bitmaps = k * k / 2 * (0.6 * n_words + 2) + 2 * k * n_words;
    /* Each frequent pair has its bitmap squeezed too. */
    if (!frame->parent) by_bitmaps += k * k * n_words * BK_MIN(1, n_pairs / (k * k / 2) / min_count);
    if (frame->parent) by_bitmaps = BK_MIN(by_bitmaps, 12 * k * n_words + n_entries * (4 + k / 256));
    return 4 * n_pairs + 20 * n_entries + 150 * k < by_bitmaps;
}

/* Scanning all tallies afterwards beats testing each as it grows, unless most are never touched. */
static inline bool bk_prefers_scan(uint64_t n_codes, uint32_t n_slots) { return 2 * n_codes >= n_slots; }

/* Maximal sets merge only rows that agree on the guards as well. */
static inline uint32_t bk_telling_columns(bk_kind kind, const bk_frame *frame) {
    return kind == BK_MAXIMAL ? frame->n_columns : frame->n_candidates;
}

/* Closed sets are eager to merge because only merged rows have their tables. */
static inline bool bk_merging_may_pay(bk_strategy forced, bk_kind kind, const bk_frame *frame) {
    if (frame->n_columns > 64) return false;
    if (forced) return forced == BK_STRATEGY_MERGED;
    uint32_t least_rows = kind == BK_CLOSED ? 10 : kind == BK_MAXIMAL ? 3000 : 1000;
    uint32_t least_children = kind == BK_CLOSED ? 5 : kind == BK_MAXIMAL ? 14 : 3;
    return frame->count >= least_rows && frame->n_candidates >= frame->n_leading + least_children &&
           bk_telling_columns(kind, frame) < frame->bitmaps.merge_below;
}

/* A weighted row costs as much as many rows of a bitmap, and more so where no table follows. */
static inline bool bk_merging_paid(bk_strategy forced, bk_kind kind, uint64_t rows_before, uint64_t rows_after) {
    return forced || kind == BK_CLOSED || 10 * rows_after <= (kind == BK_FREQUENT ? 6 : 1) * rows_before;
}

/* After a merge that did not pay, the next try waits until a fifth of the columns are gone. */
static inline uint32_t bk_next_merge_below(bk_kind kind, const bk_frame *frame) {
    return bk_telling_columns(kind, frame) * 4 / 5;
}

/* Squeezing costs two cycles a word, and saves one for each dead word that the children would have tested. */
static inline bool bk_compacting_pays(bk_strategy forced, bool guarded, const bk_frame *frame) {
    if (forced) return forced == BK_STRATEGY_COMPACT;
    uint64_t n_words = frame->bitmaps.n_words, n_live = bk_padded_words(frame->count);
    if (n_live >= n_words) return false;
    double n_children = frame->n_candidates - frame->n_leading + guarded;
    double n_tests = n_children * (guarded ? frame->n_columns : (frame->n_candidates + frame->n_leading) / 2);
    return (double)(n_words - n_live) * n_tests > 2.0 * frame->n_columns * (double)BK_MIN(n_words, frame->count) + 100;
}

/* What a shortlist saves a child with `count` rows and `n_columns` to test. */
static inline double bk_shortlist_saving(size_t n_words, uint32_t n_columns, uint32_t count) {
    double by_rows = 100 + 5.0 * (double)n_words + (double)count * (4 + 2 * (n_columns / 256));
    return n_columns * (0.4 * (double)n_words + 2) - by_rows;
}

/* The middle child stands for all of them. */
static inline bool bk_row_major_copy_pays(bk_strategy forced, bool guarded, const bk_frame *frame) {
    if (forced) return frame->count % 2;
    if (frame->n_columns < 24 || frame->n_leading == frame->n_candidates) return false;
    size_t n_words = frame->bitmaps.n_words;
    uint32_t middle = (frame->n_leading + frame->n_candidates) / 2;
    double saving =
        bk_shortlist_saving(n_words, guarded ? frame->n_columns : middle, bk_count_of(frame->columns[middle]));
    return saving * (frame->n_candidates - frame->n_leading) > 3.0 * (double)(n_words + 2) * (frame->n_columns + 32);
}

/* Intersecting every subset against a histogram of the rows. Both fill the same table, so this may depend on the
 * instruction set. */
static inline bool bk_prefers_direct_counts(bk_strategy forced, const bk_frame *frame, uint32_t words_per_vector) {
    uint64_t n_items = frame->n_leading, n_words = frame->bitmaps.n_words;
    if (forced) return n_items < 2 || forced != BK_STRATEGY_TABLES;
    return n_items < 3 || (n_words << n_items) / words_per_vector < n_items * n_words + frame->count + 125;
}

#endif
