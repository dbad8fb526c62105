#include "classic/buckets.h"

#include "classic/bitsets.h"
#include "kernels/kernels.h"

enum { FEWEST_BUCKETS = 100, MOST_BUCKETS = 1 << 24, SPARSENESS = 4, BITMAP_STRIDE = 1 << 16 };

static uint32_t prime_from(uint32_t n) {
    n |= 1;
    for (uint32_t divisor = 3; divisor * divisor <= n; divisor += 2) {
        if (n % divisor == 0) {
            n += 2;
            divisor = 1;
        }
    }
    return n;
}

double bk_buckets_for_pairs(const bk_run *run) {
    const bk_transactions *transactions = run->transactions;
    double occurrences = 0, n_items = transactions->n_items;
    for (uint32_t basket = 0; basket < transactions->n_baskets; basket++) {
        double size = (double)(transactions->offsets[basket + 1] - transactions->offsets[basket]);
        occurrences += size * (size - 1) / 2;
    }
    return SPARSENESS * BK_MIN(occurrences / run->min_count, n_items * n_items);
}

bool bk_buckets_open(bk_run *run, uint32_t index, double wanted, bk_buckets *out) {
    const bk_method *method = run->method;
    uint32_t n_buckets = method->tables[index].n_buckets;
    if (!n_buckets) n_buckets = prime_from((uint32_t)BK_MIN(BK_MAX(wanted, FEWEST_BUCKETS), MOST_BUCKETS));
    *out = (bk_buckets){.n_buckets = n_buckets,
                        .hash = method->algorithm == BK_DHP ? BK_HASH_DIGITS : method->tables[index].hash,
                        .base = BK_MAX(10, run->transactions->n_items + 1),
                        .salt = bk_scramble(index + 1),
                        .ceiling = method->trace ? UINT32_MAX : run->min_count,
                        .counts = BK_NEW_ZEROED(run->context, _Atomic uint32_t, n_buckets)};
    return out->counts != NULL;
}

bool bk_buckets_close(bk_run *run, bk_buckets *table, uint32_t size) {
    const uint32_t *counts = (const uint32_t *)table->counts;
    if (!(table->frequent = BK_NEW_ZEROED(run->context, uint64_t, bk_words_for(table->n_buckets)))) return false;
    uint32_t n_frequent = 0;
    for (uint32_t bucket = 0; bucket < table->n_buckets; bucket++) {
        uint64_t frequent = counts[bucket] >= run->min_count;
        table->frequent[bucket / 64] |= frequent << bucket % 64;
        n_frequent += (uint32_t)frequent;
        if (bucket % BITMAP_STRIDE == 0 && !bk_poll(run->context)) return false;
    }
    bk_record(run->context, "buckets", BK_STAT_SERIES, table->n_buckets);
    bk_record(run->context, "frequent_buckets", BK_STAT_SERIES, n_frequent);
    if (run->method->trace) bk_trace_ranks(run, "buckets", size, NULL, 0, counts, table->n_buckets);
    bk_free(run->context, (void *)table->counts);
    table->counts = NULL;
    return bk_running(run->context);
}

static inline uint32_t bucket_of_pair(const bk_buckets *table, uint32_t item, uint32_t other) {
    uint64_t i = BK_MIN(item, other) + 1, j = BK_MAX(item, other) + 1;
    switch (table->hash) {
    case BK_HASH_PRODUCT: return (uint32_t)(i * j % table->n_buckets);
    case BK_HASH_SUM: return (uint32_t)((i + j) % table->n_buckets);
    case BK_HASH_DIGITS: return (uint32_t)((i * table->base + j) % table->n_buckets);
    default: return (uint32_t)((bk_scramble((i << 32 | j) ^ table->salt) >> 32) * table->n_buckets >> 32);
    }
}

typedef struct pass {
    bk_run *run;
    const bk_buckets *closed;
    bk_buckets *open;
    uint32_t n_closed, n_open;
} pass;

static inline bool lets_through(const pass *self, uint32_t item, uint32_t other) {
    bool frequent = true;
    for (const bk_buckets *table = self->closed; frequent && table < self->closed + self->n_closed; table++)
        frequent = bk_bucket_is_frequent(table, bucket_of_pair(table, item, other));
    return frequent;
}

static void hash_part(void *state, bk_task task, bk_worker *worker) {
    const pass *self = state;
    const bk_run *run = self->run;
    const bk_transactions *transactions = run->transactions;
    for (uint64_t basket = task.first; basket < task.end; basket++) {
        const uint32_t *items = transactions->items + transactions->offsets[basket];
        uint32_t size = (uint32_t)(transactions->offsets[basket + 1] - transactions->offsets[basket]);
        if (self->n_closed) {
            size = bk_row_size(&run->rows, basket);
            for (uint32_t i = 0; i < size; i++)
                worker->items[i] = run->ranking.item_of_rank[bk_row(&run->rows, basket)[i]];
            items = worker->items;
        }
        for (uint32_t i = 1; i < size; i++) {
            for (uint32_t j = 0; j < i; j++) {
                if (!lets_through(self, items[i], items[j])) continue;
                for (bk_buckets *table = self->open; table < self->open + self->n_open; table++)
                    bk_buckets_add(table, bucket_of_pair(table, items[i], items[j]));
            }
            if (!bk_pace(&worker->pacer, (uint64_t)i * self->n_open)) return;
        }
    }
}

bool bk_hash_pairs(bk_run *run, bk_buckets *tables, uint32_t n_closed, uint32_t n_new) {
    /* With no level of pairs to come, hashing them would be wasted. */
    if (run->max_size < 2) return true;
    uint64_t n_baskets = run->transactions->n_baskets, n_tasks = bk_tasks_for(run, n_baskets);
    bk_phase(run->context, "hash", n_tasks);
    if (!bk_run_parts(run, n_baskets, n_tasks, hash_part, &(pass){run, tables, tables + n_closed, n_closed, n_new}))
        return false;
    for (uint32_t index = n_closed; index < n_closed + n_new; index++)
        if (!bk_buckets_close(run, &tables[index], 2)) return false;
    return true;
}

static void filter_pairs(bk_levels *levels, bk_worker *worker, bk_batch *batch) {
    (void)worker;
    const uint32_t *item_of_rank = levels->run->ranking.item_of_rank;
    uint32_t item = item_of_rank[batch->path[0]], n_left = 0;
    for (uint32_t i = 0; i < batch->n; i++) {
        uint32_t pick = batch->picks[n_left] = batch->picks[i];
        n_left += lets_through(levels->method, item, item_of_rank[pick]);
    }
    batch->n = n_left;
}

static bool begin(bk_levels *levels) {
    levels->hooks.filter = levels->size == 2 ? filter_pairs : NULL;
    return bk_bitsets_begin(levels);
}

bool bk_apriori_after_hashing(bk_run *run, const bk_buckets *tables, uint32_t n_tables) {
    pass closed = {.run = run, .closed = tables, .n_closed = n_tables};
    bk_hooks hooks = {.begin = begin, .count = bk_bitsets_count};
    return bk_run_levels(&(bk_levels){.run = run, .hooks = hooks, .method = &closed, .infers = run->method->infer});
}
