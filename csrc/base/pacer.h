/* Polling for loops whose steps are too short to read the clock at each. */
#ifndef BK_BASE_PACER_H
#define BK_BASE_PACER_H

#include "base/context.h"

/* In steps of a few nanoseconds, so about a millisecond. */
enum { BK_WORK_BETWEEN_POLLS = 1 << 18 };

/* One per thread. Start from `(bk_pacer){.context = context}`. */
typedef struct bk_pacer {
    bk_context *context;
    uint64_t work, next_poll;
} bk_pacer;

/* Adds `work` steps and polls if that is due. Once it has returned false it always does. */
static inline bool bk_pace(bk_pacer *pacer, uint64_t work) {
    if ((pacer->work += work) < pacer->next_poll) return true;
    if (!bk_poll(pacer->context)) return false;
    pacer->next_poll = pacer->work + BK_WORK_BETWEEN_POLLS;
    return true;
}

#endif
