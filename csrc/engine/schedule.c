#include "engine/schedule.h"

#include "base/tasks.h"
#include "engine/tuning.h"

void bk_schedule_init(bk_schedule *schedule, bk_context *context, bool ordered, uint32_t first_child,
                      uint32_t first_batch_end, uint32_t n_children, uint32_t n_workers) {
    /* One batch leaves all sharing to offers, which is what tests that always split want to reach. */
    uint32_t n_batches = context->settings.always_split && ordered ? 1 : BK_ROOT_BATCHES_PER_WORKER * n_workers;
    *schedule = (bk_schedule){
        .context = context,
        .ordered = ordered,
        .next_child = first_child,
        .first_batch_end = first_batch_end,
        .n_children = n_children,
        .batch_size = (n_children - first_child) / n_batches + 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
}

bk_branch *bk_branch_create(bk_context *context, uint32_t depth, uint32_t first, uint32_t end) {
    bk_branch *branch = bk_alloc(context, 1, sizeof *branch + depth * sizeof(uint32_t));
    if (branch) *branch = (bk_branch){.first = first, .end = end, .depth = depth};
    return branch;
}

static bk_branch *next_batch(bk_schedule *schedule, bk_writer *writer) {
    uint32_t first = schedule->next_child;
    uint32_t end = BK_MAX(first + schedule->batch_size, schedule->first_batch_end);
    schedule->next_child = BK_MIN(end, schedule->n_children);
    bk_branch *branch = bk_branch_create(schedule->context, 0, first, schedule->next_child);
    if (branch && schedule->ordered && !(branch->place = bk_writer_reserve_place(writer, NULL))) return NULL;
    return branch;
}

static bk_branch *await_offer(bk_schedule *schedule) {
    schedule->n_hungry++;
    while (!schedule->offered && schedule->n_busy && bk_wait(schedule->context, &schedule->changed, &schedule->lock)) {}
    bk_branch *branch = schedule->offered;
    if (branch)
        schedule->offered = branch->next;
    else
        schedule->n_hungry--;
    return branch;
}

bk_branch *bk_schedule_take(bk_schedule *schedule, bk_writer *writer, bk_branch *finished) {
    bk_context *context = schedule->context;
    if (finished && finished->place && bk_running(context)) bk_writer_end(writer);
    pthread_mutex_lock(&schedule->lock);
    schedule->n_busy -= finished != NULL;
    bk_branch *branch = NULL;
    if (bk_running(context))
        branch = schedule->next_child < schedule->n_children ? next_batch(schedule, writer) : await_offer(schedule);
    schedule->n_busy += branch != NULL;
    if (!branch) pthread_cond_broadcast(&schedule->changed);
    pthread_mutex_unlock(&schedule->lock);
    bk_free(context, finished);
    if (branch && branch->place) bk_writer_begin(writer, branch->place);
    return branch;
}

bool bk_schedule_offer(bk_schedule *schedule, bk_writer *writer, bk_branch *branch) {
    pthread_mutex_lock(&schedule->lock);
    bool wanted = schedule->n_hungry > 0 || schedule->takes_any_offer;
    if (wanted && schedule->ordered) wanted = (branch->place = bk_writer_reserve_place(writer, writer->chunk)) != NULL;
    if (wanted) {
        branch->next = schedule->offered;
        schedule->offered = branch;
        schedule->n_hungry--;
        pthread_cond_signal(&schedule->changed);
    }
    pthread_mutex_unlock(&schedule->lock);
    if (!wanted) bk_free(schedule->context, branch);
    return wanted;
}
