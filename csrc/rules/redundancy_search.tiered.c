/* A table may lack the rules between a rule and a more general one, so a rule searches all of its antecedent's
 * subsets that the tree holds, passing over branches with no confidence high enough to matter. */
#include "kernels/simd.h"
#include "rules/redundancy_tree.h"
#include "rules/thresholds.h"

enum { WORK_PER_NODE = 4 };

/* Far more than the rounding of single precision, in which nodes are passed over. */
static const double MARGIN = 1e-5;

static bool improves_on(const bk_rules *rules, uint32_t rule, uint32_t general, double min_improvement) {
    if (bk_row_size(&rules->antecedents, rule) == bk_row_size(&rules->antecedents, general)) return true;
    uint64_t our_base = rules->antecedent_counts[rule], their_base = rules->antecedent_counts[general];
    uint64_t ours = (uint64_t)rules->counts[rule] * their_base, theirs = (uint64_t)rules->counts[general] * our_base;
    return ours > theirs && bk_quotient(ours - theirs, our_base * their_base) >= min_improvement;
}

/* The last of `n` nodes whose symbol is at most `symbol`, or else the first. */
static const bk_rule_node *nearest(const bk_rule_node *nodes, uint32_t n, uint32_t symbol) {
    for (; n > 1; n -= n / 2) nodes += nodes[n / 2].symbol <= symbol ? n / 2 : 0;
    return nodes;
}

bool BK_TIERED(bk_improves_on_all)(const bk_rule_tree *tree, bk_tree_search *search, uint32_t rule,
                                   double min_improvement) {
    const bk_rules *rules = tree->rules;
    const bk_rule_node *nodes = tree->nodes, **stack = search->stack, **top = stack;
    uint32_t *rare = search->symbols, n_rare = 0;
    bk_read_row(&tree->paths, rule, rare);
    const bk_rule_node *root = nodes;
    while (root->symbol != BK_ARROW) root = nearest(nodes + root->first_child, root->n_children, *rare++);
    *top++ = root;
    while (rare[n_rare] >= BK_COMMON_SYMBOLS) n_rare++;
    uint64_t common = 0;
    for (const uint32_t *symbol = rare + n_rare; *symbol != BK_PATH_END; symbol++) common |= 1ull << *symbol;
    float least = (float)(bk_confidence((uint32_t)rules->counts[rule], rules->antecedent_counts[rule]) -
                          min_improvement - MARGIN);

    while (top > stack) {
        const bk_rule_node *node = *--top, *children = nodes + node->first_child;
        if (!bk_pace(&search->pacer, WORK_PER_NODE)) return false;
        for (uint64_t wanted = node->common_children & common; wanted; wanted &= wanted - 1) {
            const bk_rule_node *child = *top = children + bk_popcount(node->common_children & (wanted - 1) & ~wanted);
            if (child->confidence >= least && !improves_on(rules, rule, child->rule, min_improvement)) return false;
            __builtin_prefetch(nodes + child->first_child);
            top += (child->best_below >= least) & ((child->common_children & common) != 0);
        }
        uint32_t n_common = bk_popcount(node->common_children);
        for (uint32_t i = 0; i < n_rare && n_common < node->n_children; i++) {
            const bk_rule_node *child = *top = nearest(children + n_common, node->n_children - n_common, rare[i]);
            if (child->symbol != rare[i]) continue;
            if (child->confidence >= least && !improves_on(rules, rule, child->rule, min_improvement)) return false;
            top += child->best_below >= least;
        }
    }
    return true;
}
