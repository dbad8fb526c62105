#include "base/arena.h"

enum { FIRST_PAGE = 7 << 10, LARGEST_SMALL_PAGE = 448 << 10, LARGEST_PAGE = 8 << 20, ROOM_FOR_HEADERS = 256 };

typedef struct bk_arena_page {
    _Alignas(64) struct bk_arena_page *next;
    size_t capacity;
} bk_arena_page;

static void free_pages(bk_context *context, bk_arena_page **link) {
    for (bk_arena_page *page = *link, *next; page; page = next) {
        next = page->next;
        bk_free(context, page);
    }
    *link = NULL;
}

static size_t usual_page_size(const bk_arena *arena) {
    if (!arena->top.page) return FIRST_PAGE;
    size_t size = BK_MIN(4 * (arena->top.page->capacity + ROOM_FOR_HEADERS), LARGEST_PAGE);
    /* Anything between would take a whole huge page and use part of it. A small job puts that off for longest, since
     * one huge page can cost as much as all its work. */
    if (size > LARGEST_SMALL_PAGE / (bk_memory_in_use(arena->context) < BK_HUGE_PAGE ? 1 : 4))
        size = BK_MAX(size, BK_HUGE_PAGE);
    /* Spare room must not use up a small limit. */
    uint64_t limit = arena->context->settings.memory_limit;
    return limit ? BK_MAX(BK_MIN(size, limit / 32), FIRST_PAGE) : size;
}

void *bk_arena_take_new_page(bk_arena *arena, size_t bytes) {
    bk_arena_page *current = arena->top.page;
    bk_arena_page **link = current ? &current->next : &arena->first;
    if (!*link || (*link)->capacity < bytes) {
        size_t outgrown = *link ? (*link)->capacity : 0;
        free_pages(arena->context, link);
        size_t capacity = BK_MAX(usual_page_size(arena) - ROOM_FOR_HEADERS, bytes + outgrown / 2);
        if (!(*link = bk_alloc(arena->context, 1, sizeof(bk_arena_page) + capacity))) return NULL;
        **link = (bk_arena_page){.capacity = capacity};
    }
    char *piece = (char *)(*link + 1);
    arena->top = (bk_arena_mark){*link, piece + bytes, piece + (*link)->capacity};
    return piece;
}

void bk_arena_free(bk_arena *arena) {
    free_pages(arena->context, &arena->first);
    arena->top = (bk_arena_mark){0};
}
