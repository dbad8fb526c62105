#include "base/tasks.h"

#include <time.h>

#include "base/crew.h"
#include "base/memory.h"

enum { WAIT_NANOSECONDS = 10000000 };

/* Starting and joining a thread takes a fraction of this many nanoseconds. */
static const double WORK_PER_WORKER = 150e3;

uint32_t bk_workers_for(bk_context *context, double work) {
    double useful = context->settings.always_split ? BK_MAX_WORKERS : BK_MIN(work / WORK_PER_WORKER, BK_MAX_WORKERS);
    if (useful < 2) return 1;
    if (!context->settings.threads) context->settings.threads = bk_default_threads();
    return BK_MIN(context->settings.threads, (uint32_t)useful);
}

bool bk_wait(bk_context *context, pthread_cond_t *signal, pthread_mutex_t *lock) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += WAIT_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    pthread_cond_timedwait(signal, lock, &deadline);
    pthread_mutex_unlock(lock);
    bool running = bk_poll(context);
    pthread_mutex_lock(lock);
    return running;
}

typedef struct task_queue {
    bk_context *context;
    bk_task_fn body;
    void *state;
    uint64_t n_tasks;
    _Atomic uint64_t next;
} task_queue;

static void drain_queue(void *state, uint32_t worker) {
    task_queue *queue = state;
    for (uint64_t task; bk_poll(queue->context) && (task = atomic_fetch_add(&queue->next, 1)) < queue->n_tasks;) {
        queue->body(queue->state, task, worker);
        bk_advance(queue->context, 1);
    }
}

bool bk_run_tasks(bk_context *context, uint32_t n_workers, uint64_t n_tasks, bk_task_fn body, void *state) {
    task_queue queue = {context, body, state, n_tasks, 0};
    return bk_run_workers(context, (uint32_t)BK_MIN(n_workers, n_tasks), drain_queue, &queue);
}

typedef struct fresh_pages {
    bk_context *context;
    char *block;
    uint64_t bytes;
    _Atomic uint64_t next;
} fresh_pages;

/* These are not tasks, since they do not advance the phase. */
static void touch_pages(void *state, uint32_t worker) {
    (void)worker;
    fresh_pages *pages = state;
    for (uint64_t at; bk_poll(pages->context) && (at = atomic_fetch_add(&pages->next, BK_HUGE_PAGE)) < pages->bytes;)
        pages->block[at] = 0;
}

void *bk_alloc_shared(bk_context *context, uint32_t n_workers, uint64_t count, size_t size) {
    fresh_pages pages = {context, bk_alloc_zeroed(context, count, size), count * size, 0};
    if (!pages.block || n_workers < 2) return pages.block;
    n_workers = (uint32_t)BK_MIN(n_workers, pages.bytes / BK_HUGE_PAGE + 1);
    return bk_run_workers(context, n_workers, touch_pages, &pages) ? pages.block : NULL;
}
