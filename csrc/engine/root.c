/* The root of a search: item constraints become a choice of baskets and an order of columns. */
#include <string.h>

#include "data/item_ranks.h"
#include "engine/search.h"
#include "engine/tuning.h"
#include "engine/twins.h"

enum { ORDINARY, IN_FOCUS, EXCLUDED, CONTAINED };

static bool load_rows(bk_search_job *job, const bk_transactions *transactions, const uint32_t *slot_of_item) {
    bk_context *context = job->context;
    const bk_frame *root = &job->root;
    double n_entries = 0, squared_sizes = 0;
    for (uint32_t i = 0; i < root->n_columns; i++) n_entries += bk_count_of(root->columns[i]);
    uint32_t step = transactions->n_baskets / 4096 + 1;
    for (uint32_t basket = 0; basket < transactions->n_baskets; basket += step) {
        double size = (double)(transactions->offsets[basket + 1] - transactions->offsets[basket]);
        squared_sizes += size * size * step;
    }
    double kept = n_entries / (double)transactions->offsets[transactions->n_baskets];
    bk_root_source source = {context, transactions, slot_of_item, bk_needs_guards(job->query->kind), &job->root};
    if (bk_prefers_lists(context->settings.strategy, root, transactions->n_baskets, n_entries,
                         squared_sizes * kept * kept / 2, job->query->min_count))
        return BK_DISPATCH(context, bk_load_lists)(&source);
    return BK_DISPATCH(context, bk_load_bitmaps)(&source);
}

/* Items in every basket join the root's itemset as they would any node's. Returns false if one is a guard. */
static bool set_aside_universal(bk_search_job *job, const bk_ranking *ranking, const uint8_t *roles, bool *focus_met) {
    bk_frame *root = &job->root;
    bk_kind kind = job->query->kind;
    for (uint32_t rank = 0; rank < ranking->n_ranks && ranking->counts[rank] == root->count; rank++) {
        uint32_t item = ranking->item_of_rank[rank];
        if (roles[item] == EXCLUDED && bk_needs_guards(kind)) return false;
        *focus_met |= roles[item] == IN_FOCUS;
        if (roles[item] == CONTAINED || roles[item] == EXCLUDED) continue;
        if (bk_needs_guards(kind)) job->root_base[root->n_base++] = item;
        if (kind == BK_FREQUENT) job->root_free[root->n_free++] = item;
    }
    return true;
}

/* Items in focus come last among the candidates, so the earlier children hold none. Excluded items are guards. */
static bool choose_columns(bk_search_job *job, const bk_transactions *transactions, const uint8_t *roles,
                           bool focus_met) {
    bk_context *context = job->context;
    bk_frame *root = &job->root;
    bk_ranking ranking;
    if (!bk_rank_items(context, transactions->item_counts, transactions->n_items, job->query->min_count, &ranking))
        return false;
    bool seeks_twins = transactions->longest >= BK_TWINS_FROM || context->settings.strategy;
    if (seeks_twins && !bk_gather_twins(context, transactions, &ranking)) return false;
    if (!set_aside_universal(job, &ranking, roles, &focus_met)) {
        root->count = 0;
        return true;
    }
    uint32_t *item_of_slot = BK_NEW(context, uint32_t, ranking.n_ranks), *slot_of_item = ranking.rank_of_item;
    if (!item_of_slot || !(root->columns = BK_NEW(context, bk_column, ranking.n_ranks))) return false;
    root->item_of_slot = item_of_slot;
    for (uint8_t role = ORDINARY; role <= (bk_needs_guards(job->query->kind) ? EXCLUDED : IN_FOCUS); role++) {
        if (role == IN_FOCUS && !focus_met) job->first_child = root->n_columns;
        for (uint32_t rank = 0; rank < ranking.n_ranks; rank++) {
            if (roles[ranking.item_of_rank[rank]] != role || ranking.counts[rank] == root->count) continue;
            item_of_slot[root->n_columns] = ranking.item_of_rank[rank];
            root->columns[root->n_columns] = bk_make_column(ranking.counts[rank], root->n_columns);
            root->n_columns++;
        }
        if (role == IN_FOCUS) root->n_candidates = root->n_columns;
    }
    for (uint32_t item = 0; item < transactions->n_items; item++) slot_of_item[item] = root->n_columns;
    for (uint32_t slot = 0; slot < root->n_columns; slot++) slot_of_item[item_of_slot[slot]] = slot;
    bool singles_only =
        !bk_needs_guards(job->query->kind) && job->query->max_size && root->n_base + 1 >= job->query->max_size;
    if (job->first_child == root->n_candidates || singles_only) return true;
    job->knows_twins = seeks_twins;
    return load_rows(job, transactions, slot_of_item);
}

bool bk_plant_root(bk_search_job *job, const bk_transactions *transactions) {
    bk_context *context = job->context;
    const bk_query *query = job->query;
    bk_frame *root = &job->root;
    uint8_t *roles = BK_NEW_ZEROED(context, uint8_t, transactions->n_items);
    job->root_base = BK_NEW(context, uint32_t, 2 * (uint64_t)transactions->longest + query->containing.n_items);
    if (!roles || !job->root_base) return false;
    job->root_free = job->root_base + transactions->longest + query->containing.n_items;
    *root = (bk_frame){.layout = BK_BITMAPS};

    for (uint32_t i = 0; i < query->focus.n_items; i++) roles[query->focus.items[i]] = IN_FOCUS;
    for (uint32_t i = 0; i < query->excluding.n_items; i++) roles[query->excluding.items[i]] = EXCLUDED;
    bool focus_met = !query->focus.n_items;
    uint32_t n_contained = 0, most_baskets = transactions->n_baskets;
    for (uint32_t i = 0; i < query->containing.n_items; i++) {
        uint32_t item = query->containing.items[i];
        if (roles[item] == EXCLUDED) return true;
        focus_met |= roles[item] == IN_FOCUS;
        if (roles[item] != CONTAINED) job->root_base[n_contained++] = item;
        roles[item] = CONTAINED;
        most_baskets = BK_MIN(most_baskets, transactions->item_counts[item]);
    }
    bk_transactions selected = *transactions;
    if (most_baskets < query->min_count) return true;
    bk_basket_filter filter = {roles, CONTAINED, 0, n_contained, most_baskets, NULL};
    if (n_contained && !bk_filter_baskets(context, transactions, filter, &selected)) return false;
    if (selected.n_baskets < query->min_count) return true;
    root->count = selected.n_baskets;
    root->n_base = n_contained;
    return choose_columns(job, &selected, roles, focus_met);
}
