/* Ordering and renumbering a frame's columns. */
#include "data/lists.h"
#include "data/sort.h"
#include "engine/walker.h"

enum { RANK_SORT_UP_TO = 64 };

bool bk_order_candidates(bk_walker *walker, bk_frame *frame) {
    uint32_t n = frame->n_candidates;
    if (!frame->parent || n < 2) return true;
    bk_column *columns = frame->columns;
    if (n > RANK_SORT_UP_TO || frame->count >> 25) {
        bk_column *scratch = BK_TAKE(&walker->arena, bk_column, n);
        if (scratch) bk_sort_by_descending_high_half(columns, scratch, n);
        return scratch != NULL;
    }
    /* Counting each key's betters takes n * n comparisons, but in vectors and with no branch to mispredict. */
    bk_column unsorted[RANK_SORT_UP_TO];
    int32_t keys[RANK_SORT_UP_TO + BK_VECTOR_BYTES / 4];
    typedef int32_t lanes __attribute__((vector_size(BK_VECTOR_BYTES)));
    for (uint32_t i = 0; i < n; i++) {
        unsorted[i] = columns[i];
        keys[i] = (int32_t)(bk_count_of(columns[i]) << 6 | (63 - i));
    }
    bk_store(keys + n, (bk_vector){0});
    uint32_t places[RANK_SORT_UP_TO + BK_VECTOR_BYTES / 4];
    for (uint32_t at = 0; at < n; at += BK_VECTOR_BYTES / 4) {
        lanes own = (lanes)bk_load(keys + at), betters = {0};
        for (uint32_t i = 0; i < n; i++) betters -= keys[i] > own;
        bk_store(places + at, (bk_vector)betters);
    }
    for (uint32_t i = 0; i < n; i++) columns[places[i]] = unsorted[i];
    return true;
}

bool bk_renumber_slots(bk_walker *walker, bk_frame *frame) {
    uint32_t *items = BK_TAKE(&walker->arena, uint32_t, frame->n_columns);
    if (!items) return false;
    for (uint32_t i = 0; i < frame->n_columns; i++) {
        items[i] = frame->item_of_slot[bk_slot_of(frame->columns[i])];
        frame->columns[i] = bk_make_column(bk_count_of(frame->columns[i]), i);
    }
    frame->item_of_slot = items;
    return true;
}
