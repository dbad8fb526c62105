#include "rules/count_table.h"

#include <string.h>

#include "base/memory.h"
#include "base/tasks.h"
#include "results/index.h"

enum {
    SLOTS_PER_ROW = 3,
    /* Probing runs on past the last home slot instead of wrapping. */
    SPARE_SLOTS = 256,
    /* A seed clashes less than half the time on the largest table, so only equal rows clash on them all. */
    MOST_SEEDS = 64,
    ROWS_PER_TASK = 2048,
    NANOSECONDS_PER_ROW = 10,
};

typedef struct building {
    bk_count_table *table;
    const bk_itemsets *itemsets;
    uint32_t longest;
    _Atomic bool clashed;
} building;

static bool insert(const bk_count_table *table, uint64_t hash, uint32_t count) {
    for (uint64_t slot = bk_home_slot(table, hash); slot < table->n_slots + SPARE_SLOTS; slot++) {
        uint64_t held = bk_slot_at(table, slot);
        if (!held && atomic_compare_exchange_strong(&table->slots[slot], &held, hash << 32 | count)) return true;
        if (held >> 32 == (uint32_t)hash) break;
    }
    return false;
}

static void hash_batch(const building *job, uint64_t first_row, size_t n_rows, uint64_t *hashes) {
    const bk_lists *rows = &job->itemsets->items;
    const int64_t *offsets = rows->offsets + first_row, first = offsets[0];
    uint64_t sums[BK_BATCH_CODES + 1];
    BK_FOR_WIDTH(rows->code_width, bk_sum_keys, job->table->keys, rows->codes, first, offsets[n_rows] - first, sums);
    for (size_t i = 0; i < n_rows; i++) hashes[i] = sums[offsets[i + 1] - first] - sums[offsets[i] - first];
}

static void insert_rows(void *state, uint64_t task, uint32_t worker) {
    (void)worker;
    building *job = state;
    const bk_count_table table = *job->table;
    uint64_t first_row = task * ROWS_PER_TASK, hashes[ROWS_PER_TASK + BK_PREFETCH_DISTANCE];
    size_t n_rows = BK_MIN(ROWS_PER_TASK, job->itemsets->items.n_rows - first_row);
    for (size_t i = 0; i < n_rows; i += BK_BATCH_ROWS)
        hash_batch(job, first_row + i, BK_MIN(n_rows - i, BK_BATCH_ROWS), hashes + i);
    memset(hashes + n_rows, 0, BK_PREFETCH_DISTANCE * sizeof *hashes);
    const int64_t *offsets = job->itemsets->items.offsets + first_row, *counts = job->itemsets->counts + first_row;
    for (size_t i = 0; i < n_rows; i++) {
        bk_prefetch_member(&table, hashes[i + BK_PREFETCH_DISTANCE]);
        if (offsets[i + 1] - offsets[i] == job->longest) continue;
        if (!insert(&table, hashes[i], (uint32_t)counts[i])) job->clashed = true;
    }
}

bool bk_count_table_build(bk_context *context, const bk_itemsets *itemsets, uint32_t n_items, uint32_t longest,
                          bk_count_table *out) {
    uint64_t n_rows = itemsets->items.n_rows;
    uint64_t n_tasks = (n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    uint32_t n_workers = bk_workers_for(context, (double)n_rows * NANOSECONDS_PER_ROW);
    for (uint32_t seed = 0; seed < MOST_SEEDS; seed++) {
        out->n_slots = BK_MIN(SLOTS_PER_ROW * n_rows + 1, 1ull << 32);
        out->keys = BK_NEW(context, uint64_t, n_items);
        out->slots = BK_NEW_ZEROED(context, _Atomic uint64_t, out->n_slots + SPARE_SLOTS + 1);
        if (!bk_running(context)) return false;
        for (uint32_t item = 0; item < n_items; item++) out->keys[item] = bk_item_key(item, seed);
        insert(out, 0, INT32_MAX);
        building job = {out, itemsets, longest, false};
        if (!bk_run_tasks(context, n_workers, n_tasks, insert_rows, &job)) return false;
        if (!job.clashed) return true;
        bk_count_table_free(context, out);
    }
    return bk_fail(context, BK_INVALID, "an itemset is given twice");
}

void bk_count_table_free(bk_context *context, bk_count_table *table) {
    bk_free(context, table->keys);
    bk_free(context, (void *)table->slots);
    *table = (bk_count_table){0};
}
