#include "rules/redundancy_tree.h"

#include <math.h>

#include "base/memory.h"
#include "data/sort.h"
#include "results/index.h"

enum { RADIX_SORT_FROM = 40, WORK_PER_STEP = 4 };

/* The rules from `start` to `end` of the order share the `depth` symbols that lead to `node`. */
typedef struct branch {
    uint32_t node, depth, start, end;
} branch;

typedef struct builder {
    bk_context *context;
    const bk_rules *rules;
    bk_rule_tree *tree;
    uint64_t *keys, *scratch;
    branch *pending;
    size_t n_pending, pending_capacity, node_capacity;
    bk_pacer pacer;
} builder;

static bool add_branch(builder *self, uint32_t symbol, uint32_t depth, uint32_t start, uint32_t end) {
    bk_rule_tree *tree = self->tree;
    if (tree->n_nodes == self->node_capacity) {
        self->node_capacity = 2 * BK_MAX(self->node_capacity, self->rules->antecedents.n_rows + 1);
        if (!bk_check_row_count(self->context, self->node_capacity)) return false;
        if (!(tree->nodes = bk_grow(self->context, tree->nodes, self->node_capacity, sizeof(bk_rule_node))))
            return false;
    }
    if (self->n_pending == self->pending_capacity) {
        self->pending_capacity = 2 * self->pending_capacity + 64;
        if (!(self->pending = bk_grow(self->context, self->pending, self->pending_capacity, sizeof(branch))))
            return false;
    }
    tree->nodes[tree->n_nodes].symbol = symbol;
    self->pending[self->n_pending++] = (branch){tree->n_nodes++, depth, start, end};
    return true;
}

static void end_rule_at(bk_rule_node *node, const bk_rules *rules, uint32_t rule) {
    if (node->rule != BK_NO_ROW && (uint64_t)rules->counts[rule] * rules->antecedent_counts[node->rule] <=
                                       (uint64_t)rules->counts[node->rule] * rules->antecedent_counts[rule])
        return;
    node->rule = rule;
    node->confidence = (float)rules->counts[rule] / (float)rules->antecedent_counts[rule];
}

/* Sorts a branch's rules by their next symbol, and gives each symbol a child. */
static bool divide(builder *self, branch parent) {
    uint32_t *order = self->tree->order + parent.start, n_rules = parent.end - parent.start;
    const bk_lists paths = self->tree->paths;
    uint64_t *keys = self->keys;
    bool radix = n_rules >= RADIX_SORT_FROM;
    uint32_t flip = radix ? UINT32_MAX : 0;
    for (uint32_t i = 0; i < n_rules; i++) {
        uint32_t symbol = bk_code_at(paths.codes, paths.code_width, (uint64_t)paths.offsets[order[i]] + parent.depth);
        keys[i] = (uint64_t)(symbol ^ flip) << 32 | order[i];
        if (!bk_pace(&self->pacer, WORK_PER_STEP)) return false;
    }
    if (radix)
        bk_sort_by_descending_high_half(keys, self->scratch, n_rules);
    else if (n_rules > 1)
        bk_sort_keys(keys, n_rules);

    bk_rule_node node = {.first_child = self->tree->n_nodes,
                         .symbol = self->tree->nodes[parent.node].symbol,
                         .rule = BK_NO_ROW,
                         .confidence = -INFINITY};
    for (uint32_t first = 0, i = 0; i < n_rules; first = i) {
        uint32_t symbol = (uint32_t)(keys[first] >> 32) ^ flip;
        for (; i < n_rules && keys[i] >> 32 == keys[first] >> 32; i++) {
            order[i] = (uint32_t)keys[i];
            if (symbol == BK_PATH_END) end_rule_at(&node, self->rules, order[i]);
        }
        if (symbol == BK_PATH_END) continue;
        if (symbol < BK_COMMON_SYMBOLS) node.common_children |= 1ull << symbol;
        if (!add_branch(self, symbol, parent.depth + 1, parent.start + first, parent.start + i)) return false;
    }
    node.n_children = self->tree->n_nodes - node.first_child;
    self->tree->nodes[parent.node] = node;
    return true;
}

/* Children come after their parent. */
static bool find_best_confidences(bk_pacer *pacer, bk_rule_tree *tree) {
    for (uint32_t index = tree->n_nodes; index--;) {
        const bk_rule_node *children = tree->nodes + tree->nodes[index].first_child;
        float best = -INFINITY;
        for (uint32_t i = 0; i < tree->nodes[index].n_children; i++)
            best = BK_MAX(best, BK_MAX(children[i].confidence, children[i].best_below));
        tree->nodes[index].best_below = best;
        if (!bk_pace(pacer, WORK_PER_STEP)) return false;
    }
    return true;
}

bool bk_rule_tree_build(bk_context *context, const bk_rules *rules, uint32_t n_items, uint32_t longest,
                        bk_rule_tree *out) {
    uint32_t n_rules = (uint32_t)rules->antecedents.n_rows;
    *out = (bk_rule_tree){.context = context, .rules = rules, .order = BK_NEW(context, uint32_t, n_rules)};
    builder self = {.context = context, .rules = rules, .tree = out, .pacer = {.context = context}};
    self.keys = BK_NEW(context, uint64_t, n_rules);
    self.scratch = BK_NEW(context, uint64_t, n_rules);
    if (!bk_running(context) || !bk_spell_paths(context, rules, n_items, longest, &out->paths) ||
        !add_branch(&self, BK_PATH_END, 0, 0, n_rules))
        return false;
    for (uint32_t rule = 0; rule < n_rules; rule++) out->order[rule] = rule;
    while (self.n_pending)
        if (!divide(&self, self.pending[--self.n_pending])) return false;
    bk_free(context, self.keys);
    bk_free(context, self.scratch);
    bk_free(context, self.pending);
    return find_best_confidences(&self.pacer, out);
}
