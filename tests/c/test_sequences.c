/* Both miners of sequential patterns against brute force, on every tier and strategy. */
#include "support.h"

enum { N_ITEMS = 4, MAX_LENGTH = 4, MAX_SEQUENCES = 150, MAX_PATTERNS = 1 << 16 };

/* Sets of items, up to the first empty one. */
typedef struct pattern {
    uint8_t elements[MAX_LENGTH + 2];
    uint32_t size, count;
} pattern;

static pattern rows[MAX_SEQUENCES], frequent[MAX_PATTERNS];
static uint32_t n_rows, n_frequent;

static bool contains(const pattern *whole, const pattern *part) {
    const uint8_t *wanted = part->elements;
    for (const uint8_t *element = whole->elements; *element && *wanted; element++) wanted += !(*wanted & ~*element);
    return !*wanted;
}

static void extend(pattern prefix, uint32_t length, uint32_t min_count) {
    for (uint8_t element = 1; element < 1 << N_ITEMS; element++) {
        pattern longer = prefix;
        longer.elements[length] = element;
        longer.size += size_of(element);
        longer.count = 0;
        for (uint32_t row = 0; row < n_rows; row++) longer.count += contains(&rows[row], &longer);
        if (longer.count < min_count) continue;
        frequent[n_frequent++] = longer;
        extend(longer, length + 1, min_count);
    }
}

static uint64_t expected(const bk_sequence_query *query) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < n_frequent; i++) {
        bool is_kept = !query->max_size || frequent[i].size <= query->max_size;
        for (uint32_t other = 0; query->kind == BK_MAXIMAL && is_kept && other < n_frequent; other++)
            is_kept = other == i || !contains(&frequent[other], &frequent[i]);
        uint64_t fingerprint = frequent[i].count;
        for (const uint8_t *element = frequent[i].elements; *element; element++)
            fingerprint = itemset_fingerprint(*element, fingerprint);
        sum += is_kept ? fingerprint : 0;
    }
    return sum;
}

static uint64_t mined(const bk_settings *settings, const sample *data, const int64_t *offsets,
                      bk_sequence_query query) {
    bk_context *context = open_context(settings);
    bk_patterns found;
    OK(bk_mine_sequences(context, &(bk_sequences){data->transactions, n_rows, offsets}, &query, &found, NULL));
    bk_context_destroy(context);
    uint64_t sum = 0;
    for (uint64_t i = 0; i < found.n_patterns; i++) {
        uint64_t fingerprint = found.counts[i];
        for (int64_t row = found.offsets[i]; row < found.offsets[i + 1]; row++)
            fingerprint = itemset_fingerprint(row_set(data, &found.elements, row), fingerprint);
        sum += fingerprint;
    }
    bk_patterns_release(&found);
    return sum;
}

static void check_seed(uint32_t seed) {
    uint64_t state = seed;
    int64_t offsets[MAX_SEQUENCES + 1] = {0};
    sample data = {.n_items = N_ITEMS, .stride = seed % 3 ? 1 : 100};
    data.baskets = calloc(MAX_SEQUENCES * MAX_LENGTH, sizeof(set));
    n_rows = 1 + below(&state, seed % 2 ? 8 : MAX_SEQUENCES);
    memset(rows, 0, sizeof rows);
    for (uint32_t row = 0; row < n_rows; offsets[++row] = data.n_baskets) {
        for (uint32_t n = below(&state, MAX_LENGTH + 1), length = 0; n--;) {
            uint8_t basket = (uint8_t)below(&state, 1 << N_ITEMS);
            data.baskets[data.n_baskets++] = basket;
            if (basket) rows[row].elements[length++] = basket;
        }
    }
    load_sample(&data);
    bk_sequence_query query = {.min_count = 1 + below(&state, 2) + n_rows / 12, .max_size = below(&state, 2) * 3};
    n_frequent = 0;
    extend((pattern){0}, 0, query.min_count);
    for (int maximal = 0; maximal < 2; maximal++) {
        query.kind = maximal ? BK_MAXIMAL : BK_FREQUENT;
        uint64_t right = expected(&query);
        for (bk_settings settings = {0}; next_setup(&settings);) {
            for (query.method = BK_SEQUENCES_AUTO; query.method <= BK_SEQUENCES_APRIORIALL; query.method++) {
                describe("seed %u, kind %d, method %d, %s", seed, query.kind, query.method, setup_name(&settings));
                CHECK(mined(&settings, &data, offsets, query) == right);
            }
        }
    }
    free_sample(&data);
}

int main(void) {
    for (uint32_t seed = 0; seed < 2 * n_seeds(3); seed++) check_seed(seed);
    print_tiers();
}
