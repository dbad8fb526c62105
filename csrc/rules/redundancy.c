#include "base/memory.h"
#include "base/tasks.h"
#include "rules/redundancy_tree.h"
#include "rules/sides.h"

enum { RULES_PER_TASK = 1024, NANOSECONDS_PER_RULE = 200 };

typedef struct selection {
    bk_rule_tree tree;
    double min_improvement;
    bk_tree_search *searches;
    uint8_t *kept;
} selection;

/* In the tree's order, neighbouring rules visit mostly the same nodes. */
static void judge_rules(void *state, uint64_t task, uint32_t worker) {
    const selection *job = state;
    const bk_rule_tree *tree = &job->tree;
    uint64_t end = BK_MIN((task + 1) * RULES_PER_TASK, tree->rules->antecedents.n_rows);
    for (uint64_t index = task * RULES_PER_TASK; index < end && bk_running(tree->context); index++) {
        uint32_t rule = tree->order[index];
        job->kept[rule] =
            BK_DISPATCH(tree->context, bk_improves_on_all)(tree, &job->searches[worker], rule, job->min_improvement);
    }
}

static bool select_non_redundant(bk_context *context, const bk_rules *rules, selection *job) {
    uint64_t n_rules = rules->antecedents.n_rows, n_tasks = (n_rules + RULES_PER_TASK - 1) / RULES_PER_TASK;
    uint32_t longest;
    uint64_t n_items;
    if (!(job->min_improvement >= 0)) return bk_fail(context, BK_INVALID, "min_improvement must be at least 0");
    bk_phase(context, "select", 0);
    if (!bk_check_sides(context, &rules->antecedents, &rules->consequents, &longest, &n_items) ||
        !bk_rule_tree_build(context, rules, (uint32_t)n_items, longest, &job->tree))
        return false;
    bk_phase(context, "select", n_tasks);
    uint32_t n_workers = bk_workers_for(context, (double)n_rules * NANOSECONDS_PER_RULE);
    job->searches = BK_NEW(context, bk_tree_search, n_workers);
    for (uint32_t worker = 0; bk_running(context) && worker < n_workers; worker++) {
        job->searches[worker] = (bk_tree_search){
            .symbols = BK_NEW(context, uint32_t, 2 * longest + 2),
            .stack = BK_NEW(context, const bk_rule_node *, BK_MIN((uint64_t)longest * longest, job->tree.n_nodes) + 1),
            .pacer = {.context = context},
        };
    }
    return bk_running(context) && bk_run_tasks(context, n_workers, n_tasks, judge_rules, job);
}

bk_status bk_select_non_redundant(bk_context *context, const bk_rules *rules, double min_improvement, uint8_t *kept) {
    bk_job_begin(context);
    select_non_redundant(context, rules, &(selection){.min_improvement = min_improvement, .kept = kept});
    return bk_job_end(context);
}
