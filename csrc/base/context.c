#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/crew.h"
#include "base/memory.h"

static const double PROGRESS_INTERVAL = 0.05;

double bk_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bk_status bk_context_create(const bk_settings *settings, bk_context **out) {
    *out = NULL;
    bk_settings chosen = settings ? *settings : (bk_settings){0};
    if (!bk_simd_supported(chosen.simd) || !chosen.allocator.allocate != !chosen.allocator.release) return BK_INVALID;
    if ((unsigned)chosen.strategy > BK_STRATEGY_TABLES) return BK_INVALID;
    if (!chosen.allocator.allocate) chosen.allocator = bk_system_allocator();
    bk_context *context = chosen.allocator.allocate(chosen.allocator.user, sizeof *context);
    if (!context) return BK_NO_MEMORY;
    memset(context, 0, sizeof *context);
    context->settings = chosen;
    context->simd = chosen.simd == BK_SIMD_BEST ? bk_simd_best() : chosen.simd;
    context->fast_pext = bk_has_fast_pext();
    pthread_mutex_init(&context->memory_lock, NULL);
    *out = context;
    return BK_OK;
}

void bk_context_destroy(bk_context *context) {
    if (!context) return;
    bk_release(context->stats);
    pthread_mutex_destroy(&context->memory_lock);
    bk_allocator allocator = context->settings.allocator;
    allocator.release(allocator.user, context, sizeof *context);
}

const char *bk_context_message(const bk_context *context) { return context->message; }

void bk_context_cancel(bk_context *context) {
    int running = BK_OK;
    atomic_compare_exchange_strong(&context->status, &running, BK_CANCELLED);
}

const bk_stat *bk_context_stats(const bk_context *context, size_t *n_stats) {
    *n_stats = context->n_stats;
    return context->stats;
}

uint64_t bk_context_peak_memory(const bk_context *context) { return context->peak_memory; }

void bk_job_begin(bk_context *context) {
    context->message[0] = '\0';
    context->caller = pthread_self();
    if (context->next_progress == 0) context->next_progress = bk_seconds() + PROGRESS_INTERVAL;
    context->memory_in_use = 0;
    context->memory_limit = context->settings.memory_limit;
}

bk_status bk_job_end(bk_context *context) {
    bk_crew_dismiss(context);
    bk_phase(context, NULL, 0);
    bk_status status = (bk_status)atomic_exchange(&context->status, BK_OK);
    bk_settle_blocks(context, status == BK_OK);
    if (status == BK_CANCELLED && !context->message[0]) strcpy(context->message, "the job was cancelled");
    return status;
}

bool bk_fail(bk_context *context, bk_status status, const char *format, ...) {
    int running = BK_OK;
    if (atomic_compare_exchange_strong(&context->status, &running, (int)status)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(context->message, sizeof context->message, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool bk_poll(bk_context *context) {
    if (!bk_running(context)) return false;
    if (!context->settings.progress || !pthread_equal(pthread_self(), context->caller)) return true;
    if (bk_seconds() < context->next_progress) return true;
    double done = (double)atomic_load_explicit(&context->work_done, memory_order_relaxed);
    double fraction = context->work_total ? BK_MIN(1.0, done / (double)context->work_total) : 0.0;
    if (!context->settings.progress(context->settings.progress_user, context->phase ? context->phase : "", fraction))
        bk_context_cancel(context);
    context->next_progress = bk_seconds() + PROGRESS_INTERVAL;
    return bk_running(context);
}

void bk_phase(bk_context *context, const char *name, uint64_t work_total) {
    double now = bk_seconds();
    if (context->phase) bk_record(context, context->phase, BK_STAT_SECONDS, now - context->phase_start);
    context->phase = name;
    context->phase_start = now;
    context->work_total = work_total;
    atomic_store(&context->work_done, 0);
}

void bk_record(bk_context *context, const char *name, bk_stat_kind kind, double value) {
    /* Adding in place keeps a context that runs many jobs from growing. */
    for (size_t i = 0; kind != BK_STAT_SERIES && i < context->n_stats; i++) {
        if (context->stats[i].kind == kind && strcmp(context->stats[i].name, name) == 0) {
            context->stats[i].value += value;
            return;
        }
    }
    if (context->n_stats == context->stats_capacity) {
        size_t capacity = 2 * context->stats_capacity + 16;
        bk_stat *grown = bk_alloc_unowned(context, capacity * sizeof *grown);
        if (!grown) return;
        if (context->stats) memcpy(grown, context->stats, context->n_stats * sizeof *grown);
        bk_release(context->stats);
        context->stats = grown;
        context->stats_capacity = capacity;
    }
    context->stats[context->n_stats++] = (bk_stat){name, kind, value};
}
