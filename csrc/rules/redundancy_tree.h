/* The index in which redundancy.c finds more general rules. Rules are paths from one root: the consequent's items, an
 * arrow, then the antecedent's items. */
#ifndef BK_RULES_REDUNDANCY_TREE_H
#define BK_RULES_REDUNDANCY_TREE_H

#include "base/pacer.h"
#include "data/lists.h"
#include "kernels/tiers.h"

/* Items take the symbols from BK_FIRST_ITEM on, most used first, so that most fit one word of bits. */
enum { BK_PATH_END, BK_ARROW, BK_FIRST_ITEM, BK_COMMON_SYMBOLS = 64 };

typedef struct bk_rule_node {
    uint64_t common_children;         /* a bit for each child's symbol below BK_COMMON_SYMBOLS */
    uint32_t first_child, n_children; /* adjacent, by ascending symbol */
    uint32_t symbol;
    uint32_t rule;                /* the most confident that ends here */
    float confidence, best_below; /* -infinity where there is no rule */
} bk_rule_node;

typedef struct bk_rule_tree {
    bk_context *context;
    const bk_rules *rules;
    bk_lists paths;      /* by rule */
    bk_rule_node *nodes; /* the root is first */
    uint32_t n_nodes;
    uint32_t *order; /* the rules, sorted by path */
} bk_rule_tree;

/* `longest` bounds the size of a side. */
bool bk_rule_tree_build(bk_context *context, const bk_rules *rules, uint32_t n_items, uint32_t longest,
                        bk_rule_tree *out);

/* Each path closes with BK_PATH_END. An antecedent's symbols descend: with the most used items last, branches are small
 * and their best confidence is a tight bound. */
bool bk_spell_paths(bk_context *context, const bk_rules *rules, uint32_t n_items, uint32_t longest, bk_lists *out);

/* One worker's scratch. With sides of up to k items, `symbols` holds 2 * k + 2, and `stack` k * k or every node,
 * plus 1. */
typedef struct bk_tree_search {
    _Alignas(64) uint32_t *symbols;
    const bk_rule_node **stack;
    bk_pacer pacer;
} bk_tree_search;

/* Whether a rule of the tree beats each one with the same consequent and a proper subset of its antecedent. */
BK_DECLARE_TIERED(bool, bk_improves_on_all,
                  (const bk_rule_tree *tree, bk_tree_search *search, uint32_t rule, double min_improvement));

#endif
