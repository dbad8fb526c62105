/* Among all frequent patterns, one that is not maximal is one item short of another. So each pattern is looked up in
 * a hash table without each of its items in turn, and what is found is struck out. */
#include "base/tasks.h"
#include "sequences/patterns.h"

static const double NANOSECONDS_PER_LOOKUP = 20;

typedef struct catalogue {
    bk_context *context;
    bk_chunk **chunks;
    uint32_t *_Atomic *slots; /* records; a struck one has a count of zero */
    uint64_t mask;
    uint32_t *buffers; /* one per worker */
    size_t buffer_size;
    uint32_t max_size;
} catalogue;

static inline uint32_t *next_record(uint32_t *record) { return record + BK_STEPS_START + record[1]; }

static uint64_t home_of(const catalogue *self, const uint32_t *steps, uint32_t size) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < size; i++) hash = ((hash ^ hash >> 29) + steps[i] + 1) * 0x9E3779B97F4A7C15u;
    return (hash ^ hash >> 32) & self->mask;
}

static void enter_chunk(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const catalogue *self = state;
    const bk_chunk *chunk = self->chunks[task];
    for (uint32_t *record = chunk->words; record < chunk->words + chunk->n_words; record = next_record(record)) {
        uint64_t slot = home_of(self, record + BK_STEPS_START, record[1]);
        for (uint32_t *held = NULL; !atomic_compare_exchange_strong(&self->slots[slot], &held, record); held = NULL)
            slot = (slot + 1) & self->mask;
    }
}

/* The pattern is in the table, since every part of a frequent pattern is frequent. */
static void strike(const catalogue *self, const uint32_t *steps, uint32_t size) {
    for (uint64_t slot = home_of(self, steps, size);; slot = (slot + 1) & self->mask) {
        uint32_t *record = atomic_load_explicit(&self->slots[slot], memory_order_relaxed);
        if (record[1] != size || memcmp(record + BK_STEPS_START, steps, size * sizeof *steps) != 0) continue;
        if (__atomic_load_n(record, __ATOMIC_RELAXED)) __atomic_store_n(record, 0, __ATOMIC_RELAXED);
        return;
    }
}

static void strike_parts(void *state, uint64_t task, uint32_t worker) {
    const catalogue *self = state;
    const bk_chunk *chunk = self->chunks[task];
    uint32_t *part = self->buffers + worker * self->buffer_size;
    bk_pacer pacer = {.context = self->context};
    for (uint32_t *record = chunk->words; record < chunk->words + chunk->n_words; record = next_record(record)) {
        const uint32_t *steps = record + BK_STEPS_START, size = record[1];
        memcpy(part, steps + 1, (size - 1) * sizeof *steps);
        for (uint32_t dropped = 0; size > 1 && dropped < size; dropped++) {
            /* The next item opens the element if the dropped one did. */
            part[dropped] |= bk_step_opens(steps[dropped]);
            /* Dropping either of two equal one-item elements leaves the same pattern. */
            bool repeats =
                dropped + 2 < size && steps[dropped] == steps[dropped + 1] && bk_step_opens(steps[dropped + 2]);
            if (!repeats) strike(self, part, size - 1);
            part[dropped] = steps[dropped];
            if (!bk_pace(&pacer, repeats ? 1 : 4 * (uint64_t)size)) return;
        }
    }
}

static void compact_chunk(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const catalogue *self = state;
    bk_chunk *chunk = self->chunks[task];
    uint32_t *kept = chunk->words;
    for (uint32_t *record = kept, *next; record < chunk->words + chunk->n_words; record = next) {
        next = next_record(record);
        if (record[0] && (!self->max_size || record[1] <= self->max_size)) {
            kept = next_record(memmove(kept, record, (size_t)(next - record) * sizeof *record));
        } else {
            chunk->n_rows--;
            chunk->n_codes -= record[1];
        }
    }
    chunk->n_words = (size_t)(kept - chunk->words);
}

bool bk_keep_maximal(bk_chunks *chunks, const bk_sequence_data *data, uint32_t max_size) {
    bk_context *context = chunks->context;
    uint32_t n_workers = bk_workers_for(context, (double)chunks->n_codes * NANOSECONDS_PER_LOOKUP);
    size_t n_chunks = 0, n_slots = 2, buffer_size = (size_t)data->longest + 16;
    while (n_slots < 2 * chunks->n_rows) n_slots *= 2;
    catalogue self = {
        .context = context,
        .chunks = bk_chunks_finish(chunks, &n_chunks),
        .slots = BK_NEW_ZEROED(context, uint32_t *_Atomic, n_slots),
        .mask = n_slots - 1,
        .buffers = BK_NEW_ZEROED(context, uint32_t, n_workers * buffer_size),
        .buffer_size = buffer_size,
        .max_size = max_size,
    };
    bk_phase(context, "maximal", 3 * n_chunks);
    if (!bk_running(context) || !bk_run_tasks(context, n_workers, n_chunks, enter_chunk, &self) ||
        !bk_run_tasks(context, n_workers, n_chunks, strike_parts, &self) ||
        !bk_run_tasks(context, n_workers, n_chunks, compact_chunk, &self))
        return false;
    chunks->n_rows = chunks->n_codes = 0;
    for (size_t i = 0; i < n_chunks; i++) {
        chunks->n_rows += self.chunks[i]->n_rows;
        chunks->n_codes += self.chunks[i]->n_codes;
    }
    bk_free(context, self.slots);
    return true;
}
