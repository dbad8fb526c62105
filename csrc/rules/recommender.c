#include "rules/recommender.h"

#include "base/memory.h"
#include "base/pacer.h"
#include "data/item_ranks.h"
#include "data/lists.h"
#include "data/sort.h"

enum { WORK_PER_STEP = 64, MAX_NODES = 2000000000 };

typedef struct draft_node {
    uint32_t parent, key, best_offer, offer;
} draft_node;

typedef struct builder {
    bk_context *context;
    const bk_lists *antecedents, *consequents;
    const int64_t *rows;
    uint64_t n_rules, n_offers;
    bk_recommender *index;
    bk_pacer pacer;

    draft_node *drafts;
    uint32_t n_drafts;
    uint32_t *children; /* open addressing by parent and key; 0 is empty */
    uint32_t hash_bits;
} builder;

/* Adds each item's occurrences in the chosen rows to `uses`. */
static bool count_uses(builder *build, const bk_lists *side, uint32_t *uses, uint64_t *total) {
    for (uint64_t rule = 0; rule < build->n_rules && bk_pace(&build->pacer, WORK_PER_STEP); rule++) {
        int64_t row = build->rows[rule];
        if ((uint64_t)row >= side->n_rows || !bk_row_size(side, row))
            return bk_fail(build->context, BK_INVALID, "rule %lld is missing or has an empty side", (long long)row);
        for (int64_t at = side->offsets[row]; at < side->offsets[row + 1]; at++) {
            uint32_t item = bk_code_at(side->codes, side->code_width, at);
            if (item >= build->index->n_items) return bk_fail(build->context, BK_INVALID, "item %u is unknown", item);
            uses[item]++;
        }
        *total += bk_row_size(side, row);
        if (*total > MAX_NODES)
            return bk_fail(build->context, BK_INVALID, "one side of the rules has over %d items in all", MAX_NODES);
    }
    return bk_running(build->context);
}

static bool number_triggers(builder *build) {
    bk_recommender *index = build->index;
    uint32_t *uses = index->trigger_of_item = BK_NEW_ZEROED(build->context, uint32_t, index->n_items);
    uint64_t total = 0;
    bk_ranking by_use;
    if (!uses || !count_uses(build, build->antecedents, uses, &total) ||
        !bk_rank_items(build->context, uses, index->n_items, 1, &by_use))
        return false;
    for (uint32_t rank = 0; rank < by_use.n_ranks; rank++)
        index->trigger_of_item[by_use.item_of_rank[rank]] = by_use.n_ranks - rank;
    index->n_triggers = by_use.n_ranks + 1;
    return true;
}

static bool number_slots(builder *build, const uint32_t *group_of_item) {
    bk_recommender *index = build->index;
    uint32_t *uses = index->slot_of_item = BK_NEW_ZEROED(build->context, uint32_t, index->n_items);
    uint32_t *slot_of_group = BK_NEW_ZEROED(build->context, uint32_t, index->n_items);
    if (!uses || !slot_of_group || !count_uses(build, build->consequents, uses, &build->n_offers)) return false;
    index->n_slots = 1;
    for (uint32_t item = 0; item < index->n_items; item++) {
        uint32_t group = group_of_item ? group_of_item[item] : item;
        if (group >= index->n_items) return bk_fail(build->context, BK_INVALID, "group %u is out of range", group);
        if (uses[item] && !slot_of_group[group]) slot_of_group[group] = index->n_slots++;
    }
    for (uint32_t item = 0; item < index->n_items; item++)
        index->slot_of_item[item] = slot_of_group[group_of_item ? group_of_item[item] : item];
    bk_free(build->context, slot_of_group);
    return true;
}

static uint32_t *find_child(const builder *build, uint32_t parent, uint32_t key) {
    uint64_t mask = ((uint64_t)1 << build->hash_bits) - 1;
    uint64_t at = ((uint64_t)parent << 32 | key) * 0x9e3779b97f4a7c15u >> (64 - build->hash_bits);
    for (; build->children[at]; at = (at + 1) & mask) {
        const draft_node *child = &build->drafts[build->children[at]];
        if (child->parent == parent && child->key == key) break;
    }
    return &build->children[at];
}

/* Leaves the table at most half full once `n_more` nodes are added. */
static bool make_room(builder *build, uint32_t n_more) {
    uint64_t needed = (uint64_t)build->n_drafts + n_more;
    if (2 * needed <= (uint64_t)1 << build->hash_bits) return true;
    if (needed > MAX_NODES) return bk_fail(build->context, BK_INVALID, "the index needs over %d nodes", MAX_NODES);
    while (2 * needed > (uint64_t)1 << build->hash_bits) build->hash_bits++;
    bk_free(build->context, build->children);
    build->children = BK_NEW_ZEROED(build->context, uint32_t, (uint64_t)1 << build->hash_bits);
    build->drafts = bk_grow(build->context, build->drafts, (uint64_t)1 << (build->hash_bits - 1), sizeof(draft_node));
    if (!build->children || !build->drafts) return false;
    for (uint32_t node = build->index->n_triggers; node < build->n_drafts && bk_pace(&build->pacer, WORK_PER_STEP);
         node++)
        *find_child(build, build->drafts[node].parent, build->drafts[node].key) = node;
    return bk_running(build->context);
}

/* Offers arrive best first. So a node's maker is its best offer, and one that passes another's end can never win. */
static void insert_offer(builder *build, uint32_t offer, uint32_t slot, const uint32_t *triggers, uint32_t n_triggers) {
    uint32_t node = triggers[0];
    for (uint32_t depth = 0; depth < n_triggers; depth++) {
        uint32_t key = depth ? triggers[depth] : slot, *child = find_child(build, node, key);
        if (!*child) {
            *child = build->n_drafts++;
            build->drafts[*child] = (draft_node){node, key, offer, BK_NO_OFFER};
        }
        node = *child;
        if (build->drafts[node].offer != BK_NO_OFFER) return;
    }
    build->drafts[node].offer = offer;
}

static bool draft_trie(builder *build) {
    bk_recommender *index = build->index;
    const bk_lists *consequents = build->consequents;
    uint32_t *triggers = BK_NEW(build->context, uint32_t, index->longest_antecedent);
    index->offered_items = BK_NEW(build->context, uint32_t, build->n_offers);
    index->offering_rows = BK_NEW(build->context, int64_t, build->n_offers);
    if (!bk_running(build->context) || !make_room(build, index->n_triggers)) return false;
    while (build->n_drafts < index->n_triggers) build->drafts[build->n_drafts++] = (draft_node){.offer = BK_NO_OFFER};

    uint32_t offer = 0;
    for (uint64_t rule = 0; rule < build->n_rules; rule++) {
        int64_t row = build->rows[rule];
        uint32_t size = bk_read_row(build->antecedents, row, triggers);
        for (uint32_t i = 0; i < size; i++) triggers[i] = index->trigger_of_item[triggers[i]];
        bk_sort_codes(triggers, size);
        for (int64_t at = consequents->offsets[row]; at < consequents->offsets[row + 1]; at++, offer++) {
            uint32_t item = bk_code_at(consequents->codes, consequents->code_width, at);
            index->offered_items[offer] = item;
            index->offering_rows[offer] = row;
            if (!bk_pace(&build->pacer, WORK_PER_STEP) || !make_room(build, size)) return false;
            insert_offer(build, offer, index->slot_of_item[item], triggers, size);
        }
    }
    bk_free(build->context, build->children);
    return true;
}

/* Puts siblings side by side in the order they were made. A parent was made before its children. */
static bool lay_out_trie(builder *build) {
    bk_offer_node *nodes = build->index->nodes = BK_NEW(build->context, bk_offer_node, build->n_drafts);
    uint32_t *n_children = BK_NEW_ZEROED(build->context, uint32_t, build->n_drafts);
    uint32_t *place = BK_NEW(build->context, uint32_t, build->n_drafts);
    if (!bk_running(build->context)) return false;
    uint32_t n_roots = build->index->n_triggers, next = n_roots;
    for (uint32_t node = n_roots; node < build->n_drafts && bk_pace(&build->pacer, WORK_PER_STEP); node++)
        n_children[build->drafts[node].parent]++;
    for (uint32_t node = 0; node < build->n_drafts && bk_pace(&build->pacer, WORK_PER_STEP); node++) {
        draft_node draft = build->drafts[node];
        place[node] = node < n_roots ? node : nodes[place[draft.parent]].end_child++;
        nodes[place[node]] = (bk_offer_node){draft.key, draft.best_offer, draft.offer, next, next};
        next += n_children[node];
    }
    return bk_running(build->context);
}

bk_status bk_recommender_create(bk_context *context, const bk_lists *antecedents, const bk_lists *consequents,
                                const int64_t *rows, uint64_t n_rules, uint32_t n_items, const uint32_t *group_of_item,
                                bk_recommender **out) {
    bk_job_begin(context);
    bk_phase(context, "indexing", 0);
    bk_recommender *index = BK_NEW_ZEROED(context, bk_recommender, 1);
    builder build = {context, antecedents, consequents, rows, n_rules, .index = index, .pacer = {.context = context}};
    uint32_t longest_consequent;
    if (index) index->n_items = n_items;
    if (index && bk_lists_check_offsets(context, antecedents, &index->longest_antecedent) &&
        bk_lists_check_offsets(context, consequents, &longest_consequent) && number_triggers(&build) &&
        number_slots(&build, group_of_item) && draft_trie(&build) && lay_out_trie(&build)) {
        bk_keep(index->trigger_of_item);
        bk_keep(index->slot_of_item);
        bk_keep(index->nodes);
        bk_keep(index->offered_items);
        bk_keep(index->offering_rows);
        bk_keep(index);
    }
    bk_status status = bk_job_end(context);
    *out = status == BK_OK ? index : NULL;
    return status;
}

void bk_recommender_destroy(bk_recommender *recommender) {
    if (!recommender) return;
    bk_release(recommender->trigger_of_item);
    bk_release(recommender->slot_of_item);
    bk_release(recommender->nodes);
    bk_release(recommender->offered_items);
    bk_release(recommender->offering_rows);
    bk_release(recommender);
}
