/* The depth-first walk. Frames live in the worker's arena, so no pattern is too deep for the stack. */
#include "base/tasks.h"
#include "engine/twins.h"
#include "engine/walker.h"

static bool report(bk_walker *walker, const bk_frame *node) {
    bk_visitor *visitor = walker->job->visitor;
    bk_emitter *emitter = walker->emitter;
    if (walker->replaying) return true;
    if (!visitor) return bk_emit(emitter, node->n_base, node->n_free, node->count);
    if (node->n_base + node->n_free >= emitter->min_size && node->n_base <= emitter->max_size)
        visitor->visit(visitor->state, walker->worker,
                       &(bk_family){emitter->base, emitter->free, node->n_base, node->n_free, node->count});
    return bk_running(walker->context);
}

/* An item in every row changes no count, so it leaves the search: it is free to join any frequent itemset below,
 * belongs to every closed or maximal one, and to no generator. */
static void set_aside_perfect(bk_walker *walker, bk_frame *node) {
    bk_column *columns = node->columns, perfect = bk_make_column(node->count, 0);
    uint32_t n_kept = 0;
    while (n_kept < node->n_candidates && columns[n_kept] < perfect) n_kept++;
    if (n_kept == node->n_candidates) return;

    bk_emitter *emitter = walker->emitter;
    uint32_t *stack = walker->guarded ? emitter->base : emitter->free;
    uint32_t before = walker->guarded ? node->n_base : node->n_free, size = before;
    for (uint32_t i = n_kept; i < node->n_candidates; i++) {
        bk_column column = columns[i];
        stack[size] = node->item_of_slot[bk_slot_of(column)];
        size += column >= perfect;
        columns[n_kept] = column;
        n_kept += column < perfect;
    }
    for (uint32_t i = node->n_candidates; i < node->n_columns; i++) columns[i - (size - before)] = columns[i];
    node->n_candidates = n_kept;
    node->n_columns -= size - before;
    if (walker->guarded) {
        bk_set_base(emitter, before, stack[before]);
        node->n_base = size;
    } else if (walker->kind == BK_FREQUENT) {
        bk_set_free(emitter, before, stack[before]);
        node->n_free = size;
    }
}

static bool prepare(bk_walker *walker, bk_frame *frame) {
    /* Children at the size limit are reported without a look at their rows. */
    if (!walker->guarded && frame->n_base + 1 >= walker->emitter->max_size) return true;
    if (frame->layout == BK_BITMAPS) return bk_prepare_bitmaps(walker, frame);
    if (frame->layout == BK_MASKS) return bk_prepare_masks(walker, frame);
    return !frame->parent || bk_prepare_lists(walker, frame);
}

/* Reports the node if it is a result, and tells whether any can lie below it. */
static bool arrive(bk_walker *walker, const bk_frame *node) {
    const bk_emitter *emitter = walker->emitter;
    if ((walker->kind != BK_MAXIMAL || !node->n_columns) && !report(walker, node)) return false;
    return node->n_candidates && node->n_base < emitter->max_size &&
           node->n_base + node->n_free + node->n_candidates >= emitter->min_size;
}

static bool passes_as_generator(bk_walker *walker, const bk_frame *node) {
    if (walker->kind != BK_GENERATORS || walker->replaying) return true;
    walker->work += BK_WORK_PER_POLL / 64;
    return bk_counter_is_generator(walker->job->counter, walker->emitter->base, node->n_base, node->count);
}

static bool project(bk_walker *walker, const bk_frame *parent, bk_pivot pivot, bk_frame *child) {
    if (!walker->guarded && (!pivot.first || child->n_base == walker->emitter->max_size)) return true;
    size_t most_columns = walker->guarded ? parent->n_columns : pivot.first;
    if (!(child->columns = BK_TAKE(&walker->arena, bk_column, most_columns + 1))) return false;
    bool alive = parent->layout == BK_BITMAPS ? bk_project_bitmaps(walker, parent, pivot, child)
                 : parent->layout == BK_MASKS ? bk_project_masks(walker, parent, pivot, child)
                                              : bk_project_lists(walker, parent, pivot, child);
    if (alive) set_aside_perfect(walker, child);
    return alive;
}

/* A later twin is a guard in every row. Without guards, the twin of a leaf is that leaf with one more free item,
 * though not always in the order that projecting gives, so results that are listed cannot use this. */
static bool project_among_twins(bk_walker *walker, const bk_frame *root, bk_pivot pivot, bk_frame *child) {
    if (walker->guarded) return !bk_has_twin_after(root, pivot.end - 1) && project(walker, root, pivot, child);
    bool may_repeat = walker->kind == BK_GENERATORS || walker->emitter->counting;
    if (may_repeat && pivot.first && pivot.first == walker->after_leaf && bk_has_twin_after(root, pivot.first - 1)) {
        child->n_free = walker->leaf_free;
        if (walker->kind == BK_FREQUENT)
            bk_set_free(walker->emitter, child->n_free++, root->item_of_slot[pivot.first - 1]);
    } else if (!project(walker, root, pivot, child)) {
        return false;
    }
    walker->after_leaf = child->n_candidates ? 0 : pivot.end;
    walker->leaf_free = child->n_free;
    return true;
}

/* Returns the child if the search goes on below it, and otherwise the parent. */
BK_INLINE bk_frame *descend(bk_walker *walker, bk_frame *parent, bk_pivot pivot, uint32_t count) {
    bk_arena_mark mark = bk_arena_position(&walker->arena);
    bk_frame *child = BK_TAKE(&walker->arena, bk_frame, 1);
    if (!child) return parent;
    child->parent = parent;
    child->mark = mark;
    child->count = count;
    child->n_base = parent->n_base;
    child->n_free = parent->n_free;
    child->n_candidates = child->n_columns = child->n_leading = child->next = 0;
    child->item_of_slot = parent->item_of_slot;
    child->layout = parent->layout;
    parent->current = pivot.first;
    for (uint32_t i = pivot.first; i < pivot.end; i++)
        bk_set_base(walker->emitter, child->n_base++, parent->item_of_slot[bk_slot_of(parent->columns[i])]);
    walker->n_nodes++;
    walker->work += 64;

    bool among_twins = !parent->parent && walker->job->knows_twins;
    if (passes_as_generator(walker, child) &&
        (among_twins ? project_among_twins : project)(walker, parent, pivot, child) && arrive(walker, child) &&
        prepare(walker, child)) {
        child->end = child->n_candidates;
        return child;
    }
    bk_arena_rewind(&walker->arena, mark);
    return parent;
}

static bool tabulate(bk_walker *walker, const bk_frame *frame) {
    bk_arena_mark mark = bk_arena_position(&walker->arena);
    bool going = frame->layout == BK_BITMAPS ? bk_tabulate_bitmaps(walker, frame) : bk_tabulate_masks(walker, frame);
    bk_arena_rewind(&walker->arena, mark);
    walker->n_tables++;
    return going;
}

static bk_frame *take_step(bk_walker *walker, bk_frame *frame) {
    bk_pivot pivot = {frame->next, frame->next + 1};
    uint32_t count = bk_count_of(frame->columns[pivot.first]);
    bool leading = pivot.first < frame->n_leading;
    if (leading) {
        pivot.end = frame->n_leading;
        count = frame->leading_count;
    }
    frame->next = pivot.end;
    if (leading && walker->kind != BK_MAXIMAL) {
        tabulate(walker, frame);
        return frame;
    }
    bk_visitor *visitor = walker->job->visitor;
    if (visitor) {
        uint32_t raised = atomic_load_explicit(&visitor->min_count, memory_order_relaxed);
        if (walker->kind != BK_MAXIMAL) walker->min_count = BK_MAX(walker->min_count, raised);
        if (count < BK_MAX(raised, walker->min_count)) return frame;
    }
    return descend(walker, frame, pivot, count);
}

/* Everything this worker has left comes before the later children of its shallowest unfinished frame. */
static void share_work(bk_walker *walker, bk_frame *top) {
    bk_frame *shared = NULL;
    uint32_t depth = 0;
    for (bk_frame *frame = top; frame; frame = frame->parent, depth++) {
        if (BK_MAX(frame->next, frame->n_leading) + (frame == top) >= frame->end) continue;
        shared = frame;
        depth = 0;
    }
    /* A visitor's threshold moves, so only the root can be rebuilt as it was. */
    if (!shared || (walker->job->visitor && shared->parent)) return;
    uint32_t middle = (BK_MAX(shared->next, shared->n_leading) + shared->end) / 2;
    bk_branch *branch = bk_branch_create(walker->context, --depth, middle, shared->end);
    if (!branch) return;
    for (bk_frame *frame = shared->parent; frame; frame = frame->parent) branch->path[--depth] = frame->current;
    if (bk_schedule_offer(&walker->job->schedule, &walker->emitter->writer, branch)) shared->end = middle;
}

static void walk_branch(bk_walker *walker, const bk_branch *branch) {
    bk_context *context = walker->context;
    bk_frame root = walker->job->root, *frame = &root;
    bk_arena_mark start = bk_arena_position(&walker->arena);
    walker->after_leaf = 0;
    walker->replaying = true;
    for (uint32_t level = 0; level < branch->depth && bk_poll(context); level++) {
        frame->next = branch->path[level];
        frame->end = 0;
        frame = take_step(walker, frame);
    }
    walker->replaying = false;
    frame->next = branch->first;
    frame->end = branch->end;

    const bool eager = walker->job->schedule.takes_any_offer;
    while (bk_running(context)) {
        if (frame->next < frame->end) {
            frame = take_step(walker, frame);
        } else if (frame->parent) {
            bk_arena_mark mark = frame->mark;
            frame = frame->parent;
            bk_arena_rewind(&walker->arena, mark);
        } else {
            break;
        }
        if (BK_UNLIKELY(walker->work >= BK_WORK_PER_POLL || eager)) {
            walker->work = 0;
            if (bk_poll(context) && (eager || bk_schedule_is_hungry(&walker->job->schedule))) share_work(walker, frame);
        }
    }
    if (!branch->depth) bk_advance(context, root.end - branch->first);
    bk_arena_rewind(&walker->arena, start);
}

static bool start_walker(bk_walker *walker, bk_search_job *job, uint32_t worker) {
    bk_kind kind = job->query->kind;
    *walker = (bk_walker){
        .context = job->context,
        .job = job,
        .emitter = bk_sink_emitter(job->sink, worker),
        .arena = {.context = job->context},
        .worker = worker,
        .kind = kind,
        .strategy = job->context->settings.strategy,
        .guarded = bk_needs_guards(kind),
        .uses_tables = !job->visitor && (kind == BK_FREQUENT || kind == BK_CLOSED),
        .min_count = job->query->min_count,
    };
    memcpy(walker->emitter->base, job->root_base, job->root.n_base * sizeof(uint32_t));
    memcpy(walker->emitter->free, job->root_free, job->root.n_free * sizeof(uint32_t));
    if (job->root.layout != BK_LISTS) return true;
    size_t n = (size_t)job->root.n_columns + 64;
    if (!(walker->tallies = BK_NEW_ZEROED(job->context, uint32_t, 3 * n)) ||
        !(walker->slot_words = BK_NEW_ZEROED(job->context, uint64_t, n)))
        return false;
    walker->found = walker->tallies + n;
    walker->new_slots = memset(walker->found + n, 0xff, n * sizeof(uint32_t));
    return true;
}

static void run_walker(void *state, uint32_t worker) {
    bk_walker *walker = (bk_walker *)state + worker;
    for (bk_branch *branch = NULL;
         (branch = bk_schedule_take(&walker->job->schedule, &walker->emitter->writer, branch));)
        walk_branch(walker, branch);
}

static bool arrive_at_root(bk_walker *walker, bool ordered) {
    bk_writer *writer = &walker->emitter->writer;
    bk_frame *root = &walker->job->root;
    if (root->count < walker->min_count || (root->n_base && !passes_as_generator(walker, root))) return false;
    if (ordered) bk_writer_begin(writer, bk_writer_reserve_place(writer, NULL));
    bool goes_on = bk_running(walker->context) && arrive(walker, root);
    return bk_running(walker->context) && (!ordered || bk_writer_end(writer)) && goes_on && prepare(walker, root);
}

bool BK_TIERED(bk_walk)(bk_search_job *job, uint32_t n_workers) {
    bk_context *context = job->context;
    bk_walker *walkers = BK_NEW(context, bk_walker, n_workers);
    if (!walkers) return false;
    for (uint32_t worker = 0; worker < n_workers; worker++)
        if (!start_walker(&walkers[worker], job, worker)) return false;

    const bk_frame *root = &job->root;
    bool ordered = !walkers->emitter->counting;
    bk_phase(context, "search", root->n_candidates - job->first_child);
    if (arrive_at_root(walkers, ordered)) {
        bk_schedule_init(&job->schedule, context, ordered, job->first_child, root->n_leading, root->n_candidates,
                         n_workers);
        job->schedule.takes_any_offer = context->settings.always_split && !job->streams;
        bk_run_workers(context, root->n_leading < root->n_candidates ? n_workers : 1, run_walker, walkers);
    }
    for (bk_walker *walker = walkers; walker < walkers + n_workers; walker++) {
        bk_record(context, "nodes", BK_STAT_TOTAL, (double)walker->n_nodes);
        bk_record(context, "subset_tables", BK_STAT_TOTAL, (double)walker->n_tables);
        bk_arena_free(&walker->arena);
        bk_free(context, walker->tallies);
        bk_free(context, walker->slot_words);
    }
    return bk_running(context);
}
