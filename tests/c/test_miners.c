/* Every miner of itemsets and rules against brute force, on every tier and strategy. */
#include "oracle.h"

enum { MOST_ITEMSETS = 300 };

typedef struct trial {
    const sample *data;
    bk_query query;
    bk_rule_query rule_query;
    bk_top_query top;
    answer selected;
    uint64_t itemsets, rules, top_rules, streamed;
} trial;

static bool add_batch(void *user, const bk_itemsets *batch) {
    trial *self = user;
    self->streamed += itemsets_fingerprint(self->data, batch);
    return true;
}

static void check_itemsets(const trial *self, bk_itemsets *found) {
    CHECK(found->items.n_rows == self->selected.n_rows && itemsets_fingerprint(self->data, found) == self->itemsets);
    bk_itemsets_release(found);
}

static void check_rules(const trial *self, bk_rules *found, uint64_t expected) {
    CHECK(rules_fingerprint(self->data, found) == expected);
    bk_rules_release(found);
}

static void check_top(bk_context *context, const trial *self) {
    bk_itemsets found;
    OK(bk_top_itemsets(context, self->data->transactions, &self->query, &self->top, &found));
    CHECK(found.items.n_rows == (self->top.k < self->selected.n_rows ? self->top.k : self->selected.n_rows));
    for (uint64_t row = 0; row < found.items.n_rows; row++) {
        counted expected = self->selected.rows[row];
        CHECK(row_set(self->data, &found.items, row) == expected.items && found.counts[row] == expected.count);
    }
    bk_itemsets_release(&found);
    bk_rules rules;
    uint32_t floor;
    OK(bk_top_rules(context, self->data->transactions, &self->query, &self->rule_query, &self->top, &rules, &floor));
    check_rules(self, &rules, self->top_rules);
}

/* Only rules that are split in blocks take the hint. */
static void check_short_offsets(bk_context *context, const trial *self) {
    bk_query query = self->query;
    query.short_offsets = true;
    bk_itemsets found;
    OK(bk_mine_itemsets(context, self->data->transactions, &query, &found));
    CHECK(found.short_offsets);
    check_itemsets(self, &found);
    bk_rules rules;
    OK(bk_mine_rules(context, self->data->transactions, &query, &self->rule_query, &rules));
    CHECK(rules.short_offsets || query.kind != BK_FREQUENT || query.min_size > 2 || query.containing.n_items);
    check_rules(self, &rules, self->rules);
}

static void check_engine(bk_context *context, trial *self) {
    const bk_transactions *transactions = self->data->transactions;
    bk_itemsets found;
    OK(bk_mine_itemsets(context, transactions, &self->query, &found));

    int64_t *counts = calloc(found.items.n_rows + 1, sizeof *counts);
    OK(bk_count_given(context, transactions, &found.items, counts));
    for (uint64_t row = 0; row < found.items.n_rows; row++) CHECK(counts[row] == found.counts[row]);
    free(counts);

    bk_rules rules;
    bk_origin origin = {self->data->n_baskets, bk_transactions_n_items(transactions), .transactions = transactions};
    OK(bk_split_itemsets(context, &found, &origin, &self->rule_query, &rules, NULL));
    check_itemsets(self, &found);
    check_rules(self, &rules, self->rules);
    OK(bk_mine_rules(context, transactions, &self->query, &self->rule_query, &rules));
    check_rules(self, &rules, self->rules);

    bk_tally tally;
    OK(bk_count_itemsets(context, transactions, &self->query, &tally));
    CHECK(tally.total == self->selected.n_rows);
    bk_release(tally.digits);

    self->streamed = 0;
    OK(bk_stream_itemsets(context, transactions, &self->query, add_batch, self));
    CHECK(self->streamed == self->itemsets);
    check_short_offsets(context, self);
    check_top(context, self);
}

static void check_method(bk_context *context, const trial *self, bk_algorithm algorithm, bool infer) {
    uint32_t n_tables = algorithm == BK_MULTISTAGE || algorithm == BK_MULTIHASH ? 2 : 1;
    bk_method method = {.algorithm = algorithm, .infer = infer, .n_tables = n_tables, .z = 1};
    bk_itemsets found;
    OK(bk_classic_mine(context, self->data->transactions, &self->query, &method, &found));
    if (algorithm != BK_APRIORI_REGRESSION) {
        check_itemsets(self, &found);
        return;
    }
    for (uint64_t row = 0; row < found.items.n_rows && row < 20; row++)
        CHECK(found.counts[row] == count_of(self->data, row_set(self->data, &found.items, row)));
    bk_itemsets_release(&found);
}

static void check_query(const sample *data, answer all, bk_kind kind, uint64_t seed, const char *name) {
    uint64_t state = seed;
    uint32_t wanted = below(&state, 3) * data->stride, unwanted = (3 + below(&state, 3)) * data->stride;
    trial self = {.data = data, .query = {data->min_count, kind}, .top = {1 + below(&state, 60)}};
    self.rule_query = (bk_rule_query){below(&state, 6) / 5.0, below(&state, 3) * 0.5, below(&state, 3)};
    if (below(&state, 2)) {
        self.query.min_size = below(&state, 4);
        self.query.max_size = below(&state, 2) * (3 + below(&state, 3));
        self.query.containing = (bk_items){&wanted, below(&state, 2)};
        self.query.excluding = (bk_items){&unwanted, below(&state, 2)};
    }
    self.selected = select_itemsets(data, all, &self.query);
    for (size_t row = 0; row < self.selected.n_rows; row++)
        self.itemsets += itemset_fingerprint(self.selected.rows[row].items, self.selected.rows[row].count);
    self.rules = expected_rules(data, all, self.selected, &self.rule_query, UINT64_MAX);
    self.top_rules = expected_rules(data, all, self.selected, &self.rule_query, self.top.k);

    uint32_t turn = below(&state, 10);
    for (bk_settings settings = {0}; next_setup(&settings); turn++) {
        bk_context *context = open_context(&settings);
        describe("%s, kind %d, %s", name, kind, setup_name(&settings));
        check_engine(context, &self);
        bk_algorithm algorithm = turn % (BK_MULTIHASH + 1);
        describe("%s, kind %d, %s, method %d", name, kind, setup_name(&settings), algorithm);
        check_method(context, &self, algorithm, below(&state, 2));
        bk_context_destroy(context);
    }
    free(self.selected.rows);
}

int main(void) {
    size_t n_itemsets = 0;
    for (uint32_t seed = 0; seed < n_seeds(3); seed++) {
        for (shape kind = TINY; kind < (seed % 16 != 8 ? TALL : N_SHAPES); kind++) {
            char name[32];
            snprintf(name, sizeof name, "seed %u, shape %d", seed, kind);
            sample data = make_sample(kind, seed);
            answer all;
            while ((all = frequent_itemsets(&data)).n_rows > MOST_ITEMSETS) {
                free(all.rows);
                data.min_count += 1 + data.min_count / 4;
            }
            for (bk_kind wanted = BK_FREQUENT; wanted <= BK_GENERATORS; wanted++)
                check_query(&data, all, wanted, (seed * N_SHAPES + kind) * 4 + wanted, name);
            n_itemsets += all.n_rows;
            free(all.rows);
            free_sample(&data);
        }
    }
    CHECK(n_itemsets > 0);
    print_tiers();
}
