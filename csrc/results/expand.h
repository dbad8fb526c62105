/* Turns the entries of emitter.h into rows of ascending codes. */
#ifndef BK_RESULTS_EXPAND_H
#define BK_RESULTS_EXPAND_H

#include "kernels/tiers.h"
#include "results/emitter.h"

typedef struct bk_expander {
    _Alignas(64) bk_context *context;
    uint32_t longest, min_size, max_size;

    bk_itemsets out;
    uint64_t next_row, next_code;
    uint64_t code_limit;  /* nothing is written from here on */
    bk_batch_fn callback; /* if set, `out` is one batch, passed on whenever it is full */
    void *user;

    /* Scratch, made on first use. */
    uint32_t *base, *free, *chosen, *long_row;
    unsigned char *sorted_prefixes;
} bk_expander;

BK_DECLARE_TIERED(bool, bk_expand_chunk, (bk_expander * expander, const bk_chunk *chunk));

/* Passes the rows so far to the callback. Returns bk_running. */
bool bk_pass_batch(bk_expander *expander);

#endif
