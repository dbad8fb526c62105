/* Walks the pattern tree on an explicit stack. Threads share only the root; see engine/schedule.h. */
#include "sequences/search.h"

#include "base/tasks.h"
#include "engine/schedule.h"

/* A rough guess at the search's time, which only decides whether threads are worth starting. */
static const double NANOSECONDS_PER_ENTRY = 200;

enum {
    BITMAP_ROWS_PER_COUNT = 32,
    BYTES_PER_REPORT = 4096,
    /* A longer pattern has millions of parts, so a search with a budget gives up on seeing one. */
    LONGEST_LISTED = 22,
};

typedef struct walker {
    bk_writer writer;
    struct search *search;
    bk_workspace workspace;
    bk_inserter inserter;
    bk_sequence_node *nodes; /* by depth */
    uint32_t *steps;
    uint32_t capacity;
    uint32_t spent_depth; /* nodes above this depth have no children left to visit */
    uint64_t work_at_start;
    uint64_t bytes_unreported;
} walker;

typedef struct search {
    bk_context *context;
    const bk_sequence_data *data;
    uint32_t min_count, max_size, counted_size;
    bool maximal;
    bk_sequence_node root;
    walker *walkers;
    uint64_t max_bytes; /* of records, after which the search gives up; 0: it never does */
    _Atomic uint64_t bytes_written;
    _Atomic bool given_up;
    bk_schedule schedule;
} search;

static bool init_walker(walker *self, search *job, bk_chunks *chunks) {
    bk_context *context = job->context;
    const bk_rows *rows = &job->data->rows;
    *self = (walker){.search = job};
    bk_writer_init(&self->writer, chunks);
    self->workspace = (bk_workspace){
        .arena = {.context = context},
        .pacer = {.context = context},
        .kernels = bk_kernels_of(context),
        .min_count = job->min_count,
        .needs_origins = job->maximal,
        .later_counts = BK_NEW_ZEROED(context, uint32_t, rows->n_items),
        .beside_counts = BK_NEW_ZEROED(context, uint32_t, rows->single_items ? 0 : rows->n_items),
        .beside_rows = BK_NEW_ZEROED(context, uint64_t, rows->single_items ? 0 : rows->n_items),
        .found = BK_NEW(context, uint32_t, 2 * (uint64_t)rows->n_items),
        .origins = BK_NEW(context, uint32_t, rows->n_rows),
    };
    self->inserter = (bk_inserter){
        .entries = rows->entries,
        .single_items = rows->single_items,
        .arena = &self->workspace.arena,
        .pacer = &self->workspace.pacer,
        .tallies = BK_NEW_ZEROED(context, bk_insertion_tally, job->maximal ? rows->n_items : 0),
    };
    return bk_running(context);
}

static bool make_room(walker *self, uint32_t depth) {
    if (depth < self->capacity) return true;
    self->capacity = 2 * depth + 16;
    self->nodes = bk_grow(self->search->context, self->nodes, self->capacity, sizeof *self->nodes);
    self->steps = bk_grow(self->search->context, self->steps, self->capacity, sizeof *self->steps);
    return self->nodes && self->steps;
}

/* Bitmaps keep their width all the way down while rows shrink, so they suit a node whose descendants stay in a good
 * share of its rows. */
static bool favours_bitmaps(const search *job, const bk_sequence_node *node) {
    bk_strategy strategy = job->context->settings.strategy;
    if (node->rows.n_items > BK_MAX_BITMAP_ITEMS || strategy == BK_STRATEGY_LISTS) return false;
    if (strategy == BK_STRATEGY_BITMAPS) return true;
    return node->rows.n_rows <= (uint64_t)BITMAP_ROWS_PER_COUNT * job->min_count;
}

/* Takes the next child of the node at `depth` as the node below it. */
static bool enter(walker *self, uint32_t depth) {
    if (!make_room(self, depth + 1)) return false;
    bk_sequence_node *parent = &self->nodes[depth], *node = parent + 1;
    uint32_t step = parent->children[parent->next++].step;
    self->steps[depth] = bk_step(parent->items[bk_step_item(step)], bk_step_opens(step));
    node->mark = bk_arena_position(&self->workspace.arena);
    node->path_work = parent->path_work - self->workspace.pacer.work;
    node->bitmaps = NULL;
    node->n_children = node->next = node->end = 0;
    return true;
}

static bool find_children(walker *self, uint32_t size) {
    bk_sequence_node *node = &self->nodes[size], *parent = node - 1;
    if (!parent->bitmaps) return bk_projection_find_children(&self->workspace, parent, parent->next - 1, node);
    bk_bitmaps_find_children(parent, parent->next - 1, node);
    return true;
}

static bool open_node(walker *self, uint32_t size) {
    bk_workspace *workspace = &self->workspace;
    bk_sequence_node *node = &self->nodes[size], *parent = node - 1;
    bool opened;
    if (size + 2 > self->search->counted_size)
        opened = true;
    else if (parent->bitmaps)
        opened = bk_bitmaps_open(workspace, parent, parent->next - 1, node);
    else
        opened =
            bk_projection_copy_rows(workspace, parent, parent->next - 1, node) &&
            (favours_bitmaps(self->search, node) ? bk_bitmaps_open_rows : bk_projection_find_matches)(workspace, node);
    node->end = node->n_children;
    node->path_work += workspace->pacer.work;
    return opened;
}

static bool stays_in_budget(walker *self, uint32_t size) {
    search *job = self->search;
    self->bytes_unreported += (BK_STEPS_START + size) * sizeof(uint32_t);
    if (self->bytes_unreported >= BYTES_PER_REPORT) {
        job->bytes_written += self->bytes_unreported;
        if (job->bytes_written > job->max_bytes) job->given_up = true;
        self->bytes_unreported = 0;
    }
    if (size > LONGEST_LISTED) job->given_up = true;
    return !job->given_up;
}

static bool visit_frequent(walker *self, uint32_t size, uint32_t count) {
    if (self->search->max_bytes && !stays_in_budget(self, size)) return false;
    if (!bk_write_pattern(&self->writer, self->steps, size, count)) return false;
    if (size == self->search->max_size) return true;
    return find_children(self, size) && (!self->nodes[size].n_children || open_node(self, size));
}

static bool visit_maximal(walker *self, uint32_t size, uint32_t count) {
    const bk_sequence_node *node = &self->nodes[size], *parent = node - 1;
    if (!parent->bitmaps && bk_projection_skips_an_item(parent, parent->next - 1))
        return bk_pace(&self->workspace.pacer, 2 * (uint64_t)count);
    if (!find_children(self, size)) return false;
    if (node->n_children && size == self->search->max_size) return true;
    if (parent->bitmaps) bk_bitmaps_find_origins(&self->workspace, parent, parent->next - 1);
    bk_held_pattern pattern = {self->steps, size, self->workspace.origins, count};
    if (node->n_children) return bk_has_certain_insertion(&self->inserter, &pattern) || open_node(self, size);
    return bk_has_frequent_insertion(&self->inserter, &pattern, self->search->min_count) ||
           bk_write_pattern(&self->writer, self->steps, size, count);
}

/* Offers the later half of the children left at the shallowest node that has any. */
static bool share(walker *self, uint32_t depth) {
    search *job = self->search;
    while (self->spent_depth < depth && self->nodes[self->spent_depth].next == self->nodes[self->spent_depth].end)
        self->spent_depth++;
    bk_sequence_node *node = &self->nodes[self->spent_depth];
    uint32_t n_given = (node->end - node->next + (self->spent_depth < depth)) / 2;
    /* Rebuilding paths must not outweigh the search itself. */
    bool earned = self->workspace.pacer.work - self->work_at_start >= node->path_work;
    if (!n_given || !(earned || job->context->settings.always_split)) return true;
    bk_branch *given = bk_branch_create(job->context, self->spent_depth, node->end - n_given, node->end);
    if (!given) return false;
    for (uint32_t i = 0; i < given->depth; i++) given->path[i] = self->nodes[i].next - 1;
    if (bk_schedule_offer(&job->schedule, &self->writer, given)) node->end -= n_given;
    return true;
}

static bool rebuild_path(walker *self, const bk_branch *task) {
    if (!make_room(self, 0)) return false;
    self->nodes[0] = self->search->root;
    for (uint32_t depth = 0; depth < task->depth; depth++) {
        self->nodes[depth].next = task->path[depth];
        if (!enter(self, depth) || !find_children(self, depth + 1) || !open_node(self, depth + 1)) return false;
    }
    self->nodes[task->depth].next = task->first;
    self->nodes[task->depth].end = task->end;
    self->spent_depth = task->depth;
    self->work_at_start = self->workspace.pacer.work;
    return true;
}

static bool walk(walker *self, const bk_branch *task) {
    search *job = self->search;
    if (!rebuild_path(self, task)) return false;
    for (uint32_t depth = task->depth;;) {
        const bk_sequence_node *node = &self->nodes[depth];
        if (node->next == node->end) {
            if (depth == task->depth) return true;
            bk_arena_rewind(&self->workspace.arena, node->mark);
            if (!--depth) bk_advance(job->context, 1);
            self->spent_depth = BK_MIN(self->spent_depth, depth);
            continue;
        }
        if ((job->schedule.takes_any_offer || bk_schedule_is_hungry(&job->schedule)) && !share(self, depth))
            return false;
        uint32_t count = node->children[node->next].count;
        if (!enter(self, depth++) || !(job->maximal ? visit_maximal : visit_frequent)(self, depth, count) ||
            !bk_pace(&self->workspace.pacer, 16))
            return false;
    }
}

static void run_walker(void *state, uint32_t worker) {
    search *job = state;
    walker *self = &job->walkers[worker];
    bk_arena_mark empty = bk_arena_position(&self->workspace.arena);
    for (bk_branch *task = NULL; (task = bk_schedule_take(&job->schedule, &self->writer, task));) {
        if (!job->given_up) walk(self, task);
        bk_arena_rewind(&self->workspace.arena, empty);
    }
}

static bool open_root(search *job, bk_workspace *workspace) {
    const bk_rows *rows = &job->data->rows;
    uint32_t *items = BK_TAKE(&workspace->arena, uint32_t, rows->n_items);
    bk_child *children = BK_TAKE(&workspace->arena, bk_child, rows->n_items);
    if (!items || !children) return false;
    for (uint32_t item = 0; item < rows->n_items; item++) {
        items[item] = item;
        children[item] = (bk_child){bk_step(item, true), job->data->counts[item]};
    }
    job->root = (bk_sequence_node){.children = children, .n_children = rows->n_items, .items = items, .rows = *rows};
    return bk_projection_find_matches(workspace, &job->root);
}

static bool run(const bk_sequence_data *data, const bk_sequence_query *query, uint64_t max_bytes, bk_chunks *chunks) {
    bk_context *context = chunks->context;
    bk_phase(context, "search", data->rows.n_items);
    /* Even a few long rows can hold very many patterns. */
    double work = (double)data->rows.n_entries * NANOSECONDS_PER_ENTRY * (1 + data->longest / 16.0);
    uint32_t n_workers = bk_workers_for(context, work);
    search job = {
        .context = context,
        .data = data,
        .min_count = query->min_count,
        .max_size = query->max_size,
        .counted_size = bk_counted_size(query),
        .maximal = query->kind == BK_MAXIMAL,
        .walkers = BK_NEW(context, walker, n_workers),
        .max_bytes = max_bytes,
    };
    if (!job.walkers) return false;
    for (uint32_t i = 0; i < n_workers; i++)
        if (!init_walker(&job.walkers[i], &job, chunks)) return false;
    if (!open_root(&job, &job.walkers[0].workspace)) return false;
    bk_schedule_init(&job.schedule, context, true, 0, 0, data->rows.n_items, n_workers);
    job.schedule.takes_any_offer = context->settings.always_split;
    if (!bk_run_workers(context, n_workers, run_walker, &job)) return false;
    for (walker *self = job.walkers; self < job.walkers + n_workers; self++) {
        bk_arena_free(&self->workspace.arena);
        if (job.given_up) bk_writer_free(&self->writer);
    }
    return !job.given_up;
}

bool bk_search_sequences(const bk_sequence_data *data, const bk_sequence_query *query, bk_chunks *chunks) {
    return run(data, query, 0, chunks);
}

bool bk_try_listing_sequences(const bk_sequence_data *data, uint32_t min_count, uint32_t max_size, uint64_t max_bytes,
                              bk_chunks *chunks) {
    bk_sequence_query query = {.min_count = min_count, .kind = BK_FREQUENT, .max_size = max_size};
    return run(data, &query, max_bytes + 1, chunks);
}
