/* Rules as paths from one root: the consequent's items, an arrow, then the antecedent's items. */
#ifndef BK_RULES_PREFIX_TREE_H
#define BK_RULES_PREFIX_TREE_H

#include "data/lists.h"

/* An item's symbol is its code plus BK_FIRST_ITEM. */
enum { BK_END, BK_ARROW, BK_FIRST_ITEM };

/* The way into the node of the same number. */
typedef struct bk_edge {
    uint32_t symbol;
    float best_confidence; /* in that node and below */
} bk_edge;

typedef struct bk_node {
    uint32_t first_child, n_children;  /* adjacent, by ascending symbol */
    uint32_t count, antecedent_count; /* of the most confident rule that ends here; 0 if none does */
} bk_node;

typedef struct bk_prefix_tree {
    bk_edge *edges;
    bk_node *nodes; /* the root is first */
    uint32_t n_nodes;
    uint32_t *order; /* the rules, sorted by path */
} bk_prefix_tree;

bool bk_prefix_tree_build(bk_context *context, const bk_rules *rules, bk_prefix_tree *out);

/* The last child whose symbol is at most `symbol`, or else the first. The node has children. */
static inline uint32_t bk_nearest_child(const bk_prefix_tree *tree, const bk_node *node, uint32_t symbol) {
    uint32_t child = node->first_child;
    for (uint32_t n = node->n_children; n > 1; n -= n / 2) child += tree->edges[child + n / 2].symbol <= symbol ? n / 2 : 0;
    return child;
}

#endif
