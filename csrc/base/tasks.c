#include "base/tasks.h"

#include <time.h>

#include "base/memory.h"

enum { MAX_WORKERS = 256, WORKER_STACK = 1 << 20, WAIT_NANOSECONDS = 10000000 };

/* Starting and joining a thread takes a fraction of this many nanoseconds. */
static const double WORK_PER_WORKER = 150e3;

typedef struct team {
    bk_worker_fn body;
    void *state;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    uint32_t n_finished;
} team;

typedef struct member {
    team *team;
    uint32_t worker;
    pthread_t thread;
} member;

uint32_t bk_workers_for(bk_context *context, double work) {
    double useful = context->settings.always_split ? MAX_WORKERS : BK_MIN(work / WORK_PER_WORKER, MAX_WORKERS);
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

static void *run_member(void *argument) {
    member *self = argument;
    self->team->body(self->team->state, self->worker);
    pthread_mutex_lock(&self->team->lock);
    self->team->n_finished++;
    pthread_cond_signal(&self->team->finished);
    pthread_mutex_unlock(&self->team->lock);
    return NULL;
}

static uint32_t start_members(team *crew, member *members, uint32_t n_members) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return 0;
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    uint32_t started = 0;
    for (; started < n_members; started++) {
        members[started] = (member){.team = crew, .worker = started + 1};
        if (pthread_create(&members[started].thread, &attributes, run_member, &members[started]) != 0) break;
    }
    pthread_attr_destroy(&attributes);
    return started;
}

bool bk_run_workers(bk_context *context, uint32_t n_workers, bk_worker_fn body, void *state) {
    if (n_workers <= 1) {
        body(state, 0);
        return bk_running(context);
    }
    member *members = BK_NEW(context, member, n_workers - 1);
    if (!members) return false;
    team crew = {body, state, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};
    uint32_t started = start_members(&crew, members, n_workers - 1);
    body(state, 0);
    for (uint32_t worker = started + 1; worker < n_workers; worker++) body(state, worker);

    pthread_mutex_lock(&crew.lock);
    while (crew.n_finished < started) bk_wait(context, &crew.finished, &crew.lock);
    pthread_mutex_unlock(&crew.lock);
    for (uint32_t i = 0; i < started; i++) pthread_join(members[i].thread, NULL);
    pthread_cond_destroy(&crew.finished);
    pthread_mutex_destroy(&crew.lock);
    bk_free(context, members);
    return bk_running(context);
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
