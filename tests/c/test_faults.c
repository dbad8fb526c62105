/* At each allocation of each job in turn, memory runs out or the job is cancelled. Then the limit is lowered step by
 * step. Every time there must be the right status and a message, no leak, and a context that still works. */
#include <stdatomic.h>

#include "jobs.h"

typedef struct saboteur {
    _Atomic int64_t countdown, bytes_held;
    bk_context *to_cancel; /* NULL: refuse the allocation */
} saboteur;

static void *allocate(void *user, size_t size) {
    saboteur *self = user;
    if (self->countdown-- == 0) {
        if (!self->to_cancel) return NULL;
        bk_context_cancel(self->to_cancel);
    }
    void *block;
    CHECK(posix_memalign(&block, 64, size) == 0);
    self->bytes_held += (int64_t)size;
    /* Nothing may count on fresh memory being zero. */
    return memset(block, 0xa5, size < 16384 ? size : 16384);
}

static void release(void *user, void *block, size_t size) {
    ((saboteur *)user)->bytes_held -= (int64_t)size;
    free(block);
}

/* Returns how many allocations were struck. */
static int64_t strike_each(task current, bk_settings settings, const inputs *given, bk_status fault) {
    uint64_t right = fingerprint_of(current, &settings, given), fingerprint;
    for (int64_t turn = 0;; turn++) {
        describe("%s %u, %s, status %d at allocation %lld", current.job->name, current.variant, setup_name(&settings),
                 fault, (long long)turn);
        saboteur self = {-1};
        settings.allocator = (bk_allocator){allocate, release, &self};
        bk_context *context = open_context(&settings);
        self.to_cancel = fault == BK_CANCELLED ? context : NULL;
        self.countdown = turn;
        bk_status status = run_task(current, context, given, &fingerprint);
        bool was_struck = atomic_exchange(&self.countdown, -1) < 0;
        CHECK(status == (was_struck ? fault : BK_OK));
        if (was_struck) {
            CHECK(*bk_context_message(context));
            OK(run_task(current, context, given, &fingerprint));
        }
        CHECK(fingerprint == right);
        bk_context_destroy(context);
        CHECK(self.bytes_held == 0);
        if (!was_struck) return turn;
    }
}

/* A job may do with less memory by another route, but never gives another answer. Returns the number of refusals. */
static int64_t squeeze(task current, bk_settings settings, const inputs *given) {
    uint64_t right = fingerprint_of(current, &settings, given), fingerprint;
    int64_t n_refused = 0;
    for (settings.memory_limit = 200;; settings.memory_limit += settings.memory_limit / 2, n_refused++) {
        describe("%s %u, %s, limit %llu", current.job->name, current.variant, setup_name(&settings),
                 (unsigned long long)settings.memory_limit);
        saboteur self = {-1};
        settings.allocator = (bk_allocator){allocate, release, &self};
        bk_context *context = open_context(&settings);
        bk_status status = run_task(current, context, given, &fingerprint);
        CHECK(status == BK_OK ? fingerprint == right : status == BK_TOO_LARGE && *bk_context_message(context));
        CHECK(bk_context_peak_memory(context) <= settings.memory_limit);
        bk_context_destroy(context);
        CHECK(self.bytes_held == 0);
        if (status == BK_OK) return n_refused;
    }
}

int main(void) {
    bk_context *context;
    CHECK(bk_context_create(&(bk_settings){.allocator = {allocate, release, &(saboteur){0}}}, &context) ==
          BK_NO_MEMORY);
    CHECK(!context);

    inputs given = make_inputs(SPARSE, 1, 36);
    long long n_failed = 0, n_cancelled = 0, n_refused = 0;
    for (task current = {0}; next_task(&current);) {
        for (bk_settings settings = {0}; next_setup(&settings);) {
            if (settings.simd != bk_simd_best() || (settings.strategy && !current.job->has_strategies)) continue;
            if (settings.strategy && (settings.always_split || (settings.strategy + current.variant) % 3)) continue;
            n_failed += strike_each(current, settings, &given, BK_NO_MEMORY);
            if (settings.strategy) continue;
            n_cancelled += strike_each(current, settings, &given, BK_CANCELLED);
            n_refused += squeeze(current, settings, &given);
        }
    }
    free_inputs(&given);
    printf("%lld allocations failed, %lld cancellations, %lld refusals\n", n_failed, n_cancelled, n_refused);
}
