/* Twins are items in exactly the same baskets. A huge basket makes thousands of them, and projecting each would take
 * quadratic time, so the root puts them side by side and the walk compares neighbours first. */
#ifndef BK_ENGINE_TWINS_H
#define BK_ENGINE_TWINS_H

#include "data/item_ranks.h"
#include "engine/frame.h"

/* Reorders ranks of equal count. */
bool bk_gather_twins(bk_context *context, const bk_transactions *transactions, bk_ranking *ranking);

/* Whether the root's columns `column` and `column + 1` are twins. It may miss some. */
bool bk_has_twin_after(const bk_frame *root, uint32_t column);

#endif
