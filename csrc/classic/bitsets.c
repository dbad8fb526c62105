#include "classic/bitsets.h"

#include <string.h>

#include "data/sort.h"
#include "kernels/kernels.h"

/* An item is common if at least one row in this many holds it. */
enum { COMMON_ONE_IN = 4 };

/* Bitsets of one length, one after another. */
typedef struct block {
    uint64_t *words;
    uint32_t n_words;
    bk_planes planes;
} block;

/* What a worker keeps from one parent to the next. */
typedef struct cursor {
    _Alignas(64) const block *block;
    const uint64_t **bits_of_rank;
    const uint64_t **prefixes; /* per depth, the intersection so far; NULL stands for all rows */
    uint32_t *nodes;           /* per depth, the node that the prefix belongs to */
    uint64_t *storage;
} cursor;

struct bk_bitsets {
    const bk_kernels *kernels;
    bk_lists rows, occurrences;
    bk_planes planes;
    uint32_t n_common;
    block common;
    block *local; /* per rank, the bitsets of its partners in the second level */
    uint64_t *local_words;
    cursor *cursors;
    bk_arena scratch;
};

/* Each plane starts on a word. `holders` lists the rows, or is NULL for all of them. */
static void lay_out(const bk_planes *planes, const uint32_t *holders, uint32_t n_holders, block *out) {
    out->n_words = out->planes.n = 0;
    for (uint32_t plane = 0, start = 0; start < n_holders; plane++) {
        uint32_t end = holders ? bk_lower_bound(holders, n_holders, planes->ends[plane]) : planes->ends[plane];
        out->planes.ends[out->planes.n++] = out->n_words += (uint32_t)bk_words_for(end - start);
        start = end;
    }
}

/* Sets the bits of the ranks below `bound`. A rank's bitset is number `place_of_rank[rank] - 1`, or none for 0. */
static bool fill(const struct bk_bitsets *self, bk_worker *worker, const uint32_t *holders, uint32_t n_holders,
                 uint32_t bound, const uint32_t *place_of_rank, block *out) {
    size_t bit = 0, n_words = out->n_words;
    for (uint32_t i = 0, plane = 0; i < n_holders; i++, bit++) {
        uint32_t row = holders ? holders[i] : i, size = bk_row_size(&self->rows, row);
        while (row >= self->planes.ends[plane]) bit = (size_t)out->planes.ends[plane++] * 64;
        const uint32_t *ranks = bk_row(&self->rows, row);
        uint64_t *column = out->words + bit / 64, mask = (uint64_t)1 << bit % 64;
        for (uint32_t at = 0; at < size && ranks[at] < bound; at++) {
            uint32_t place = place_of_rank[ranks[at]], wanted = place != 0;
            column[(place - wanted) * n_words] |= mask & -(uint64_t)wanted;
        }
        if (!bk_pace(&worker->pacer, size)) return false;
    }
    return true;
}

bool bk_bitsets_load(bk_levels *levels, const bk_lists *rows, const bk_planes *planes) {
    bk_run *run = levels->run;
    bk_context *context = run->context;
    bk_phase(context, "bitsets", 0);
    if (!levels->bitsets && !(levels->bitsets = BK_NEW_ZEROED(context, struct bk_bitsets, 1))) return false;
    struct bk_bitsets *self = levels->bitsets;
    bk_lists_free(context, &self->occurrences);
    bk_free(context, self->common.words);
    bk_free(context, self->local);
    bk_free(context, self->local_words);
    bk_arena_free(&self->scratch);
    uint32_t n_rows = (uint32_t)rows->n_rows, n_common = 0;
    while (n_common < run->ranking.n_ranks && run->ranking.counts[n_common] > run->rows.n_rows / COMMON_ONE_IN)
        n_common++;
    *self = (struct bk_bitsets){.kernels = bk_kernels_of(context),
                                .rows = *rows,
                                .planes = planes ? *planes : (bk_planes){1, {n_rows}},
                                .n_common = n_common,
                                .scratch = {.context = context}};
    lay_out(&self->planes, NULL, n_rows, &self->common);
    if (!(self->common.words = BK_NEW_ZEROED(context, uint64_t, (uint64_t)n_common * self->common.n_words))) return false;
    uint32_t *places = run->workers->touched;
    for (uint32_t rank = 0; rank < n_common; rank++) places[rank] = rank + 1;
    return fill(self, run->workers, NULL, n_rows, n_common, places, &self->common) &&
           bk_list_occurrences(run, rows, n_common, run->ranking.n_ranks, &self->occurrences);
}

static void fill_local(void *state, bk_task task, bk_worker *worker) {
    const bk_levels *levels = state;
    const struct bk_bitsets *self = levels->bitsets;
    uint32_t root = self->n_common + (uint32_t)task.index;
    if (!self->local[root].n_words) return;
    uint32_t first = levels->levels[1].first_child[root], n_partners = levels->levels[1].first_child[root + 1] - first;
    const uint32_t *partners = levels->levels[2].ranks + first;
    for (uint32_t i = 0; i < n_partners; i++) worker->tally[partners[i]] = i + 1;
    fill(self, worker, bk_row(&self->occurrences, root), bk_row_size(&self->occurrences, root),
         partners[n_partners - 1] + 1, worker->tally, &self->local[root]);
    for (uint32_t i = 0; i < n_partners; i++) worker->tally[partners[i]] = 0;
}

static bool make_local(bk_levels *levels) {
    bk_run *run = levels->run;
    struct bk_bitsets *self = levels->bitsets;
    uint32_t n_ranks = run->ranking.n_ranks;
    const uint32_t *first_child = levels->levels[1].first_child;
    uint32_t n_roots = n_ranks - self->n_common;
    bk_phase(run->context, "bitsets", n_roots);
    if (!(self->local = BK_NEW_ZEROED(run->context, block, n_ranks))) return false;
    uint64_t n_words = 0;
    for (uint32_t root = self->n_common; root < n_ranks; root++) {
        uint32_t n_partners = first_child[root + 1] - first_child[root];
        if (n_partners < 2) continue;
        lay_out(&self->planes, bk_row(&self->occurrences, root), bk_row_size(&self->occurrences, root),
                &self->local[root]);
        n_words += (uint64_t)n_partners * self->local[root].n_words;
    }
    uint64_t *words = self->local_words = BK_NEW_ZEROED(run->context, uint64_t, n_words);
    if (!words) return false;
    for (uint32_t root = self->n_common; root < n_ranks; root++) {
        self->local[root].words = words;
        words += (size_t)(first_child[root + 1] - first_child[root]) * self->local[root].n_words;
    }
    return bk_run_parts(run, n_roots, n_roots, fill_local, levels);
}

bool bk_bitsets_begin(bk_levels *levels) {
    bk_run *run = levels->run;
    if (!levels->bitsets && !bk_bitsets_load(levels, &run->rows, NULL)) return false;
    struct bk_bitsets *self = levels->bitsets;
    if (levels->size > 2 && !self->local && !make_local(levels)) return false;
    bk_record(run->context, "rows", BK_STAT_SERIES, (double)self->rows.n_rows);

    bk_arena *scratch = &self->scratch;
    bk_arena_rewind(scratch, (bk_arena_mark){0});
    if (!(self->cursors = BK_TAKE(scratch, cursor, run->n_workers))) return false;
    for (cursor *at = self->cursors; at < self->cursors + run->n_workers; at++) {
        at->bits_of_rank = BK_TAKE(scratch, const uint64_t *, run->ranking.n_ranks);
        at->prefixes = BK_TAKE(scratch, const uint64_t *, levels->size);
        at->nodes = BK_TAKE(scratch, uint32_t, levels->size);
        at->storage = BK_TAKE(scratch, uint64_t, (size_t)(levels->size - 2) * self->common.n_words);
        if (!bk_running(run->context)) return false;
        at->nodes[0] = BK_NONE;
    }
    return true;
}

static void enter_root(const bk_levels *levels, cursor *at, uint32_t root) {
    const struct bk_bitsets *self = levels->bitsets;
    if (root < self->n_common) {
        at->block = &self->common;
        for (uint32_t rank = 0; rank <= root; rank++)
            at->bits_of_rank[rank] = at->block->words + (size_t)rank * at->block->n_words;
        at->prefixes[0] = at->bits_of_rank[root];
        return;
    }
    at->block = &self->local[root];
    at->prefixes[0] = NULL;
    const uint64_t *bits = at->block->words;
    for (uint32_t pair = levels->levels[1].first_child[root]; pair < levels->levels[1].first_child[root + 1]; pair++) {
        at->bits_of_rank[levels->levels[2].ranks[pair]] = bits;
        bits += at->block->n_words;
    }
}

/* Intersects only the part of the parent's path that differs from the previous parent's. */
static const uint64_t *parent_bits(const bk_levels *levels, cursor *at, const bk_batch *batch) {
    uint32_t depth = 0, n_depths = batch->size - 1;
    while (depth < n_depths && at->nodes[depth] == batch->nodes[depth]) depth++;
    for (; depth < n_depths; depth++) {
        at->nodes[depth] = batch->nodes[depth];
        if (depth == 0) {
            enter_root(levels, at, batch->path[0]);
            continue;
        }
        const uint64_t *bits = at->bits_of_rank[batch->path[depth]], *before = at->prefixes[depth - 1];
        uint64_t *both = at->storage + (size_t)(depth - 1) * at->block->n_words;
        if (before) levels->bitsets->kernels->intersect(both, before, bits, at->block->n_words);
        at->prefixes[depth] = before ? both : bits;
    }
    return at->prefixes[n_depths - 1];
}

/* Tallies the partners of `root` over its rows, and returns how many were touched. */
static uint32_t tally_partners(const struct bk_bitsets *self, bk_worker *worker, uint32_t root) {
    const uint32_t *holders = bk_row(&self->occurrences, root);
    uint32_t n_holders = bk_row_size(&self->occurrences, root), n_touched = 0;
    for (uint32_t i = 0, plane = 0; i < n_holders; i++) {
        while (holders[i] >= self->planes.ends[plane]) plane++;
        const uint32_t *ranks = bk_row(&self->rows, holders[i]), *at = ranks;
        for (; *at != root; at++) n_touched = bk_add_to_tally(worker, n_touched, *at, 1u << plane * BK_PLANE_BITS);
        if (!bk_pace(&worker->pacer, (uint64_t)(at - ranks) + 1)) break;
    }
    return n_touched;
}

void bk_bitsets_count(bk_levels *levels, bk_worker *worker, bk_batch *batch) {
    const struct bk_bitsets *self = levels->bitsets;
    if (batch->size == 2 && batch->path[0] >= self->n_common) {
        uint32_t n_touched = tally_partners(self, worker, batch->path[0]);
        for (uint32_t i = 0; i < batch->n; i++) batch->counts[i] = worker->tally[batch->picks[i]];
        for (uint32_t i = 0; i < n_touched; i++) worker->tally[worker->touched[i]] = 0;
        return;
    }
    cursor *at = &self->cursors[worker->index];
    const uint64_t *parent = parent_bits(levels, at, batch);
    const bk_planes *planes = &at->block->planes;
    for (uint32_t i = 0; i < batch->n; i++) {
        const uint64_t *bits = at->bits_of_rank[batch->sibling_ranks[batch->picks[i]]];
        uint64_t count = 0;
        for (uint32_t plane = 0, start = 0; plane < planes->n; start = planes->ends[plane++])
            count += self->kernels->count_both(parent + start, bits + start, planes->ends[plane] - start)
                     << plane * BK_PLANE_BITS;
        batch->counts[i] = (uint32_t)count;
        if (!bk_pace(&worker->pacer, at->block->n_words / 4 + 1)) return;
    }
}

void bk_bitsets_find_pairs(bk_levels *levels, bk_worker *worker, bk_batch *batch) {
    uint32_t root = batch->path[0];
    if (root < levels->bitsets->n_common) {
        for (; batch->n < root; batch->n++) batch->picks[batch->n] = batch->n;
        bk_bitsets_count(levels, worker, batch);
        return;
    }
    batch->n = bk_keep_touched(worker, tally_partners(levels->bitsets, worker, root), levels->keep_from);
    for (uint32_t i = 0; i < batch->n; i++) {
        batch->picks[i] = worker->touched[i];
        batch->counts[i] = worker->tally[batch->picks[i]];
        worker->tally[batch->picks[i]] = 0;
    }
}
