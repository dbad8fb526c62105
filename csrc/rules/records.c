#include "rules/records.h"

#include "base/tasks.h"

enum {
    RULES_PER_TASK = 1 << 16,
    NANOSECONDS_PER_RULE = 6,
};

typedef struct expansion {
    bk_context *context;
    bk_rule_expander expand;
    const void *state;
    bk_chunk **chunks;
    uint64_t *first_consequent_codes; /* by chunk */
    size_t n_chunks, n_tasks;
    bk_rules *out;
} expansion;

/* Chunks differ in size, so tasks share out the rules. */
static size_t first_chunk_of(const expansion *job, uint64_t task) {
    uint64_t rule = bk_part_start(job->out->antecedents.n_rows, job->n_tasks, task);
    size_t low = 0;
    for (size_t high = job->n_chunks; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (job->chunks[middle]->first_row < rule)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void expand_chunks(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const expansion *job = state;
    size_t end = first_chunk_of(job, task + 1);
    for (size_t index = first_chunk_of(job, task); index < end && bk_poll(job->context); index++) {
        const bk_chunk *chunk = job->chunks[index];
        bk_rule_cursor at = {job->context, job->out, chunk->first_row,
                             .consequent = job->first_consequent_codes[index]};
        at.antecedent = chunk->first_code - at.consequent;
        at.antecedents_end = at.antecedent + chunk->n_codes - chunk->words[0];
        at.consequents_end = at.consequent + chunk->words[0];
        job->expand(job->state, chunk, &at);
    }
}

static void *take(char **next, uint64_t bytes) {
    char *column = *next;
    *next += (bytes + 63) / 64 * 64;
    return column;
}

/* In one allocation the columns share huge pages instead of each leaving one part empty. */
bool bk_rules_alloc(bk_context *context, uint64_t n_rules, uint64_t n_left, uint64_t n_right, uint32_t code_width,
                    bool short_offsets, bk_rules *out) {
    short_offsets &= BK_MAX(n_left, n_right) <= INT32_MAX;
    uint64_t offset_bytes = 2 * (n_rules + 1) * (short_offsets ? sizeof(int32_t) : sizeof(int64_t));
    uint64_t bytes =
        n_rules * (sizeof(int64_t) + 2 * sizeof(uint32_t)) + offset_bytes + (n_left + n_right) * code_width;
    char *next =
        bk_alloc_shared(context, bk_workers_for(context, (double)n_rules * NANOSECONDS_PER_RULE), bytes + 6 * 64, 1);
    if (!next) return false;
    *out = (bk_rules){.antecedents = {n_rules, .code_width = code_width},
                      .consequents = {n_rules, .code_width = code_width}};
    out->counts = take(&next, n_rules * sizeof(int64_t));
    out->antecedent_counts = take(&next, n_rules * sizeof(uint32_t));
    out->consequent_counts = take(&next, n_rules * sizeof(uint32_t));
    out->antecedents.codes = take(&next, n_left * code_width);
    out->consequents.codes = take(&next, n_right * code_width);
    if (short_offsets) {
        out->short_offsets = (int32_t *)next;
    } else {
        out->antecedents.offsets = (int64_t *)next;
        out->consequents.offsets = out->antecedents.offsets + n_rules + 1;
    }
    return true;
}

bool bk_expand_rules(bk_chunks *chunks, bk_rule_expander expand, const void *state, bool short_offsets, bk_rules *out) {
    bk_context *context = chunks->context;
    expansion job = {.context = context, .expand = expand, .state = state, .out = out};
    if (!(job.chunks = bk_chunks_finish(chunks, &job.n_chunks))) return false;
    if (!(job.first_consequent_codes = BK_NEW(context, uint64_t, job.n_chunks))) return false;
    uint64_t n_consequent_codes = 0;
    for (size_t index = 0; index < job.n_chunks; index++) {
        job.first_consequent_codes[index] = n_consequent_codes;
        n_consequent_codes += job.chunks[index]->words[0];
    }
    uint32_t n_workers = bk_workers_for(context, (double)chunks->n_rows * NANOSECONDS_PER_RULE);
    job.n_tasks = n_workers * (1 + chunks->n_rows / n_workers / RULES_PER_TASK);
    bk_phase(context, "write rules", job.n_tasks);
    return bk_rules_alloc(context, chunks->n_rows, chunks->n_codes - n_consequent_codes, n_consequent_codes,
                          (uint32_t)chunks->bytes_per_code, short_offsets, out) &&
           bk_run_tasks(context, n_workers, job.n_tasks, expand_chunks, &job);
}
