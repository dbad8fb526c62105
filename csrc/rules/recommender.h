/* The index behind bk_recommend.
 *
 * An offer is one consequent item of one rule, and offers are numbered from the best. They are stored in a trie whose
 * paths run: the antecedent's rarest item, the offered item's slot, then the antecedent's other items. A basket thus
 * enters only under its own items, and skips at once everything that offers what it has. Siblings are ordered by the
 * best offer beneath them, so a scan ends as soon as it cannot improve on what was found. */
#ifndef BK_RULES_RECOMMENDER_H
#define BK_RULES_RECOMMENDER_H

#include "base/context.h"

#define BK_NO_OFFER UINT32_MAX

typedef struct bk_offer_node {
    uint32_t key;        /* a slot on the second level, else a trigger */
    uint32_t best_offer; /* here or beneath */
    uint32_t offer;      /* the one whose antecedent ends here, or BK_NO_OFFER */
    uint32_t first_child, end_child;
} bk_offer_node;

/* Triggers number the items that occur in antecedents, rarest first; slots number the groups that can be offered.
 * Zero stands for all other items in both. */
struct bk_recommender {
    uint32_t n_items, n_triggers, n_slots, longest_antecedent;
    uint32_t *trigger_of_item, *slot_of_item;
    bk_offer_node *nodes; /* node t is the root for trigger t */
    uint32_t *offered_items;
    int64_t *offering_rows;
};

#endif
