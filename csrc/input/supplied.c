/* Jobs on data that only the caller can read, such as Python objects. */
#include "base/memory.h"
#include "base/tasks.h"
#include "input/numbering.h"

enum { TEXTS_PER_FETCH = 256, FETCHES_PER_POLL = 64, NANOSECONDS_PER_TEXT = 5 };

typedef struct shared_work {
    bk_context *context;
    bk_shared_fn task;
    void *user;
} shared_work;

static void run_shared(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    const shared_work *work = state;
    if (!work->task(work->user, task)) bk_context_cancel(work->context);
}

bk_status bk_share_work(bk_context *context, uint64_t n_tasks, double nanoseconds, bk_shared_fn task, void *user) {
    bk_job_begin(context);
    shared_work work = {context, task, user};
    bk_run_tasks(context, bk_workers_for(context, nanoseconds), n_tasks, run_shared, &work);
    return bk_job_end(context);
}

typedef struct text_part {
    _Alignas(64) bk_numbering numbering;
    bk_fetch_fn fetch;
    void *user;
    uint64_t first, end;
    int32_t *codes;
} text_part;

static void number_part(void *state, uint32_t worker) {
    text_part *part = (text_part *)state + worker;
    bk_text texts[TEXTS_PER_FETCH];
    for (uint64_t first = part->first, n_fetches = 1; first < part->end; first += TEXTS_PER_FETCH, n_fetches++) {
        uint32_t count = (uint32_t)BK_MIN(TEXTS_PER_FETCH, part->end - first);
        int32_t *codes = part->codes + first;
        part->fetch(part->user, first, count, texts);
        for (uint32_t at = 0; at < count; at++)
            if ((codes[at] = bk_code_of(&part->numbering, texts[at])) < 0) return;
        if (n_fetches % FETCHES_PER_POLL == 0 && !bk_poll(part->numbering.context)) return;
    }
}

bk_status bk_number_texts(bk_context *context, uint64_t n_texts, bk_fetch_fn fetch, void *user, int32_t *codes,
                          uint32_t *n_distinct) {
    bk_job_begin(context);
    text_part parts[BK_MOST_TEXT_PARTS];
    uint32_t n_workers = bk_workers_for(context, (double)n_texts * NANOSECONDS_PER_TEXT);
    uint32_t n_parts = BK_MIN(n_workers, BK_MOST_TEXT_PARTS);
    for (uint32_t i = 0; i < n_parts; i++) {
        parts[i] = (text_part){.fetch = fetch, .user = user, .codes = codes};
        parts[i].first = bk_part_start(n_texts, n_parts, i);
        parts[i].end = bk_part_start(n_texts, n_parts, i + 1);
        bk_numbering_start(&parts[i].numbering, context);
    }
    bool running = bk_running(context) && bk_run_workers(context, n_parts, number_part, parts);
    for (text_part *part = parts + 1; running && part < parts + n_parts; part++) {
        int32_t *own = codes + part->first;
        running = bk_numbering_merge(&parts->numbering, &part->numbering, own, part->end - part->first, own);
    }
    *n_distinct = running ? parts->numbering.n_texts : 0;
    return bk_job_end(context);
}
