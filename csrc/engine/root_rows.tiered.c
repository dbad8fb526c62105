/* Turns the baskets into the root's rows, in parallel over parts of them. */
#include "base/tasks.h"
#include "data/lists.h"
#include "data/sort.h"
#include "engine/search.h"
#include "kernels/simd.h"

enum {
    BASKETS_PER_POLL = 1 << 10,
    WORDS_PER_TASK = 64,
    RANK_SORT_UP_TO = 128,
    SHORT_ROW = 32,
    BLOCK_CODES = 2048,
    BLOCKS_PER_POLL = 16
};

typedef struct loading {
    bk_root_source source;
    uint32_t n_parts;
    size_t stride;     /* of each part's or worker's scratch */
    uint64_t *scratch; /* lists: where a part's next run of each slot goes; bitmaps: one word of each slot */
    uint32_t *counts;  /* lists: of each slot in each part */
    uint32_t *sizes;   /* lists: of each row */
    uint64_t *words;
} loading;

/* Each code's place is the number of smaller codes. */
BK_INLINE void sort_row(uint32_t width, void *row, uint32_t size) {
    if (width == 4) {
        bk_sort_codes(row, size);
        return;
    }
    if (size > RANK_SORT_UP_TO) {
        uint64_t present[(INT16_MAX + 1) / 64] = {0};
        uint16_t *code = row;
        for (uint32_t i = 0; i < size; i++) present[code[i] / 64] |= (uint64_t)1 << code[i] % 64;
        for (uint32_t word = 0; word < sizeof present / sizeof *present; word++)
            for (uint64_t bits = present[word]; bits; bits &= bits - 1)
                *code++ = (uint16_t)(64 * word + bk_lowest_bit(bits));
        return;
    }
    typedef int16_t lanes __attribute__((vector_size(BK_VECTOR_BYTES)));
    enum { LANES = BK_VECTOR_BYTES / 2 };
    int16_t codes[RANK_SORT_UP_TO + LANES], places[RANK_SORT_UP_TO + LANES];
    for (uint32_t at = 0; at < size; at += LANES) {
        lanes own = (lanes)bk_load((int16_t *)row + at), smaller = {0};
        for (uint32_t i = 0; i < size; i++) smaller -= ((int16_t *)row)[i] < own;
        bk_store(places + at, (bk_vector)smaller);
        bk_store(codes + at, (bk_vector)own);
    }
    for (uint32_t i = 0; i < size; i++) ((int16_t *)row)[places[i]] = codes[i];
}

/* Parts are 32 codes apart, so that vector reads of one never meet the writes of the next. */
static uint64_t row_start(const bk_transactions *transactions, uint32_t basket, uint64_t part) {
    return (uint64_t)transactions->offsets[basket] + 32 * part;
}

/* Sorts a basket of at most `n_lanes` slots without a branch. Those of no column are equal, and fall behind the end. */
BK_INLINE uint32_t place_slots(uint32_t n_lanes, const uint16_t *slots, uint32_t size, uint32_t n_slots,
                               uint16_t *row) {
    typedef int16_t lanes __attribute__((vector_size(BK_VECTOR_BYTES)));
    enum { LANES = BK_VECTOR_BYTES / 2 };
    int16_t codes[SHORT_ROW], places[SHORT_ROW];
    lanes own[SHORT_ROW / LANES], smaller[SHORT_ROW / LANES], positions;
    uint32_t n_dropped = 0;
    for (int16_t i = 0; i < LANES; i++) positions[i] = i;
    for (uint32_t v = 0; v < n_lanes / LANES; v++) {
        lanes within = positions + (int16_t)(v * LANES) < (int16_t)size;
        own[v] = ((lanes)bk_load(slots + v * LANES) & within) | (~within & (int16_t)n_slots);
        smaller[v] = (lanes){0};
        bk_store(codes + v * LANES, (bk_vector)own[v]);
        n_dropped += bk_popcount(bk_reaching(2, (bk_vector)own[v], n_slots));
    }
    BK_LOADS_DONE();
#pragma GCC unroll 32
    for (uint32_t i = 0; i < n_lanes; i++)
        for (uint32_t v = 0; v < n_lanes / LANES; v++) smaller[v] -= codes[i] < own[v];
    for (uint32_t v = 0; v < n_lanes / LANES; v++) bk_store(places + v * LANES, (bk_vector)smaller[v]);
    for (uint32_t first = 0; first < n_lanes; first += 8) {
        uint32_t to[8];
        bk_load_eight(2, places, first, to);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) row[to[i]] = (uint16_t)codes[first + i];
    }
    return n_lanes - n_dropped;
}

/* Returns the row's size. */
BK_INLINE uint32_t recode_basket(uint32_t width, const loading *load, const uint32_t *items, uint32_t size, void *row) {
    const uint32_t *slot_of_item = load->source.slot_of_item, n_slots = load->source.root->n_columns;
    uint32_t n_kept = 0;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t slot = slot_of_item[items[i]];
        bk_set_code(row, width, n_kept, slot);
        n_kept += slot < n_slots;
    }
    if (!load->source.guarded) sort_row(width, row, n_kept);
    return n_kept;
}

BK_INLINE void recode_part(uint32_t width, loading *load, uint64_t part) {
    const bk_transactions *transactions = load->source.transactions;
    const uint32_t *slot_of_item = load->source.slot_of_item, n_slots = load->source.root->n_columns;
    const int64_t *offsets = transactions->offsets;
    uint32_t *counts = load->counts + part * load->stride;
    uint32_t basket = (uint32_t)bk_part_start(transactions->n_baskets, load->n_parts, part);
    uint32_t end = (uint32_t)bk_part_start(transactions->n_baskets, load->n_parts, part + 1);
    char *row = (char *)load->source.root->lists.codes + row_start(transactions, basket, part) * width;
    for (uint32_t n_blocks = 0; basket < end && (++n_blocks % BLOCKS_PER_POLL || bk_poll(load->source.context));) {
        const uint32_t *items = transactions->items + offsets[basket];
        const int64_t first = offsets[basket], n_mapped = width == 2 ? BK_MIN(offsets[end] - first, BLOCK_CODES) : 0;
        const char *first_row = row;
        uint16_t slots[BLOCK_CODES + SHORT_ROW];
#pragma GCC unroll 8
        for (int64_t i = 0; i < n_mapped; i++) slots[i] = (uint16_t)slot_of_item[items[i]];
        do {
            int64_t at = offsets[basket] - first;
            uint32_t size = (uint32_t)(offsets[basket + 1] - offsets[basket]);
            if (width == 2 && size <= SHORT_ROW / 2)
                size = place_slots(SHORT_ROW / 2, slots + at, size, n_slots, (uint16_t *)row);
            else if (width == 2 && size <= SHORT_ROW)
                size = place_slots(SHORT_ROW, slots + at, size, n_slots, (uint16_t *)row);
            else
                size = recode_basket(width, load, items + at, size, row);
            load->sizes[basket++] = size;
            row += (size_t)size * width;
        } while (basket < end && offsets[basket + 1] - first <= BLOCK_CODES);
        bk_tally_codes(width, first_row, (uint64_t)(row - first_row) / width, counts);
    }
}

BK_INLINE void index_part(uint32_t width, loading *load, uint64_t part) {
    const bk_transactions *transactions = load->source.transactions;
    const void *codes = load->source.root->lists.codes;
    uint64_t *restrict runs = load->source.root->lists.runs, *restrict next = load->scratch + part * load->stride;
    uint32_t basket = (uint32_t)bk_part_start(transactions->n_baskets, load->n_parts, part);
    uint32_t end = (uint32_t)bk_part_start(transactions->n_baskets, load->n_parts, part + 1);
    const bool whole_rows = load->source.guarded;
    for (uint64_t start = row_start(transactions, basket, part);
         basket < end && (basket % BASKETS_PER_POLL || bk_poll(load->source.context)); start += load->sizes[basket++]) {
        uint32_t size = load->sizes[basket];
        for (uint32_t i = 0; i < size; i++) {
            uint64_t *run = runs + next[bk_code_at(codes, width, start + i)]++;
            *run = start << BK_RUN_LENGTH_BITS | (whole_rows ? size : i);
            __builtin_prefetch(run + 8, 1);
        }
    }
}

static void run_recoding(void *state, uint64_t part, uint32_t worker) {
    (void)worker;
    loading *load = state;
    if (load->source.root->lists.code_width == 2)
        recode_part(2, load, part);
    else
        recode_part(4, load, part);
}

static void run_indexing(void *state, uint64_t part, uint32_t worker) {
    (void)worker;
    loading *load = state;
    if (load->source.root->lists.code_width == 2)
        index_part(2, load, part);
    else
        index_part(4, load, part);
}

bool BK_TIERED(bk_load_lists)(const bk_root_source *source) {
    bk_context *context = source->context;
    const bk_transactions *transactions = source->transactions;
    bk_frame *root = source->root;
    uint64_t n_codes = (uint64_t)transactions->offsets[transactions->n_baskets], n_runs = 0;
    for (uint32_t slot = 0; slot < root->n_columns; slot++) n_runs += bk_count_of(root->columns[slot]);
    loading load = {*source, .stride = (size_t)root->n_columns + 16};
    load.n_parts = bk_workers_for(context, 2.0 * (double)n_codes);
    if (!context->settings.always_split) load.n_parts = (uint32_t)BK_MIN(load.n_parts, n_codes / load.stride + 1);
    bool narrow = root->n_columns <= INT16_MAX;

    root->layout = BK_LISTS;
    bk_list_rows *rows = &root->lists;
    *rows = (bk_list_rows){.code_width = narrow ? 2 : 4, .end_code = root->n_columns};
    rows->codes = bk_alloc(context, n_codes + 32 * load.n_parts, rows->code_width);
    rows->runs = bk_alloc_shared(context, load.n_parts, n_runs, sizeof(uint64_t));
    rows->run_starts = BK_NEW(context, uint64_t, (uint64_t)root->n_columns + 1);
    load.scratch = BK_NEW(context, uint64_t, load.n_parts * load.stride);
    load.counts = BK_NEW_ZEROED(context, uint32_t, load.n_parts * load.stride);
    load.sizes = BK_NEW(context, uint32_t, transactions->n_baskets);
    if (!bk_running(context) || !bk_run_tasks(context, load.n_parts, load.n_parts, run_recoding, &load)) return false;

    rows->run_ends = rows->run_starts + 1;
    rows->run_starts[0] = n_runs = 0;
    for (uint32_t slot = 0; slot < root->n_columns; rows->run_ends[slot++] = n_runs) {
        for (size_t at = slot; at < load.n_parts * load.stride; at += load.stride) {
            load.scratch[at] = n_runs;
            n_runs += load.counts[at];
        }
    }
    if (!bk_run_tasks(context, load.n_parts, load.n_parts, run_indexing, &load)) return false;
    bk_free(context, load.scratch);
    bk_free(context, load.counts);
    bk_free(context, load.sizes);
    return true;
}

/* Each word of every bitmap is built in a small array that stays in cache. */
static void fill_words(void *state, uint64_t task, uint32_t worker) {
    loading *load = state;
    const bk_transactions *transactions = load->source.transactions;
    const bk_frame *root = load->source.root;
    const uint32_t *slot_of_item = load->source.slot_of_item, *items = transactions->items;
    const size_t n_words = root->bitmaps.n_words;
    /* With few items it is faster to give each its own word than to look up its slot. */
    const bool by_item = load->stride > transactions->n_items;
    uint64_t *restrict bits = load->scratch + worker * load->stride;
    for (size_t word = task * WORDS_PER_TASK; word < BK_MIN(n_words, (task + 1) * WORDS_PER_TASK); word++) {
        for (uint64_t basket = 64 * word; basket < BK_MIN(64 * word + 64, transactions->n_baskets); basket++) {
            uint64_t bit = (uint64_t)1 << basket % 64;
            int64_t at = transactions->offsets[basket], stop = transactions->offsets[basket + 1];
            if (by_item)
                for (; at < stop; at++) bits[items[at]] |= bit;
            else
                for (; at < stop; at++) bits[slot_of_item[items[at]]] |= bit;
        }
        for (uint32_t slot = 0; slot < root->n_columns; slot++) {
            uint64_t *built = bits + (by_item ? root->item_of_slot[slot] : slot);
            load->words[slot * n_words + word] = *built;
            *built = 0;
        }
        load->words[root->n_columns * n_words + word] = UINT64_MAX;
    }
}

bool BK_TIERED(bk_load_bitmaps)(const bk_root_source *source) {
    bk_context *context = source->context;
    const bk_transactions *transactions = source->transactions;
    bk_frame *root = source->root;
    size_t n_words = bk_padded_words(transactions->n_baskets);
    uint32_t n_workers = bk_workers_for(context, 0.5 * (double)transactions->offsets[transactions->n_baskets]);
    loading load = {
        *source, .stride = (size_t)(transactions->n_items <= 1 << 16 ? transactions->n_items : root->n_columns) + 16};
    load.scratch = BK_NEW_ZEROED(context, uint64_t, n_workers * load.stride);
    load.words = BK_NEW(context, uint64_t, ((uint64_t)root->n_columns + 1) * n_words);
    if (!load.scratch || !load.words) return false;
    root->layout = BK_BITMAPS;
    root->bitmaps =
        (bk_bitmap_rows){load.words, load.words + root->n_columns * n_words, n_words, UINT32_MAX, true, NULL};
    return bk_run_tasks(context, n_workers, (n_words + WORDS_PER_TASK - 1) / WORDS_PER_TASK, fill_words, &load);
}
