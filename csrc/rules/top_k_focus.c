#include "rules/top_k_focus.h"

#include "data/counter.h"
#include "data/item_ranks.h"
#include "rules/sides.h"
#include "rules/thresholds.h"

/* With the two sides, the roles that some item of every rule must be able to play. */
enum { LIFTING = 4, LAST_ROLE = LIFTING };

/* Fewer items than this have too few subsets to be worth ruling out. */
enum { FEW_ITEMS = 8 };

/* If no basket lacks two items of a set, then no rule within it has lift above 1: (1 - a - b) <= (1 - a)(1 - b).
 * Constant and nearly constant columns form such sets, whose 2**n subsets have the highest counts of all. */
static bool rule_out_unlifted(bk_context *context, const bk_transactions *transactions, uint8_t *roles) {
    uint32_t n_baskets = transactions->n_baskets, least = 0, most = 0;
    bk_ranking common;
    if (!bk_rank_items(context, transactions->item_counts, transactions->n_items, n_baskets / 2 + 1, &common))
        return false;
    for (uint64_t lacking = 0; most < common.n_ranks && (lacking += n_baskets - common.counts[most]) <= n_baskets;)
        most++;
    if (most < (context->settings.always_split ? 1 : FEW_ITEMS)) return true;
    bk_counter *counter = bk_counter_create(context, transactions, common.counts[most - 1]);
    while (counter && least < most && bk_poll(context)) {
        uint32_t size = (least + most + 1) / 2, expected = n_baskets;
        for (uint32_t rank = 0; rank < size; rank++) expected -= n_baskets - common.counts[rank];
        if (bk_counter_count(counter, common.item_of_rank, size, expected + 1) == expected)
            least = size;
        else
            most = size - 1;
    }
    for (uint32_t rank = 0; rank < least; rank++) roles[common.item_of_rank[rank]] &= ~LIFTING;
    bk_counter_free(context, counter);
    return bk_running(context);
}

static uint8_t *find_roles(const bk_top_search *search, const bk_rule_query *query) {
    const bk_transactions *transactions = search->transactions;
    uint8_t *roles = BK_NEW(search->context, uint8_t, transactions->n_items);
    if (!roles) return NULL;
    for (uint32_t item = 0; item < transactions->n_items; item++) {
        uint32_t count = transactions->item_counts[item];
        uint8_t sides = query->sides ? query->sides[item] : BK_ANTECEDENT | BK_CONSEQUENT;
        if (count < search->query.min_count) sides = 0;
        if (sides && query->max_consequent == 1 && bk_lift(1, 1, count, transactions->n_baskets) < query->min_lift)
            sides &= ~BK_CONSEQUENT;
        roles[item] = sides ? sides | LIFTING : 0;
    }
    for (uint32_t i = 0; i < search->query.excluding.n_items; i++) roles[search->query.excluding.items[i]] = 0;
    return query->min_lift <= 1 || rule_out_unlifted(search->context, transactions, roles) ? roles : NULL;
}

typedef struct cast {
    uint8_t role;
    uint32_t highest_count;
    uint64_t n_entries;
} cast;

/* The role whose items are rarest. */
static cast rarest_role(const bk_transactions *transactions, const uint8_t *roles) {
    cast rarest = {0, UINT32_MAX, 0};
    for (uint8_t role = 1; role <= LAST_ROLE; role *= 2) {
        cast found = {role, 0, 0};
        for (uint32_t item = 0; item < transactions->n_items; item++) {
            uint32_t count = roles[item] & role ? transactions->item_counts[item] : 0;
            found.highest_count = BK_MAX(found.highest_count, count);
            found.n_entries += count;
        }
        if (found.highest_count != rarest.highest_count ? found.highest_count < rarest.highest_count
                                                        : found.n_entries < rarest.n_entries)
            rarest = found;
    }
    return rarest;
}

bool bk_focus_on_rules(bk_top_search *search, const bk_rule_query *rule_query) {
    bk_context *context = search->context;
    const bk_transactions *transactions = search->transactions;
    uint8_t *roles = find_roles(search, rule_query);
    uint32_t *focus = BK_NEW(context, uint32_t, transactions->n_items), n_focus = 0;
    if (!roles || !focus) return false;
    cast rarest = rarest_role(transactions, roles);
    for (uint32_t item = 0; item < transactions->n_items; item++)
        if (roles[item] & rarest.role) focus[n_focus++] = item;
    search->query.focus = (bk_items){focus, n_focus};

    /* Both sides are at least as common as the rule, so lift cannot pass N / count. */
    bool hopeless = !n_focus || bk_lift(1, 1, search->query.min_count, transactions->n_baskets) < rule_query->min_lift;
    search->ceiling = hopeless ? 0 : BK_MIN(search->ceiling, rarest.highest_count + 1);
    return hopeless || bk_narrow_query(context, transactions, rule_query, &search->query);
}
