#include "results/chunks.h"

#include <string.h>

#include "base/tasks.h"

enum {
    FIRST_BUFFER_WORDS = 1 << 8,
    /* A buffer stays in the second-level cache beside the search's own data. */
    CHUNK_WORDS = 1 << 14,
    /* Workers that run ahead of a slow consumer stop here. */
    MAX_WORDS_WAITING = 1 << 22,
    WORDS_PER_EMPTY_CHUNK = 64,
    LIMIT_PER_BUFFER_WORD = 256,
};

void bk_chunks_init(bk_chunks *chunks, bk_context *context) {
    *chunks = (bk_chunks){.context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .drained = PTHREAD_COND_INITIALIZER};
}

void bk_writer_init(bk_writer *writer, bk_chunks *chunks) {
    *writer = (bk_writer){.chunks = chunks, .storage = {.context = chunks->context}};
}

void bk_writer_free(bk_writer *writer) {
    bk_free(writer->chunks->context, writer->buffer);
    bk_arena_free(&writer->storage);
    bk_writer_init(writer, writer->chunks);
}

/* Consumed chunks are freed one by one; kept ones go all at once. */
static void *take(bk_writer *writer, size_t bytes) {
    return writer->chunks->consume ? bk_alloc(writer->chunks->context, 1, bytes)
                                   : bk_arena_take(&writer->storage, bytes);
}

bk_chunk *bk_writer_reserve_place(bk_writer *writer, bk_chunk *previous) {
    bk_chunks *chunks = writer->chunks;
    bk_chunk *chunk = take(writer, sizeof *chunk);
    if (!chunk) return NULL;
    pthread_mutex_lock(&chunks->lock);
    if (!previous) previous = chunks->last;
    bk_chunk **link = previous ? &previous->next : &chunks->first;
    *chunk = (bk_chunk){.next = *link};
    *link = chunk;
    if (!chunk->next) chunks->last = chunk;
    pthread_mutex_unlock(&chunks->lock);
    return chunk;
}

/* The lock is held. Whoever completes the first chunk passes on every complete chunk from there. */
static void drain(bk_chunks *chunks) {
    if (chunks->draining) return;
    chunks->draining = true;
    for (bk_chunk *chunk; (chunk = chunks->first) && chunk->complete && bk_running(chunks->context);) {
        chunks->first = chunk->next;
        if (!chunk->next) chunks->last = NULL;
        pthread_mutex_unlock(&chunks->lock);
        if (chunk->n_rows) chunks->consume(chunks->consumer, chunk);
        size_t n_words = chunk->n_words + WORDS_PER_EMPTY_CHUNK;
        bk_free(chunks->context, chunk->words);
        bk_free(chunks->context, chunk);
        pthread_mutex_lock(&chunks->lock);
        chunks->words_waiting -= n_words;
        pthread_cond_broadcast(&chunks->drained);
    }
    chunks->draining = false;
}

static uint64_t add_saturating(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

/* `following` is where this writer goes on, if anywhere. It never waits while that place is first. */
static bool complete_chunk(bk_writer *writer, bk_chunk *following) {
    bk_chunks *chunks = writer->chunks;
    bk_chunk *chunk = writer->chunk;
    if (writer->n_rows) {
        chunk->n_words = (size_t)(writer->next - writer->buffer);
        if (!(chunk->words = take(writer, chunk->n_words * sizeof(uint32_t)))) return false;
        memcpy(chunk->words, writer->buffer, chunk->n_words * sizeof(uint32_t));
        chunk->n_rows = writer->n_rows;
        chunk->n_codes = writer->n_codes;
    }
    writer->next = writer->buffer;
    writer->n_rows = writer->n_codes = 0;
    writer->chunk = following;

    pthread_mutex_lock(&chunks->lock);
    chunk->complete = true;
    chunks->n_rows = add_saturating(chunks->n_rows, chunk->n_rows);
    chunks->n_codes = add_saturating(chunks->n_codes, chunk->n_codes);
    double bytes = (double)chunks->n_rows * chunks->bytes_per_row + (double)chunks->n_codes * chunks->bytes_per_code;
    bool grew = chunk->n_rows > 0;
    if (chunks->consume) {
        chunks->words_waiting += chunk->n_words + WORDS_PER_EMPTY_CHUNK;
        drain(chunks);
        while (chunks->words_waiting > MAX_WORDS_WAITING && chunks->first != following &&
               bk_wait(chunks->context, &chunks->drained, &chunks->lock)) {}
    }
    pthread_mutex_unlock(&chunks->lock);
    if (grew && !chunks->consume) bk_would_fit(chunks->context, bytes);
    return bk_running(chunks->context);
}

bool bk_writer_end(bk_writer *writer) { return complete_chunk(writer, NULL); }

bool bk_writer_turn(bk_writer *writer, size_t n_words) {
    bk_context *context = writer->chunks->context;
    size_t capacity = writer->buffer ? (size_t)(writer->end - writer->buffer) : 0;
    if (writer->next != writer->buffer) {
        bk_chunk *following = bk_writer_reserve_place(writer, writer->chunk);
        if (!following || !complete_chunk(writer, following)) return false;
    }
    size_t usual = context->settings.always_split ? 0 : BK_MIN(BK_MAX(4 * capacity, FIRST_BUFFER_WORDS), CHUNK_WORDS);
    /* Each worker has a buffer, and together they must not use up a small limit. */
    if (context->settings.memory_limit) usual = BK_MIN(usual, context->settings.memory_limit / LIMIT_PER_BUFFER_WORD);
    if (capacity < BK_MAX(usual, n_words)) {
        capacity = BK_MAX(usual, n_words);
        uint32_t *buffer = BK_NEW(context, uint32_t, capacity);
        if (!buffer) return false;
        bk_free(context, writer->buffer);
        writer->next = writer->buffer = buffer;
        writer->end = buffer + capacity;
    }
    return bk_poll(context);
}

typedef struct ordered_queue {
    bk_writer *const *writers;
    bk_ordered_task_fn body;
    void *state;
    uint64_t n_tasks, next;
    pthread_mutex_t lock;
} ordered_queue;

static void run_ordered(void *state, uint32_t worker) {
    ordered_queue *queue = state;
    bk_writer *writer = queue->writers[worker];
    bk_context *context = writer->chunks->context;
    while (bk_poll(context)) {
        pthread_mutex_lock(&queue->lock);
        uint64_t task = queue->next++;
        bk_chunk *place = task < queue->n_tasks ? bk_writer_reserve_place(writer, NULL) : NULL;
        pthread_mutex_unlock(&queue->lock);
        if (!place) return;
        bk_writer_begin(writer, place);
        queue->body(queue->state, task, worker);
        if (bk_running(context)) bk_writer_end(writer);
        bk_advance(context, 1);
    }
}

bool bk_run_ordered_tasks(bk_writer *const *writers, uint32_t n_workers, uint64_t n_tasks, bk_ordered_task_fn body,
                          void *state) {
    ordered_queue queue = {writers, body, state, n_tasks, 0, PTHREAD_MUTEX_INITIALIZER};
    return bk_run_workers(writers[0]->chunks->context, (uint32_t)BK_MIN(n_workers, n_tasks), run_ordered, &queue);
}

bk_chunk **bk_chunks_finish(bk_chunks *chunks, size_t *n_chunks) {
    size_t n = 0;
    for (bk_chunk *chunk = chunks->first; chunk; chunk = chunk->next) n += chunk->n_rows > 0;
    bk_chunk **ordered = BK_NEW(chunks->context, bk_chunk *, n);
    if (!ordered) return NULL;
    *n_chunks = 0;
    uint64_t row = 0, code = 0;
    for (bk_chunk *chunk = chunks->first; chunk; chunk = chunk->next) {
        if (!chunk->n_rows) continue;
        chunk->first_row = row;
        chunk->first_code = code;
        row += chunk->n_rows;
        code += chunk->n_codes;
        ordered[(*n_chunks)++] = chunk;
    }
    return ordered;
}
