/* Intersects covers block by block, so that no scratch memory is needed and counting can stop early. */
#include <string.h>

#include "data/covers.h"

/* Blocks start small so that an early exit comes early, and double up to what fits the first-level cache. */
enum { FIRST_BLOCK = 16, BLOCK = 256 };

/* The first `size` of `items`, not counting the one at `left_out`. */
typedef struct itemset {
    const bk_counter *counter;
    const uint32_t *items;
    uint32_t size, left_out;
} itemset;

static const bk_cover *cover_at(itemset set, uint32_t i) {
    return &set.counter->covers[set.items[i + (i >= set.left_out)]];
}

static const bk_cover *rarest_cover(itemset set) {
    const bk_cover *rarest = cover_at(set, 0);
    for (uint32_t i = 1; i < set.size; i++)
        rarest = cover_at(set, i)->count < rarest->count ? cover_at(set, i) : rarest;
    return rarest;
}

static uint32_t count_from_list(itemset set, const bk_cover *rarest, uint32_t enough) {
    uint32_t count = 0, kept[BLOCK], block = BK_MAX(FIRST_BLOCK, BK_MIN(enough, BLOCK));
    for (uint32_t start = 0; start < rarest->count && count < enough;
         start += block, block = BK_MIN(2 * block, BLOCK)) {
        const uint32_t *baskets = rarest->baskets + start;
        uint32_t n_kept = BK_MIN(block, rarest->count - start);
        /* Bitmaps are the cheaper test, so they thin the block first. */
        for (int bitmaps = 1; bitmaps >= 0; bitmaps--) {
            for (uint32_t i = 0; i < set.size && n_kept; i++) {
                const bk_cover *cover = cover_at(set, i);
                if (cover == rarest || cover->is_bitmap != bitmaps) continue;
                n_kept = bk_cover_select(cover, baskets, n_kept, kept);
                baskets = kept;
            }
        }
        count += n_kept;
    }
    return count;
}

static uint32_t count_in_bitmaps(itemset set, uint32_t enough) {
    uint64_t count = 0, common[BLOCK];
    size_t total = set.counter->n_words, block = BK_MAX(FIRST_BLOCK, BK_MIN(enough / 16, BLOCK));
    for (size_t start = 0; start < total && count < enough; start += block, block = BK_MIN(2 * block, BLOCK)) {
        size_t n_words = BK_MIN(block, total - start);
        const uint64_t *so_far = cover_at(set, 0)->bits + start;
        for (uint32_t i = 1; i + 1 < set.size; i += 2) {
            const uint64_t *a = cover_at(set, i)->bits + start, *b = cover_at(set, i + 1)->bits + start;
            for (size_t word = 0; word < n_words; word++) common[word] = so_far[word] & a[word] & b[word];
            so_far = common;
        }
        count += set.counter->kernels->count_both(so_far, cover_at(set, set.size - 1)->bits + start, n_words);
    }
    return (uint32_t)count;
}

static uint32_t count_itemset(itemset set, uint32_t enough) {
    if (!set.size) return set.counter->n_baskets;
    const bk_cover *rarest = rarest_cover(set);
    if (set.size == 1) return rarest->count;
    return rarest->is_bitmap ? count_in_bitmaps(set, enough) : count_from_list(set, rarest, enough);
}

static uint32_t count_all(const bk_counter *counter, const uint32_t *items, uint32_t n_items, uint32_t enough) {
    return count_itemset((itemset){counter, items, n_items, n_items}, enough);
}

/* The baskets of one block that lack none of two or more items, and those that lack at most one. */
static void find_near_misses(itemset set, size_t start, size_t n_words, uint64_t *restrict lacking_none,
                             uint64_t *restrict lacking_up_to_one) {
    const uint64_t *first = cover_at(set, 0)->bits + start, *last = cover_at(set, set.size - 1)->bits + start;
    uint64_t last_is_unpaired = set.size % 2 ? 0 : UINT64_MAX;
    for (size_t word = 0; word < n_words; word++) {
        lacking_none[word] = first[word] & (last[word] | ~last_is_unpaired);
        lacking_up_to_one[word] = first[word] | last[word] | ~last_is_unpaired;
    }
    for (uint32_t i = 1; i + 1 < set.size; i += 2) {
        const uint64_t *a = cover_at(set, i)->bits + start, *b = cover_at(set, i + 1)->bits + start;
        for (size_t word = 0; word < n_words; word++) {
            uint64_t both = a[word] & b[word], either = a[word] | b[word];
            lacking_up_to_one[word] = (lacking_up_to_one[word] & both) | (lacking_none[word] & either);
            lacking_none[word] &= both;
        }
    }
}

/* Leaving an item out gains the baskets that lack it and no other. */
static void count_without_in_bitmaps(itemset set, const uint32_t *positions, uint32_t n_positions, uint32_t enough,
                                     uint32_t *counts) {
    const bk_kernels *kernels = set.counter->kernels;
    memset(counts, 0, n_positions * sizeof *counts);
    uint64_t lacking_none[BLOCK], lacking_up_to_one[BLOCK];
    bool open = true;
    for (size_t start = 0; start < set.counter->n_words && open; start += BLOCK) {
        size_t n_words = BK_MIN(BLOCK, set.counter->n_words - start);
        find_near_misses(set, start, n_words, lacking_none, lacking_up_to_one);
        uint64_t both_kinds = kernels->count_both(lacking_none, lacking_none, n_words) +
                              kernels->count_both(lacking_up_to_one, lacking_up_to_one, n_words);
        open = false;
        for (uint32_t i = 0; i < n_positions; i++) {
            if (counts[i] >= enough) continue;
            const uint64_t *bits = cover_at(set, positions[i])->bits + start;
            counts[i] += (uint32_t)(both_kinds - kernels->count_both(lacking_up_to_one, bits, n_words));
            open |= counts[i] < enough;
        }
    }
}

static void count_without(const bk_counter *counter, const uint32_t *items, uint32_t n_items, const uint32_t *positions,
                          uint32_t n_positions, uint32_t enough, uint32_t *counts) {
    itemset whole = {counter, items, n_items, n_items};
    if (n_positions > 2 && n_items > 3 && rarest_cover(whole)->is_bitmap) {
        count_without_in_bitmaps(whole, positions, n_positions, enough, counts);
        return;
    }
    for (uint32_t i = 0; i < n_positions; i++)
        counts[i] = count_itemset((itemset){counter, items, n_items - 1, positions[i]}, enough);
}

/* Whether each item of `unproven`, a mask over the positions from `first`, is all that some basket lacks. */
static bool each_is_missed_alone(itemset set, uint32_t first, uint64_t unproven) {
    uint64_t lacking_none[BLOCK], lacking_up_to_one[BLOCK];
    size_t total = set.counter->n_words, block = FIRST_BLOCK;
    for (size_t start = 0; start < total && unproven; start += block, block = BK_MIN(2 * block, BLOCK)) {
        size_t n_words = BK_MIN(block, total - start);
        find_near_misses(set, start, n_words, lacking_none, lacking_up_to_one);
        for (uint64_t rest = unproven; rest; rest &= rest - 1) {
            const uint64_t *bits = cover_at(set, first + (uint32_t)__builtin_ctzll(rest))->bits + start;
            uint64_t witnesses = 0;
            for (size_t word = 0; word < n_words; word++) witnesses |= lacking_up_to_one[word] & ~bits[word];
            unproven ^= witnesses ? rest & -rest : 0;
        }
    }
    return !unproven;
}

static bool is_generator(const bk_counter *counter, const uint32_t *items, uint32_t n_items, uint32_t count) {
    itemset whole = {counter, items, n_items, n_items};
    if (n_items > 2 && rarest_cover(whole)->is_bitmap) {
        for (uint32_t first = 0; first < n_items; first += 64)
            if (!each_is_missed_alone(whole, first, UINT64_MAX >> (64 - BK_MIN(n_items - first, 64)))) return false;
        return true;
    }
    for (uint32_t position = n_items; position--;)
        if (count_itemset((itemset){counter, items, n_items - 1, position}, count + 1) == count) return false;
    return true;
}

const bk_counting *BK_TIERED(bk_counting_table)(void) {
    static const bk_counting table = {count_all, count_without, is_generator};
    return &table;
}
