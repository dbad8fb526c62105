/* Patterns on their way from a search to the result. A pattern is a list of steps, one for each of its items. */
#ifndef BK_SEQUENCES_PATTERNS_H
#define BK_SEQUENCES_PATTERNS_H

#include <string.h>

#include "results/chunks.h"
#include "sequences/rows.h"

/* A step either opens a new element with its item or adds the item to the last element. */
static inline uint32_t bk_step(uint32_t item, bool opens) { return item << 1 | opens; }
static inline uint32_t bk_step_item(uint32_t step) { return step >> 1; }
static inline bool bk_step_opens(uint32_t step) { return step & 1; }

/* A record in a chunk is the count, the number of steps, and the steps. */
enum { BK_STEPS_START = 2 };

static inline bool bk_write_pattern(bk_writer *writer, const uint32_t *steps, uint32_t size, uint32_t count) {
    if (!bk_writer_make_room(writer, BK_STEPS_START + (size_t)size)) return false;
    writer->next[0] = count;
    writer->next[1] = size;
    memcpy(writer->next + BK_STEPS_START, steps, size * sizeof *steps);
    writer->next += BK_STEPS_START + size;
    writer->n_rows++;
    writer->n_codes += size;
    return true;
}

/* The size up to which patterns must be counted: a maximal one is known by the lack of a larger one. */
static inline uint32_t bk_counted_size(const bk_sequence_query *query) {
    return query->max_size ? BK_MIN(query->max_size, BK_MAX_SEQUENCE_ENTRIES) + (query->kind == BK_MAXIMAL)
                           : UINT32_MAX;
}

/* Makes `chunks` refuse their patterns as soon as the result cannot fit. */
void bk_price_patterns(bk_chunks *chunks, const bk_sequence_data *data);
bool bk_collect_patterns(bk_chunks *chunks, const bk_sequence_data *data, bk_patterns *out);

/* Keeps those of the frequent patterns in `chunks` that no other contains, and that have at most `max_size` items. */
bool bk_keep_maximal(bk_chunks *chunks, const bk_sequence_data *data, uint32_t max_size);

/* The searches write to `chunks`. The first takes either kind; the others list the frequent patterns up to a size. */
bool bk_search_sequences(const bk_sequence_data *data, const bk_sequence_query *query, bk_chunks *chunks);
bool bk_aprioriall(const bk_sequence_data *data, uint32_t min_count, uint32_t max_size, bk_chunks *chunks);

/* Gives up, returning false with the job still running, once the patterns promise to take more than `max_bytes`. */
bool bk_try_listing_sequences(const bk_sequence_data *data, uint32_t min_count, uint32_t max_size, uint64_t max_bytes,
                              bk_chunks *chunks);

#endif
