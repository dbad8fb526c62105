/* Threads that share inputs, and cancellation from another thread, a signal handler and each callback. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "jobs.h"

enum { N_THREADS = 4 };

static void *run_all(void *given) {
    bk_settings split = {.threads = 2, .always_split = true};
    uintptr_t sum = 0;
    for (task current = {0}; next_task(&current);) sum += fingerprint_of(current, &split, given);
    return (void *)sum;
}

static void check_shared_inputs(void) {
    inputs given = make_inputs(CLUSTERED, 2, 100);
    pthread_t threads[N_THREADS];
    for (int i = 0; i < N_THREADS; i++) CHECK(pthread_create(&threads[i], NULL, run_all, &given) == 0);
    void *right = run_all(&given), *sum;
    for (int i = 0; i < N_THREADS; i++) CHECK(pthread_join(threads[i], &sum) == 0 && sum == right);
    free_inputs(&given);
}

typedef enum stopper { BY_THREAD, BY_SIGNAL, BY_PROGRESS, BY_BATCH, N_STOPPERS } stopper;

static bk_context *running;
static atomic_bool has_begun;

static void on_signal(int number) { (void)number, bk_context_cancel(running); }

static void *cancel_once_begun(void *context) {
    while (!has_begun) sched_yield();
    bk_context_cancel(context);
    return NULL;
}

static bool on_progress(void *how, const char *phase, double fraction) {
    CHECK(phase && fraction >= 0 && fraction <= 1);
    if (*(stopper *)how == BY_SIGNAL) raise(SIGUSR1);
    return *(stopper *)how != BY_PROGRESS;
}

static bool on_batch(void *how, const bk_itemsets *batch) {
    (void)batch;
    has_begun = true;
    return *(stopper *)how != BY_BATCH;
}

static void check_cancelling(const sample *endless, bk_kind kind, stopper how) {
    describe("kind %d, stopper %d", kind, how);
    running = open_context(&(bk_settings){.threads = 3, .progress = on_progress, .progress_user = &how});
    has_begun = false;
    pthread_t thread;
    if (how == BY_THREAD) CHECK(pthread_create(&thread, NULL, cancel_once_begun, running) == 0);
    CHECK(bk_stream_itemsets(running, endless->transactions, &(bk_query){3, kind}, on_batch, &how) == BK_CANCELLED);
    if (how == BY_THREAD) CHECK(pthread_join(thread, NULL) == 0);
    bk_context_destroy(running);
}

int main(void) {
    check_shared_inputs();

    sample endless = {.n_baskets = 500, .n_items = 64, .stride = 1, .baskets = calloc(500, sizeof(set))};
    for (uint32_t row = 0; row < endless.n_baskets; row++) endless.baskets[row] = mix(row) | mix(~row) | mix(row + 999);
    load_sample(&endless);
    signal(SIGUSR1, on_signal);
    for (stopper how = BY_THREAD; how < N_STOPPERS; how++)
        for (bk_kind kind = BK_FREQUENT; kind <= BK_CLOSED; kind++) check_cancelling(&endless, kind, how);
    free_sample(&endless);
}
