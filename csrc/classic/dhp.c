/* Direct hashing and pruning (Park, Chen and Yu 1995). Each pass counts the candidates in every transaction, hashes
 * the itemsets one larger that could be frequent, and passes on only the items of those. */
#include "classic/buckets.h"
#include "data/sort.h"

/* Buckets for the next pass per candidate of this one, unless the size is set. */
enum { BUCKETS_PER_CANDIDATE = 8, LOOKUP_WORK = 4 };

typedef struct dhp {
    bk_levels *levels;
    bk_buckets table; /* closed while candidates are made, open while they are counted */
    uint32_t *ranks;  /* the transactions, each trimmed in its place */
    uint32_t *sizes;
    uint32_t **counts; /* per worker and candidate */
    uint32_t **contained;
} dhp;

typedef struct transaction {
    uint32_t *ranks, size;
    uint32_t *tally; /* per rank */
    uint32_t *path, *items;
    uint32_t *nodes, *ends, *places; /* per depth of the walk */
    uint64_t n_contained;
} transaction;

/* The key of ascending `items` with one more among them. Keys past 64 bits wrap. */
static uint32_t bucket_with(const bk_buckets *table, const uint32_t *items, uint32_t n_items, uint32_t added) {
    uint64_t key = 0;
    uint32_t at = 0;
    for (; at < n_items && items[at] < added; at++) key = key * table->base + items[at] + 1;
    key = key * table->base + added + 1;
    for (; at < n_items; at++) key = key * table->base + items[at] + 1;
    return (uint32_t)(key % table->n_buckets);
}

static void sort_items(const bk_run *run, const uint32_t *path, uint32_t size, uint32_t *items) {
    for (uint32_t i = 0; i < size; i++) items[i] = run->ranking.item_of_rank[path[i]];
    bk_sort_codes(items, size);
}

static void filter(bk_levels *levels, bk_worker *worker, bk_batch *batch) {
    const bk_buckets *table = &((const dhp *)levels->method)->table;
    sort_items(levels->run, batch->path, batch->size - 1, worker->items);
    uint32_t n_left = 0;
    for (uint32_t i = 0; i < batch->n; i++) {
        uint32_t pick = batch->picks[n_left] = batch->picks[i];
        uint32_t added = levels->run->ranking.item_of_rank[batch->sibling_ranks[pick]];
        n_left += bk_bucket_is_frequent(table, bucket_with(table, worker->items, batch->size - 1, added));
    }
    batch->n = n_left;
}

static uint32_t child_of(const bk_level *above, uint32_t parent, uint32_t rank) {
    uint32_t first = above->first_child[parent], n_children = above->first_child[parent + 1] - first;
    uint32_t at = bk_lower_bound(above[1].ranks + first, n_children, rank);
    return at < n_children && above[1].ranks[first + at] == rank ? first + at : BK_NONE;
}

/* Walks the prefix tree along the transaction. Counts and lists the candidates found, and tallies their items. */
static bool count_contained(dhp *self, bk_worker *worker, transaction *row) {
    const bk_level *levels = self->levels->levels;
    uint32_t size = self->levels->size, depth = 0, **contained = &self->contained[worker->index];
    row->n_contained = row->nodes[0] = 0;
    row->ends[0] = row->size;
    row->places[0] = size - 1;
    for (;;) {
        if (row->places[depth] >= row->ends[depth]) {
            if (depth-- == 0) return true;
            continue;
        }
        if (!bk_pace(&worker->pacer, LOOKUP_WORK)) return false;
        uint32_t place = row->places[depth]++, rank = row->path[depth] = row->ranks[place];
        uint32_t node = depth ? child_of(&levels[depth], row->nodes[depth], rank) : rank;
        if (node == BK_NONE) continue;
        if (depth + 1 < size) {
            if (levels[depth + 1].first_child[node] == levels[depth + 1].first_child[node + 1]) continue;
            row->nodes[++depth] = node;
            row->ends[depth] = place;
            row->places[depth] = size - 1 - depth;
            continue;
        }
        uint32_t *grown = bk_grow(worker->context, *contained, row->n_contained + 1, sizeof *grown);
        if (!grown) return false;
        (*contained = grown)[row->n_contained++] = node;
        self->counts[worker->index][node]++;
        for (uint32_t i = 0; i < size; i++) row->tally[row->path[i]]++;
    }
}

/* Keeps the items whose tally reaches `least`, and clears the tally. */
static void keep_items(transaction *row, uint32_t least) {
    uint32_t n_kept = 0;
    for (uint32_t i = 0; i < row->size; i++) {
        uint32_t rank = row->ranks[n_kept] = row->ranks[i];
        n_kept += row->tally[rank] >= least;
        row->tally[rank] = 0;
    }
    row->size = n_kept;
}

/* Hashes each larger itemset whose subsets are all candidates, and tallies its items. Such a set extends one of the
 * contained candidates, and each of its items lies in enough of them to have been kept. */
static bool hash_larger(dhp *self, bk_worker *worker, transaction *row) {
    const bk_levels *levels = self->levels;
    uint32_t size = levels->size;
    const bk_level *level = &levels->levels[size];
    for (uint64_t i = 0; i < row->n_contained; i++) {
        uint32_t node = self->contained[worker->index][i], at = 0;
        const uint32_t *subsets = level->subsets + (size_t)node * size;
        bool extended = false;
        for (; at < row->size && row->ranks[at] < level->ranks[node]; at++) {
            uint32_t n_missing = size, rank = row->ranks[at];
            while (n_missing && child_of(level - 1, subsets[n_missing - 1], rank) != BK_NONE) n_missing--;
            if (n_missing) continue;
            if (!extended) {
                bk_read_path(levels, size, node, row->path);
                sort_items(levels->run, row->path, size, row->items);
                for (uint32_t place = 0; place < size; place++) row->tally[row->path[place]] = 1;
                extended = true;
            }
            row->tally[rank] = 1;
            bk_buckets_add(&self->table,
                           bucket_with(&self->table, row->items, size, levels->run->ranking.item_of_rank[rank]));
        }
        if (!bk_pace(&worker->pacer, (uint64_t)at * size * LOOKUP_WORK + 1)) return false;
    }
    return true;
}

static void scan_part(void *state, bk_task task, bk_worker *worker) {
    dhp *self = state;
    const bk_run *run = self->levels->run;
    uint32_t size = self->levels->size, *room = BK_TAKE(&worker->arena, uint32_t, 4 * (size_t)size);
    if (!room) return;
    transaction row = {.tally = worker->tally,
                       .items = worker->items,
                       .path = room,
                       .nodes = room + size,
                       .ends = room + 2 * size,
                       .places = room + 3 * size};
    for (uint64_t basket = task.first; basket < task.end; basket++) {
        row.ranks = self->ranks + run->rows.offsets[basket];
        row.size = self->sizes[basket];
        if (!count_contained(self, worker, &row)) return;
        keep_items(&row, size);
        if (size < run->max_size && !hash_larger(self, worker, &row)) return;
        keep_items(&row, 1);
        self->sizes[basket] = row.size;
    }
}

static bool report_trimming(dhp *self) {
    bk_run *run = self->levels->run;
    uint32_t n_left = 0, weight = 1;
    for (uint64_t basket = 0; basket < run->rows.n_rows; basket++) {
        n_left += self->sizes[basket] > 0;
        if (run->method->trace && self->sizes[basket] &&
            !bk_trace_ranks(run, "transaction", self->levels->size, self->ranks + run->rows.offsets[basket],
                            self->sizes[basket], &weight, 1))
            return false;
    }
    bk_record(run->context, "transactions_left", BK_STAT_SERIES, n_left);
    return true;
}

static bool scan(bk_levels *levels) {
    dhp *self = levels->method;
    bk_run *run = levels->run;
    bk_level *level = &levels->levels[levels->size];
    if (!level->n) return true;
    uint64_t n_tasks = bk_tasks_for(run, run->rows.n_rows);
    bk_phase(run->context, "scan", n_tasks);
    bk_free(run->context, self->table.frequent);
    self->counts[0] = level->counts;
    for (uint32_t index = 1; index < run->n_workers; index++)
        self->counts[index] = BK_NEW_ZEROED(run->context, uint32_t, level->n);
    if (!bk_buckets_open(run, 0, (double)BUCKETS_PER_CANDIDATE * level->n, &self->table) ||
        !bk_run_parts(run, run->rows.n_rows, n_tasks, scan_part, self))
        return false;
    for (uint32_t index = 1; index < run->n_workers; index++) {
        for (uint32_t node = 0; node < level->n; node++) level->counts[node] += self->counts[index][node];
        bk_free(run->context, self->counts[index]);
        if (!bk_poll(run->context)) return false;
    }
    return report_trimming(self) && bk_buckets_close(run, &self->table, levels->size + 1);
}

bool bk_dhp(bk_run *run) {
    bk_levels levels = {.run = run, .hooks = {.filter = filter, .finish = scan}};
    dhp self = {.levels = &levels,
                .ranks = run->rows.codes,
                .sizes = BK_NEW(run->context, uint32_t, run->rows.n_rows),
                .counts = BK_NEW(run->context, uint32_t *, run->n_workers),
                .contained = BK_NEW_ZEROED(run->context, uint32_t *, run->n_workers)};
    if (!bk_running(run->context)) return false;
    for (uint64_t basket = 0; basket < run->rows.n_rows; basket++) self.sizes[basket] = bk_row_size(&run->rows, basket);
    levels.method = &self;
    return bk_buckets_open(run, 0, bk_buckets_for_pairs(run), &self.table) && bk_hash_pairs(run, &self.table, 0, 1) &&
           bk_run_levels(&levels);
}
