/* Counts a table of itemsets. Each worker keeps the covers of a chain of subsets of its last row, and goes on from
 * the longest that the next row contains, so rows with a common prefix share its intersections. */
#include "base/arena.h"
#include "base/pacer.h"
#include "base/tasks.h"
#include "data/covers.h"
#include "data/lists.h"
#include "data/sort.h"

enum { CHAIN = 32, ROWS_PER_TASK = 512 };

typedef struct link {
    uint32_t item;
    bk_cover cover; /* of this item with all before it */
    bk_arena_mark mark;
} link;

typedef struct chain {
    _Alignas(64) bk_arena arena;
    link links[CHAIN];
    uint32_t length;
    uint8_t *pending; /* by item: in this row and not yet in the chain */
    uint8_t *in_next; /* by item: in the next row */
    uint64_t *order;
    bk_pacer pacer;
} chain;

typedef struct counting {
    const bk_counter *counter;
    const bk_lists *itemsets;
    int64_t *counts;
    chain *chains;
    uint64_t n_tasks;
} counting;

static bool list_baskets(chain *self, size_t n_words, bk_cover *cover) {
    uint32_t *next = BK_TAKE(&self->arena, uint32_t, cover->count);
    if (!next) return false;
    const uint64_t *bits = cover->bits;
    *cover = (bk_cover){.baskets = next, .count = cover->count};
    for (size_t word = 0; word < n_words; word++)
        for (uint64_t rest = bits[word]; rest; rest &= rest - 1)
            *next++ = (uint32_t)(word * 64 + __builtin_ctzll(rest));
    return true;
}

/* With `count_only` the result may lack its baskets. It is written to `a`. */
static bool intersect(const bk_counter *counter, chain *self, bk_cover *a, bk_cover b, bool count_only) {
    if (a->is_bitmap && b.is_bitmap) {
        self->pacer.work += counter->n_words;
        if (count_only) {
            a->count = (uint32_t)counter->kernels->count_both(a->bits, b.bits, counter->n_words);
            return true;
        }
        uint64_t *bits = BK_TAKE(&self->arena, uint64_t, counter->n_words);
        if (!bits) return false;
        a->count = (uint32_t)counter->kernels->intersect(bits, a->bits, b.bits, counter->n_words);
        a->bits = bits;
        return a->count >= counter->bitmap_from || list_baskets(self, counter->n_words, a);
    }
    bool walk_a = b.is_bitmap || (!a->is_bitmap && a->count <= b.count);
    bk_cover walked = walk_a ? *a : b, tested = walk_a ? b : *a;
    uint32_t *baskets = BK_TAKE(&self->arena, uint32_t, walked.count);
    if (!baskets) return false;
    self->pacer.work += walked.count;
    *a = (bk_cover){.baskets = baskets, .count = bk_cover_select(&tested, walked.baskets, walked.count, baskets)};
    return true;
}

static void mark_row(const bk_lists *itemsets, uint64_t row, uint8_t *marks, uint8_t value) {
    for (int64_t at = itemsets->offsets[row]; at < itemsets->offsets[row + 1]; at++)
        marks[bk_code_at(itemsets->codes, itemsets->code_width, (uint64_t)at)] = value;
}

/* Cuts the chain to fit the row. The row's other items go to `order`: those that the next row shares, then the
 * rest, each from the rarest. Returns how many there are. */
static uint32_t plan_row(const counting *job, chain *self, uint64_t row) {
    const bk_lists *itemsets = job->itemsets;
    mark_row(itemsets, row, self->pending, 1);
    uint32_t shared = 0, n_others = 0;
    while (shared < self->length && self->pending[self->links[shared].item])
        self->pending[self->links[shared++].item] = 0;
    if (shared < self->length) bk_arena_rewind(&self->arena, self->links[shared].mark);
    self->length = shared;

    uint64_t next_row = BK_MIN(row + 1, itemsets->n_rows - 1);
    mark_row(itemsets, next_row, self->in_next, 1);
    for (int64_t at = itemsets->offsets[row]; at < itemsets->offsets[row + 1]; at++) {
        uint32_t item = bk_code_at(itemsets->codes, itemsets->code_width, (uint64_t)at);
        self->order[n_others] =
            (uint64_t)!self->in_next[item] << 63 | (uint64_t)job->counter->covers[item].count << 32 | item;
        n_others += self->pending[item];
        self->pending[item] = 0;
    }
    mark_row(itemsets, next_row, self->in_next, 0);
    if (n_others > 1) bk_sort_keys(self->order, n_others);
    return n_others;
}

static bool count_row(const counting *job, chain *self, uint64_t row) {
    const bk_counter *counter = job->counter;
    uint32_t size = bk_row_size(job->itemsets, row);
    if (size < 2 || size > CHAIN) {
        uint32_t *items = (uint32_t *)self->order;
        job->counts[row] = bk_counter_count(counter, items, bk_read_row(job->itemsets, row, items), UINT32_MAX);
        self->pacer.work += size * counter->n_words;
        return true;
    }
    uint32_t n_others = plan_row(job, self, row);
    bk_cover cover = self->length ? self->links[self->length - 1].cover : (bk_cover){0};
    for (uint32_t i = 0; i < n_others; i++) {
        uint32_t item = (uint32_t)self->order[i];
        bool needless_later = i + 1 == n_others && self->order[i] >> 63;
        bk_arena_mark mark = bk_arena_position(&self->arena);
        if (!self->length)
            cover = counter->covers[item];
        else if (!intersect(counter, self, &cover, counter->covers[item], needless_later))
            return false;
        if (needless_later)
            bk_arena_rewind(&self->arena, mark);
        else
            self->links[self->length++] = (link){item, cover, mark};
    }
    job->counts[row] = cover.count;
    return true;
}

static void count_rows(void *state, uint64_t task, uint32_t worker) {
    counting *job = state;
    chain *self = &job->chains[worker];
    uint64_t end = bk_part_start(job->itemsets->n_rows, job->n_tasks, task + 1);
    for (uint64_t row = bk_part_start(job->itemsets->n_rows, job->n_tasks, task); row < end; row++) {
        if (!count_row(job, self, row) || !bk_pace(&self->pacer, 1)) return;
    }
}

static bool count_given(bk_context *context, const bk_transactions *transactions, const bk_lists *itemsets,
                        int64_t *counts) {
    uint32_t longest;
    if (!bk_lists_check_offsets(context, itemsets, &longest)) return false;
    uint64_t rows_per_task = context->settings.always_split ? 3 : ROWS_PER_TASK;
    uint64_t n_tasks = (itemsets->n_rows + rows_per_task - 1) / rows_per_task;
    if (!n_tasks) return true;
    bk_phase(context, "count", n_tasks);
    uint32_t n_workers = bk_workers_for(context, (double)itemsets->n_rows * (30 + transactions->n_baskets / 256.0));
    counting job = {bk_counter_create_for(context, transactions, itemsets), itemsets, counts,
                    BK_NEW(context, chain, n_workers), n_tasks};
    for (uint32_t worker = 0; bk_running(context) && worker < n_workers; worker++) {
        job.chains[worker] = (chain){
            .arena = {.context = context},
            .pending = BK_NEW_ZEROED(context, uint8_t, transactions->n_items),
            .in_next = BK_NEW_ZEROED(context, uint8_t, transactions->n_items),
            .order = BK_NEW(context, uint64_t, longest),
            .pacer = {.context = context},
        };
    }
    return bk_running(context) && bk_run_tasks(context, n_workers, n_tasks, count_rows, &job);
}

bk_status bk_count_given(bk_context *context, const bk_transactions *transactions, const bk_lists *itemsets,
                         int64_t *counts) {
    bk_job_begin(context);
    count_given(context, transactions, itemsets, counts);
    return bk_job_end(context);
}
