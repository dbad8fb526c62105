/* One thread's scratch memory: mark on entry, bump, rewind on exit. Pieces are aligned to 64 bytes, and vector
 * code may read 64 bytes past them. Start from `(bk_arena){.context = context}`. */
#ifndef BK_BASE_ARENA_H
#define BK_BASE_ARENA_H

#include "base/memory.h"

typedef struct bk_arena_mark {
    struct bk_arena_page *page;
    char *next, *end;
} bk_arena_mark;

typedef struct bk_arena {
    bk_context *context;
    bk_arena_mark top;
    struct bk_arena_page *first;
} bk_arena;

void *bk_arena_take_new_page(bk_arena *arena, size_t bytes);

/* Gives the arena's memory back before the job ends. */
void bk_arena_free(bk_arena *arena);

/* NULL means that the job has failed. */
static inline void *bk_arena_take(bk_arena *arena, size_t bytes) {
    bytes = (bytes + 63) & ~(size_t)63;
    if (BK_UNLIKELY(bytes >= (uintptr_t)arena->top.end - (uintptr_t)arena->top.next))
        return bk_arena_take_new_page(arena, bytes);
    void *piece = arena->top.next;
    arena->top.next += bytes;
    return piece;
}

#define BK_TAKE(arena, type, count) ((type *)bk_arena_take(arena, (size_t)(count) * sizeof(type)))

static inline bk_arena_mark bk_arena_position(const bk_arena *arena) { return arena->top; }
static inline void bk_arena_rewind(bk_arena *arena, bk_arena_mark mark) { arena->top = mark; }

#endif
