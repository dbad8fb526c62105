#include "sequences/rows.h"

#include "base/memory.h"
#include "data/lists.h"
#include "data/sort.h"
#include "data/transactions.h"

typedef struct code_tally {
    uint32_t count, last_sequence;
} code_tally;

static bool check_shape(bk_context *context, const bk_sequences *sequences) {
    const int64_t *offsets = sequences->offsets, *basket_offsets = sequences->baskets->offsets;
    uint64_t n = sequences->n_sequences;
    if (n > BK_MAX_SEQUENCE_ENTRIES)
        return bk_fail(context, BK_INVALID, "there may be at most %u sequences", BK_MAX_SEQUENCE_ENTRIES);
    bool ascending = offsets && offsets[0] >= 0 && offsets[n] <= sequences->baskets->n_baskets;
    for (uint64_t i = 0; ascending && i < n; i++) ascending = offsets[i] <= offsets[i + 1];
    if (!ascending) return bk_fail(context, BK_INVALID, "sequence offsets must ascend within the number of baskets");
    uint64_t size = n + (uint64_t)(basket_offsets[offsets[n]] - basket_offsets[offsets[0]]);
    return size <= BK_MAX_SEQUENCE_ENTRIES ||
           bk_fail(context, BK_INVALID, "the sequences and their items number %llu; the limit is %u",
                   (unsigned long long)size, BK_MAX_SEQUENCE_ENTRIES);
}

static bool count_codes(bk_pacer *pacer, const bk_sequences *sequences, code_tally *tallies) {
    const bk_transactions *baskets = sequences->baskets;
    for (uint32_t sequence = 1; sequence <= sequences->n_sequences; sequence++) {
        int64_t start = baskets->offsets[sequences->offsets[sequence - 1]];
        int64_t end = baskets->offsets[sequences->offsets[sequence]];
        for (int64_t at = start; at < end; at++) {
            code_tally *tally = &tallies[baskets->items[at]];
            *tally = (code_tally){tally->count + (tally->last_sequence != sequence), sequence};
        }
        if (!bk_pace(pacer, (uint64_t)(end - start) + 1)) return false;
    }
    return true;
}

/* `entry_of_code` is zero for an infrequent item. Returns the end of what was written. */
static uint32_t *copy_sequence(const bk_sequences *sequences, uint64_t sequence, const uint32_t *entry_of_code,
                               uint32_t *out, bool *single_items) {
    const bk_transactions *baskets = sequences->baskets;
    for (int64_t basket = sequences->offsets[sequence]; basket < sequences->offsets[sequence + 1]; basket++) {
        uint32_t *first = out;
        for (int64_t at = baskets->offsets[basket], end = baskets->offsets[basket + 1]; at < end; at++) {
            uint32_t entry = entry_of_code[baskets->items[at]];
            *out = entry;
            out += entry != 0;
        }
        if (out - first > 1) {
            *single_items = false;
            bk_sort_codes(first, (size_t)(out - first));
        }
        *first |= BK_OPENS;
    }
    return out;
}

static bool copy_rows(bk_pacer *pacer, const bk_sequences *sequences, const uint32_t *entry_of_code,
                      bk_sequence_data *data) {
    bk_rows *rows = &data->rows;
    uint32_t *seen_in = BK_NEW_ZEROED(pacer->context, uint32_t, rows->n_items), *start = rows->entries;
    if (!seen_in) return false;
    *start++ = BK_END_MARK;
    for (uint64_t sequence = 0; sequence < sequences->n_sequences; sequence++) {
        uint32_t *end = copy_sequence(sequences, sequence, entry_of_code, start, &rows->single_items);
        if (!bk_pace(pacer, 4 * (uint64_t)(end - start) + 64)) return false;
        if (end == start) continue;
        uint32_t row = ++rows->n_rows;
        for (uint32_t *entry = end; entry-- > start;) {
            uint32_t item = bk_entry_item(*entry);
            *entry |= seen_in[item] != row ? BK_LAST : 0;
            seen_in[item] = row;
        }
        data->longest = BK_MAX(data->longest, (uint32_t)(end - start));
        *end = BK_END_MARK | (uint32_t)(start - rows->entries);
        start = end + 1;
    }
    rows->n_entries = (uint32_t)(start - rows->entries);
    bk_free(pacer->context, seen_in);
    return true;
}

bool bk_sequence_data_build(bk_context *context, const bk_sequences *sequences, uint32_t min_count,
                            uint32_t *counts_by_code, bk_sequence_data *out) {
    if (!check_shape(context, sequences)) return false;
    bk_pacer pacer = {.context = context};
    uint32_t n_codes = sequences->baskets->n_items, n_items = 0;
    code_tally *tallies = BK_NEW_ZEROED(context, code_tally, n_codes);
    uint32_t *entry_of_code = BK_NEW_ZEROED(context, uint32_t, n_codes);
    if (!tallies || !entry_of_code || !count_codes(&pacer, sequences, tallies)) return false;

    /* Room for the leading mark, and for the entry that copying writes ahead. */
    uint64_t capacity = sequences->n_sequences + 2;
    for (uint32_t code = 0; code < n_codes; code++) {
        if (counts_by_code) counts_by_code[code] = tallies[code].count;
        if (tallies[code].count < min_count) continue;
        entry_of_code[code] = n_items++ << BK_FLAG_BITS | BK_LATER;
        capacity += sequences->baskets->item_counts[code];
    }
    *out = (bk_sequence_data){
        .rows = {.entries = BK_NEW(context, uint32_t, capacity), .n_items = n_items, .single_items = true},
        .codes = BK_NEW(context, uint32_t, n_items),
        .counts = BK_NEW(context, uint32_t, n_items),
        .n_codes = n_codes,
    };
    if (!bk_running(context) || !copy_rows(&pacer, sequences, entry_of_code, out)) return false;
    for (uint32_t code = 0; code < n_codes; code++) {
        if (!entry_of_code[code]) continue;
        out->codes[bk_entry_item(entry_of_code[code])] = code;
        out->counts[bk_entry_item(entry_of_code[code])] = tallies[code].count;
    }
    bk_free(context, tallies);
    bk_free(context, entry_of_code);
    return true;
}
