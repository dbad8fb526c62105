/* Counts every subset of a few items at once, for tiered files. Subset S is the entry with S's bits as its index.
 * Both kernels set bit S of `frequent` where that count reaches `min_count`; other entries may hold anything. */
#ifndef BK_KERNELS_SUBSETS_H
#define BK_KERNELS_SUBSETS_H

#include "kernels/bits.h"

enum {
    BK_MAX_DIRECT_ITEMS = 8,
    BK_BLOCK_ITEMS = 6, /* a block of subsets fills one word of `frequent` */
    BK_LANE_ITEMS = BK_WIDE_WORDS == 8 ? 3
    : BK_WIDE_WORDS == 4               ? 2
                                       : 1,
};

/* Intersects all subsets of a constant number of bitmaps, one subset per lane, and gives 8-byte counts. */
BK_INLINE void bk_count_subsets_directly(uint32_t n_items, const uint64_t *const *bitmaps, const uint64_t *cover,
                                         size_t n_words, uint32_t min_count, bk_wide *counts, uint64_t *frequent) {
    enum { MOST = 1 << (BK_MAX_DIRECT_ITEMS - BK_LANE_ITEMS) };
    const uint32_t lane_items = BK_MIN(n_items, BK_LANE_ITEMS), n_vectors = 1u << (n_items - lane_items);
    bk_wide lanes_without[BK_LANE_ITEMS];
    for (uint32_t item = 0; item < BK_LANE_ITEMS; item++)
        for (uint32_t lane = 0; lane < BK_WIDE_WORDS; lane++)
            lanes_without[item][lane] = (uint64_t)(lane >> item & 1) - 1;

    size_t at = 0;
    do {
        bool first_round = at == 0;
        bk_wide partials[MOST], rows[MOST];
#pragma GCC unroll 16
        for (uint32_t i = 0; i < n_vectors; i++) partials[i] = (bk_wide){0};
        for (size_t stop = BK_MIN(n_words, at + BK_MAX_PARTIALS); at < stop; at++) {
            rows[0] = (bk_wide){0} + cover[at];
            for (uint32_t item = 0; item < lane_items; item++) rows[0] &= lanes_without[item] | bitmaps[item][at];
            partials[0] += bk_partial_counts(rows[0]);
#pragma GCC unroll 8
            for (uint32_t item = lane_items; item < n_items; item++) {
                uint32_t half = 1u << (item - lane_items);
                bk_wide bits = (bk_wide){0} + bitmaps[item][at];
#pragma GCC unroll 8
                for (uint32_t i = 0; i < half; i++)
                    partials[half + i] += bk_partial_counts(rows[half + i] = rows[i] & bits);
            }
        }
#pragma GCC unroll 16
        for (uint32_t i = 0; i < n_vectors; i++)
            counts[i] = bk_lane_counts(partials[i]) + (first_round ? (bk_wide){0} : counts[i]);
    } while (at < n_words);

    const uint32_t per_word = BK_MIN(n_vectors, 64 / BK_WIDE_WORDS);
    for (uint32_t word = 0; word < n_vectors / per_word; word++) {
        uint64_t bits = 0;
#pragma GCC unroll 16
        for (uint32_t i = 0; i < per_word; i++)
            bits |= (uint64_t)bk_wide_reaching(counts[word * per_word + i], min_count) << i * BK_WIDE_WORDS;
        frequent[word] = n_items < BK_LANE_ITEMS ? bits & ((1u << (1 << n_items)) - 1) : bits;
    }
}

BK_INLINE uint64_t bk_sum_block_supersets(uint32_t width, bk_vector *block, uint32_t min_count) {
    const uint32_t n_vectors = 64 * width / BK_VECTOR_BYTES;
    bk_vector sums[64 * 4 / BK_VECTOR_BYTES];
#pragma GCC unroll 16
    for (uint32_t i = 0; i < n_vectors; i++) sums[i] = block[i];
#pragma GCC unroll 4
    for (uint32_t span = 1; span < n_vectors; span *= 2) {
#pragma GCC unroll 16
        for (uint32_t i = 0; i < n_vectors; i++)
            if (!(i & span)) sums[i] = bk_add(width, sums[i], sums[i + span]);
    }
    uint64_t frequent = 0;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < n_vectors; i++) {
        bk_vector sum = sums[i];
        if (width == 2) sum = bk_add(width, sum, (bk_vector)((bk_vector32)sum >> 16));
        sum = bk_add(width, sum, sum >> 32);
        sum = bk_add(width, sum, bk_fold_down(sum, 8));
        if (BK_VECTOR_BYTES > 16) sum = bk_add(width, sum, bk_fold_down(sum, 16));
        block[i] = sum;
        frequent |= (uint64_t)bk_reaching(width, sum, min_count) << i * (64 / n_vectors);
    }
    return frequent;
}

/* Turns a histogram of rows (entries of 2 or 4 bytes) into subset counts, in place. Items are summed away from the
 * highest down, and the half of the table that holds an item is skipped when its total is infrequent. */
BK_INLINE void bk_sum_supersets(uint32_t width, bk_vector *table, uint32_t n_blocks, uint32_t min_count,
                                uint64_t *frequent) {
    const uint32_t per_block = 64 * width / BK_VECTOR_BYTES;
    uint32_t waiting[32], n_waiting = 0;
    memset(frequent, 0, n_blocks * sizeof *frequent);
    for (uint32_t block = 0, extent = n_blocks;;) {
        bk_vector *low = table + block * per_block;
        for (uint32_t half = extent / 2; half; half /= 2) {
            const bk_vector *high = low + half * per_block;
            bk_vector total = {0};
            for (uint32_t at = 0; at < half * per_block; at += per_block) {
#pragma GCC unroll 16
                for (uint32_t i = 0; i < per_block; i++) {
                    total = bk_add(width, total, high[at + i]);
                    low[at + i] = bk_add(width, low[at + i], high[at + i]);
                }
            }
            waiting[n_waiting] = block + half;
            n_waiting += bk_sum(width, total) >= min_count;
        }
        frequent[block] = bk_sum_block_supersets(width, low, min_count);
        if (!n_waiting) return;
        block = waiting[--n_waiting];
        extent = block & -block;
    }
}

/* Makes each entry of the blocks that hold a frequent subset the union of its supersets' entries. */
BK_INLINE void bk_unite_supersets(uint64_t *table, uint32_t n_blocks, const uint64_t *frequent) {
    enum { PER_BLOCK = 64 / BK_VECTOR_WORDS };
    for (uint32_t block = 0; block < n_blocks; block++) {
        if (!frequent[block]) continue;
        bk_vector *low = (bk_vector *)table + block * PER_BLOCK;
        for (uint32_t half = (block ? block & -block : n_blocks) / 2; half; half /= 2)
            for (uint32_t i = 0; i < half * PER_BLOCK; i++) low[i] |= low[half * PER_BLOCK + i];
#pragma GCC unroll 8
        for (uint32_t span = PER_BLOCK / 2; span; span /= 2) {
#pragma GCC unroll 32
            for (uint32_t i = 0; i < PER_BLOCK; i++)
                if (!(i & span)) low[i] |= low[i + span];
        }
        for (uint32_t i = 0; i < PER_BLOCK; i++) {
            low[i] |= bk_fold_down(low[i], 8);
            if (BK_VECTOR_BYTES > 16) low[i] |= bk_fold_down(low[i], 16);
        }
    }
}

#endif
