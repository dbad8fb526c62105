/* Arguments that break the header's rules give BK_INVALID and a message. */
#include <math.h>

#include "jobs.h"

static bk_context *context;

#define REFUSED(call) CHECK((call) == BK_INVALID && *bk_context_message(context))

static bk_status load(bk_lists lists, uint32_t n_codes, const uint32_t *item_of_code, uint32_t n_items) {
    bk_transactions *made;
    bk_status status = bk_transactions_create(context, &lists, n_codes, item_of_code, n_items, &made);
    CHECK((status == BK_OK) == (made != NULL));
    bk_transactions_destroy(made);
    return status;
}

static void check_settings(void) {
    const bk_settings bad[] = {
        {.simd = 99}, {.strategy = 99}, {.allocator.release = (void (*)(void *, void *, size_t))1}};
    for (size_t i = 0; i < LENGTH(bad); i++) CHECK(bk_context_create(&bad[i], &context) == BK_INVALID && !context);
}

static void check_loading(void) {
    uint8_t codes[] = {0, 1, 2};
    int64_t offsets[] = {0, 3};
    bk_lists good = {1, offsets, codes, 1};
    OK(load(good, 3, NULL, 3));
    OK(load((bk_lists){1, (int64_t[]){1, 3}, codes, 1}, 3, NULL, 3));
    OK(load((bk_lists){1, (int64_t[]){0, 0}, NULL, 1}, 0, NULL, 0));
    REFUSED(load(good, 2, NULL, 2));
    REFUSED(load(good, 3, NULL, 2));
    REFUSED(load(good, 3, (uint32_t[]){0, 1, 7}, 3));
    REFUSED(load((bk_lists){1, offsets, codes, 3}, 3, NULL, 3));
    REFUSED(load((bk_lists){1, NULL, codes, 1}, 3, NULL, 3));
    REFUSED(load((bk_lists){1, offsets, NULL, 1}, 3, NULL, 3));
    REFUSED(load((bk_lists){1, (int64_t[]){2, 1}, codes, 1}, 3, NULL, 3));
    REFUSED(load((bk_lists){1, (int64_t[]){-1, 1}, codes, 1}, 3, NULL, 3));

    /* The arrays are far shorter than these claim, so each limit is judged before they are read. */
    REFUSED(load((bk_lists){BK_MAX_BASKETS + 1, offsets, codes, 1}, 3, NULL, 3));
    REFUSED(load(good, BK_MAX_ITEMS + 1, NULL, BK_MAX_ITEMS + 1));
    REFUSED(load((bk_lists){1, (int64_t[]){0, BK_MAX_BASKET_SIZE + 1}, codes, 1}, 3, NULL, 3));
}

static void check_queries(const inputs *given) {
    const bk_transactions *baskets = given->data.transactions;
    const bk_query good = {.min_count = 5}, bad[] = {
                                                {0},
                                                {1, 9},
                                                {1, .containing = {&(uint32_t){BK_NO_ITEM}, 1}},
                                                {1, .excluding = {NULL, 1}},
                                            };
    bk_itemsets itemsets;
    bk_rules rules;
    bk_tally tally;
    uint32_t floor;
    for (size_t i = 0; i < LENGTH(bad); i++) {
        describe("query %zu", i);
        REFUSED(bk_mine_itemsets(context, baskets, &bad[i], &itemsets));
        REFUSED(bk_count_itemsets(context, baskets, &bad[i], &tally));
        REFUSED(bk_mine_rules(context, baskets, &bad[i], &(bk_rule_query){0}, &rules));
        REFUSED(bk_top_itemsets(context, baskets, &bad[i], &(bk_top_query){1}, &itemsets));
        REFUSED(bk_top_rules(context, baskets, &bad[i], &(bk_rule_query){0}, &(bk_top_query){1}, &rules, &floor));
        REFUSED(bk_classic_mine(context, baskets, &bad[i], &(bk_method){0}, &itemsets));
    }
    REFUSED(bk_stream_itemsets(context, baskets, &good, NULL, NULL));
    REFUSED(bk_classic_stream(context, baskets, &good, &(bk_method){0}, NULL, NULL));
    REFUSED(bk_top_itemsets(context, baskets, &good, &(bk_top_query){0}, &itemsets));
    REFUSED(bk_mine_rules(context, baskets, &good, &(bk_rule_query){NAN}, &rules));
    REFUSED(bk_mine_rules(context, baskets, &good, &(bk_rule_query){0, -1}, &rules));

    const bk_method methods[] = {
        {99},
        {BK_MULTISTAGE},
        {BK_MULTIHASH, .n_tables = BK_MAX_HASH_TABLES + 1},
        {BK_FROM_CLOSED},
    };
    for (size_t i = 0; i < LENGTH(methods); i++) {
        describe("method %zu", i);
        REFUSED(bk_classic_mine(context, baskets, &good, &methods[i], &itemsets));
    }
}

static void check_sequences(const inputs *given) {
    const bk_transactions *baskets = given->data.transactions;
    const bk_sequences bad[] = {
        {baskets, 1, NULL},
        {baskets, 1, (int64_t[]){0, given->data.n_baskets + 1}},
        {baskets, 2, (int64_t[]){0, 2, 1}},
        {baskets, BK_MAX_SEQUENCE_ENTRIES + 1, (int64_t[]){0}},
    };
    bk_patterns patterns;
    for (size_t i = 0; i < LENGTH(bad); i++) {
        describe("sequences %zu", i);
        REFUSED(bk_mine_sequences(context, &bad[i], &(bk_sequence_query){1}, &patterns, NULL));
    }
}

static void check_given_rows(const inputs *given) {
    bk_lists unknown = {1, (int64_t[]){0, 1}, (uint32_t[]){BK_NO_ITEM - 1}, 4};
    bk_lists descending = {1, (int64_t[]){0, 2}, (uint8_t[]){1, 0}, 1};
    bk_origin origin = {given->data.n_baskets, bk_transactions_n_items(given->data.transactions)};
    int64_t count = 1;
    bk_rules rules;
    bk_recommendations advice;
    bk_recommender *recommender;
    double *figures;
    REFUSED(bk_count_given(context, given->data.transactions, &unknown, &count));
    count = 1;
    REFUSED(
        bk_split_itemsets(context, &(bk_itemsets){unknown, &count, NULL}, &origin, &(bk_rule_query){0}, &rules, NULL));
    REFUSED(bk_split_itemsets(context, &(bk_itemsets){descending, &count, NULL}, &origin, &(bk_rule_query){0}, &rules,
                              NULL));
    REFUSED(bk_recommend(context, given->recommender, &unknown, NULL, 1, &advice));
    REFUSED(bk_recommender_create(context, &descending, &descending, &(int64_t){1}, 1, 2, NULL, &recommender));
    REFUSED(bk_measure_log_fisher(context, &(bk_rule_counts){1, 5, &count, NULL, NULL}, &figures));
}

int main(void) {
    check_settings();
    context = open_context(NULL);
    inputs given = make_inputs(SPARSE, 1, 100);
    check_loading();
    check_queries(&given);
    check_sequences(&given);
    check_given_rows(&given);
    free_inputs(&given);
    bk_context_destroy(context);
}
