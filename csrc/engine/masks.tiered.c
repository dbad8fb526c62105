/* Frames of at most 64 columns whose rows are weighted words. On dense data most rows soon become equal. */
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

bool bk_project_masks(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child) {
    const bk_mask_rows from = parent->masks;
    bk_mask_rows rows = {BK_TAKE(&walker->arena, uint64_t, from.n_rows + 1),
                         BK_TAKE(&walker->arena, uint32_t, from.n_rows + 1), 0};
    if (!rows.masks || !rows.weights) return false;
    uint64_t needed = bk_slot_mask(parent, pivot.first, pivot.end), common = UINT64_MAX;
    for (size_t row = 0; row < from.n_rows; row++) {
        rows.masks[rows.n_rows] = from.masks[row];
        rows.weights[rows.n_rows] = from.weights[row];
        rows.n_rows += !(needed & ~from.masks[row]);
    }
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

/* A row meets only the last row that hashed alike, so a few duplicates stay, but nothing branches on the data.
 * For closed sets a merged row keeps the guards that all its members had: only a guard in every row matters. */
bool bk_merge_masks(bk_walker *walker, uint64_t candidates, uint64_t guards, bk_mask_rows *rows) {
    bk_arena_mark mark = bk_arena_position(&walker->arena);
    uint32_t hash_bits = BK_MIN(bk_bit_length(rows->n_rows) + 1, 20);
    uint32_t *last_alike = BK_TAKE(&walker->arena, uint32_t, (size_t)1 << hash_bits);
    if (!last_alike) return false;
    memset(last_alike, 0, sizeof *last_alike << hash_bits);
    const uint64_t kept = candidates | guards, telling = walker->kind == BK_MAXIMAL ? kept : candidates;
    const uint64_t spare = !walker->guarded;
    uint64_t *masks = rows->masks;
    uint32_t *weights = rows->weights, n = 0;
    size_t n_useful = 0;
    for (size_t row = 0; row < rows->n_rows; row++) {
        uint64_t own = masks[row] & candidates;
        masks[n_useful] = masks[row] & kept;
        weights[n_useful] = weights[row];
        n_useful += (own & (own - spare)) != 0;
    }
    for (size_t row = 0; row < n_useful; row++) {
        uint64_t mask = masks[row];
        uint32_t weight = weights[row],
                 *entry = &last_alike[(mask & telling) * 0x9e3779b97f4a7c15u >> (64 - hash_bits)];
        masks[n] = mask;
        weights[n] = 0;
        uint32_t met = *entry, target = (masks[met] ^ mask) & telling ? n : met;
        masks[target] &= mask;
        weights[target] += weight;
        *entry = target;
        n += target == n;
    }
    walker->work += 8 * rows->n_rows;
    rows->n_rows = n;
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
