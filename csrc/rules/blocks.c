#include "rules/blocks.h"

#include "base/memory.h"
#include "base/tasks.h"
#include "results/index.h"

enum {
    SLOTS_PER_BLOCK = 3,
    /* Probing runs on past the last home slot instead of wrapping. */
    SPARE_SLOTS = 256,
    /* A seed clashes less than half the time on the largest table, so only equal rows clash on them all. */
    MOST_SEEDS = 64,
    SAMPLED_ROWS = 512,
    ROWS_PER_BATCH = 128,
    ROWS_PER_TASK = 2048,
    PREFETCH_AHEAD = 16,
    NANOSECONDS_PER_ROW = 5,
};

typedef struct building {
    bk_context *context;
    bk_blocks *blocks;
    const int64_t *counts;
    uint64_t *row_hashes;
    uint64_t *first_blocks; /* by task; at first the number of its heads */
    _Atomic bool clashed;
} building;

/* Each common item doubles the lanes, so it must be in enough rows to save many blocks. `tallies` is by item. */
static void choose_common(bk_blocks *blocks, uint64_t *tallies) {
    const bk_lists *rows = blocks->itemsets;
    uint64_t n_sampled = BK_MIN(rows->n_rows, SAMPLED_ROWS);
    uint32_t items[SAMPLED_ROWS * BK_LONGEST_COMPLETE], n_items = 0;
    /* A prime stride falls in with no pattern of the rows. */
    for (uint64_t i = 0; i < n_sampled; i++)
        n_items += bk_read_row(rows, i * 2654435761u % rows->n_rows, items + n_items);
    for (uint32_t i = 0; i < n_items; i++) tallies[items[i]] = 0;
    for (uint32_t i = 0; i < n_items; i++) tallies[items[i]]++;
    while (blocks->n_common < BK_MOST_COMMON) {
        uint32_t best = 0;
        uint64_t most = 0;
        for (uint32_t i = 0; i < n_items; i++)
            if (tallies[items[i]] > most) most = tallies[best = items[i]];
        if (4 * most <= n_sampled) return;
        blocks->common[blocks->n_common++] = best;
        tallies[best] = 0;
    }
}

static size_t rows_of_task(const bk_blocks *blocks, uint64_t task) {
    return BK_MIN(ROWS_PER_TASK, blocks->itemsets->n_rows - task * ROWS_PER_TASK);
}

/* One flat loop over the codes has no row ends to mispredict. */
BK_INLINE void hash_batch(uint32_t width, const bk_blocks *blocks, const int64_t *offsets, size_t n_rows,
                          uint64_t *restrict hashes) {
    const void *codes = (const char *)blocks->itemsets->codes + offsets[0] * width;
    const uint64_t *keys = blocks->keys;
    uint64_t sums[ROWS_PER_BATCH * BK_LONGEST_COMPLETE + 1], sum = sums[0] = 0;
    const int64_t first = offsets[0], n_codes = offsets[n_rows] - first;
#pragma GCC unroll 8
    for (int64_t i = 0; i < n_codes; i++) sums[i + 1] = sum += keys[bk_code_at(codes, width, (uint64_t)i)];
    for (size_t i = 0; i < n_rows; i++) hashes[i] = sums[offsets[i + 1] - first] - sums[offsets[i] - first];
}

static void hash_rows(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    building *job = state;
    const bk_lists *rows = job->blocks->itemsets;
    uint64_t *hashes = job->row_hashes + task * ROWS_PER_TASK, n_heads = 0;
    size_t n_rows = rows_of_task(job->blocks, task);
    for (size_t i = 0; i < n_rows; i += ROWS_PER_BATCH)
        BK_FOR_WIDTH(rows->code_width, hash_batch, job->blocks, rows->offsets + task * ROWS_PER_TASK + i,
                     BK_MIN(n_rows - i, ROWS_PER_BATCH), hashes + i);
    for (size_t i = 0; i < n_rows; i++) n_heads += hashes[i] % BK_LANES == 0;
    job->first_blocks[task] = n_heads;
}

static bool insert(const bk_blocks *blocks, uint32_t block) {
    uint64_t hash = blocks->hashes[block];
    _Atomic uint64_t *slot = blocks->slots + (bk_home_slot(blocks, hash) - blocks->slots);
    for (; slot < blocks->slots + blocks->n_slots + SPARE_SLOTS; slot++) {
        uint64_t held = bk_read_slot(slot);
        if (!held && atomic_compare_exchange_strong(slot, &held, hash << 32 | block)) return true;
        if (held >> 32 == (uint32_t)hash) break;
    }
    return false;
}

static void insert_heads(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    building *job = state;
    const bk_blocks blocks = *job->blocks;
    const uint64_t *hashes = job->row_hashes + task * ROWS_PER_TASK;
    const int64_t *offsets = blocks.itemsets->offsets + task * ROWS_PER_TASK;
    uint16_t heads[ROWS_PER_TASK + PREFETCH_AHEAD];
    size_t n_heads = 0;
    for (size_t i = 0, n_rows = rows_of_task(&blocks, task); i < n_rows; i++) {
        heads[n_heads] = (uint16_t)i;
        n_heads += hashes[i] % BK_LANES == 0;
    }
    for (size_t i = 0; i < PREFETCH_AHEAD; i++) heads[n_heads + i] = 0;
    for (size_t i = 0; i < n_heads; i++) {
        uint32_t block = (uint32_t)(job->first_blocks[task] + i);
        bk_prefetch_block(&blocks, hashes[heads[i + PREFETCH_AHEAD]]);
        blocks.hashes[block] = hashes[heads[i]];
        blocks.head_sizes[block] = (uint8_t)(offsets[heads[i] + 1] - offsets[heads[i]]);
        if (!insert(&blocks, block)) job->clashed = true;
    }
}

static void fill_lanes(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    building *job = state;
    const bk_blocks blocks = *job->blocks;
    const uint64_t first_row = task * ROWS_PER_TASK, *hashes = job->row_hashes + first_row;
    size_t n_rows = rows_of_task(&blocks, task), lanes[ROWS_PER_TASK];
    bool lacks_head = false;
    for (size_t i = 0; i < n_rows; i++) {
        bk_prefetch_block(&blocks, hashes[i + 2 * PREFETCH_AHEAD]);
        uint32_t block = bk_find_block(&blocks, hashes[i] - hashes[i] % BK_LANES);
        lacks_head |= block == BK_NO_BLOCK;
        lanes[i] = bk_first_lane(&blocks, block) + hashes[i] % BK_LANES;
    }
    if (lacks_head) {
        bk_fail_incomplete(job->context);
        return;
    }
    const int64_t *counts = job->counts + first_row, *offsets = blocks.itemsets->offsets + first_row;
    for (size_t i = 0; i < n_rows; i++) {
        size_t lane = lanes[i];
        uint32_t count = (uint32_t)counts[i], start = (uint32_t)offsets[i];
        blocks.counts[lane] = count;
        blocks.starts[lane] = start;
    }
}

/* Gives each head its block and slot. */
static bool place_heads(building *job, uint32_t n_workers, uint64_t n_tasks) {
    bk_context *context = job->context;
    bk_blocks *blocks = job->blocks;
    if (!bk_run_tasks(context, n_workers, n_tasks, hash_rows, job)) return false;
    uint64_t end = BK_EMPTY_HEAD + 1;
    for (uint64_t task = 0; task < n_tasks; task++) {
        uint64_t n_heads = job->first_blocks[task];
        job->first_blocks[task] = end;
        end += n_heads;
    }
    blocks->end = (uint32_t)end;
    blocks->n_slots = SLOTS_PER_BLOCK * end;
    uint64_t n_words = blocks->n_slots + SPARE_SLOTS + 1 + end;
    blocks->hashes = bk_alloc_shared(context, n_workers, n_words, sizeof(uint64_t));
    blocks->head_sizes = BK_NEW_ZEROED(context, uint8_t, end);
    if (!bk_running(context)) return false;
    blocks->slots = (_Atomic uint64_t *)(blocks->hashes + end);
    job->clashed = !insert(blocks, BK_EMPTY_HEAD);
    return bk_run_tasks(context, n_workers, n_tasks, insert_heads, job);
}

bool bk_blocks_build(bk_context *context, const bk_itemsets *itemsets, uint32_t n_items, bk_blocks *out) {
    uint64_t n_rows = itemsets->items.n_rows, n_tasks = (n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    uint32_t n_workers = bk_workers_for(context, (double)n_rows * NANOSECONDS_PER_ROW);
    *out = (bk_blocks){&itemsets->items, .keys = BK_NEW(context, uint64_t, n_items)};
    building job = {context, out, itemsets->counts, .first_blocks = BK_NEW(context, uint64_t, n_tasks)};
    job.row_hashes = bk_alloc_shared(context, n_workers, n_rows + 2 * PREFETCH_AHEAD, sizeof(uint64_t));
    if (!bk_running(context)) return false;
    choose_common(out, out->keys);
    for (uint32_t seed = 0; !seed || job.clashed; seed++) {
        if (seed == MOST_SEEDS) return bk_fail(context, BK_INVALID, "an itemset is given twice");
        bk_free(context, out->hashes);
        bk_free(context, out->head_sizes);
        for (uint32_t item = 0; item < n_items; item++) out->keys[item] = bk_item_key(item, seed) * BK_LANES;
        for (uint32_t i = 0; i < out->n_common; i++) out->keys[out->common[i]] = 1u << i;
        if (!place_heads(&job, n_workers, n_tasks)) return false;
    }
    size_t n_lanes = bk_first_lane(out, out->end) + 2 * BK_LANES;
    if (!(out->counts = bk_alloc_shared(context, n_workers, 2 * n_lanes, sizeof(uint32_t)))) return false;
    out->starts = out->counts + n_lanes;
    out->counts[bk_first_lane(out, BK_EMPTY_HEAD)] = INT32_MAX;
    if (!bk_run_tasks(context, n_workers, n_tasks, fill_lanes, &job)) return false;
    bk_free(context, job.row_hashes);
    bk_free(context, job.first_blocks);
    return true;
}

void bk_blocks_drop_hashes(bk_context *context, bk_blocks *blocks) {
    bk_free(context, blocks->keys);
    bk_free(context, blocks->hashes);
    blocks->keys = blocks->hashes = NULL;
    blocks->slots = NULL;
}

bool bk_fail_incomplete(bk_context *context) {
    return bk_fail(context, BK_INVALID, "these itemsets are not the whole answer to their query");
}
