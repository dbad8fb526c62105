/* Output of parallel work, kept in one fixed order whichever thread makes it and when.
 * A task fills bounded chunks of 32-bit words in a format of its own, and each chunk is readable on its own. */
#ifndef BK_RESULTS_CHUNKS_H
#define BK_RESULTS_CHUNKS_H

#include "base/arena.h"

/* A record may stand for many rows. Chunks of about this many keep their expansion balanced. */
enum { BK_ROWS_PER_CHUNK = 1 << 15 };

typedef struct bk_chunk {
    struct bk_chunk *next;
    uint32_t *words;
    size_t n_words;
    uint64_t n_rows, n_codes;       /* what the words stand for */
    uint64_t first_row, first_code; /* set by bk_chunks_finish */
    bool complete;
} bk_chunk;

/* Receives complete chunks in order, one at a time. Returns bk_running. */
typedef bool (*bk_chunk_fn)(void *state, const bk_chunk *chunk);

typedef struct bk_chunks {
    bk_context *context;
    double bytes_per_row, bytes_per_code; /* of the final result, to refuse it as soon as it cannot fit */
    bk_chunk_fn consume;                  /* NULL keeps the chunks for bk_chunks_finish */
    void *consumer;

    pthread_mutex_t lock;
    pthread_cond_t drained;
    bk_chunk *first, *last;
    bool draining;
    size_t words_waiting;
    uint64_t n_rows, n_codes;
} bk_chunks;

/* One per worker. Put a record at `next`, move `next` past it and add to `n_rows` and `n_codes`. */
typedef struct bk_writer {
    _Alignas(64) uint32_t *next;
    uint32_t *end;
    uint64_t n_rows, n_codes;
    uint32_t *buffer;
    bk_chunks *chunks;
    bk_chunk *chunk;
    bk_arena storage;
} bk_writer;

/* Set the sizes and the consumer afterwards. The lock and the condition need no destruction on supported systems. */
void bk_chunks_init(bk_chunks *chunks, bk_context *context);
void bk_writer_init(bk_writer *writer, bk_chunks *chunks);

/* Reserves a place in the order: right after `previous`, which is incomplete, or else last. */
bk_chunk *bk_writer_reserve_place(bk_writer *writer, bk_chunk *previous);
static inline void bk_writer_begin(bk_writer *writer, bk_chunk *place) { writer->chunk = place; }
bool bk_writer_end(bk_writer *writer);

/* Continues in a fresh chunk that has room for `n_words`. */
bool bk_writer_turn(bk_writer *writer, size_t n_words);

static inline bool bk_writer_has_room(const bk_writer *writer, size_t n_words) {
    return n_words * sizeof(uint32_t) <= (uintptr_t)writer->end - (uintptr_t)writer->next;
}

static inline bool bk_writer_make_room(bk_writer *writer, size_t n_words) {
    return bk_writer_has_room(writer, n_words) || bk_writer_turn(writer, n_words);
}

/* Frees the writer's buffer and every chunk that it wrote. */
void bk_writer_free(bk_writer *writer);

/* bk_run_tasks in which task t writes with writers[worker], after all output of the tasks before t. */
typedef void (*bk_ordered_task_fn)(void *state, uint64_t task, uint32_t worker);
bool bk_run_ordered_tasks(bk_writer *const *writers, uint32_t n_workers, uint64_t n_tasks, bk_ordered_task_fn body,
                          void *state);

/* The chunks that hold rows, in order and with their first row and code, ready to expand in parallel. */
bk_chunk **bk_chunks_finish(bk_chunks *chunks, size_t *n_chunks);

#endif
