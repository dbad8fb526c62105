#include "jobs.h"

enum { N_KINDS = BK_GENERATORS + 1, N_METHODS = BK_FROM_CLOSED + 1, SEQUENCE_LENGTH = 3 };

static const bk_rule_query CONFIDENT = {.min_confidence = 0.6};

static void add_bytes(uint64_t *fingerprint, const void *bytes, size_t size) {
    for (size_t i = 0; bytes && i < size; i++)
        *fingerprint = (*fingerprint ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u + 1;
}

static void add_lists(uint64_t *fingerprint, const bk_lists *lists) {
    if (!lists->offsets) return;
    add_bytes(fingerprint, lists->offsets, (lists->n_rows + 1) * sizeof(int64_t));
    add_bytes(fingerprint, lists->codes, (size_t)lists->offsets[lists->n_rows] * lists->code_width);
}

static void take_lists(uint64_t *fingerprint, bk_lists copy) {
    add_lists(fingerprint, &copy);
    free(copy.offsets);
}

static bk_status take_itemsets(bk_status status, bk_itemsets *found, uint64_t *fingerprint) {
    CHECK(status == BK_OK ||
          (!found->items.n_rows && !found->items.offsets && !found->short_offsets && !found->counts));
    if (status == BK_OK) take_lists(fingerprint, with_long_offsets(found->items, found->short_offsets));
    add_bytes(fingerprint, found->counts, found->items.n_rows * sizeof(int64_t));
    bk_itemsets_release(found);
    return status;
}

static bk_status take_rules(bk_status status, bk_rules *found, uint64_t *fingerprint) {
    CHECK(status == BK_OK || (!found->antecedents.n_rows && !found->counts));
    if (status == BK_OK) {
        take_lists(fingerprint, side_of(found, BK_ANTECEDENT));
        take_lists(fingerprint, side_of(found, BK_CONSEQUENT));
    }
    add_bytes(fingerprint, found->counts, found->antecedents.n_rows * sizeof(int64_t));
    add_bytes(fingerprint, found->antecedent_counts, found->antecedents.n_rows * sizeof(uint32_t));
    add_bytes(fingerprint, found->consequent_counts, found->antecedents.n_rows * sizeof(uint32_t));
    bk_rules_release(found);
    return status;
}

static bk_status take_tally(bk_status status, bk_tally *tally, uint64_t *fingerprint) {
    add_bytes(fingerprint, tally->digits, tally->n_digits * sizeof(uint32_t));
    bk_release(tally->digits);
    return status;
}

/* Where batches end is not promised, so rows are added one by one. */
static bool take_batch(void *fingerprint, const bk_itemsets *batch) {
    for (uint64_t row = 0; row < batch->items.n_rows; row++) {
        for (int64_t at = batch->items.offsets[row]; at < batch->items.offsets[row + 1]; at++)
            add_bytes(fingerprint, &(uint32_t){bk_lists_code(&batch->items, at)}, sizeof(uint32_t));
        add_bytes(fingerprint, batch->counts + row, sizeof(int64_t));
    }
    return true;
}

static bk_query query_of(const inputs *given, uint32_t variant) {
    return (bk_query){.min_count = given->data.min_count, .kind = variant % N_KINDS};
}

static uint32_t n_codes(const inputs *given) { return bk_transactions_n_items(given->data.transactions); }
static uint64_t n_rules(const inputs *given) { return given->rules.antecedents.n_rows; }

#define JOB(name) \
    static bk_status name(bk_context *context, const inputs *given, uint32_t variant, uint64_t *fingerprint)

JOB(load) {
    bk_lists lists = variant ? given->closed.items : bk_transactions_baskets(given->data.transactions);
    bk_transactions *made;
    bk_status status = bk_transactions_create(context, &lists, n_codes(given), NULL, n_codes(given), &made);
    if (made) add_bytes(fingerprint, bk_transactions_item_counts(made), n_codes(given) * sizeof(uint32_t));
    bk_transactions_destroy(made);
    return status;
}

JOB(itemsets) {
    const bk_transactions *baskets = given->data.transactions;
    bk_query query = query_of(given, variant);
    query.short_offsets = variant % 2 == 0;
    bk_itemsets found;
    bk_tally tally;
    switch (variant / N_KINDS) {
    case 0: return take_itemsets(bk_mine_itemsets(context, baskets, &query, &found), &found, fingerprint);
    case 1: return take_tally(bk_count_itemsets(context, baskets, &query, &tally), &tally, fingerprint);
    case 2: return bk_stream_itemsets(context, baskets, &query, take_batch, fingerprint);
    default:
        return take_itemsets(bk_top_itemsets(context, baskets, &query, &(bk_top_query){40}, &found), &found,
                             fingerprint);
    }
}

JOB(rules) {
    const bk_transactions *baskets = given->data.transactions;
    bk_query query = query_of(given, variant);
    query.short_offsets = variant % 2 == variant / N_KINDS % 2;
    bk_rule_query rule_query = {.min_confidence = 0.6, .max_consequent = variant / N_KINDS % 2};
    bk_rules found;
    uint32_t floor;
    bk_status status = variant < 2 * N_KINDS
                           ? bk_mine_rules(context, baskets, &query, &rule_query, &found)
                           : bk_top_rules(context, baskets, &query, &rule_query, &(bk_top_query){40}, &found, &floor);
    return take_rules(status, &found, fingerprint);
}

JOB(from_itemsets) {
    const bk_transactions *baskets = given->data.transactions;
    bk_origin origin = {given->data.n_baskets, n_codes(given), .transactions = baskets};
    bk_query query = query_of(given, 0);
    bk_top_query top = {40, &given->closed};
    bk_itemsets best;
    bk_rules found;
    uint32_t floor;
    if (variant == 0) return take_itemsets(bk_top_itemsets(context, baskets, &query, &top, &best), &best, fingerprint);
    bk_status status = variant == 1 ? bk_split_itemsets(context, &given->closed, &origin, &CONFIDENT, &found, NULL)
                                    : bk_top_rules(context, baskets, &query, &CONFIDENT, &top, &found, &floor);
    return take_rules(status, &found, fingerprint);
}

JOB(classic) {
    const bk_transactions *baskets = given->data.transactions;
    bk_method method = {.algorithm = variant % N_METHODS, .infer = variant % 2, .z = 1};
    method.n_tables = method.algorithm == BK_MULTISTAGE || method.algorithm == BK_MULTIHASH ? 2 : 1;
    bk_query query = query_of(given, variant < N_METHODS ? BK_FREQUENT : variant);
    bk_transactions *closed = NULL;
    uint32_t *counts = calloc(given->closed.items.n_rows + 1, sizeof *counts);
    bk_status status = BK_OK;
    if (method.algorithm == BK_FROM_CLOSED) {
        for (uint64_t row = 0; row < given->closed.items.n_rows; row++)
            counts[row] = (uint32_t)given->closed.counts[row];
        method.closed_counts = counts;
        method.n_baskets = given->data.n_baskets;
        status = bk_transactions_create(context, &given->closed.items, n_codes(given), NULL, n_codes(given), &closed);
        baskets = closed;
    }
    bk_itemsets found;
    bk_tally tally;
    if (status == BK_OK && variant < N_METHODS)
        status = take_itemsets(bk_classic_mine(context, baskets, &query, &method, &found), &found, fingerprint);
    else if (status == BK_OK && variant % 3)
        status = bk_classic_stream(context, baskets, &query, &method, take_batch, fingerprint);
    else if (status == BK_OK)
        status = take_tally(bk_classic_count(context, baskets, &query, &method, &tally), &tally, fingerprint);
    bk_transactions_destroy(closed);
    free(counts);
    return status;
}

JOB(sequences) {
    bk_sequences rows = {given->data.transactions, given->data.n_baskets / SEQUENCE_LENGTH, given->sequence_offsets};
    bk_sequence_query query = {2 + (uint32_t)rows.n_sequences / 8, variant % 2 ? BK_MAXIMAL : BK_FREQUENT, 0,
                               variant / 2};
    bk_patterns found;
    bk_status status = bk_mine_sequences(context, &rows, &query, &found, NULL);
    add_lists(fingerprint, &found.elements);
    add_bytes(fingerprint, found.counts, found.n_patterns * sizeof(int64_t));
    bk_patterns_release(&found);
    return status;
}

JOB(per_rule) {
    const bk_rules *rules = &given->rules;
    int64_t *out = calloc(n_rules(given), sizeof *out);
    bk_status status = variant == 0   ? bk_count_given(context, given->data.transactions, &rules->antecedents, out)
                       : variant == 1 ? bk_select_non_redundant(context, rules, 0, (uint8_t *)out)
                                      : bk_select_best_per_itemset(context, &rules->antecedents, &rules->consequents,
                                                                   given->scores, (uint8_t *)out);
    add_bytes(fingerprint, out, n_rules(given) * sizeof *out);
    free(out);
    return status;
}

JOB(figures) {
    const bk_rules *rules = &given->rules;
    uint64_t n = n_rules(given);
    bk_rule_counts counts = {n, given->data.n_baskets, rules->counts, rules->antecedent_counts,
                             rules->consequent_counts};
    bk_criterion criteria[] = {{given->scores, 1, 0, 1, false}, {given->scores + n - 1, -1, 1, 0, true}};
    bk_range ranges[2] = {0};
    bk_merit_sums sums[2] = {0};
    double *out = NULL;
    bk_status status = variant == 0   ? bk_measure_ratios(context, &counts, &out)
                       : variant == 1 ? bk_measure_log_fisher(context, &counts, &out)
                       : variant == 2 ? bk_closeness(context, criteria, 2, n, (double[]){0.3, 0.7}, &out)
                       : variant == 3 ? bk_criteria_ranges(context, criteria, 2, n, ranges)
                                      : bk_criteria_sums(context, criteria, 2, n, sums);
    add_bytes(fingerprint, out, (variant ? 1 : 3) * n * sizeof *out);
    add_bytes(fingerprint, ranges, sizeof ranges);
    add_bytes(fingerprint, sums, sizeof sums);
    bk_release(out);
    return status;
}

static bk_status index_rules(bk_context *context, const inputs *given, bk_recommender **out) {
    return bk_recommender_create(context, &given->rules.antecedents, &given->rules.consequents, given->rows,
                                 n_rules(given), n_codes(given), NULL, out);
}

JOB(recommend) {
    bk_recommender *own = NULL;
    bk_status status = variant ? index_rules(context, given, &own) : BK_OK;
    if (status != BK_OK) return status;
    bk_lists baskets = bk_transactions_baskets(given->data.transactions);
    bk_recommendations found;
    status = bk_recommend(context, own ? own : given->recommender, &baskets, NULL, 3, &found);
    add_lists(fingerprint, &found.items);
    if (status == BK_OK)
        add_bytes(fingerprint, found.rows, (size_t)found.items.offsets[baskets.n_rows] * sizeof(int64_t));
    bk_recommendations_release(&found);
    bk_recommender_destroy(own);
    return status;
}

static const char ORDERS[] = "order,item,note\r\n1,tea\r\n1, \"jam, red\",\"two\nlines\n1,\"\"pie\"\"\"\r\n\r\n"
                             "2,a label of over sixteen bytes,,\n2,tea,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r\r3,\"open";

static bk_status cells(bk_context *context, const inputs *given, uint32_t variant, uint64_t *fingerprint) {
    (void)given;
    bk_delimited text = {.bytes = ORDERS, .end = strlen(ORDERS), .separator = ','};
    const uint32_t column = 1;
    if (variant) text.columns = &column, text.n_columns = 1;
    bk_cells found;
    bk_status status = bk_split_cells(context, &text, &found);
    add_bytes(fingerprint, found.widths, found.n_rows * sizeof *found.widths);
    add_bytes(fingerprint, found.codes, found.n_codes * sizeof *found.codes);
    add_bytes(fingerprint, found.texts, found.texts_size);
    add_bytes(fingerprint, found.breaks, found.n_breaks * sizeof *found.breaks);
    bk_release(found.widths);
    bk_release(found.codes);
    bk_release(found.texts);
    bk_release(found.breaks);
    return status;
}

static void fetch_pieces(void *user, uint64_t first, uint32_t count, bk_text *out) {
    (void)user;
    for (uint64_t at = first; at < first + count; at++) *out++ = (bk_text){ORDERS + at % 7, at % 20, 0};
}

static bk_status texts(bk_context *context, const inputs *given, uint32_t variant, uint64_t *fingerprint) {
    (void)given, (void)variant;
    int32_t codes[900];
    uint32_t n_distinct;
    bk_status status = bk_number_texts(context, LENGTH(codes), fetch_pieces, NULL, codes, &n_distinct);
    if (status == BK_OK) add_bytes(fingerprint, codes, sizeof codes);
    return status;
}

static const job JOBS[] = {
    {"cells", cells, 2, false},
    {"texts", texts, 1, false},
    {"load", load, 2, false},
    {"itemsets", itemsets, 4 * N_KINDS, true},
    {"rules", rules, 4 * N_KINDS, true},
    {"from_itemsets", from_itemsets, 3, true},
    {"classic", classic, 2 * N_METHODS, false},
    {"sequences", sequences, 4, true},
    {"per_rule", per_rule, 3, true},
    {"figures", figures, 5, false},
    {"recommend", recommend, 2, true},
};

bool next_task(task *current) {
    if (current->job && ++current->variant < current->job->n_variants) return true;
    *current = (task){current->job ? current->job + 1 : JOBS, 0};
    return current->job < JOBS + LENGTH(JOBS);
}

bk_status run_task(task current, bk_context *context, const inputs *given, uint64_t *fingerprint) {
    *fingerprint = 0;
    return current.job->run(context, given, current.variant, fingerprint);
}

uint64_t fingerprint_of(task current, const bk_settings *settings, const inputs *given) {
    describe("%s %u, %s", current.job->name, current.variant, setup_name(settings));
    bk_context *context = open_context(settings);
    uint64_t fingerprint;
    OK(run_task(current, context, given, &fingerprint));
    bk_context_destroy(context);
    return fingerprint;
}

inputs make_inputs(shape kind, uint64_t seed, uint32_t most_baskets) {
    inputs given = {.data = make_sample(kind, seed)};
    if (given.data.n_baskets > most_baskets) given.data.n_baskets = most_baskets;
    bk_transactions_destroy(given.data.transactions);
    load_sample(&given.data);
    given.data.min_count = 2 + given.data.n_baskets / (kind == SPARSE ? 100 : 16);
    bk_context *context = open_context(NULL);
    bk_query closed = query_of(&given, BK_CLOSED), frequent = query_of(&given, BK_FREQUENT);
    OK(bk_top_itemsets(context, given.data.transactions, &closed, &(bk_top_query){100000}, &given.closed));
    OK(bk_mine_rules(context, given.data.transactions, &frequent, &(bk_rule_query){0.1, 0, 1}, &given.rules));
    CHECK(n_rules(&given) > 0);
    given.rows = calloc(n_rules(&given), sizeof *given.rows);
    given.scores = calloc(n_rules(&given), sizeof *given.scores);
    for (uint64_t row = 0; row < n_rules(&given); row++) {
        given.rows[row] = (int64_t)row;
        given.scores[row] = (double)given.rules.counts[row] / given.rules.antecedent_counts[row];
    }
    given.sequence_offsets = calloc(given.data.n_baskets + 1, sizeof(int64_t));
    for (uint32_t row = 0; row <= given.data.n_baskets; row++) given.sequence_offsets[row] = row * SEQUENCE_LENGTH;
    OK(index_rules(context, &given, &given.recommender));
    bk_context_destroy(context);
    return given;
}

void free_inputs(inputs *given) {
    bk_recommender_destroy(given->recommender);
    bk_itemsets_release(&given->closed);
    bk_rules_release(&given->rules);
    free(given->rows);
    free(given->scores);
    free(given->sequence_offsets);
    free_sample(&given->data);
}
