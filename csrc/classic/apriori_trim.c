/* Improved Apriori. After level k it deletes the items that are in no frequent k-set, drops the transactions with at
 * most k items left, and merges equal transactions into one with a weight. */
#include "classic/apriori_trim.h"

#include <string.h>

/* Older bitsets still give true counts, so they are rebuilt only for a database this much smaller. */
static const double REBUILD_BELOW = 0.5;

/* The items of a level are the last items of its nodes and of their ancestors. */
static bool mark_live_items(const bk_levels *levels, uint8_t *live) {
    const bk_level *level = &levels->levels[levels->size - 1];
    uint32_t n = level->n, *nodes = BK_NEW(levels->run->context, uint32_t, n);
    if (!nodes) return false;
    for (uint32_t node = 0; node < n; node++) nodes[node] = node;
    for (; level > levels->levels; level--) {
        const uint32_t *ranks = level->ranks, *parents = level->parents;
        uint32_t n_parents = 0;
        for (uint32_t i = 0, previous = BK_NONE; i < n; i++) {
            uint32_t node = nodes[i], parent = nodes[n_parents] = parents[node];
            live[ranks[node]] = 1;
            n_parents += parent != previous;
            previous = parent;
        }
        if (!bk_pace(&levels->run->workers->pacer, n)) return false;
        n = n_parents;
    }
    bk_free(levels->run->context, nodes);
    return true;
}

static bool trim(bk_levels *levels, bk_trimmer *self) {
    bk_run *run = levels->run;
    bk_context *context = run->context;
    const bk_lists old = self->weights ? self->rows : run->rows;
    uint64_t n_slots = 2 * old.n_rows + 1;
    uint8_t *live = BK_NEW_ZEROED(context, uint8_t, run->ranking.n_ranks);
    uint32_t *row_in_slot = BK_NEW_ZEROED(context, uint32_t, n_slots), *weights = BK_NEW(context, uint32_t, old.n_rows);
    bk_lists rows;
    if (!bk_lists_alloc(context, old.n_rows, (uint64_t)old.offsets[old.n_rows], sizeof(uint32_t), &rows) ||
        !bk_running(context) || !mark_live_items(levels, live))
        return false;
    rows.n_rows = 0;
    for (uint64_t row = 0; row < old.n_rows; row++) {
        const uint32_t *ranks = bk_row(&old, row);
        uint32_t *kept = (uint32_t *)rows.codes + rows.offsets[rows.n_rows], size = 0, n_ranks = bk_row_size(&old, row);
        if (!bk_pace(&run->workers->pacer, n_ranks + 1)) return false;
        uint64_t hash = 0;
        for (uint32_t i = 0; i < n_ranks; i++) {
            kept[size] = ranks[i];
            size += live[ranks[i]];
        }
        if (size < levels->size) continue;
        for (uint32_t i = 0; i < size; i++) hash += bk_scramble(kept[i] + 1);
        uint64_t slot = (hash >> 32) * n_slots >> 32;
        for (uint32_t other; (other = row_in_slot[slot]); slot = slot + 1 < n_slots ? slot + 1 : 0)
            if (bk_row_size(&rows, other - 1) == size && !memcmp(bk_row(&rows, other - 1), kept, size * sizeof *kept))
                break;
        if (!row_in_slot[slot]) {
            weights[rows.n_rows] = 0;
            rows.offsets[rows.n_rows + 1] = rows.offsets[rows.n_rows] + size;
            row_in_slot[slot] = (uint32_t)++rows.n_rows;
        }
        weights[row_in_slot[slot] - 1] += self->weights ? self->weights[row] : 1;
    }
    bk_free(context, live);
    bk_free(context, row_in_slot);
    bk_free(context, self->weights);
    bk_lists_free(context, &self->rows);
    self->rows = rows;
    self->weights = weights;
    return true;
}

static uint32_t digit(uint32_t weight, uint32_t plane) {
    return weight >> plane * BK_PLANE_BITS & ((1u << BK_PLANE_BITS) - 1);
}

static bool load_if_smaller(bk_levels *levels, bk_trimmer *self) {
    bk_run *run = levels->run;
    uint64_t n_rows = 0, n_codes = 0;
    bk_planes planes = {.n = 1};
    for (uint64_t row = 0; row < self->rows.n_rows; row++) {
        for (uint32_t plane = 0; plane < BK_MAX_PLANES && self->weights[row] >> plane * BK_PLANE_BITS; plane++) {
            n_rows += digit(self->weights[row], plane);
            n_codes += (uint64_t)digit(self->weights[row], plane) * bk_row_size(&self->rows, row);
            planes.n = BK_MAX(planes.n, plane + 1);
        }
    }
    if (levels->bitsets && (double)n_rows > REBUILD_BELOW * (double)self->loaded.n_rows) return true;

    bk_lists *loaded = &self->loaded;
    bk_lists_free(run->context, loaded);
    if (!bk_lists_alloc(run->context, n_rows, n_codes, sizeof(uint32_t), loaded)) return false;
    for (uint32_t plane = 0, at = 0; plane < planes.n; planes.ends[plane++] = at) {
        for (uint64_t row = 0; row < self->rows.n_rows; row++) {
            uint32_t size = bk_row_size(&self->rows, row);
            for (uint32_t copies = digit(self->weights[row], plane); copies; copies--, at++) {
                memcpy((uint32_t *)loaded->codes + loaded->offsets[at], bk_row(&self->rows, row),
                       size * sizeof(uint32_t));
                loaded->offsets[at + 1] = loaded->offsets[at] + size;
            }
            if (!bk_pace(&run->workers->pacer, size)) return false;
        }
    }
    return bk_bitsets_load(levels, loaded, &planes);
}

bool bk_trim_and_begin(bk_levels *levels, bk_trimmer *self) {
    bk_run *run = levels->run;
    bk_phase(run->context, "trim", 0);
    if (!trim(levels, self)) return false;
    bk_record(run->context, "transactions_left", BK_STAT_SERIES, (double)self->rows.n_rows);
    for (uint64_t row = 0; run->method->trace && row < self->rows.n_rows; row++)
        if (!bk_trace_ranks(run, "transaction", levels->size - 1, bk_row(&self->rows, row),
                            bk_row_size(&self->rows, row), &self->weights[row], 1))
            return false;
    return load_if_smaller(levels, self) && bk_bitsets_begin(levels);
}

static bool begin(bk_levels *levels) { return bk_trim_and_begin(levels, levels->method); }

bool bk_apriori_trim(bk_run *run) {
    bk_hooks hooks = {.begin = begin, .count = bk_bitsets_count, .find_pairs = bk_bitsets_find_pairs};
    bk_trimmer trimmer = {0};
    return bk_run_levels(&(bk_levels){.run = run, .hooks = hooks, .method = &trimmer, .infers = run->method->infer});
}
