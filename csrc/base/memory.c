#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64,
    /* Faulting in one huge page is cheaper than faulting in this much of small ones. */
    MAP_FROM = 512 << 10,
    /* Asking the system for the default limit costs more than a small job does. */
    ALWAYS_FITS = 8 << 20,
};

typedef struct bk_block {
    _Alignas(ALIGNMENT) struct bk_block *previous;
    struct bk_block *next;
    size_t bytes; /* with this header and the spare end */
    bk_allocator allocator;
    bool kept;
} bk_block;

enum { OVERHEAD = sizeof(bk_block) + ALIGNMENT };

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

/* Sanitizers see only what comes from the C library. */
static bool is_mapped(size_t size) {
#if defined(__SANITIZE_ADDRESS__) || !defined(MADV_HUGEPAGE)
    (void)size;
    return false;
#else
    return size >= MAP_FROM;
#endif
}

/* A short last piece is cheaper in small pages. */
static size_t mapped_size(size_t size, size_t page) {
    size -= sizeof(bk_block);
    return round_up(size, size % BK_HUGE_PAGE < MAP_FROM / 2 ? page : BK_HUGE_PAGE);
}

/* The header ends a small page of its own, so each huge page is first touched by the worker that fills it. */
static void *system_allocate(void *user, size_t size) {
    (void)user;
    if (!is_mapped(size)) return aligned_alloc(ALIGNMENT, round_up(size, ALIGNMENT));
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size = mapped_size(size, page);
    char *mapped = mmap(NULL, size + BK_HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    size_t lead = round_up((uintptr_t)mapped + page, BK_HUGE_PAGE) - (uintptr_t)mapped;
    if (lead > page) munmap(mapped, lead - page);
    if (lead < BK_HUGE_PAGE) munmap(mapped + lead + size, BK_HUGE_PAGE - lead);
#ifdef MADV_HUGEPAGE
    madvise(mapped + lead, size, MADV_HUGEPAGE);
#endif
    return mapped + lead - sizeof(bk_block);
}

static void system_release(void *user, void *block, size_t size) {
    (void)user;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (is_mapped(size))
        munmap((char *)block + sizeof(bk_block) - page, page + mapped_size(size, page));
    else
        free(block);
}

bk_allocator bk_system_allocator(void) { return (bk_allocator){system_allocate, system_release, NULL}; }

static bk_block *header_of(void *block) { return (bk_block *)block - 1; }

/* The memory lock is held. */
static bool fits(bk_context *context, double bytes) {
    double needed = (double)context->memory_in_use + bytes;
    if (!context->memory_limit) {
        if (needed <= ALWAYS_FITS) return true;
        context->memory_limit = BK_MAX(bk_default_memory_limit(), ALWAYS_FITS);
    }
    return needed <= (double)context->memory_limit ||
           bk_fail(context, BK_TOO_LARGE, "this needs at least %.4g MB of memory and the limit is %.4g MB",
                   needed / 1e6, (double)context->memory_limit / 1e6);
}

bool bk_would_fit(bk_context *context, double bytes) {
    pthread_mutex_lock(&context->memory_lock);
    bool fitting = fits(context, bytes);
    pthread_mutex_unlock(&context->memory_lock);
    return fitting;
}

uint64_t bk_memory_in_use(bk_context *context) {
    pthread_mutex_lock(&context->memory_lock);
    uint64_t bytes = context->memory_in_use;
    pthread_mutex_unlock(&context->memory_lock);
    return bytes;
}

void *bk_alloc_unowned(bk_context *context, size_t bytes) {
    bk_allocator allocator = context->settings.allocator;
    bk_block *header = allocator.allocate(allocator.user, bytes + OVERHEAD);
    if (!header) {
        bk_fail(context, BK_NO_MEMORY, "could not allocate %zu bytes", bytes);
        return NULL;
    }
    *header = (bk_block){.bytes = bytes + OVERHEAD, .allocator = allocator};
    return header + 1;
}

void *bk_alloc(bk_context *context, uint64_t count, size_t size) {
    pthread_mutex_lock(&context->memory_lock);
    bool fitting = fits(context, (double)count * (double)size + OVERHEAD);
    if (fitting) context->memory_in_use += count * size + OVERHEAD;
    context->peak_memory = BK_MAX(context->peak_memory, context->memory_in_use);
    pthread_mutex_unlock(&context->memory_lock);
    void *block = fitting ? bk_alloc_unowned(context, count * size) : NULL;
    if (!block) return NULL;

    bk_block *header = header_of(block);
    pthread_mutex_lock(&context->memory_lock);
    header->next = context->blocks;
    if (header->next) header->next->previous = header;
    context->blocks = header;
    pthread_mutex_unlock(&context->memory_lock);
    return block;
}

void *bk_alloc_zeroed(bk_context *context, uint64_t count, size_t size) {
    void *block = bk_alloc(context, count, size);
    if (!block) return NULL;
    const bk_block *header = header_of(block);
    bool fresh_pages = header->allocator.allocate == system_allocate && is_mapped(header->bytes);
    return fresh_pages ? block : memset(block, 0, count * size);
}

void *bk_grow(bk_context *context, void *block, uint64_t count, size_t size) {
    size_t held = block ? header_of(block)->bytes - OVERHEAD : 0;
    if (block && count <= held / size) return block;
    void *grown = bk_alloc(context, BK_MAX(count, 2 * (held / size)), size);
    if (grown && block) {
        memcpy(grown, block, held);
        bk_free(context, block);
    }
    return grown;
}

void bk_free(bk_context *context, void *block) {
    if (!block) return;
    bk_block *header = header_of(block);
    pthread_mutex_lock(&context->memory_lock);
    *(header->previous ? &header->previous->next : &context->blocks) = header->next;
    if (header->next) header->next->previous = header->previous;
    context->memory_in_use -= header->bytes;
    pthread_mutex_unlock(&context->memory_lock);
    bk_release(block);
}

void bk_free_between(bk_context *context, void *first, void *last) {
    while (header_of(last)->next != header_of(first)) bk_free(context, header_of(last)->next + 1);
    bk_free(context, last);
    bk_free(context, first);
}

void bk_keep(void *block) {
    if (block) header_of(block)->kept = true;
}

void bk_release(void *array) {
    if (!array) return;
    bk_block *header = header_of(array);
    header->allocator.release(header->allocator.user, header, header->bytes);
}

void bk_settle_blocks(bk_context *context, bool succeeded) {
    for (bk_block *header = context->blocks, *next; header; header = next) {
        next = header->next;
        if (!succeeded || !header->kept) bk_release(header + 1);
    }
    context->blocks = NULL;
}
