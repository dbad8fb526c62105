/* Frames whose rows are lists of slots. A child copies its rows into one buffer and then works in flat loops, because
 * a loop per short row would mispredict its end every time. */
#include "data/lists.h"
#include "data/sort.h"
#include "engine/walker.h"

enum { PREFETCH_AHEAD = 16, CODES_PER_POLL = 1 << 22 };

BK_INLINE char *copy_runs(uint32_t width, int n_runs, const char *codes, const uint64_t *from, uint32_t end_code,
                          char *to) {
    enum { N_VECTORS = 32 / BK_VECTOR_BYTES };
    uint64_t runs[4];
    bk_vector starts[4][N_VECTORS];
#pragma GCC unroll 4
    for (int i = 0; i < n_runs; i++) {
        runs[i] = from[i];
        for (int j = 0; j < N_VECTORS; j++)
            starts[i][j] = bk_load(codes + (runs[i] >> BK_RUN_LENGTH_BITS) * width + j * BK_VECTOR_BYTES);
    }
    BK_LOADS_DONE();
#pragma GCC unroll 4
    for (int i = 0; i < n_runs; i++) {
        size_t bytes = (runs[i] & bk_low_bits(BK_RUN_LENGTH_BITS)) * width;
        for (int j = 0; j < N_VECTORS; j++) bk_store(to + j * BK_VECTOR_BYTES, starts[i][j]);
        for (size_t at = 32; BK_UNLIKELY(at < bytes); at += BK_VECTOR_BYTES)
            bk_store(to + at, bk_load(codes + (runs[i] >> BK_RUN_LENGTH_BITS) * width + at));
        bk_set_code(to + bytes, width, 0, end_code);
        to += bytes + width;
    }
    return to;
}

BK_INLINE bool gather(uint32_t width, bk_walker *walker, const bk_list_rows *from, uint32_t slot, bk_list_rows *rows) {
    const uint64_t *runs = from->runs + from->run_starts[slot], length_mask = bk_low_bits(BK_RUN_LENGTH_BITS);
    uint64_t n_rows = from->run_ends[slot] - from->run_starts[slot], n_codes = n_rows;
    for (uint64_t row = 0; row < n_rows; row++) n_codes += runs[row] & length_mask;
    char *to = bk_arena_take(&walker->arena, n_codes * width + 32);
    uint64_t *word_ends = BK_TAKE(&walker->arena, uint64_t, n_rows / 64 + 1);
    if (!to || !word_ends) return false;
    *rows = (bk_list_rows){to, width, from->end_code, n_codes, n_rows, word_ends, NULL, NULL, NULL};
    const char *start = to, *codes = from->codes;
    const uint32_t end_code = from->end_code;
    for (uint64_t row = 0; row < n_rows; word_ends[(row - 1) / 64] = (uint64_t)(to - start) / width) {
        uint64_t end = BK_MIN(row + 64, n_rows);
        for (; row + 4 <= end; row += 4) {
            const uint64_t *ahead = runs + BK_MIN(row + PREFETCH_AHEAD, n_rows - 4);
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                __builtin_prefetch(codes + (ahead[i] >> BK_RUN_LENGTH_BITS) * width);
                __builtin_prefetch(codes + (ahead[i] >> BK_RUN_LENGTH_BITS) * width + 31);
            }
            to = copy_runs(width, 4, codes, runs + row, end_code, to);
        }
        for (; row < end; row++) to = copy_runs(width, 1, codes, runs + row, end_code, to);
    }
    walker->work += 4 * n_codes;
    return n_codes < CODES_PER_POLL || bk_poll(walker->context);
}

/* Lists the slots below `n_slots` that are frequent in `rows`. */
BK_INLINE uint32_t tally(uint32_t width, bk_walker *walker, const bk_list_rows *rows, uint32_t n_slots) {
    uint32_t *restrict tallies = walker->tallies, *restrict found = walker->found, n_found = 0;
    const uint32_t min_count = walker->min_count;
    const void *codes = rows->codes;
    const uint64_t n_codes = rows->n_codes;
    if (!bk_prefers_scan(n_codes, n_slots)) {
        tallies[rows->end_code] = min_count;
        uint64_t at = 0;
        for (uint32_t slots[8]; at + 8 <= n_codes; at += 8) {
            bk_load_eight(width, codes, at, slots);
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++)
                if (BK_UNLIKELY(++tallies[slots[i]] == min_count)) found[n_found++] = slots[i];
        }
        for (; at < n_codes; at++)
            if (++tallies[bk_code_at(codes, width, at)] == min_count) found[n_found++] = bk_code_at(codes, width, at);
    } else {
        bk_tally_codes(width, codes, n_codes, tallies);
        tallies[rows->end_code] = 0;
        for (uint32_t first = 0; first < n_slots; first += 64) {
            uint64_t frequent = 0;
#pragma GCC unroll 16
            for (uint32_t i = 0; i < 64; i += BK_VECTOR_BYTES / 4)
                frequent |= (uint64_t)bk_reaching(4, bk_load(tallies + first + i), min_count) << i;
            for (; frequent; frequent &= frequent - 1) found[n_found++] = first + bk_lowest_bit(frequent);
        }
    }
    return n_found;
}

BK_INLINE bool project(uint32_t width, bk_walker *walker, const bk_frame *parent, uint32_t pivot, bk_frame *child) {
    bk_list_rows *rows = &child->lists;
    if (!gather(width, walker, &parent->lists, pivot, rows)) return false;
    uint32_t n_slots = walker->guarded ? parent->n_columns : pivot, n_found = tally(width, walker, rows, n_slots);
    uint32_t *tallies = walker->tallies, n = 0;
    const uint32_t *found = walker->found;
    bool ruled_out = false;
    for (uint32_t i = 0; i < n_found; i++) {
        child->columns[n] = bk_make_column(tallies[found[i]], found[i]);
        n += found[i] < pivot;
    }
    child->n_candidates = n;
    for (uint32_t i = 0; walker->guarded && i < n_found; i++) {
        child->columns[n] = bk_make_column(tallies[found[i]], found[i]);
        n += found[i] > pivot;
        ruled_out |= (found[i] > pivot) & (tallies[found[i]] == child->count);
    }
    child->n_columns = n;

    if (8 * rows->n_codes < n_slots)
        for (uint64_t at = 0; at < rows->n_codes; at++) tallies[bk_code_at(rows->codes, width, at)] = 0;
    else
        memset(tallies, 0, n_slots * sizeof *tallies);
    tallies[rows->end_code] = 0;
    return !ruled_out;
}

bool bk_project_lists(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child) {
    return parent->lists.code_width == 2 ? project(2, walker, parent, pivot.first, child)
                                         : project(4, walker, parent, pivot.first, child);
}

/* Drops the items that are not columns, and gives column i slot i. */
BK_INLINE bool recode(uint32_t width, bk_walker *walker, bk_frame *frame) {
    bk_list_rows *rows = &frame->lists;
    uint32_t *new_slots = walker->new_slots;
    for (uint32_t i = 0; i < frame->n_columns; i++) new_slots[bk_slot_of(frame->columns[i])] = i;
    new_slots[rows->end_code] = frame->n_columns;
    void *codes = rows->codes;
    uint64_t n_kept = 0, at = 0;
    for (uint32_t slots[8]; at + 8 <= rows->n_codes; at += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) slots[i] = new_slots[bk_code_at(codes, width, at + i)];
        BK_LOADS_DONE();
#pragma GCC unroll 8
        for (int i = 0; i < 8; n_kept += slots[i++] != BK_NO_ITEM) bk_set_code(codes, width, n_kept, slots[i]);
    }
    for (; at < rows->n_codes; at++) {
        uint32_t slot = new_slots[bk_code_at(codes, width, at)];
        bk_set_code(codes, width, n_kept, slot);
        n_kept += slot != BK_NO_ITEM;
    }
    for (uint32_t i = 0; i < frame->n_columns; i++) new_slots[bk_slot_of(frame->columns[i])] = BK_NO_ITEM;
    new_slots[rows->end_code] = BK_NO_ITEM;
    rows->n_codes = n_kept;
    rows->end_code = frame->n_columns;
    return bk_renumber_slots(walker, frame);
}

/* A run is what precedes the item in its row, whose slots ascend; with guards it is the whole row. */
BK_INLINE bool index_rows(uint32_t width, bk_walker *walker, bk_frame *frame) {
    bk_list_rows *rows = &frame->lists;
    const uint32_t n_candidates = frame->n_candidates, end_code = rows->end_code;
    uint64_t *starts = rows->run_starts = BK_TAKE(&walker->arena, uint64_t, 2 * ((size_t)end_code + 1)), n_runs = 0;
    if (!starts) return false;
    uint64_t *restrict ends = rows->run_ends = starts + end_code + 1;
    for (uint32_t slot = 0; slot <= end_code; slot++) {
        starts[slot] = ends[slot] = n_runs;
        if (slot < n_candidates) n_runs += bk_count_of(frame->columns[slot]);
    }
    uint64_t *restrict runs = rows->runs = BK_TAKE(&walker->arena, uint64_t, n_runs + 1);
    uint64_t *whole_rows = walker->guarded ? BK_TAKE(&walker->arena, uint64_t, rows->n_rows + 1) : NULL;
    if (!bk_running(walker->context)) return false;

    const void *codes = rows->codes;
    for (uint64_t at = 0, start = 0, row = 0, end = rows->n_codes; at < end; at++) {
        uint32_t slot = bk_code_at(codes, width, at);
        uint64_t run = start << BK_RUN_LENGTH_BITS | (at - start), is_end = slot == end_code;
        if (whole_rows) {
            whole_rows[row] = run;
            row += is_end;
        } else {
            runs[ends[slot]] = run;
            ends[slot] += !is_end & (at != start);
        }
        start += (at + 1 - start) & -is_end;
    }
    for (uint64_t at = 0, row = 0, end = rows->n_codes; whole_rows && at < end; at++) {
        uint32_t slot = bk_code_at(codes, width, at);
        runs[ends[slot]] = whole_rows[row];
        ends[slot] += slot < n_candidates;
        row += slot == end_code;
    }
    return true;
}

/* Every item marks its row in a word of its own, which is cheaper than asking first whether it is a column. */
BK_INLINE void mark_rows(uint32_t width, const bk_list_rows *rows, uint64_t at, uint64_t end,
                         uint64_t *restrict slot_words) {
    const void *codes = rows->codes;
    const uint32_t end_code = rows->end_code;
    uint64_t bit = 1;
    for (; at + 8 <= end; at += 8) {
        uint32_t slots[8];
        bk_load_eight(width, codes, at, slots);
#pragma GCC unroll 8
        for (int i = 0; i < 8; bit <<= slots[i++] == end_code) slot_words[slots[i]] |= bit;
    }
    for (; at < end; bit <<= bk_code_at(codes, width, at++) == end_code)
        slot_words[bk_code_at(codes, width, at)] |= bit;
}

BK_INLINE bool turn_into_bitmaps(uint32_t width, bk_walker *walker, bk_frame *frame) {
    const bk_list_rows rows = frame->lists;
    const uint32_t n_columns = frame->n_columns;
    const bk_column *columns = frame->columns;
    size_t n_words = bk_padded_words(rows.n_rows);
    uint64_t *restrict words = BK_TAKE(&walker->arena, uint64_t, (n_columns + 1) * n_words), *restrict slot_words =
                                                                                                  walker->slot_words;
    if (!words || !bk_order_candidates(walker, frame)) return false;
    for (uint32_t i = 0; i < n_columns; i++) slot_words[bk_slot_of(columns[i])] = 0;
    for (size_t word = 0; word < n_words; word++) {
        if (64 * word < rows.n_rows)
            mark_rows(width, &rows, word ? rows.word_ends[word - 1] : 0, rows.word_ends[word], slot_words);
        for (uint32_t i = 0; i < n_columns; i++) {
            words[i * n_words + word] = slot_words[bk_slot_of(columns[i])];
            slot_words[bk_slot_of(columns[i])] = 0;
        }
        words[n_columns * n_words + word] = UINT64_MAX;
    }
    frame->layout = BK_BITMAPS;
    frame->bitmaps = (bk_bitmap_rows){words, words + n_columns * n_words, n_words, UINT32_MAX, true, NULL};
    return bk_renumber_slots(walker, frame) && bk_prepare_bitmaps(walker, frame);
}

/* Without guards a row's slots must stay ascending, so the columns keep their parent's order. */
static void order_by_slot(bk_walker *walker, bk_frame *frame) {
    uint32_t *slots = walker->found, *counts = walker->tallies;
    bool ascending = true;
    for (uint32_t i = 0; i < frame->n_columns; i++) {
        slots[i] = bk_slot_of(frame->columns[i]);
        ascending &= !i || slots[i - 1] < slots[i];
    }
    if (ascending) return;
    for (uint32_t i = 0; i < frame->n_columns; i++) counts[slots[i]] = bk_count_of(frame->columns[i]);
    bk_sort_codes(slots, frame->n_columns);
    for (uint32_t i = 0; i < frame->n_columns; i++) {
        frame->columns[i] = bk_make_column(counts[slots[i]], slots[i]);
        counts[slots[i]] = 0;
    }
}

BK_INLINE bool prepare(uint32_t width, bk_walker *walker, bk_frame *frame) {
    double n_entries = 0, n_rows = (double)frame->lists.n_rows;
    for (uint32_t i = 0; i < frame->n_columns; i++) n_entries += bk_count_of(frame->columns[i]);
    if (!bk_prefers_lists(walker->strategy, frame, n_rows, n_entries, n_entries * n_entries / (2 * n_rows),
                          walker->min_count))
        return turn_into_bitmaps(width, walker, frame);
    if (!walker->guarded)
        order_by_slot(walker, frame);
    else if (!bk_order_candidates(walker, frame))
        return false;
    return recode(width, walker, frame) && index_rows(width, walker, frame);
}

bool bk_prepare_lists(bk_walker *walker, bk_frame *frame) {
    return frame->lists.code_width == 2 ? prepare(2, walker, frame) : prepare(4, walker, frame);
}
