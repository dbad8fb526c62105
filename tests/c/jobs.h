/* Every job of the public header, in one form, so that a test can put each through the same ordeal. */
#include "support.h"

/* Inputs that jobs only read. */
typedef struct inputs {
    sample data;
    bk_itemsets closed;
    bk_rules rules;
    int64_t *rows, *sequence_offsets;
    double *scores;
    bk_recommender *recommender;
} inputs;

inputs make_inputs(shape kind, uint64_t seed, uint32_t most_baskets);
void free_inputs(inputs *given);

/* `run` frees its result, also after a failure, and adds the result's bytes, in order, to `*fingerprint`. */
typedef struct job {
    const char *name;
    bk_status (*run)(bk_context *context, const inputs *given, uint32_t variant, uint64_t *fingerprint);
    uint32_t n_variants;
    bool has_strategies;
} job;

/* Steps `task`, which starts as zeros, through every variant of every job. Returns false after the last. */
typedef struct task {
    const job *job;
    uint32_t variant;
} task;

bool next_task(task *current);
bk_status run_task(task current, bk_context *context, const inputs *given, uint64_t *fingerprint);
uint64_t fingerprint_of(task current, const bk_settings *settings, const inputs *given);
