#include "classic/run.h"

#include <math.h>
#include <string.h>

#include "data/sort.h"

enum { NANOSECONDS_PER_CODE = 50, PIECES_PER_TASK = 1024, MAX_TASKS = 1024 };

static bool make_workers(bk_run *run) {
    bk_context *context = run->context;
    /* Few baskets may still hold many itemsets. */
    double work = NANOSECONDS_PER_CODE * ((double)run->rows.offsets[run->rows.n_rows] + exp2(BK_MIN(run->longest, 30)));
    run->n_workers = run->method->receive_row ? 1 : bk_workers_for(context, work);
    if (!(run->workers = BK_NEW(context, bk_worker, run->n_workers))) return false;
    uint32_t n_fixed = run->fixed.n_items, n_ranks = run->ranking.n_ranks;
    for (uint32_t index = 0; index < run->n_workers; index++) {
        uint32_t *items = BK_NEW(context, uint32_t, n_fixed + run->longest + 1);
        if (!items) return false;
        if (n_fixed) memcpy(items, run->fixed.items, n_fixed * sizeof *items);
        run->workers[index] = (bk_worker){
            .context = context,
            .index = index,
            .pacer = {.context = context},
            .arena = {.context = context},
            .tally = BK_NEW_ZEROED(context, uint32_t, n_ranks),
            .touched = BK_NEW(context, uint32_t, n_ranks + 1),
            .items = items + n_fixed,
            .n_fixed = n_fixed,
            .max_size = run->max_size,
            .found = BK_NEW_ZEROED(context, double, run->longest + 1),
        };
    }
    return bk_running(context);
}

/* The commonest ranks are sorted by passing through the bits of a word. */
static bool recode(bk_run *run) {
    const bk_transactions *transactions = run->transactions;
    const uint32_t *rank_of_item = run->ranking.rank_of_item;
    uint64_t n_codes = 0;
    for (uint32_t rank = 0; rank < run->ranking.n_ranks; rank++) n_codes += run->ranking.counts[rank];
    uint32_t *rare = BK_NEW(run->context, uint32_t, transactions->longest);
    if (!rare || !bk_lists_alloc(run->context, transactions->n_baskets, n_codes, sizeof(uint32_t), &run->rows))
        return false;
    bk_pacer pacer = {.context = run->context};
    uint32_t *const ranks = run->rows.codes, *next = ranks;
    for (uint32_t basket = 0; basket < transactions->n_baskets; basket++) {
        int64_t start = transactions->offsets[basket], end = transactions->offsets[basket + 1];
        uint64_t common = 0;
        uint32_t n_rare = 0;
        for (int64_t at = start; at < end; at++) {
            uint32_t rank = rare[n_rare] = rank_of_item[transactions->items[at]];
            common |= (uint64_t)(rank < 64) << rank % 64;
            n_rare += (rank >= 64) & (rank != BK_NO_ITEM);
        }
        for (; common; common &= common - 1) *next++ = (uint32_t)__builtin_ctzll(common);
        bk_sort_codes(rare, n_rare);
        for (uint32_t i = 0; i < n_rare; i++) *next++ = rare[i];
        run->rows.offsets[basket + 1] = next - ranks;
        run->longest = BK_MAX(run->longest, bk_row_size(&run->rows, basket));
        if (!bk_pace(&pacer, 4 * (uint64_t)(end - start) + 1)) return false;
    }
    bk_free(run->context, rare);
    return true;
}

bool bk_run_prepare(bk_run *run) {
    const bk_transactions *transactions = run->transactions;
    if (!bk_rank_items(run->context, transactions->item_counts, transactions->n_items, run->min_count, &run->ranking) ||
        !recode(run))
        return false;
    run->max_size = BK_MIN(run->max_size, run->longest);
    return make_workers(run);
}

void bk_run_record_found(bk_run *run) {
    for (uint32_t size = 1; size <= run->max_size; size++) {
        double found = 0;
        for (uint32_t index = 0; index < run->n_workers; index++) found += run->workers[index].found[size];
        if (found == 0) break;
        bk_record(run->context, "frequent", BK_STAT_SERIES, found);
    }
}

typedef struct parts {
    bk_run *run;
    uint64_t n_pieces, n_tasks;
    bk_part_fn body;
    void *state;
} parts;

static void run_part(void *state, uint64_t task, uint32_t index) {
    const parts *all = state;
    bk_worker *worker = &all->run->workers[index];
    uint64_t first = bk_part_start(all->n_pieces, all->n_tasks, task);
    bk_arena_mark mark = bk_arena_position(&worker->arena);
    all->body(all->state, (bk_task){task, first, bk_part_start(all->n_pieces, all->n_tasks, task + 1)}, worker);
    bk_arena_rewind(&worker->arena, mark);
}

static void run_reporting_part(void *state, uint64_t task, uint32_t index, bk_emitter *emitter) {
    ((parts *)state)->run->workers[index].emitter = emitter;
    run_part(state, task, index);
}

bool bk_run_parts(bk_run *run, uint64_t n_pieces, uint64_t n_tasks, bk_part_fn body, void *state) {
    return bk_run_tasks(run->context, run->n_workers, n_tasks, run_part, &(parts){run, n_pieces, n_tasks, body, state});
}

bool bk_run_reporting_parts(bk_run *run, uint64_t n_pieces, uint64_t n_tasks, bk_part_fn body, void *state) {
    return bk_sink_run_tasks(run->sink, n_tasks, run_reporting_part, &(parts){run, n_pieces, n_tasks, body, state});
}

uint64_t bk_tasks_for(const bk_run *run, uint64_t n) {
    return BK_MIN(run->context->settings.always_split ? n : (n + PIECES_PER_TASK - 1) / PIECES_PER_TASK, MAX_TASKS);
}

bool bk_report_family(bk_worker *worker, uint32_t size, const uint32_t *free, uint32_t n_free, uint32_t count) {
    double ways = 1;
    for (uint32_t taken = 0; taken <= n_free && size + taken <= worker->max_size; taken++) {
        worker->found[size + taken] += ways;
        ways = ways * (n_free - taken) / (taken + 1);
    }
    uint32_t n_fixed = worker->n_fixed;
    return bk_emit_family(worker->emitter, worker->items - n_fixed, n_fixed + size, free, n_free, count) &&
           bk_pace(&worker->pacer, size + n_free);
}

uint32_t bk_keep_touched(bk_worker *worker, uint32_t n_touched, uint32_t least) {
    uint32_t *tally = worker->tally, *touched = worker->touched, n_kept = 0, highest = 0;
    for (uint32_t i = 0; i < n_touched; i++) {
        uint32_t rank = touched[i], kept = tally[rank] >= least;
        touched[n_kept] = rank;
        n_kept += kept;
        tally[rank] &= -kept;
        highest = BK_MAX(highest, rank & -kept);
    }
    /* Reading the tally in order beats sorting unless few ranks are left. */
    if (highest / 16 >= n_kept) {
        bk_sort_codes(touched, n_kept);
        return n_kept;
    }
    for (uint32_t rank = 0, n = 0; rank <= highest; rank++) {
        touched[n] = rank;
        n += tally[rank] != 0;
    }
    return n_kept;
}

bool bk_list_occurrences(bk_run *run, const bk_lists *rows, uint32_t first, uint32_t n_codes, bk_lists *out) {
    /* Counts sit two places up, so that filling moves each start to its own place. */
    int64_t *offsets = BK_NEW_ZEROED(run->context, int64_t, (uint64_t)n_codes + 2);
    if (!offsets) return false;
    const uint32_t *codes = rows->codes;
    uint64_t n_rows = first < n_codes ? rows->n_rows : 0;
    for (uint64_t row = 0; row < n_rows; row++) {
        for (int64_t at = rows->offsets[row]; at < rows->offsets[row + 1]; at++)
            offsets[codes[at] + 2] += codes[at] >= first;
        if (!bk_pace(&run->workers->pacer, bk_row_size(rows, row))) return false;
    }
    for (uint32_t code = 0; code < n_codes; code++) offsets[code + 2] += offsets[code + 1];
    uint32_t *holders = BK_NEW(run->context, uint32_t, offsets[n_codes + 1]);
    if (!holders) return false;
    for (uint64_t row = 0; row < n_rows; row++) {
        for (int64_t at = rows->offsets[row]; at < rows->offsets[row + 1]; at++)
            if (codes[at] >= first) holders[offsets[codes[at] + 1]++] = (uint32_t)row;
        if (!bk_pace(&run->workers->pacer, bk_row_size(rows, row))) return false;
    }
    *out = (bk_lists){n_codes, offsets, holders, sizeof(uint32_t)};
    return true;
}

bool bk_trace(bk_run *run, bk_trace_row row) {
    const bk_method *method = run->method;
    if (method->receive_row && bk_running(run->context) && !method->receive_row(method->trace_user, &row))
        bk_context_cancel(run->context);
    return bk_running(run->context);
}

bool bk_trace_ranks(bk_run *run, const char *table, uint32_t step, const uint32_t *ranks, uint32_t n_ranks,
                    const uint32_t *numbers, size_t n_numbers) {
    bk_arena *arena = &run->workers->arena;
    bk_arena_mark mark = bk_arena_position(arena);
    uint32_t *items = BK_TAKE(arena, uint32_t, n_ranks);
    if (!items) return false;
    for (uint32_t i = 0; i < n_ranks; i++) items[i] = run->ranking.item_of_rank[ranks[i]];
    bk_trace(run, (bk_trace_row){table, step, items, numbers, NULL, n_ranks, n_numbers, 0});
    bk_arena_rewind(arena, mark);
    return bk_poll(run->context);
}
