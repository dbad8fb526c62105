/* Frames of at most 64 columns whose rows are weighted words. On dense data most rows soon become equal. */
#include "data/lists.h"
#include "engine/walker.h"

/* Adds up the weights under `n_vectors` vectors of slots from `first_slot`, one slot per lane of `width` bytes. */
BK_INLINE void weigh_slots(uint32_t width, uint32_t n_vectors, const bk_mask_rows *rows, uint32_t first_slot,
                           uint32_t *counts) {
    const uint32_t n_lanes = BK_VECTOR_BYTES / width, lane_bits = 8 * width;
    bk_vector sums[4] = {{0}}, bits[4];
    for (uint32_t i = 0; i < n_vectors; i++) {
        bk_vector16 narrow;
        bk_vector32 wide;
        for (uint32_t lane = 0; lane < BK_VECTOR_BYTES / 2; lane++)
            narrow[lane] = (uint16_t)(1u << (i * n_lanes + lane) % 16);
        for (uint32_t lane = 0; lane < BK_VECTOR_BYTES / 4; lane++) wide[lane] = 1u << (i * n_lanes + lane) % 32;
        bits[i] = width == 2 ? (bk_vector)narrow : (bk_vector)wide;
    }
    const char *masks = (const char *)rows->masks + first_slot / 8;
    for (size_t row = 0; row < rows->n_rows; row++) {
        uint32_t weight = 0;
        memcpy(&weight, rows->weights + row, width);
#pragma GCC unroll 4
        for (uint32_t i = 0; i < n_vectors; i++) {
            uint32_t piece = 0;
            memcpy(&piece, masks + 8 * row + i * n_lanes / lane_bits * width, width);
            bk_vector present = bk_equal(width, bk_repeat(width, piece) & bits[i], bits[i]);
            sums[i] = bk_add(width, sums[i], present & bk_repeat(width, weight));
        }
    }
    for (uint32_t i = 0; i < n_vectors; i++)
        for (uint32_t lane = 0; lane < n_lanes; lane++)
            counts[first_slot + i * n_lanes + lane] =
                width == 2 ? ((bk_vector16)sums[i])[lane] : ((bk_vector32)sums[i])[lane];
}

BK_INLINE void weigh_all_slots(uint32_t width, const bk_mask_rows *rows, uint32_t n_slots, uint32_t *counts) {
    const uint32_t n_lanes = BK_VECTOR_BYTES / width;
    for (uint32_t first = 0; first < n_slots; first += 4 * n_lanes) {
        switch ((n_slots - first - 1) / n_lanes) {
        case 0: weigh_slots(width, 1, rows, first, counts); break;
        case 1: weigh_slots(width, 2, rows, first, counts); break;
        case 2: weigh_slots(width, 3, rows, first, counts); break;
        default: weigh_slots(width, 4, rows, first, counts);
        }
    }
}

static uint32_t keep_frequent(const bk_walker *walker, const bk_frame *parent, uint32_t first, uint32_t end,
                              const uint32_t *counts, bk_column *out) {
    uint32_t n = 0, min_count = walker->min_count;
    for (uint32_t i = first; i < end; i++) {
        uint32_t slot = bk_slot_of(parent->columns[i]);
        out[n] = bk_make_column(counts[slot], slot);
        n += counts[slot] >= min_count;
    }
    return n;
}

/* Which rows to keep: those with all of `slots`, with more than `spare` (0 or 1) of them, or with any weight. */
typedef struct sieve {
    enum { WITH_ALL, WITH_SOME, WITH_WEIGHT } test;
    uint64_t slots, spare, kept_slots;
} sieve;

BK_INLINE size_t sift(int n, sieve by, bk_mask_rows from, size_t first, bk_mask_rows out, size_t to) {
    uint64_t masks[4];
    uint32_t weights[4];
#pragma GCC unroll 4
    for (int i = 0; i < n; i++) masks[i] = from.masks[first + i], weights[i] = from.weights[first + i];
    BK_LOADS_DONE();
#pragma GCC unroll 4
    for (int i = 0; i < n; i++) {
        uint64_t own = masks[i] & by.slots;
        out.masks[to] = masks[i] & by.kept_slots;
        out.weights[to] = weights[i];
        to += by.test == WITH_ALL    ? own == by.slots
              : by.test == WITH_SOME ? (own & (own - by.spare)) != 0
                                     : weights[i] != 0;
    }
    return to;
}

/* Returns how many rows `out`, which may be `from`, has got. */
BK_INLINE size_t sift_all(sieve by, bk_mask_rows from, bk_mask_rows out) {
    size_t row = 0, n_kept = 0;
    for (; row + 4 <= from.n_rows; row += 4) n_kept = sift(4, by, from, row, out, n_kept);
    for (; row < from.n_rows; row++) n_kept = sift(1, by, from, row, out, n_kept);
    return n_kept;
}

bool bk_project_masks(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child) {
    const bk_mask_rows from = parent->masks;
    bk_mask_rows rows = {BK_TAKE(&walker->arena, uint64_t, from.n_rows + 1),
                         BK_TAKE(&walker->arena, uint32_t, from.n_rows + 1), 0};
    if (!rows.masks || !rows.weights) return false;
    uint64_t needed = bk_slot_mask(parent, pivot.first, pivot.end), common = UINT64_MAX;
    rows.n_rows = sift_all((sieve){WITH_ALL, needed, 0, UINT64_MAX}, from, rows);
    child->masks = rows;
    walker->work += 4 * from.n_rows;

    uint64_t guards = walker->guarded ? bk_slot_mask(parent, pivot.end, parent->n_columns) : 0;
    for (size_t row = 0; guards && row < rows.n_rows; row++) common &= rows.masks[row];
    if (common & guards) return false;
    if (!pivot.first && walker->kind == BK_CLOSED) return true;

    uint32_t counts[64], n_slots = bk_bit_length(bk_slot_mask(parent, 0, pivot.first) | guards);
    if (child->count <= UINT16_MAX)
        weigh_all_slots(2, &rows, n_slots, counts);
    else
        weigh_all_slots(4, &rows, n_slots, counts);
    child->n_columns = child->n_candidates = keep_frequent(walker, parent, 0, pivot.first, counts, child->columns);
    if (guards)
        child->n_columns +=
            keep_frequent(walker, parent, pivot.end, parent->n_columns, counts, child->columns + child->n_candidates);
    return true;
}

/* Points each of `n` rows to the last before it that hashed alike, or else to row 0. */
BK_INLINE void link_alike(int n, const uint64_t *masks, uint32_t first, uint64_t telling, uint32_t shift,
                          uint32_t *last_alike, uint32_t *links) {
    uint32_t *entries[4];
#pragma GCC unroll 4
    for (int i = 0; i < n; i++) entries[i] = last_alike + ((masks[first + i] & telling) * 0x9e3779b97f4a7c15u >> shift);
    BK_LOADS_DONE();
#pragma GCC unroll 4
    for (int i = 0; i < n; i++) {
        links[first + i] = *entries[i];
        *entries[i] = first + i;
    }
}

/* A row meets only the last row that hashed alike, so a few duplicates stay, but nothing branches on the data.
 * For closed sets a merged row keeps the guards that all its members had: only a guard in every row matters. */
bool bk_merge_masks(bk_walker *walker, uint64_t candidates, uint64_t guards, bk_mask_rows *rows) {
    bk_arena_mark mark = bk_arena_position(&walker->arena);
    uint32_t hash_bits = BK_MIN(bk_bit_length(rows->n_rows) + 1, 20);
    uint32_t *last_alike = BK_TAKE(&walker->arena, uint32_t, ((size_t)1 << hash_bits) + rows->n_rows);
    if (!last_alike) return false;
    memset(last_alike, 0, sizeof *last_alike << hash_bits);
    const uint64_t kept = candidates | guards, telling = walker->kind == BK_MAXIMAL ? kept : candidates;
    walker->work += 8 * rows->n_rows;
    rows->n_rows = sift_all((sieve){WITH_SOME, candidates, !walker->guarded, kept}, *rows, *rows);

    uint64_t *masks = rows->masks;
    uint32_t *weights = rows->weights, *links = last_alike + ((size_t)1 << hash_bits), row = 0;
    const uint32_t n_rows = (uint32_t)rows->n_rows;
    for (; row + 4 <= n_rows; row += 4) link_alike(4, masks, row, telling, 64 - hash_bits, last_alike, links);
    for (; row < n_rows; row++) link_alike(1, masks, row, telling, 64 - hash_bits, last_alike, links);
    for (row = 0; row < n_rows; row++) links[row] = (masks[links[row]] ^ masks[row]) & telling ? row : links[row];
    /* From the last row back, each passes what it has gathered to its equal, which may be itself. */
    for (row = n_rows; kept != telling && row--;) masks[links[row]] &= masks[row];
    for (row = n_rows; row--;) {
        uint32_t weight = weights[row], equal = links[row];
        weights[row] = 0;
        weights[equal] += weight;
    }
    rows->n_rows = sift_all((sieve){WITH_WEIGHT, 0, 0, UINT64_MAX}, *rows, *rows);
    bk_arena_rewind(&walker->arena, mark);
    return true;
}

static void find_frequent_run(const bk_walker *walker, bk_frame *frame) {
    const bk_mask_rows *rows = &frame->masks;
    frame->leading_count = bk_count_of(frame->columns[0]);
    uint64_t needed = bk_slot_mask(frame, 0, 1);
    for (frame->n_leading = 1; frame->n_leading < frame->n_candidates; frame->n_leading++) {
        needed |= bk_slot_mask(frame, frame->n_leading, frame->n_leading + 1);
        uint32_t count = 0;
        for (size_t row = 0; row < rows->n_rows; row++)
            count += rows->weights[row] & -(uint32_t)!(needed & ~rows->masks[row]);
        if (count < walker->min_count) break;
        frame->leading_count = count;
    }
}

BK_INLINE void close_gaps(bool hardware, bk_mask_rows *rows, uint64_t kept) {
    bk_extractor extractor = bk_extractor_for(hardware, kept);
    uint64_t *masks = rows->masks;
    for (size_t row = 0, n = rows->n_rows; row < n; row++) masks[row] = bk_extract(hardware, &extractor, masks[row]);
}

/* Fewer slots take fewer vectors to weigh. */
static bool drop_unused_slots(bk_walker *walker, bk_frame *frame, uint64_t kept) {
    if ((bk_bit_length(kept) - 1) / 16 == (frame->n_columns - 1) / 16) return true;
    uint32_t *items = BK_TAKE(&walker->arena, uint32_t, frame->n_columns);
    if (!items) return false;
    for (uint32_t i = 0; i < frame->n_columns; i++) {
        uint32_t old = bk_slot_of(frame->columns[i]), slot = bk_popcount(kept & bk_low_bits(old));
        items[slot] = frame->item_of_slot[old];
        frame->columns[i] = bk_make_column(bk_count_of(frame->columns[i]), slot);
    }
    frame->item_of_slot = items;
    BK_FOR_PEXT(walker->context, close_gaps, &frame->masks, kept);
    return true;
}

bool bk_prepare_masks(bk_walker *walker, bk_frame *frame) {
    frame->n_leading = bk_table_items(walker, frame, frame->masks.n_rows);
    if (frame->n_leading == frame->n_candidates) return true;
    if (!bk_order_candidates(walker, frame)) return false;
    if (walker->kind == BK_MAXIMAL) find_frequent_run(walker, frame);
    if (walker->strategy == BK_STRATEGY_AUTO && frame->n_candidates < frame->n_leading + BK_CHILDREN_TO_MERGE_AGAIN)
        return true;
    uint64_t candidates = bk_slot_mask(frame, 0, frame->n_candidates);
    uint64_t guards = bk_slot_mask(frame, frame->n_candidates, frame->n_columns);
    return bk_merge_masks(walker, candidates, guards, &frame->masks) &&
           drop_unused_slots(walker, frame, candidates | guards);
}
