/* Each row is an earlier row with one more item, so a stack of sorted prefixes makes it without a branch:
 * lane i becomes the new item clamped between lanes i - 1 and i of the prefix. */
#include "results/expand.h"

#include "data/lists.h"
#include "data/sort.h"
#include "kernels/simd.h"

enum { LONGEST_PREFIX = 96, ROWS_PER_POLL = 1 << 16 };

/* A copy of the hot fields, which the compiler can keep in registers. */
typedef struct cursor {
    bk_expander *expander;
    unsigned char *prefixes, *codes;
    size_t prefix_bytes;
    uint32_t *base;
    int64_t *offsets, *counts;
    int32_t *short_offsets;
    uint64_t row, code, code_limit;
    uint32_t min_size;
} cursor;

static size_t prefix_bytes_of(const bk_expander *expander) {
    return (BK_MIN(expander->longest, LONGEST_PREFIX) * expander->out.items.code_width + 64) / 64 * 64;
}

static bool make_scratch(bk_expander *expander) {
    size_t stack = (size_t)expander->longest + 2;
    size_t bytes = (BK_MIN(expander->longest, LONGEST_PREFIX) + 1) * prefix_bytes_of(expander);
    uint32_t *stacks = BK_NEW(expander->context, uint32_t, 4 * stack);
    if (!stacks || !(expander->sorted_prefixes = bk_alloc(expander->context, bytes, 1))) return false;
    memset(expander->sorted_prefixes, 0xff, bytes);
    /* An empty stack's entry stores its item just before the stack. */
    expander->base = stacks + 1;
    expander->free = stacks + stack + 1;
    expander->chosen = stacks + 2 * stack;
    expander->long_row = stacks + 3 * stack;
    return true;
}

static bool write_carefully(bk_expander *expander, const unsigned char *prefix, uint32_t size, uint32_t count) {
    bk_lists *lists = &expander->out.items;
    if (expander->callback && expander->next_code + size > expander->code_limit && !bk_pass_batch(expander))
        return false;
    if (size <= LONGEST_PREFIX) {
        memcpy((char *)lists->codes + expander->next_code * lists->code_width, prefix,
               (size_t)size * lists->code_width);
    } else {
        memcpy(expander->long_row, expander->base, size * sizeof(uint32_t));
        bk_sort_codes(expander->long_row, size);
        for (uint32_t i = 0; i < size; i++)
            bk_set_code(lists->codes, lists->code_width, expander->next_code + i, expander->long_row[i]);
    }
    expander->next_code += size;
    expander->out.counts[expander->next_row] = count;
    bk_set_offset(lists->offsets, expander->out.short_offsets, ++expander->next_row, expander->next_code);
    return size <= LONGEST_PREFIX || bk_poll(expander->context);
}

/* Makes the prefix of `size` (at least 1) end with `item`, and returns its first vector. */
BK_INLINE bk_vector push(uint32_t width, cursor *at, uint32_t size, uint32_t item) {
    at->base[size - 1] = item;
    if (BK_UNLIKELY(size > LONGEST_PREFIX)) return (bk_vector){0};
    unsigned char *made = at->prefixes + size * at->prefix_bytes;
    const unsigned char *before = made - at->prefix_bytes;
    bk_vector repeated = bk_repeat(width, item), first = bk_load(before);
    first = bk_clamp(width, repeated, bk_shift_up(width, first), first);
    bk_store(made, first);
    for (uint32_t i = BK_VECTOR_BYTES; BK_UNLIKELY(i < size * width); i += BK_VECTOR_BYTES)
        bk_store(made + i, bk_clamp(width, repeated, bk_load(before + i - width), bk_load(before + i)));
    return first;
}

BK_INLINE bool write_row(uint32_t width, cursor *at, bk_vector first, uint32_t size, uint32_t count) {
    const unsigned char *prefix = at->prefixes + BK_MIN(size, LONGEST_PREFIX) * at->prefix_bytes;
    if (BK_UNLIKELY(size > LONGEST_PREFIX || at->code + size + BK_VECTOR_BYTES > at->code_limit)) {
        at->expander->next_row = at->row;
        at->expander->next_code = at->code;
        bool going = write_carefully(at->expander, prefix, size, count);
        at->row = at->expander->next_row;
        at->code = at->expander->next_code;
        return going;
    }
    unsigned char *to = at->codes + at->code * width;
    bk_store(to, first);
    for (uint32_t i = BK_VECTOR_BYTES; BK_UNLIKELY(i < size * width); i += BK_VECTOR_BYTES)
        bk_store(to + i, bk_load(prefix + i));
    at->code += size;
    at->counts[at->row] = count;
    bk_set_offset(at->offsets, at->short_offsets, ++at->row, at->code);
    return true;
}

/* In counting order each subset is an earlier one plus its lowest member. */
BK_INLINE bool write_all_subsets(uint32_t width, cursor *at, uint32_t n_base, uint32_t n_free, uint32_t count) {
    const uint32_t *free = at->expander->free;
    for (uint32_t subset = 1; subset < 1u << n_free; subset++) {
        uint32_t size = n_base + bk_popcount(subset);
        if (!write_row(width, at, push(width, at, size, free[bk_lowest_bit(subset)]), size, count)) return false;
    }
    return true;
}

/* The same order, entering only branches that hold a subset within the size limits. */
BK_INLINE bool write_some_subsets(uint32_t width, cursor *at, uint32_t n_base, uint32_t n_free, uint32_t count) {
    const bk_expander *expander = at->expander;
    uint32_t *chosen = expander->chosen, depth = 0, next = 0;
    if (n_base >= expander->max_size) return true;
    for (uint32_t step = 1;; step++) {
        uint32_t size = n_base + depth + 1;
        if (size + next < expander->min_size) next = expander->min_size - size;
        if (next >= (depth ? chosen[depth - 1] : n_free)) {
            if (!depth) return true;
            next = chosen[--depth] + 1;
            continue;
        }
        bk_vector first = push(width, at, size, expander->free[next]);
        if (size >= expander->min_size && !write_row(width, at, first, size, count)) return false;
        if (size < expander->max_size) {
            chosen[depth++] = next;
            next = 0;
        } else {
            next++;
        }
        if (step % ROWS_PER_POLL < 2 && !bk_poll(expander->context)) return false;
    }
}

BK_INLINE bool write_family(uint32_t width, cursor *at, bk_vector first, uint32_t size, uint32_t n_free,
                            uint32_t count) {
    if (size >= at->min_size && !write_row(width, at, first, size, count)) return false;
    if (!n_free) return true;
    bool all = size + 1 >= at->min_size && size + n_free <= at->expander->max_size && n_free <= BK_FEW_FREE;
    return all ? write_all_subsets(width, at, size, n_free, count) : write_some_subsets(width, at, size, n_free, count);
}

/* Returns where the table ends, or NULL if the job has stopped. */
BK_INLINE const uint32_t *write_table(uint32_t width, cursor *at, bk_entry table, const uint32_t *items,
                                      uint32_t n_free) {
    const uint32_t *word = items + table.item, n_base = table.size - BK_TABLE_ENTRY;
    for (uint32_t i = 0; i < table.count; i++) {
        uint32_t subset = *word % (1 << BK_SUBSET_BITS), count = *word++ >> BK_SUBSET_BITS;
        if (BK_UNLIKELY(count == BK_LONG_COUNT)) count = *word++;
        uint32_t size = n_base + bk_popcount(subset);
        if (!write_family(width, at, push(width, at, size, items[bk_lowest_bit(subset)]), size, n_free, count))
            return NULL;
    }
    return word;
}

BK_INLINE bool expand(uint32_t width, bk_expander *expander, const bk_chunk *chunk) {
    cursor at = {
        expander,           expander->sorted_prefixes,   expander->out.items.codes, prefix_bytes_of(expander),
        expander->base,     expander->out.items.offsets, expander->out.counts,      expander->out.short_offsets,
        expander->next_row, expander->next_code,         expander->code_limit,      expander->min_size};
    uint32_t n_free = 0;
    for (const uint32_t *next = chunk->words, *end = next + chunk->n_words; next < end;) {
        bk_entry entry = *(const bk_entry *)next;
        next += BK_ENTRY_WORDS;
        if (entry.size & BK_TABLE_ENTRY) {
            if (!(next = write_table(width, &at, entry, next, n_free))) return false;
        } else if (entry.size & BK_FREE_ENTRY) {
            n_free = entry.size - BK_FREE_ENTRY;
            *(expander->free + n_free - 1) = entry.item;
        } else {
            bk_vector first = entry.size ? push(width, &at, entry.size, entry.item) : (bk_vector){0};
            if (entry.count && !write_family(width, &at, first, entry.size, n_free, entry.count)) return false;
        }
    }
    expander->next_row = at.row;
    expander->next_code = at.code;
    return true;
}

bool BK_TIERED(bk_expand_chunk)(bk_expander *expander, const bk_chunk *chunk) {
    if (!expander->base && !make_scratch(expander)) return false;
    return BK_FOR_WIDTH(expander->out.items.code_width, expand, expander, chunk);
}
