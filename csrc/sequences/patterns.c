#include "sequences/patterns.h"

#include "base/tasks.h"
#include "data/lists.h"

static const double NANOSECONDS_PER_STEP = 2;

typedef struct collection {
    bk_chunk **chunks;
    uint64_t *first_elements; /* by chunk */
    const uint32_t *codes;
    bk_patterns *out;
} collection;

void bk_price_patterns(bk_chunks *chunks, const bk_sequence_data *data) {
    /* A pattern has a count, an offset and at least one element, which has an offset too. */
    chunks->bytes_per_row = (data->rows.single_items ? 2 : 3) * sizeof(int64_t);
    chunks->bytes_per_code = bk_code_width(data->n_codes) + (data->rows.single_items ? sizeof(int64_t) : 0);
}

static void count_elements(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    collection *job = state;
    const uint32_t *record = job->chunks[task]->words, *end = record + job->chunks[task]->n_words;
    uint64_t n_elements = 0;
    for (; record < end; record += BK_STEPS_START + record[1])
        for (uint32_t i = 0; i < record[1]; i++) n_elements += bk_step_opens(record[BK_STEPS_START + i]);
    job->first_elements[task + 1] = n_elements;
}

BK_INLINE void expand_records(uint32_t width, const collection *job, uint64_t task) {
    const bk_chunk *chunk = job->chunks[task];
    const bk_patterns out = *job->out;
    const uint32_t *word = chunk->words, *end = word + chunk->n_words, *codes = job->codes;
    uint64_t code = chunk->first_code, element = job->first_elements[task];
    for (uint64_t row = chunk->first_row; word < end; row++) {
        out.counts[row] = word[0];
        const uint32_t *next_record = word + BK_STEPS_START + word[1];
        for (word += BK_STEPS_START; word < next_record; word++) {
            bk_set_code(out.elements.codes, width, code++, codes[bk_step_item(*word)]);
            element += bk_step_opens(*word);
            out.elements.offsets[element] = (int64_t)code;
        }
        out.offsets[row + 1] = (int64_t)element;
    }
}

static void expand_chunk(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const collection *job = state;
    BK_FOR_WIDTH(job->out->elements.code_width, expand_records, job, task);
}

bool bk_collect_patterns(bk_chunks *chunks, const bk_sequence_data *data, bk_patterns *out) {
    bk_context *context = chunks->context;
    size_t n_chunks = 0;
    collection job = {.chunks = bk_chunks_finish(chunks, &n_chunks), .codes = data->codes, .out = out};
    job.first_elements = BK_NEW_ZEROED(context, uint64_t, n_chunks + 1);
    if (!job.chunks || !job.first_elements) return false;
    bk_phase(context, "collect", 2 * n_chunks);
    uint32_t n_workers = bk_workers_for(context, (double)chunks->n_codes * NANOSECONDS_PER_STEP);
    if (!bk_run_tasks(context, n_workers, n_chunks, count_elements, &job)) return false;
    for (size_t i = 0; i < n_chunks; i++) job.first_elements[i + 1] += job.first_elements[i];

    out->n_patterns = chunks->n_rows;
    out->offsets = BK_NEW(context, int64_t, chunks->n_rows + 1);
    out->counts = BK_NEW(context, int64_t, chunks->n_rows);
    uint32_t width = bk_code_width(data->n_codes);
    if (!out->offsets || !out->counts ||
        !bk_lists_alloc(context, job.first_elements[n_chunks], chunks->n_codes, width, &out->elements))
        return false;
    out->offsets[0] = 0;
    bk_keep(out->offsets);
    bk_keep(out->counts);
    bk_lists_keep(&out->elements);
    return bk_run_tasks(context, n_workers, n_chunks, expand_chunk, &job);
}

void bk_patterns_release(bk_patterns *patterns) {
    bk_release(patterns->offsets);
    bk_release(patterns->counts);
    bk_lists_release(&patterns->elements);
    *patterns = (bk_patterns){0};
}
