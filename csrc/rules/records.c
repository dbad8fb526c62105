#include "rules/records.h"

#include "base/tasks.h"

enum {
    /* Long stretches keep two workers from faulting in the same huge page. */
    RULES_PER_TASK = 1 << 20,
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
    if (!task) job->out->antecedents.offsets[0] = job->out->consequents.offsets[0] = 0;
    size_t end = first_chunk_of(job, task + 1);
    for (size_t index = first_chunk_of(job, task); index < end && bk_poll(job->context); index++) {
        const bk_chunk *chunk = job->chunks[index];
        bk_rule_cursor at = {job->context, job->out, chunk->first_row, .consequent = job->first_consequent_codes[index]};
        at.antecedent = chunk->first_code - at.consequent;
        at.antecedents_end = at.antecedent + chunk->n_codes - chunk->words[0];
        at.consequents_end = at.consequent + chunk->words[0];
        job->expand(job->state, chunk, &at);
    }
}

typedef struct column {
    char *block;
    uint64_t bytes;
} column;

static void touch_column(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const column *touched = (const column *)state + task;
    bk_touch_pages(touched->block, touched->bytes, 1, 0);
}

/* In a result of middling size all workers would start in the same huge pages and each clear them, so they first
 * share out the columns. */
static bool allocate_columns(const bk_chunks *chunks, uint64_t n_consequent_codes, uint32_t width, uint32_t n_workers,
                             bk_rules *out) {
    uint64_t n_rules = chunks->n_rows;
    column columns[] = {
        {.bytes = (n_rules + 1) * sizeof(int64_t)}, {.bytes = (chunks->n_codes - n_consequent_codes) * width},
        {.bytes = (n_rules + 1) * sizeof(int64_t)}, {.bytes = n_consequent_codes * width},
        {.bytes = n_rules * sizeof(int64_t)},       {.bytes = n_rules * sizeof(uint32_t)},
        {.bytes = n_rules * sizeof(uint32_t)},
    };
    size_t n_columns = sizeof columns / sizeof *columns;
    for (size_t i = 0; i < n_columns; i++)
        if (!(columns[i].block = bk_alloc(chunks->context, columns[i].bytes, 1))) return false;
    *out = (bk_rules){
        .antecedents = {n_rules, (int64_t *)columns[0].block, columns[1].block, width},
        .consequents = {n_rules, (int64_t *)columns[2].block, columns[3].block, width},
        .counts = (int64_t *)columns[4].block,
        .antecedent_counts = (uint32_t *)columns[5].block,
        .consequent_counts = (uint32_t *)columns[6].block,
    };
    bool middling = n_workers > 1 && n_rules / n_workers < BK_HUGE_PAGE / sizeof(uint32_t);
    return !middling || bk_run_tasks(chunks->context, n_workers, n_columns, touch_column, columns);
}

bool bk_expand_rules(bk_chunks *chunks, bk_rule_expander expand, const void *state, bk_rules *out) {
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
    return allocate_columns(chunks, n_consequent_codes, (uint32_t)chunks->bytes_per_code, n_workers, out) &&
           bk_run_tasks(context, n_workers, job.n_tasks, expand_chunks, &job);
}
