/* The state of a job: its first error, cancellation, progress and statistics.
 *
 * A public function brackets its work with bk_job_begin and bk_job_end. Inner functions return false or NULL
 * once the job has failed and clean up nothing, because bk_job_end frees every block that was not kept. */
#ifndef BK_BASE_CONTEXT_H
#define BK_BASE_CONTEXT_H

#include <pthread.h>
#include <stdatomic.h>

#include "basketry.h"

#define BK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define BK_INLINE static inline __attribute__((always_inline))
#define BK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

struct bk_context {
    bk_settings settings;
    bk_simd simd;
    bool fast_pext;
    _Atomic int status;
    char message[256];

    pthread_t caller;
    struct bk_crew *crew;
    double next_progress;
    const char *phase;
    double phase_start;
    uint64_t work_total;

    bk_stat *stats;
    size_t n_stats, stats_capacity;

    /* Workers write what follows, so it stays off the cache line of `status`. */
    _Alignas(64) _Atomic uint64_t work_done;
    pthread_mutex_t memory_lock;
    struct bk_block *blocks;
    uint64_t memory_in_use, peak_memory, memory_limit;
};

void bk_job_begin(bk_context *context);
bk_status bk_job_end(bk_context *context);

/* Records the job's first failure, which stops its other threads. Always returns false. */
bool bk_fail(bk_context *context, bk_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* One relaxed load. */
static inline bool bk_running(const bk_context *context) {
    return atomic_load_explicit(&context->status, memory_order_relaxed) == BK_OK;
}

/* bk_running that also reports progress when it is due. It reads the clock, so call it once per 10 us to 10 ms
 * of work, from any thread. Interrupts are noticed only here. */
bool bk_poll(bk_context *context);

/* Ends the previous phase and times a new one of `work_total` units. Calling thread only; `name` is a literal. */
void bk_phase(bk_context *context, const char *name, uint64_t work_total);

static inline void bk_advance(bk_context *context, uint64_t work) {
    atomic_fetch_add_explicit(&context->work_done, work, memory_order_relaxed);
}

/* Calling thread only; `name` is a literal. */
void bk_record(bk_context *context, const char *name, bk_stat_kind kind, double value);

double bk_seconds(void);
bool bk_has_fast_pext(void);

#endif
