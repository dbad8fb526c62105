/* Numbers texts as they first appear. Each thread fills a numbering of its own, and those are then merged. */
#ifndef BK_INPUT_NUMBERING_H
#define BK_INPUT_NUMBERING_H

#include <string.h>

#include "base/context.h"

/* Merging is the work of one thread, and grows with the number of parts. */
enum { BK_MOST_TEXT_PARTS = 8 };

/* The two ends are the whole of a text of up to 16 bytes, which most labels are. */
typedef struct bk_text_key {
    uint64_t head, tail;
    uint32_t size, kind;
    uint64_t start; /* in `bytes` */
} bk_text_key;

typedef struct bk_numbering {
    bk_context *context;
    uint32_t *slots; /* a code plus one */
    uint32_t mask, n_texts;
    bk_text_key *keys;
    char *bytes; /* each text, followed by a zero byte */
    uint64_t n_bytes;
} bk_numbering;

bool bk_numbering_start(bk_numbering *numbering, bk_context *context);
void bk_numbering_free(bk_numbering *numbering);
int32_t bk_numbering_add(bk_numbering *numbering, bk_text text, uint32_t slot);

/* Adds the texts of `part` and frees it. `codes`, which are in its terms or -1, go to `out` in those of `whole`. */
bool bk_numbering_merge(bk_numbering *whole, bk_numbering *part, const int32_t *codes, uint64_t n_codes, int32_t *out);

BK_INLINE uint64_t bk_word_at(const char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

BK_INLINE bk_text_key bk_key_of(bk_text text) {
    const char *start = text.bytes, *end = start + text.size;
    bk_text_key key = {.size = text.size, .kind = text.kind};
    if (text.size >= 8)
        key.head = bk_word_at(start, 8), key.tail = bk_word_at(end - 8, 8);
    else if (text.size >= 4)
        key.head = bk_word_at(start, 4), key.tail = bk_word_at(end - 4, 4);
    else if (text.size)
        key.head = bk_word_at(start, 1) | bk_word_at(start + text.size / 2, 1) << 8, key.tail = bk_word_at(end - 1, 1);
    return key;
}

BK_INLINE uint64_t bk_stir(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

BK_INLINE uint32_t bk_hash_of(bk_text_key key, const char *bytes) {
    uint64_t hash = bk_stir(key.size, key.head);
    for (uint32_t at = 8; at + 8 < key.size; at += 8) hash = bk_stir(hash, bk_word_at(bytes + at, 8));
    return (uint32_t)(bk_stir(bk_stir(hash, key.tail), 0) >> 32);
}

/* -1 means that the job has failed. */
BK_INLINE int32_t bk_code_of(bk_numbering *numbering, bk_text text) {
    bk_text_key key = bk_key_of(text);
    for (uint32_t slot = bk_hash_of(key, text.bytes);; slot++) {
        uint32_t held = numbering->slots[slot &= numbering->mask];
        if (BK_UNLIKELY(!held)) return bk_numbering_add(numbering, text, slot);
        const bk_text_key *known = &numbering->keys[held - 1];
        if ((known->head ^ key.head) | (known->tail ^ key.tail) | (known->size ^ key.size) | (known->kind ^ key.kind))
            continue;
        if (key.size <= 16 || !memcmp(numbering->bytes + known->start, text.bytes, key.size)) return (int32_t)held - 1;
    }
}

#endif
