/* Rehashing (Aguru and Rao 2014). Each level is a hash table of the itemsets that occur, with their counts and
 * transaction lists. The table grows from j to 2j + 1 until no two itemsets share an address, or else, at a cap,
 * chains them. A candidate's list is the intersection of its two parents' lists. */
#include <string.h>

#include "classic/bitsets.h"
#include "data/covers.h"

/* Unless it is set, the cap is the larger of this and a few slots per itemset. */
enum { USUAL_CAP = 1 << 20, SLOTS_PER_ITEMSET = 4 };

typedef struct entry {
    const uint32_t *tids; /* NULL for an itemset too rare to become a parent */
    uint32_t count;
    uint32_t next; /* in the chain, as a number from 1 */
} entry;

typedef struct table {
    uint32_t size; /* of its itemsets */
    uint32_t n_entries, n_slots;
    entry *entries;
    uint32_t *ranks; /* per entry, descending; an id is a rank plus one */
    uint32_t *slots; /* entry numbers from 1 */
    bk_arena *lists; /* per worker */
} table;

typedef struct rehash {
    bk_levels *levels;
    uint64_t base;
    const uint32_t *item_of_rank; /* infrequent items too */
    table parents, current;
} rehash;

static uint32_t address_of(const rehash *self, const table *in, const uint32_t *ranks) {
    uint64_t address = 0;
    for (uint32_t i = in->size; i--;) address = (address * self->base + ranks[i] + 1) % in->n_slots;
    return (uint32_t)address;
}

static const entry *find(const rehash *self, bk_worker *worker, const table *in, const uint32_t *ranks) {
    uint32_t number = in->slots[address_of(self, in, ranks)];
    for (; memcmp(in->ranks + (size_t)(number - 1) * in->size, ranks, in->size * sizeof *ranks); worker->pacer.work++)
        number = in->entries[number - 1].next;
    return &in->entries[number - 1];
}

static bool trace_entry(const rehash *self, const char *name, uint32_t index, const uint32_t *numbers,
                        size_t n_numbers) {
    bk_run *run = self->levels->run;
    uint32_t size = self->current.size, *items = run->workers->items;
    for (uint32_t i = 0; i < size; i++) items[i] = self->item_of_rank[self->current.ranks[(size_t)index * size + i]];
    return bk_trace(run, (bk_trace_row){name, size, items, numbers, NULL, size, n_numbers, 0});
}

/* Hashes the level at its present size, and counts the addresses that itemsets share. */
static bool try_size(rehash *self, uint32_t *n_collisions) {
    bk_run *run = self->levels->run;
    table *level = &self->current;
    bk_free(run->context, level->slots);
    if (!(level->slots = BK_NEW_ZEROED(run->context, uint32_t, level->n_slots))) return false;
    *n_collisions = 0;
    for (uint32_t index = 0; index < level->n_entries; index++) {
        if (!bk_pace(&run->workers->pacer, 4 * level->size)) return false;
        if (!level->entries[index].count) continue;
        uint32_t address = address_of(self, level, level->ranks + (size_t)index * level->size),
                 held = level->slots[address];
        *n_collisions += held && !level->entries[held - 1].next;
        level->entries[index].next = held;
        level->slots[address] = index + 1;
        if (run->method->trace && !trace_entry(self, "address", index, (uint32_t[]){level->n_slots, address}, 2))
            return false;
    }
    bk_record(run->context, "try_level", BK_STAT_SERIES, level->size);
    bk_record(run->context, "try_size", BK_STAT_SERIES, level->n_slots);
    bk_record(run->context, "try_collisions", BK_STAT_SERIES, *n_collisions);
    return true;
}

static bool place_level(rehash *self) {
    bk_run *run = self->levels->run;
    table *level = &self->current;
    bk_phase(run->context, "rehash", 0);
    uint64_t n_occurring = 0, cap = run->method->max_table_size;
    for (uint32_t index = 0; index < level->n_entries; index++) n_occurring += level->entries[index].count > 0;
    if (!n_occurring) return true;
    if (!cap) cap = BK_MIN(BK_MAX(USUAL_CAP, SLOTS_PER_ITEMSET * n_occurring), UINT32_MAX);
    for (uint32_t n_collisions;; level->n_slots = 2 * level->n_slots + 1) {
        if (!try_size(self, &n_collisions)) return false;
        if (!n_collisions || 2 * (uint64_t)level->n_slots + 1 > cap) break;
    }
    for (uint32_t index = 0; run->method->trace && index < level->n_entries; index++) {
        const entry *stored = &level->entries[index];
        if (stored->count && !trace_entry(self, "tids", index, stored->tids, stored->count)) return false;
    }
    return true;
}

static bool open_table(rehash *self, uint32_t size, uint32_t n_entries, uint32_t n_slots) {
    bk_run *run = self->levels->run;
    self->current = (table){size,
                            n_entries,
                            n_slots,
                            BK_NEW(run->context, entry, n_entries),
                            BK_NEW(run->context, uint32_t, (uint64_t)n_entries * size),
                            NULL,
                            BK_NEW(run->context, bk_arena, run->n_workers)};
    if (!bk_running(run->context)) return false;
    for (uint32_t index = 0; index < run->n_workers; index++)
        self->current.lists[index] = (bk_arena){.context = run->context};
    return true;
}

static void free_table(bk_run *run, table *old) {
    for (uint32_t index = 0; index < run->n_workers; index++) bk_arena_free(&old->lists[index]);
    bk_free(run->context, old->lists);
    bk_free(run->context, old->entries);
    bk_free(run->context, old->ranks);
    bk_free(run->context, old->slots);
}

static uint32_t intersect(const entry *shorter, const entry *longer, uint32_t *out) {
    bk_cover cover = {.baskets = (uint32_t *)longer->tids, .count = longer->count};
    return bk_cover_select(&cover, shorter->tids, shorter->count, out);
}

static void intersect_part(void *state, bk_task task, bk_worker *worker) {
    rehash *self = state;
    const bk_run *run = self->levels->run;
    table *current = &self->current;
    uint32_t size = current->size, *sibling = worker->items,
             *tids = BK_TAKE(&worker->arena, uint32_t, run->ranking.counts[0]);
    if (!tids) return;
    for (uint32_t node = (uint32_t)task.first; node < task.end; node++) {
        uint32_t *ranks = current->ranks + (size_t)node * size;
        bk_read_path(self->levels, size, node, ranks);
        memcpy(sibling, ranks, (size - 2) * sizeof *ranks);
        sibling[size - 2] = ranks[size - 1];
        const entry *a = find(self, worker, &self->parents, ranks), *b = find(self, worker, &self->parents, sibling);
        uint32_t count = a->count <= b->count ? intersect(a, b, tids) : intersect(b, a, tids);
        self->levels->levels[size].counts[node] = count;
        current->entries[node] = (entry){.count = count};
        if (count && (run->method->trace || (count >= run->min_count && size < run->max_size))) {
            uint32_t *kept = BK_TAKE(&current->lists[worker->index], uint32_t, count);
            if (!kept) return;
            current->entries[node].tids = memcpy(kept, tids, count * sizeof *tids);
        }
        if (!bk_pace(&worker->pacer, (uint64_t)a->count + b->count + 8 * size)) return;
    }
}

static bool count_and_place(bk_levels *levels) {
    rehash *self = levels->method;
    uint32_t n_candidates = levels->levels[levels->size].n;
    uint64_t n_tasks = bk_tasks_for(levels->run, n_candidates);
    bk_phase(levels->run->context, "intersect", n_tasks);
    self->parents = self->current;
    if (!open_table(self, levels->size, n_candidates, self->parents.n_slots) ||
        !bk_run_parts(levels->run, n_candidates, n_tasks, intersect_part, self))
        return false;
    free_table(levels->run, &self->parents);
    return place_level(self);
}

/* With many items nearly all pairs never occur, so those are ruled out before any lists are intersected. */
static bool begin(bk_levels *levels) {
    bool pairs = levels->size == 2;
    levels->hooks.count = pairs ? bk_bitsets_count : NULL;
    levels->keep_from = 1;
    return !pairs || bk_bitsets_begin(levels);
}

bool bk_rehash(bk_run *run) {
    const bk_transactions *transactions = run->transactions;
    bk_lists baskets = bk_transactions_baskets(transactions), tids;
    bk_ranking all;
    if (!bk_rank_items(run->context, transactions->item_counts, transactions->n_items, 1, &all) ||
        !bk_list_occurrences(run, &baskets, 0, transactions->n_items, &tids))
        return false;
    bk_levels levels = {.run = run,
                        .hooks = {.begin = begin, .find_pairs = bk_bitsets_find_pairs, .finish = count_and_place}};
    rehash self = {.levels = &levels, .base = BK_MAX(10, all.n_ranks + 1), .item_of_rank = all.item_of_rank};
    levels.method = &self;
    if (!open_table(&self, 1, all.n_ranks, 2 * all.n_ranks + 1)) return false;
    for (uint32_t rank = 0; rank < all.n_ranks; rank++) {
        self.current.ranks[rank] = rank;
        self.current.entries[rank] = (entry){.tids = bk_row(&tids, all.item_of_rank[rank]), .count = all.counts[rank]};
    }
    return place_level(&self) && bk_run_levels(&levels);
}
