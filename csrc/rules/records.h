/* Rules are first recorded in brief, so that the result can be sized exactly. A chunk starts with the number of its
 * codes that are in consequents, and the format of the records that follow is their writer's own. */
#ifndef BK_RULES_RECORDS_H
#define BK_RULES_RECORDS_H

#include "results/chunks.h"

/* Two short offsets and three counts, beside the codes. */
enum { BK_BYTES_PER_RULE = 24 };

static inline void bk_rule_chunks_init(bk_chunks *chunks, bk_context *context, uint32_t code_width) {
    bk_chunks_init(chunks, context);
    chunks->bytes_per_row = BK_BYTES_PER_RULE;
    chunks->bytes_per_code = code_width;
}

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

static inline const uint32_t *bk_records_of(const bk_chunk *chunk) { return chunk->words + 1; }

/* Where a chunk's next rule and its codes go, and where those of the next chunk start, which another worker may be
 * writing. */
typedef struct bk_rule_cursor {
    bk_context *context;
    const bk_rules *out;
    uint64_t rule, antecedent, consequent, antecedents_end, consequents_end;
} bk_rule_cursor;

typedef void (*bk_rule_expander)(const void *state, const bk_chunk *chunk, bk_rule_cursor *at);

/* Room for rules with so many codes on each side. Only the first offsets are set. */
bool bk_rules_alloc(bk_context *context, uint64_t n_rules, uint64_t n_left, uint64_t n_right, uint32_t code_width,
                    bool short_offsets, bk_rules *out);

/* Builds the rules that the chunks stand for, in memory that the job still owns. */
bool bk_expand_rules(bk_chunks *chunks, bk_rule_expander expand, const void *state, bool short_offsets, bk_rules *out);

#endif
