/* Parallel steps. The calling thread is worker 0. Worker stacks are small: recursion must have a small, fixed bound. */
#ifndef BK_BASE_TASKS_H
#define BK_BASE_TASKS_H

#include "base/context.h"

/* How many workers pay off for about `work` nanoseconds of work. */
uint32_t bk_workers_for(bk_context *context, double work);

/* Runs `body` once per worker. A turn that no thread has taken by then comes after worker 0 has returned, so a
 * worker may wait only for workers that have started. Returns bk_running. */
typedef void (*bk_worker_fn)(void *state, uint32_t worker);
bool bk_run_workers(bk_context *context, uint32_t n_workers, bk_worker_fn body, void *state);

/* Hands out tasks in ascending order until they run out or the job stops. After each it advances the phase by
 * one unit and polls. Returns bk_running. */
typedef void (*bk_task_fn)(void *state, uint64_t task, uint32_t worker);
bool bk_run_tasks(bk_context *context, uint32_t n_workers, uint64_t n_tasks, bk_task_fn body, void *state);

/* A zeroed block that these workers will all write in. Workers that meet in a fresh huge page each clear a copy of it,
 * so they first share out its pages. Calling thread only. */
void *bk_alloc_shared(bk_context *context, uint32_t n_workers, uint64_t count, size_t size);

/* Waits briefly on `signal`, then polls with `lock` released. Returns bk_running. */
bool bk_wait(bk_context *context, pthread_cond_t *signal, pthread_mutex_t *lock);

/* Where part `part` of `n_parts` near-equal parts of `total` starts. */
static inline uint64_t bk_part_start(uint64_t total, uint64_t n_parts, uint64_t part) {
    return total / n_parts * part + BK_MIN(part, total % n_parts);
}

#endif
