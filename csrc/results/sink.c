#include "results/sink.h"

#include <string.h>

#include "base/tasks.h"
#include "data/lists.h"
#include "results/expand.h"

enum { CODES_PER_BATCH = 1 << 19, NANOSECONDS_PER_ROW = 4 };

struct bk_sink {
    bk_context *context;
    bk_destination destination;
    uint32_t code_width, n_workers;
    bk_chunks chunks;
    bk_emitter *emitters;
    bk_writer **writers;
    bk_expander expander; /* the one that streams, or the pattern for those that collect */
};

static bool allocate_itemsets(bk_sink *sink, uint64_t n_rows, uint64_t n_codes, bk_itemsets *out) {
    bk_context *context = sink->context;
    *out = (bk_itemsets){.items = {n_rows, NULL, bk_alloc(context, n_codes, sink->code_width), sink->code_width},
                         .counts = BK_NEW(context, int64_t, n_rows)};
    if (sink->destination.short_offsets && n_codes <= INT32_MAX)
        out->short_offsets = BK_NEW_ZEROED(context, int32_t, n_rows + 1);
    else
        out->items.offsets = BK_NEW_ZEROED(context, int64_t, n_rows + 1);
    return bk_running(context);
}

bool bk_pass_batch(bk_expander *expander) {
    expander->out.items.n_rows = expander->next_row;
    if (expander->next_row && bk_running(expander->context) && !expander->callback(expander->user, &expander->out))
        bk_context_cancel(expander->context);
    expander->next_row = expander->next_code = 0;
    return bk_poll(expander->context);
}

static bool stream_chunk(void *state, const bk_chunk *chunk) {
    bk_sink *sink = state;
    return BK_DISPATCH(sink->context, bk_expand_chunk)(&sink->expander, chunk);
}

static bool open_stream(bk_sink *sink) {
    bk_expander *expander = &sink->expander;
    const bk_settings *settings = &sink->context->settings;
    uint64_t n_codes = settings->always_split ? 0 : CODES_PER_BATCH;
    if (settings->memory_limit) n_codes = BK_MIN(n_codes, settings->memory_limit / 128);
    expander->code_limit = BK_MAX(n_codes, expander->longest);
    expander->callback = sink->destination.callback;
    expander->user = sink->destination.user;
    sink->chunks.consume = stream_chunk;
    sink->chunks.consumer = sink;
    return allocate_itemsets(sink, expander->code_limit, expander->code_limit, &expander->out);
}

bk_sink *bk_sink_open(bk_context *context, const bk_destination *destination, uint32_t n_items, uint32_t longest,
                      uint32_t min_size, uint32_t max_size, uint32_t n_workers) {
    if (destination->mode == BK_SINK_STREAM && !destination->callback) {
        bk_fail(context, BK_INVALID, "streaming needs a callback");
        return NULL;
    }
    bk_sink *sink = BK_NEW(context, bk_sink, 1);
    if (!sink) return NULL;
    min_size = BK_MAX(min_size, 1);
    max_size = max_size ? BK_MIN(max_size, BK_MAX_BASKET_SIZE) : BK_MAX_BASKET_SIZE;
    *sink = (bk_sink){
        .context = context,
        .destination = *destination,
        .code_width = bk_code_width(n_items),
        .n_workers = n_workers,
        .emitters = BK_NEW(context, bk_emitter, n_workers),
        .writers = BK_NEW(context, bk_writer *, n_workers),
        .expander = {.context = context, .longest = longest, .min_size = min_size, .max_size = max_size},
    };
    if (!sink->emitters || !sink->writers) return NULL;
    bk_chunks_init(&sink->chunks, context);
    sink->chunks.bytes_per_row = sizeof(int64_t) + (destination->short_offsets ? sizeof(int32_t) : sizeof(int64_t));
    sink->chunks.bytes_per_code = sink->code_width;
    for (uint32_t worker = 0; worker < n_workers; worker++) {
        uint32_t *stacks = BK_NEW(context, uint32_t, 2 * (uint64_t)longest);
        if (!stacks) return NULL;
        bk_emitter *emitter = &sink->emitters[worker];
        *emitter = (bk_emitter){.counting = destination->mode == BK_SINK_COUNT,
                                .min_size = min_size,
                                .max_size = max_size,
                                .base = stacks,
                                .free = stacks + longest};
        bk_writer_init(sink->writers[worker] = &emitter->writer, &sink->chunks);
    }
    return destination->mode != BK_SINK_STREAM || open_stream(sink) ? sink : NULL;
}

bk_emitter *bk_sink_emitter(bk_sink *sink, uint32_t worker) { return &sink->emitters[worker]; }

static bool carry_count(bk_context *context, bk_emitter *emitter) {
    uint32_t digits[] = {(uint32_t)emitter->n_counted, (uint32_t)(emitter->n_counted >> 32)};
    emitter->n_counted = 0;
    return bk_big_add(context, &emitter->big_count, digits, 2);
}

bool bk_account_slowly(bk_emitter *emitter, uint32_t n_base, uint32_t n_free, uint64_t times) {
    bk_writer *writer = &emitter->writer;
    bk_context *context = writer->chunks->context;
    if (emitter->n_counted >> 63 && !carry_count(context, emitter)) return false;
    if (!times || n_base > emitter->max_size) return true;
    uint32_t fewest = n_base < emitter->min_size ? emitter->min_size - n_base : 0;
    uint32_t most = BK_MIN(n_free, emitter->max_size - n_base);
    if (fewest > most) return true;

    uint64_t n_rows, n_codes;
    if (!bk_count_few_subsets(n_free, fewest, most, &n_rows, &n_codes)) {
        if (emitter->counting)
            return bk_big_add_subsets(context, &emitter->big_count, n_free, fewest, most, (uint32_t)times);
        n_rows = n_codes = (uint64_t)1 << 40;
        if (!writer->chunks->consume) return bk_fail(context, BK_TOO_LARGE, "the result holds over a trillion items");
    }
    if (emitter->counting) {
        emitter->n_counted += times * n_rows;
        return true;
    }
    if (!writer->chunks->consume && n_rows > BK_ROWS_PER_CHUNK &&
        !bk_would_fit(context, (double)times * (double)n_rows * (writer->chunks->bytes_per_row + n_base)))
        return false;
    writer->n_rows += times * n_rows;
    writer->n_codes += times * (n_codes + n_rows * n_base);
    return true;
}

bool bk_emit_family(bk_emitter *emitter, const uint32_t *base, uint32_t n_base, const uint32_t *free, uint32_t n_free,
                    uint32_t count) {
    if (!emitter->counting) {
        uint32_t at = 0;
        while (at < BK_MIN(n_base, emitter->base_recorded) && emitter->base[at] == base[at]) at++;
        for (; at < n_base; at++) bk_set_base(emitter, at, base[at]);
        for (at = 0; at < n_free; at++) bk_set_free(emitter, at, free[at]);
    }
    return bk_emit(emitter, n_base, n_free, count) && bk_running(emitter->writer.chunks->context);
}

typedef struct emitting_tasks {
    bk_sink *sink;
    bk_emitting_task_fn body;
    void *state;
} emitting_tasks;

static void run_emitting_task(void *state, uint64_t task, uint32_t worker) {
    emitting_tasks *tasks = state;
    tasks->body(tasks->state, task, worker, &tasks->sink->emitters[worker]);
}

bool bk_sink_run_tasks(bk_sink *sink, uint64_t n_tasks, bk_emitting_task_fn body, void *state) {
    emitting_tasks tasks = {sink, body, state};
    if (sink->destination.mode == BK_SINK_COUNT)
        return bk_run_tasks(sink->context, sink->n_workers, n_tasks, run_emitting_task, &tasks);
    return bk_run_ordered_tasks(sink->writers, sink->n_workers, n_tasks, run_emitting_task, &tasks);
}

static bool close_count(bk_sink *sink) {
    bk_big sum = {0};
    for (bk_emitter *emitter = sink->emitters; emitter < sink->emitters + sink->n_workers; emitter++)
        if (!carry_count(sink->context, emitter) ||
            !bk_big_add(sink->context, &sum, emitter->big_count.digits, emitter->big_count.n_digits))
            return false;
    while (sum.n_digits > 2 && !sum.digits[sum.n_digits - 1]) sum.n_digits--;
    uint64_t total = sum.n_digits > 2 ? UINT64_MAX : (uint64_t)sum.digits[1] << 32 | sum.digits[0];
    *sink->destination.tally = (bk_tally){total, sum.digits, sum.n_digits};
    return true;
}

typedef struct expansion {
    bk_chunk **chunks;
    size_t n_chunks;
    uint32_t n_workers;
    bk_expander *expanders;
} expansion;

/* Workers start far apart, so that they do not wait on the same fresh page. */
static void expand_chunk(void *state, uint64_t task, uint32_t worker) {
    expansion *all = state;
    uint64_t part = task % all->n_workers;
    const bk_chunk *chunk = all->chunks[bk_part_start(all->n_chunks, all->n_workers, part) + task / all->n_workers];
    bk_expander *expander = &all->expanders[worker];
    expander->next_row = chunk->first_row;
    expander->next_code = chunk->first_code;
    expander->code_limit = chunk->first_code + chunk->n_codes;
    BK_DISPATCH(expander->context, bk_expand_chunk)(expander, chunk);
}

static bool close_collection(bk_sink *sink) {
    bk_context *context = sink->context;
    expansion all = {.n_workers = bk_workers_for(context, (double)sink->chunks.n_rows * NANOSECONDS_PER_ROW)};
    if (!(all.chunks = bk_chunks_finish(&sink->chunks, &all.n_chunks)) ||
        !(all.expanders = BK_NEW(context, bk_expander, all.n_workers)) ||
        !allocate_itemsets(sink, sink->chunks.n_rows, sink->chunks.n_codes, &sink->expander.out))
        return false;
    for (uint32_t worker = 0; worker < all.n_workers; worker++) all.expanders[worker] = sink->expander;
    bk_phase(context, "output", all.n_chunks);
    if (!bk_run_tasks(context, all.n_workers, all.n_chunks, expand_chunk, &all)) return false;
    for (uint32_t worker = 0; worker < sink->n_workers; worker++) bk_writer_free(sink->writers[worker]);
    *sink->destination.itemsets = sink->expander.out;
    return true;
}

bool bk_sink_close(bk_sink *sink) {
    if (!bk_running(sink->context)) return false;
    if (sink->destination.mode == BK_SINK_COUNT) return close_count(sink);
    if (sink->destination.mode == BK_SINK_COLLECT) return close_collection(sink);
    return bk_pass_batch(&sink->expander);
}

bk_status bk_job_deliver(bk_context *context, const bk_destination *destination) {
    bk_tally *tally = destination->mode == BK_SINK_COUNT ? destination->tally : NULL;
    bk_itemsets *itemsets = destination->mode == BK_SINK_COLLECT ? destination->itemsets : NULL;
    if (bk_running(context) && tally) bk_keep(tally->digits);
    if (bk_running(context) && itemsets) {
        bk_lists_keep(&itemsets->items);
        bk_keep(itemsets->counts);
        bk_keep(itemsets->short_offsets);
    }
    bk_status status = bk_job_end(context);
    if (status != BK_OK && tally) *tally = (bk_tally){0};
    if (status != BK_OK && itemsets) *itemsets = (bk_itemsets){0};
    return status;
}

void bk_itemsets_release(bk_itemsets *itemsets) {
    bk_lists_release(&itemsets->items);
    bk_release(itemsets->counts);
    bk_release(itemsets->short_offsets);
    *itemsets = (bk_itemsets){0};
}
