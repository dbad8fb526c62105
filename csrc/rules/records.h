/* Rules are first recorded as decisions about their itemsets, so that the result can be sized exactly.
 *
 * A chunk starts with the number of its codes that are in consequents. Two kinds of record follow, told apart by
 * the second word:
 *   a rule:  row, antecedent count, consequent count, the consequent's mask
 *   a run:   first row, 0, n, then n pairs of a place and an antecedent count, for one-item consequents */
#ifndef BK_RULES_RECORDS_H
#define BK_RULES_RECORDS_H

#include "results/chunks.h"
#include "rules/splitter.h"

enum { BK_HEAD_WORDS = 3 };

/* A row within a run, and the position of the consequent in that row. */
static inline uint32_t bk_place(uint32_t row, uint32_t position) { return row << 8 | position; }
static inline uint32_t bk_place_row(uint32_t place) { return place >> 8; }
static inline uint32_t bk_place_position(uint32_t place) { return place & 255; }

/* Room for a record that stands for `n_rules` rules, or NULL if the job has stopped. */
static inline uint32_t *bk_add_record(bk_writer *writer, size_t n_words, uint32_t n_rules, uint32_t n_codes,
                                      uint32_t n_consequent_codes) {
    if (!bk_writer_make_room(writer, n_words + 1)) return NULL;
    if (BK_UNLIKELY(writer->next == writer->buffer)) *writer->next++ = 0;
    writer->buffer[0] += n_consequent_codes;
    writer->n_rows += n_rules;
    writer->n_codes += n_codes;
    return (writer->next += n_words) - n_words;
}

static inline bool bk_record_rule(bk_writer *writer, uint32_t row, const bk_rule *rule) {
    uint32_t n_mask_words = bk_mask_words(rule->n_items);
    uint32_t *record = bk_add_record(writer, BK_HEAD_WORDS + n_mask_words, 1, rule->n_items, rule->consequent_size);
    if (!record) return false;
    record[0] = row;
    record[1] = rule->antecedent_count;
    record[2] = rule->consequent_count;
    record[BK_HEAD_WORDS] = rule->in_consequent[0];
    for (uint32_t word = 1; word < n_mask_words; word++) record[BK_HEAD_WORDS + word] = rule->in_consequent[word];
    return true;
}

/* Builds the rules that the chunks stand for, in blocks that the job still owns. Runs need `item_counts`. */
bool bk_expand_rules(bk_chunks *chunks, const bk_itemsets *itemsets, const uint32_t *item_counts, bk_rules *out);

#endif
