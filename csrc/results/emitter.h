/* One worker's end of a sink. The search keeps two stacks of items here and emits families: the base stack with
 * any subset of the free stack. Collected families stay unexpanded, as entries of what changed on the stacks. */
#ifndef BK_RESULTS_EMITTER_H
#define BK_RESULTS_EMITTER_H

#include "results/sink.h"
#include "results/tally.h"

/* Without flags, the base stack now ends with `item` at `size`, and a family is due unless `count` is 0. */
typedef struct bk_entry {
    uint32_t item, count, size;
} bk_entry;

enum {
    BK_ENTRY_WORDS = sizeof(bk_entry) / sizeof(uint32_t),
    BK_FREE_ENTRY = 1 << 30, /* the entry is about the free stack */
    /* `item` items follow, then `count` subsets of them in counting order, each a family on a base of `size`. A
     * subset is one word with its count in the high bits, or BK_LONG_COUNT there and the count in a second word. */
    BK_TABLE_ENTRY = 1 << 29,
    BK_SUBSET_BITS = 15,
    BK_LONG_COUNT = (1 << (32 - BK_SUBSET_BITS)) - 1,
    /* Up to this many free items, a family's rows and codes can be added up without overflow. */
    BK_FEW_FREE = 16,
};

struct bk_emitter {
    bk_writer writer;
    bool counting;
    uint32_t min_size, max_size;
    uint32_t *base, *free;
    uint32_t base_recorded, free_recorded; /* how much of each stack the current chunk has right */
    uint32_t n_free_recorded;
    uint64_t n_counted;
    bk_big big_count;
};

static inline void bk_set_base(bk_emitter *emitter, uint32_t position, uint32_t item) {
    emitter->base[position] = item;
    emitter->base_recorded = BK_MIN(emitter->base_recorded, position);
}

static inline void bk_set_free(bk_emitter *emitter, uint32_t position, uint32_t item) {
    emitter->free[position] = item;
    emitter->free_recorded = BK_MIN(emitter->free_recorded, position);
}

/* Adds `times` families of this shape to the totals. Returns bk_running. */
bool bk_account_slowly(bk_emitter *emitter, uint32_t n_base, uint32_t n_free, uint64_t times);

/* Whether every family with a base of these sizes lies wholly within the size limits and is small. */
static inline bool bk_is_plain(const bk_emitter *emitter, uint32_t least_base, uint32_t most_base, uint32_t n_free) {
    return least_base >= emitter->min_size && most_base + n_free <= emitter->max_size && n_free <= BK_FEW_FREE;
}

/* Adds plain families, whose bases have `base_codes` items in all, to the totals. */
static inline void bk_account(bk_emitter *emitter, uint64_t times, uint64_t base_codes, uint32_t n_free) {
    if (emitter->counting) {
        emitter->n_counted += times << n_free;
        if (BK_UNLIKELY(emitter->n_counted >> 63)) bk_account_slowly(emitter, 0, 0, 0);
    } else {
        emitter->writer.n_rows += times << n_free;
        emitter->writer.n_codes += (2 * base_codes + times * n_free) << n_free >> 1;
    }
}

/* Records the stacks up to these sizes, and returns where `n_more` entries may follow. NULL means failure. */
BK_INLINE bk_entry *bk_record_stacks(bk_emitter *emitter, uint32_t n_base, uint32_t n_free, size_t n_more) {
    bk_writer *writer = &emitter->writer;
    size_t n_words = (n_base + n_free + n_more + 1) * BK_ENTRY_WORDS;
    if (BK_UNLIKELY(!bk_writer_has_room(writer, n_words) || writer->n_rows > BK_ROWS_PER_CHUNK) &&
        !bk_writer_turn(writer, 2 * n_words))
        return NULL;
    if (BK_UNLIKELY(writer->next == writer->buffer))
        emitter->base_recorded = emitter->free_recorded = emitter->n_free_recorded = 0;

    bk_entry *entry = (bk_entry *)writer->next;
    if (emitter->free_recorded < n_free || emitter->n_free_recorded != n_free) {
        uint32_t at = n_free ? BK_MIN(emitter->free_recorded, n_free - 1) : 0;
        if (!n_free) *entry++ = (bk_entry){0, 0, BK_FREE_ENTRY};
        for (; at < n_free; at++) *entry++ = (bk_entry){emitter->free[at], 0, BK_FREE_ENTRY | (at + 1)};
        emitter->free_recorded = emitter->n_free_recorded = n_free;
    }
    for (uint32_t at = emitter->base_recorded; at < n_base; at++) *entry++ = (bk_entry){emitter->base[at], 0, at + 1};
    emitter->base_recorded = n_base;
    return entry;
}

/* Reports one family. False means that the job has stopped. */
BK_INLINE bool bk_emit(bk_emitter *emitter, uint32_t n_base, uint32_t n_free, uint32_t count) {
    if (n_base + n_free < emitter->min_size || n_base > emitter->max_size) return true;
    if (!emitter->counting) {
        bk_entry *entry = bk_record_stacks(emitter, n_base ? n_base - 1 : 0, n_free, 1);
        if (!entry) return false;
        *entry = (bk_entry){n_base ? emitter->base[n_base - 1] : 0, count, n_base};
        emitter->writer.next = (uint32_t *)(entry + 1);
        emitter->base_recorded = n_base;
    }
    if (BK_UNLIKELY(!bk_is_plain(emitter, n_base, n_base, n_free)))
        return bk_account_slowly(emitter, n_base, n_free, 1);
    bk_account(emitter, 1, n_base, n_free);
    return true;
}

bk_emitter *bk_sink_emitter(bk_sink *sink, uint32_t worker);

#endif
