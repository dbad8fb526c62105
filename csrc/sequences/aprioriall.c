/* AprioriAll (Agrawal and Srikant 1995): find the itemsets that are frequent by customer, replace each basket with
 * the ones it contains, then mine sequences of those level by level. Large itemset v is node v + 1 of the first trie.
 */
#include "sequences/patterns.h"
#include "sequences/trie.h"

/* One span per basket. */
static bool list_baskets(bk_context *context, const bk_rows *rows, bk_corpus *out) {
    *out = (bk_corpus){
        .symbols = BK_NEW(context, bk_symbol, rows->n_entries),
        .spans = BK_NEW(context, bk_span, rows->n_entries),
        .n_symbols = rows->n_entries,
    };
    bk_pacer pacer = {.context = context};
    for (uint32_t at = 1, customer = 1; at < rows->n_entries && bk_pace(&pacer, 1); at++) {
        uint32_t entry = rows->entries[at];
        customer += bk_is_end(entry);
        if (bk_is_end(entry)) continue;
        if (entry & BK_OPENS) out->spans[out->n_spans++] = (bk_span){.start = at, .customer = customer};
        out->spans[out->n_spans - 1].end = at + 1;
        out->symbols[at] = (bk_symbol){bk_entry_item(entry), at + 1};
    }
    return bk_running(context);
}

/* One span per customer, in which a basket's symbols are the large itemsets that it contains. */
static bool transform(bk_trie *itemsets, uint32_t n_customers, bk_corpus *out) {
    bk_context *context = itemsets->pacer.context;
    *out = (bk_corpus){.spans = BK_NEW(context, bk_span, n_customers), .n_symbols = 1};
    if (!out->spans) return false;
    for (uint32_t basket = 0; basket < itemsets->corpus->n_spans; basket++) {
        uint32_t customer = itemsets->corpus->spans[basket].customer, n_visits = bk_trie_walk(itemsets, basket, 0);
        if (!n_visits) return false;
        uint64_t end = (uint64_t)out->n_symbols + n_visits - 1;
        if (end > UINT32_MAX)
            return bk_fail(context, BK_TOO_LARGE, "the baskets contain more than 2**32 large itemsets");
        if (!(out->symbols = bk_grow(context, out->symbols, end, sizeof *out->symbols))) return false;
        if (customer > out->n_spans)
            out->spans[out->n_spans++] = (bk_span){.start = out->n_symbols, .customer = customer};
        for (uint32_t i = 1; i < n_visits; i++)
            out->symbols[out->n_symbols++] = (bk_symbol){itemsets->visits[i].node - 1, (uint32_t)end};
        out->spans[out->n_spans - 1].end = (uint32_t)end;
    }
    return true;
}

static bool write_patterns(const bk_trie *itemsets, const bk_trie *sequences, uint32_t *steps, bk_chunks *chunks) {
    bk_writer writer;
    bk_writer_init(&writer, chunks);
    bk_chunk *place = bk_writer_reserve_place(&writer, NULL);
    if (!place) return false;
    bk_writer_begin(&writer, place);
    for (uint32_t node = 1; node < sequences->n_nodes; node++) {
        uint32_t length = bk_trie_spell(sequences, node, sequences->path), size = 0;
        for (uint32_t i = 0; i < length; i++) {
            uint32_t n_items = bk_trie_spell(itemsets, sequences->path[i] + 1, itemsets->path);
            for (uint32_t j = 0; j < n_items; j++) steps[size++] = bk_step(itemsets->path[j], j == 0);
        }
        if (!bk_write_pattern(&writer, steps, size, sequences->nodes[node].count)) return false;
    }
    return bk_writer_end(&writer);
}

bool bk_aprioriall(const bk_sequence_data *data, uint32_t min_count, uint32_t max_size, bk_chunks *chunks) {
    bk_context *context = chunks->context;
    bk_corpus baskets, customers;
    const bk_trie settings = {.pacer = {.context = context}, .min_count = min_count, .max_size = max_size};

    bk_phase(context, "itemsets", 0);
    bk_trie itemsets = settings;
    itemsets.corpus = &baskets;
    itemsets.n_values = data->rows.n_items;
    if (!list_baskets(context, &data->rows, &baskets) || !bk_trie_mine(&itemsets)) return false;

    bk_phase(context, "transform", 0);
    uint32_t *sizes = BK_NEW(context, uint32_t, itemsets.n_nodes);
    if (!sizes || !transform(&itemsets, data->rows.n_rows, &customers)) return false;
    for (uint32_t node = 1; node < itemsets.n_nodes; node++) sizes[node - 1] = itemsets.nodes[node].size;

    bk_phase(context, "search", 0);
    bk_trie sequences = settings;
    sequences.corpus = &customers;
    sequences.n_values = itemsets.n_nodes - 1;
    sequences.sizes = sizes;
    if (!bk_trie_mine(&sequences)) return false;

    uint32_t *steps = BK_NEW(context, uint32_t, data->longest);
    return steps && write_patterns(&itemsets, &sequences, steps, chunks);
}
