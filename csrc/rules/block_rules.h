/* The rules of itemsets in blocks.
 *
 * Moving some of a head's items to the consequent leaves the antecedents in one block and the consequents in
 * another. That gives up to 27 rules, since each common item may be absent or on either side. */
#ifndef BK_RULES_BLOCK_RULES_H
#define BK_RULES_BLOCK_RULES_H

#include "kernels/tiers.h"
#include "rules/blocks.h"
#include "rules/records.h"

/* Rules come out batch by batch, so this may not depend on the threads. */
enum { BK_BLOCKS_PER_BATCH = 64 };

/* The record. Bit 8 * y + x of `lanes` stands for the rule from lane x of the antecedents to lane y of the
 * consequents, whose itemset is lane x + y. */
typedef struct __attribute__((packed, aligned(4), may_alias)) bk_block_split {
    uint32_t itemsets, antecedents, consequents;
    uint64_t lanes;
} bk_block_split;

typedef struct bk_block_splitter {
    bk_writer writer;
    const bk_blocks *blocks;
    const bk_rule_query *query;
    uint32_t n_baskets;
    struct bk_moves *stack;
} bk_block_splitter;

/* Records the rules of one batch of blocks. Returns bk_running. */
BK_DECLARE_TIERED(bool, bk_split_blocks, (bk_block_splitter * splitter, uint32_t first_block));

/* A bk_rule_expander whose state is the blocks. */
BK_DECLARE_TIERED(void, bk_expand_block_splits, (const void *blocks, const bk_chunk *chunk, bk_rule_cursor *at));

#endif
