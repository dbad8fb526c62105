/* How far a threshold can fall for a given amount of search. No fixed schedule can tell: on dense data one step
 * down may multiply the itemsets by a million, and on sparse data halving the threshold may add a handful. */
#include "engine/top_k.h"

enum { BATCH = 64 };

/* A worker takes the lock once per batch. */
typedef struct batch {
    _Alignas(64) uint32_t n_counts;
    uint32_t counts[BATCH], weights[BATCH];
} batch;

typedef struct survey {
    bk_visitor visitor;
    const bk_top_search *search;
    uint32_t ceiling;
    batch *batches;

    _Alignas(64) pthread_mutex_t lock;
    uint64_t *held_by_depth; /* a count's depth is its distance from the ceiling, less one */
    uint64_t n_held, n_wanted;
} survey;

static void hand_in(survey *self, batch *held) {
    pthread_mutex_lock(&self->lock);
    uint32_t least = atomic_load_explicit(&self->visitor.min_count, memory_order_relaxed);
    for (uint32_t i = 0; i < held->n_counts; i++) {
        if (held->counts[i] < least) continue;
        self->held_by_depth[self->ceiling - 1 - held->counts[i]] += held->weights[i];
        self->n_held += held->weights[i];
    }
    while (self->n_held > self->n_wanted) self->n_held -= self->held_by_depth[self->ceiling - ++least];
    bk_raise_to(&self->visitor.min_count, least);
    pthread_mutex_unlock(&self->lock);
    held->n_counts = 0;
}

static void note_family(void *state, uint32_t worker, const bk_family *family) {
    survey *self = state;
    if (family->count >= self->ceiling) return;
    batch *held = &self->batches[worker];
    const bk_top_search *search = self->search;
    held->weights[held->n_counts] =
        search->judge ? 1 : (uint32_t)bk_top_count_members(&search->query, family, UINT32_MAX);
    held->counts[held->n_counts++] = family->count;
    if (held->n_counts == BATCH) hand_in(self, held);
}

uint32_t bk_top_survey(const bk_top_search *search, uint32_t min_count, uint64_t n_wanted) {
    bk_context *context = search->context;
    survey self = {
        .search = search, .ceiling = search->ceiling, .lock = PTHREAD_MUTEX_INITIALIZER, .n_wanted = n_wanted};
    self.visitor = (bk_visitor){note_family, &self, search->n_workers, min_count};
    self.batches = BK_NEW_ZEROED(context, batch, search->n_workers);
    self.held_by_depth = BK_NEW_ZEROED(context, uint64_t, search->ceiling - min_count);
    bk_query query = search->query;
    query.min_count = min_count;
    if (search->judge) query.min_size = 1;
    if (!self.batches || !self.held_by_depth ||
        !bk_search_families(context, search->transactions, &query, &self.visitor))
        return 0;
    for (uint32_t worker = 0; worker < search->n_workers; worker++) hand_in(&self, &self.batches[worker]);
    bk_free(context, self.batches);
    bk_free(context, self.held_by_depth);
    return self.visitor.min_count;
}
