/* A table may lack the rules between a rule and a more general one, so each rule searches all of its antecedent's
 * subsets that the prefix tree holds, passing over branches with no confidence high enough to matter. */
#include "base/memory.h"
#include "base/tasks.h"
#include "rules/prefix_tree.h"
#include "rules/sides.h"
#include "rules/thresholds.h"

enum {
    RULES_PER_TASK = 1024,
    NANOSECONDS_PER_RULE = 200,
    /* Scanning a node's children loses to looking each item up once they are this many times more. */
    LOOK_UP_FROM_RATIO = 6,
    POLL_EVERY_NODES = 1 << 16,
};

/* Far more than the rounding of single precision, in which branches are passed over. */
static const double MARGIN = 1e-5;

typedef struct visit {
    uint32_t node, depth;
} visit;

typedef struct searcher {
    _Alignas(64) uint32_t *items;
    uint8_t *wanted; /* by symbol */
    visit *stack;
    uint32_t n_visited;
} searcher;

typedef struct selection {
    bk_context *context;
    const bk_rules *rules;
    double min_improvement;
    bk_prefix_tree tree;
    searcher *searchers;
    uint8_t *kept;
} selection;

static bool improves_on(const selection *job, uint32_t rule, const bk_node *general) {
    uint64_t antecedent_count = job->rules->antecedent_counts[rule];
    uint64_t ours = (uint64_t)job->rules->counts[rule] * general->antecedent_count;
    uint64_t theirs = general->count * antecedent_count;
    return ours > theirs && (job->min_improvement == 0 ||
                             bk_quotient(ours - theirs, antecedent_count * general->antecedent_count) >= job->min_improvement);
}

static uint32_t node_after_arrow(const selection *job, uint32_t rule, uint32_t *items) {
    const bk_prefix_tree *tree = &job->tree;
    uint32_t node = 0, size = bk_read_row(&job->rules->consequents, rule, items);
    for (uint32_t i = 0; i < size; i++) node = bk_nearest_child(tree, &tree->nodes[node], items[i] + BK_FIRST_ITEM);
    return tree->nodes[node].first_child;
}

static bool improves_on_all(const selection *job, searcher *self, uint32_t rule, uint32_t root, uint32_t size) {
    const bk_prefix_tree tree = job->tree;
    const uint8_t *wanted = self->wanted;
    float least = (float)(bk_confidence((uint32_t)job->rules->counts[rule], job->rules->antecedent_counts[rule]) -
                          job->min_improvement - MARGIN);
    visit *top = self->stack;
    for (*top++ = (visit){root, 0}; top > self->stack;) {
        visit at = *--top;
        const bk_node *node = &tree.nodes[at.node];
        if (at.depth < size && node->count && !improves_on(job, rule, node)) return false;
        if (++self->n_visited % POLL_EVERY_NODES == 0 && !bk_poll(job->context)) return false;
        if (at.depth + 1 >= size) continue;
        if (node->n_children / LOOK_UP_FROM_RATIO < size - at.depth) {
            for (uint32_t child = node->first_child, end = child + node->n_children; child < end; child++) {
                *top = (visit){child, at.depth + 1};
                top += wanted[tree.edges[child].symbol] & (tree.edges[child].best_confidence >= least);
            }
            continue;
        }
        for (uint32_t i = at.depth; i < size; i++) {
            uint32_t symbol = self->items[i] + BK_FIRST_ITEM, child = bk_nearest_child(&tree, node, symbol);
            *top = (visit){child, at.depth + 1};
            top += (tree.edges[child].symbol == symbol) & (tree.edges[child].best_confidence >= least);
        }
    }
    return true;
}

static void judge_rules(void *state, uint64_t task, uint32_t worker) {
    const selection *job = state;
    searcher *self = &job->searchers[worker];
    uint64_t end = BK_MIN((task + 1) * RULES_PER_TASK, job->rules->antecedents.n_rows);
    for (uint64_t index = task * RULES_PER_TASK; index < end && bk_running(job->context); index++) {
        uint32_t rule = job->tree.order[index], root = node_after_arrow(job, rule, self->items);
        uint32_t size = bk_read_row(&job->rules->antecedents, rule, self->items);
        for (uint32_t i = 0; i < size; i++) self->wanted[self->items[i] + BK_FIRST_ITEM] = 1;
        job->kept[rule] = improves_on_all(job, self, rule, root, size);
        for (uint32_t i = 0; i < size; i++) self->wanted[self->items[i] + BK_FIRST_ITEM] = 0;
    }
}

static bool select_non_redundant(selection *job) {
    bk_context *context = job->context;
    const bk_rules *rules = job->rules;
    uint64_t n_rules = rules->antecedents.n_rows, n_tasks = (n_rules + RULES_PER_TASK - 1) / RULES_PER_TASK;
    uint32_t longest;
    uint64_t n_items;
    if (!(job->min_improvement >= 0)) return bk_fail(context, BK_INVALID, "min_improvement must be at least 0");
    bk_phase(context, "select", n_tasks);
    if (!bk_check_sides(context, &rules->antecedents, &rules->consequents, &longest, &n_items) ||
        !bk_prefix_tree_build(context, rules, &job->tree))
        return false;
    uint32_t n_workers = bk_workers_for(context, (double)n_rules * NANOSECONDS_PER_RULE);
    job->searchers = BK_NEW(context, searcher, n_workers);
    for (uint32_t worker = 0; bk_running(context) && worker < n_workers; worker++) {
        job->searchers[worker] = (searcher){
            .items = BK_NEW(context, uint32_t, longest),
            .wanted = BK_NEW_ZEROED(context, uint8_t, n_items + BK_FIRST_ITEM),
            .stack = BK_NEW(context, visit, BK_MIN((uint64_t)longest * longest, job->tree.n_nodes) + 2),
        };
    }
    return bk_running(context) && bk_run_tasks(context, n_workers, n_tasks, judge_rules, job);
}

bk_status bk_select_non_redundant(bk_context *context, const bk_rules *rules, double min_improvement, uint8_t *kept) {
    bk_job_begin(context);
    select_non_redundant(&(selection){.context = context, .rules = rules, .min_improvement = min_improvement, .kept = kept});
    return bk_job_end(context);
}
