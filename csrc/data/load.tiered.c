#include "data/load.h"

#include "data/lists.h"

/* A block's items stay in cache from one pass over it to the next. */
enum { BLOCK_CODES = 1 << 12, BLOCK_BASKETS = 1 << 10, POLL_EVERY_BLOCKS = 64 };

/* Renumbers the codes of some baskets in one flat loop. Returns whether each basket's items then ascend, as in most
 * files and matrices, so that none is repeated or left out. */
BK_INLINE bool renumber_block(uint32_t width, const bk_loader *load, uint32_t first, uint32_t end) {
    const int64_t *offsets = load->baskets->offsets;
    const void *codes = (const char *)load->baskets->codes + offsets[first] * width;
    const uint32_t *item_of_code = load->item_of_code;
    uint32_t *restrict items = load->out->items + load->next;
    uint64_t size = (uint64_t)(offsets[end] - offsets[first]);
    uint32_t highest = 0, n_descents = 0;
    for (uint64_t at = 0; at < size; at++) highest = BK_MAX(highest, bk_code_at(codes, width, at));
    if (size && highest >= load->n_codes) return bk_fail(load->context, BK_INVALID, "code %u is out of range", highest);
    if (item_of_code) {
#pragma GCC unroll 8
        for (uint64_t at = 0; at < size; at++) items[at] = item_of_code[bk_code_at(codes, width, at)];
    } else {
        for (uint64_t at = 0; at < size; at++) items[at] = bk_code_at(codes, width, at);
    }
    for (uint64_t at = 1; at < size; at++) n_descents += items[at] <= items[at - 1];
    for (uint32_t basket = first + 1; basket < end; basket++) {
        uint64_t at = (uint64_t)(offsets[basket] - offsets[first]);
        if (at && offsets[basket + 1] > offsets[basket]) n_descents -= items[at] <= items[at - 1];
    }
    uint32_t n_items = load->out->n_items, n_outside = 0;
    for (uint64_t at = 0; at < size; at++) n_outside += items[at] >= n_items;
    return !n_descents && !n_outside;
}

static void count_block(bk_loader *load, uint32_t first, uint32_t end) {
    const int64_t *given = load->baskets->offsets;
    int64_t *offsets = load->out->offsets, shift = load->next - given[first];
    for (uint32_t basket = first + 1; basket <= end; basket++) offsets[basket] = given[basket] + shift;
    bk_tally_codes(sizeof(uint32_t), load->out->items + load->next, (uint64_t)(offsets[end] - load->next),
                   load->counts);
    load->next = offsets[end];
}

/* As count_block, but closes the gaps that repeated and unwanted items leave. */
static void sift_block(bk_loader *load, uint32_t first, uint32_t end) {
    const int64_t *given = load->baskets->offsets;
    uint32_t *restrict items = load->out->items, *restrict counts = load->counts;
    uint32_t *restrict last_basket = load->last_basket, n_items = load->out->n_items;
    int64_t n_kept = load->next, at = n_kept;
    for (uint32_t basket = first + 1; basket <= end; basket++) {
        for (int64_t stop = at + given[basket] - given[basket - 1]; at < stop; at++) {
            uint32_t item = items[at];
            if (BK_UNLIKELY(item >= n_items)) {
                if (item == BK_NO_ITEM) continue;
                bk_fail(load->context, BK_INVALID, "item %u is out of range", item);
                return;
            }
            if (BK_UNLIKELY(last_basket[item] == basket)) continue;
            last_basket[item] = basket;
            counts[item]++;
            items[n_kept++] = item;
        }
        load->out->offsets[basket] = n_kept;
    }
    load->next = n_kept;
}

void BK_TIERED(bk_load_baskets)(bk_loader *load) {
    const int64_t *offsets = load->baskets->offsets;
    for (uint32_t first = load->first, end, n_blocks = 0; first < load->end; first = end) {
        uint32_t last = BK_MIN(load->end, first + BLOCK_BASKETS);
        for (end = first + 1; end < last && offsets[end] - offsets[first] < BLOCK_CODES;) end++;
        if (BK_FOR_WIDTH(load->baskets->code_width, renumber_block, load, first, end))
            count_block(load, first, end);
        else if (bk_running(load->context))
            sift_block(load, first, end);
        bk_advance(load->context, end - first);
        bool is_due = ++n_blocks % POLL_EVERY_BLOCKS == 0 || offsets[end] - offsets[first] > 16 * BLOCK_CODES;
        if (!(is_due ? bk_poll(load->context) : bk_running(load->context))) return;
    }
}
