#include "input/numbering.h"

#include "base/memory.h"

enum {
    FIRST_SLOTS = 256,
    /* A table that fits the cache is kept sparse, since each collision costs a mispredicted branch. */
    SPARSE_SLOTS = 1 << 16,
    POLL_EVERY = 1 << 16,
};

static bool is_stopped(bk_context *context, uint64_t step) { return step % POLL_EVERY == 0 && !bk_poll(context); }

static bool resize(bk_numbering *numbering, uint32_t n_slots) {
    bk_free(numbering->context, numbering->slots);
    uint32_t *slots = numbering->slots = BK_NEW_ZEROED(numbering->context, uint32_t, n_slots);
    uint32_t mask = numbering->mask = n_slots - 1;
    for (uint32_t code = 0; slots && code < numbering->n_texts; code++) {
        uint32_t slot = bk_hash_of(numbering->keys[code], numbering->bytes + numbering->keys[code].start);
        while (slots[slot & mask]) slot++;
        slots[slot & mask] = code + 1;
        if (is_stopped(numbering->context, code + 1)) return false;
    }
    return slots != NULL;
}

bool bk_numbering_start(bk_numbering *numbering, bk_context *context) {
    *numbering = (bk_numbering){.context = context, .bytes = BK_NEW(context, char, FIRST_SLOTS)};
    return numbering->bytes && resize(numbering, FIRST_SLOTS);
}

void bk_numbering_free(bk_numbering *numbering) {
    bk_free(numbering->context, numbering->slots);
    bk_free(numbering->context, numbering->keys);
    bk_free(numbering->context, numbering->bytes);
}

int32_t bk_numbering_add(bk_numbering *numbering, bk_text text, uint32_t slot) {
    bk_context *context = numbering->context;
    uint32_t code = numbering->n_texts, n_slots = numbering->mask + 1;
    if (code == BK_MAX_ITEMS) {
        bk_fail(context, BK_INVALID, "there are over %u distinct values, which is the limit", BK_MAX_ITEMS);
        return -1;
    }
    numbering->keys = bk_grow(context, numbering->keys, code + 1, sizeof(bk_text_key));
    numbering->bytes = bk_grow(context, numbering->bytes, numbering->n_bytes + text.size + 1, 1);
    if (!numbering->keys || !numbering->bytes) return -1;
    numbering->keys[code] = bk_key_of(text);
    numbering->keys[code].start = numbering->n_bytes;
    memcpy(numbering->bytes + numbering->n_bytes, text.bytes, text.size);
    numbering->n_bytes += text.size;
    numbering->bytes[numbering->n_bytes++] = '\0';
    numbering->slots[slot] = ++numbering->n_texts;
    bool is_full = code > n_slots / (n_slots < SPARSE_SLOTS ? 16 : 2);
    return !is_full || resize(numbering, 4 * n_slots) ? (int32_t)code : -1;
}

bool bk_numbering_merge(bk_numbering *whole, bk_numbering *part, const int32_t *codes, uint64_t n_codes, int32_t *out) {
    /* The part's slots have served, and outnumber its texts. */
    int32_t *merged = (int32_t *)part->slots + 1;
    merged[-1] = -1;
    for (uint32_t code = 0; code < part->n_texts; code++) {
        bk_text_key key = part->keys[code];
        merged[code] = bk_code_of(whole, (bk_text){part->bytes + key.start, key.size, key.kind});
        if (merged[code] < 0 || is_stopped(whole->context, code)) return false;
    }
    for (uint64_t first = 0; first < n_codes && bk_poll(whole->context); first += POLL_EVERY)
        for (uint64_t at = first; at < BK_MIN(n_codes, first + POLL_EVERY); at++) out[at] = merged[codes[at]];
    bk_numbering_free(part);
    return bk_running(whole->context);
}
