/* What FP-growth and CT-PRO share: growing a prefix tree, and reading the prefixes of one item out of it.
 *
 * Nodes give a tree its shape and cells hold its counts. An FP-tree has one cell per node. A compressed FP-tree has
 * one per non-zero slot of a node's count array. */
#ifndef BK_CLASSIC_TREE_H
#define BK_CLASSIC_TREE_H

#include "classic/run.h"

/* The frequent items of a tree. Ids keep the global order, from the commonest item. */
typedef struct bk_item_table {
    uint32_t n_ids;
    const uint32_t *items, *counts;
} bk_item_table;

/* Weighted rows of ascending ids, to be inserted. */
typedef struct bk_paths {
    bk_item_table table;
    bk_lists rows;
    const uint32_t *weights; /* NULL: all 1 */
} bk_paths;

typedef struct bk_node {
    uint32_t id, parent;
    uint32_t first_child; /* further children are in the builder's hash table */
    uint32_t cell;        /* the newest */
} bk_node;

typedef struct bk_cell {
    uint32_t id, count;
    uint32_t up; /* the parent's cell for the same transactions, or BK_NONE */
    uint32_t node;
} bk_cell;

/* The cells of an id lie together, in place of the papers' linked lists. */
typedef struct bk_tree {
    bk_item_table table;
    uint32_t *first_cell; /* n_ids + 1 of them */
    bk_cell *cells;
} bk_tree;

/* One per worker, reused from tree to tree. Start from zeros. */
typedef struct bk_builder {
    _Alignas(64) bk_node *nodes;
    bk_cell *cells;
    uint32_t n_nodes, n_cells, room;
    uint32_t *children; /* open addressing; 0 is empty, since node 0 is nobody's child */
    uint64_t n_slots;

    uint32_t *walked; /* scratch for reading prefixes */
    bk_item_table table;
    uint64_t n_local_trees, n_local_nodes;
} bk_builder;

/* Starts a tree for `n_paths` paths, whose first `n_nodes` nodes the caller fills in. */
bool bk_builder_start(bk_builder *builder, bk_worker *worker, bk_item_table table, uint64_t n_paths, uint32_t n_nodes);

bool bk_builder_grow(bk_builder *builder, bk_worker *worker, uint32_t n_more);

/* Call it before inserting a path of `size` ids. */
static inline bool bk_builder_make_room(bk_builder *builder, bk_worker *worker, uint32_t size) {
    return (builder->room - BK_MAX(builder->n_nodes, builder->n_cells) >= size ||
            bk_builder_grow(builder, worker, size)) &&
           bk_pace(&worker->pacer, size + 1);
}

/* Finds or makes a child. A new one has no cell. */
static inline uint32_t bk_find_or_add_child(bk_builder *builder, uint32_t parent, uint32_t id) {
    bk_node *nodes = builder->nodes;
    uint32_t *link = &nodes[parent].first_child;
    if (*link && nodes[*link].id != id) {
        uint64_t slot = (((uint64_t)parent << 32 | id) * 0x9e3779b97f4a7c15u >> 32) * builder->n_slots >> 32;
        while (*(link = &builder->children[slot]) && (nodes[*link].id != id || nodes[*link].parent != parent))
            slot = slot + 1 < builder->n_slots ? slot + 1 : 0;
    }
    if (!*link) nodes[ *link = builder->n_nodes++] = (bk_node){id, parent, 0, BK_NONE};
    return *link;
}

static inline uint32_t bk_new_cell(bk_builder *builder, uint32_t node, uint32_t up) {
    builder->cells[builder->n_cells] = (bk_cell){builder->nodes[node].id, 0, up, node};
    return builder->nodes[node].cell = builder->n_cells++;
}

/* Copies the cells to the worker's arena, by id. The nodes last until the next tree is started. */
bool bk_builder_finish(bk_builder *builder, bk_worker *worker, bk_tree *out);

/* The prefixes that lead to `id`, with only the items that reach `min_count` among them. With `table_only` the rows
 * are left out. */
bool bk_read_prefixes(bk_builder *builder, bk_worker *worker, const bk_tree *tree, uint32_t id, uint32_t min_count,
                      bool table_only, bk_paths *out);

/* The same prefixes, already merged into cells that belong to no nodes yet. It is quicker where they run through much
 * of the tree. With `table_only`, or fewer than two items, only the table is set. */
bool bk_sweep_pays(const bk_run *run, const bk_tree *tree, uint32_t id);
bool bk_sweep_prefixes(bk_run *run, bk_builder *builder, bk_worker *worker, const bk_tree *tree, uint32_t id,
                       bool table_only, bk_tree *out);

/* Sends a row whose items are the path from the top of the tree just built down to `node`. */
bool bk_trace_node(bk_run *run, const bk_builder *builder, const char *table, uint32_t owner, uint32_t node,
                   const uint32_t *numbers, size_t n_numbers);

bool bk_trace_item_table(bk_run *run, uint32_t owner, const bk_item_table *table);

/* What the workers of a tree method share. */
typedef struct bk_forest {
    bk_run *run;
    bk_tree global;
    bk_builder *builders; /* by worker */
} bk_forest;

/* Builds the global tree with the first builder, and traces it if that is wanted. */
typedef bool (*bk_global_tree_fn)(bk_forest *forest, const bk_paths *baskets);

/* Runs `mine_item`, whose state is the forest, once for each item of the global tree. */
bool bk_mine_forest(bk_run *run, bk_global_tree_fn build_global, bk_part_fn mine_item);

/* The rarest item has the longest prefixes, so it goes first. */
static inline uint32_t bk_id_of_task(const bk_forest *forest, bk_task task) {
    return forest->global.table.n_ids - 1 - (uint32_t)task.index;
}

#endif
