/* Level-wise mining of lists of symbols in a prefix tree: join, prune, count, repeat.
 * AprioriAll runs it twice, on items within baskets and then on large itemsets across baskets. */
#ifndef BK_SEQUENCES_TRIE_H
#define BK_SEQUENCES_TRIE_H

#include "sequences/rows.h"

/* A list is contained in a span if its symbols occur there in order, each from the `resume` of the one before. */
typedef struct bk_symbol {
    uint32_t value, resume;
} bk_symbol;

typedef struct bk_span {
    uint32_t start, end;
    uint32_t customer; /* from 1, ascending; a list counts once for each */
} bk_span;

typedef struct bk_corpus {
    bk_symbol *symbols; /* slot 0 is unused */
    bk_span *spans;
    uint32_t n_symbols, n_spans;
} bk_corpus;

typedef struct bk_trie_node {
    uint32_t value, parent;
    uint32_t first_child, n_children; /* by ascending value */
    uint32_t count, last_customer;
    uint32_t size;  /* items in the whole list */
    uint32_t reach; /* the longest list at or below this node, candidates included */
} bk_trie_node;

typedef struct bk_trie_visit {
    uint32_t node, from;
} bk_trie_visit;

/* Node 0 is the root, and node v + 1 is the list of value v alone. Nodes are in order of length. */
typedef struct bk_trie {
    bk_pacer pacer;
    const bk_corpus *corpus;
    uint32_t n_values, min_count, max_size;
    const uint32_t *sizes; /* by value; if NULL the lists are sets of items, ascending */

    bk_trie_node *nodes;
    uint32_t n_nodes;
    uint32_t *previous; /* by position: the last one before it with the same value */
    uint32_t *latest;   /* by value */
    bk_trie_visit *visits;
    uint32_t *path; /* room for the longest list */
} bk_trie;

/* Set the fields up to `sizes` first. Every value must be frequent. */
bool bk_trie_mine(bk_trie *trie);

/* Puts in `visits` the root and the nodes that the span contains and that lead to a list of at least `reach`.
 * Returns their number, or zero if the job has stopped. A pass starts at span 0 and takes spans in order. */
uint32_t bk_trie_walk(bk_trie *trie, uint32_t span, uint32_t reach);

/* Writes the node's values and returns their number. */
uint32_t bk_trie_spell(const bk_trie *trie, uint32_t node, uint32_t *values);

/* The node of `values` without the one at `skipped`, which may be past the end. Zero if there is none. */
uint32_t bk_trie_find(const bk_trie *trie, const uint32_t *values, uint32_t length, uint32_t skipped);

#endif
