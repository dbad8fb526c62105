#include "support.h"

#include <stdarg.h>

static const char *const TIERS[] = {"best", "portable", "avx2", "avx512", "neon"};
static _Thread_local char description[256];

void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: %s is false: %s\n", file, line, condition, description);
    abort();
}

void describe(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
}

uint32_t n_seeds(uint32_t usual) {
    const char *chosen = getenv("BASKETRY_SEEDS");
    return chosen ? (uint32_t)atoi(chosen) : usual;
}

uint64_t mix(uint64_t value) {
    for (int round = 0; round < 3; round++) value = (value ^ value >> 29) * 0x9e3779b97f4a7c15u + 1;
    return value ^ value >> 32;
}

uint32_t below(uint64_t *state, uint32_t limit) { return (uint32_t)((*state = mix(*state)) % limit); }

uint32_t size_of(set items) {
    return (uint32_t)(__builtin_popcountll((uint64_t)items) + __builtin_popcountll((uint64_t)(items >> 64)));
}

static set random_basket(shape kind, uint32_t n_items, uint64_t seed, uint64_t *state) {
    static const uint32_t percents[] = {5, 30, 50, 80, 97, 100};
    set basket = 0;
    if (kind == SPARSE) {
        for (uint32_t n = below(state, 8); n--;) basket |= ITEM(below(state, 1 + below(state, n_items)));
    } else if (kind == CLUSTERED) {
        uint64_t cluster = mix(seed) + below(state, 12);
        for (uint32_t n = 0; n < 7; n++) basket |= (set)(below(state, 6) > 0) << below(&cluster, n_items);
        basket |= ITEM(below(state, n_items));
    } else {
        for (uint32_t item = 0; item < n_items; item++)
            basket |= (set)(below(state, 100) < percents[mix(seed * 131 + item) % LENGTH(percents)]) << item;
        if (seed % 2 && basket & ITEM(0)) basket |= ITEM(n_items - 1);
    }
    return basket;
}

sample make_sample(shape kind, uint64_t seed) {
    /* Around the sizes of words, vectors and 16-bit counters. */
    static const uint32_t heights[] = {63, 64, 65, 129, 257, 513, 1100, 2300}, strides[] = {1, 1, 3, 40};
    uint64_t state = seed * N_SHAPES + kind;
    sample data = {.stride = strides[below(&state, LENGTH(strides))]};
    data.n_baskets = kind == TINY ? below(&state, 12) : kind == TALL ? 70000 : heights[below(&state, LENGTH(heights))];
    data.n_items = kind == TINY || kind == TALL ? 7 : kind == DENSE ? 8 + below(&state, 4) : 20 + below(&state, 109);
    data.min_count = 1 + below(&state, 2) + below(&state, 1 + data.n_baskets / (data.n_items < 20 ? 4 : 40));
    if (kind == TINY && seed % 5 == 4) data.stride = 10000;
    data.baskets = calloc(data.n_baskets + 1, sizeof(set));
    for (uint32_t row = 0; row < data.n_baskets; row++)
        data.baskets[row] = random_basket(kind, data.n_items, seed, &state);
    load_sample(&data);
    return data;
}

void load_sample(sample *data) {
    int64_t *offsets = calloc(data->n_baskets + 1, sizeof *offsets), end = 0;
    uint32_t *codes = calloc((size_t)data->n_baskets * data->n_items + 1, sizeof *codes);
    for (uint32_t row = 0; row < data->n_baskets; offsets[++row] = end)
        for (uint32_t item = 0; item < data->n_items; item++)
            if (data->baskets[row] & ITEM(item)) codes[end++] = item * data->stride;
    bk_context *context = open_context(NULL);
    bk_lists lists = {data->n_baskets, offsets, codes, sizeof *codes};
    uint32_t n_codes = data->n_items * data->stride;
    OK(bk_transactions_create(context, &lists, n_codes, NULL, n_codes, &data->transactions));
    bk_context_destroy(context);
    free(offsets);
    free(codes);
}

void free_sample(sample *data) {
    bk_transactions_destroy(data->transactions);
    free(data->baskets);
}

set row_set(const sample *data, const bk_lists *lists, uint64_t row) {
    set items = 0;
    for (int64_t at = lists->offsets[row]; at < lists->offsets[row + 1]; at++) {
        uint32_t code = bk_lists_code(lists, at), item = code / data->stride;
        CHECK(code % data->stride == 0 && item < data->n_items && ITEM(item) > items);
        items |= ITEM(item);
    }
    return items;
}

bk_lists with_long_offsets(bk_lists lists, const int32_t *short_offsets) {
    CHECK(!lists.offsets != !short_offsets);
    int64_t *offsets = calloc(lists.n_rows + 1, sizeof *offsets);
    for (uint64_t row = 0; row <= lists.n_rows; row++)
        offsets[row] = short_offsets ? short_offsets[row] : lists.offsets[row];
    CHECK(offsets[0] == 0);
    lists.offsets = offsets;
    return lists;
}

bk_lists side_of(const bk_rules *rules, int side) {
    if (side == BK_ANTECEDENT) return with_long_offsets(rules->antecedents, rules->short_offsets);
    const int32_t *first = rules->short_offsets;
    return with_long_offsets(rules->consequents, first ? first + rules->antecedents.n_rows + 1 : NULL);
}

uint64_t itemset_fingerprint(set items, uint64_t count) {
    return mix(mix(mix(count) + (uint64_t)items) + (uint64_t)(items >> 64));
}

uint64_t rule_fingerprint(set antecedent, set consequent, uint64_t count, uint64_t antecedent_count,
                          uint64_t consequent_count) {
    return itemset_fingerprint(antecedent,
                               itemset_fingerprint(consequent, mix(mix(count) + antecedent_count) + consequent_count));
}

uint64_t itemsets_fingerprint(const sample *data, const bk_itemsets *itemsets) {
    bk_lists items = with_long_offsets(itemsets->items, itemsets->short_offsets);
    uint64_t sum = 0;
    for (uint64_t row = 0; row < items.n_rows; row++)
        sum += itemset_fingerprint(row_set(data, &items, row), itemsets->counts[row]);
    free(items.offsets);
    return sum;
}

uint64_t rules_fingerprint(const sample *data, const bk_rules *rules) {
    bk_lists left = side_of(rules, BK_ANTECEDENT), right = side_of(rules, BK_CONSEQUENT);
    uint64_t sum = 0;
    for (uint64_t row = 0; row < left.n_rows; row++)
        sum += rule_fingerprint(row_set(data, &left, row), row_set(data, &right, row), rules->counts[row],
                                rules->antecedent_counts[row], rules->consequent_counts[row]);
    free(left.offsets);
    free(right.offsets);
    return sum;
}

bool next_setup(bk_settings *settings) {
    if (settings->simd != BK_SIMD_BEST) {
        settings->always_split = !settings->always_split;
        settings->threads = settings->always_split ? 3 : 1;
        if (settings->always_split || settings->strategy++ < BK_STRATEGY_TABLES) return true;
    }
    settings->strategy = BK_STRATEGY_AUTO;
    settings->threads = 1;
    while (settings->simd++ < BK_SIMD_NEON)
        if (bk_simd_supported(settings->simd)) return true;
    return false;
}

const char *setup_name(const bk_settings *settings) {
    static _Thread_local char name[64];
    snprintf(name, sizeof name, "%s, strategy %d, %u threads", TIERS[settings->simd], settings->strategy,
             settings->threads);
    return name;
}

void print_tiers(void) {
    for (bk_simd simd = BK_SIMD_PORTABLE; simd <= BK_SIMD_NEON; simd++)
        if (bk_simd_supported(simd)) printf("ran on %s\n", TIERS[simd]);
}

bk_context *open_context(const bk_settings *settings) {
    bk_context *context;
    OK(bk_context_create(settings, &context));
    return context;
}
