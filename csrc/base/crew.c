#include "base/crew.h"

#include <sched.h>

#include "base/memory.h"
#include "base/tasks.h"

enum { WORKER_STACK = 1 << 20 };

static const double SPIN_SECONDS = 500e-6;

typedef struct bk_crew {
    pthread_mutex_t lock;
    pthread_cond_t opened, finished;
    bk_worker_fn body; /* set during a step */
    void *state;
    uint32_t n_workers;
    _Atomic uint32_t n_open, n_running; /* turns not yet taken, and taken by the crew but not finished */
    _Atomic bool dismissed;
    uint32_t n_threads;
    pthread_t threads[BK_MAX_WORKERS];
} bk_crew;

static bool has_news(const bk_crew *crew) { return crew->n_open || crew->dismissed; }
static bool is_idle(const bk_crew *crew) { return !crew->n_running; }

static void spin_until(bool (*condition)(const bk_crew *), const bk_crew *crew) {
    for (double deadline = bk_seconds() + SPIN_SECONDS; !condition(crew) && bk_seconds() < deadline;) sched_yield();
}

/* The lock is held, but not during the turn. */
static void take_turn(bk_crew *crew) {
    uint32_t worker = crew->n_workers - crew->n_open--;
    crew->n_running++;
    pthread_mutex_unlock(&crew->lock);
    crew->body(crew->state, worker);
    pthread_mutex_lock(&crew->lock);
    if (!--crew->n_running) pthread_cond_signal(&crew->finished);
}

static void *serve(void *argument) {
    bk_crew *crew = argument;
    while (!crew->dismissed) {
        spin_until(has_news, crew);
        pthread_mutex_lock(&crew->lock);
        while (!has_news(crew)) pthread_cond_wait(&crew->opened, &crew->lock);
        if (crew->n_open) take_turn(crew);
        pthread_mutex_unlock(&crew->lock);
    }
    return NULL;
}

/* A thread that the system refuses only leaves more turns to the others. */
static void hire(bk_crew *crew, uint32_t n_threads) {
    pthread_attr_t attributes;
    if (crew->n_threads >= n_threads || pthread_attr_init(&attributes) != 0) return;
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    while (crew->n_threads < n_threads &&
           pthread_create(&crew->threads[crew->n_threads], &attributes, serve, crew) == 0)
        crew->n_threads++;
    pthread_attr_destroy(&attributes);
}

static bk_crew *crew_of(bk_context *context) {
    if (!context->crew && (context->crew = bk_alloc_unowned(context, sizeof(bk_crew))))
        *context->crew = (bk_crew){.lock = PTHREAD_MUTEX_INITIALIZER,
                                   .opened = PTHREAD_COND_INITIALIZER,
                                   .finished = PTHREAD_COND_INITIALIZER};
    return context->crew;
}

bool bk_run_workers(bk_context *context, uint32_t n_workers, bk_worker_fn body, void *state) {
    bool inside_a_step = context->crew && context->crew->body;
    if (n_workers <= 1 || inside_a_step) {
        for (uint32_t worker = 0; worker < BK_MAX(n_workers, 1); worker++) body(state, worker);
        return bk_running(context);
    }
    bk_crew *crew = crew_of(context);
    if (!crew) return false;
    pthread_mutex_lock(&crew->lock);
    crew->body = body;
    crew->state = state;
    crew->n_workers = n_workers;
    crew->n_open = n_workers - 1;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->opened);
    hire(crew, BK_MIN(n_workers, BK_MAX_WORKERS) - 1);
    body(state, 0);

    pthread_mutex_lock(&crew->lock);
    while (crew->n_open) take_turn(crew);
    pthread_mutex_unlock(&crew->lock);
    spin_until(is_idle, crew);
    pthread_mutex_lock(&crew->lock);
    while (!is_idle(crew)) bk_wait(context, &crew->finished, &crew->lock);
    crew->body = NULL;
    pthread_mutex_unlock(&crew->lock);
    return bk_running(context);
}

void bk_crew_dismiss(bk_context *context) {
    bk_crew *crew = context->crew;
    if (!crew) return;
    pthread_mutex_lock(&crew->lock);
    crew->dismissed = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->opened);
    for (uint32_t i = 0; i < crew->n_threads; i++) pthread_join(crew->threads[i], NULL);
    pthread_cond_destroy(&crew->opened);
    pthread_cond_destroy(&crew->finished);
    pthread_mutex_destroy(&crew->lock);
    bk_release(crew);
    context->crew = NULL;
}
