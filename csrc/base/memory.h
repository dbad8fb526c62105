/* Blocks owned by the job and charged to its memory limit. Any thread may allocate and free.
 * Each block is aligned to 64 bytes and has 64 spare bytes at its end, so vector code may overrun it. */
#ifndef BK_BASE_MEMORY_H
#define BK_BASE_MEMORY_H

#include "base/context.h"

enum { BK_HUGE_PAGE = 2 << 20 };

/* NULL means that the job has failed. The product of the sizes may overflow. */
void *bk_alloc(bk_context *context, uint64_t count, size_t size);
void *bk_alloc_zeroed(bk_context *context, uint64_t count, size_t size);

#define BK_NEW(context, type, count) ((type *)bk_alloc(context, count, sizeof(type)))
#define BK_NEW_ZEROED(context, type, count) ((type *)bk_alloc_zeroed(context, count, sizeof(type)))

/* Returns `block` (which may be NULL) or a larger copy, with room for `count` elements. Growth is geometric. */
void *bk_grow(bk_context *context, void *block, uint64_t count, size_t size);

/* Frees a block before the job ends. NULL is allowed. */
void bk_free(bk_context *context, void *block);

/* Frees two blocks and every block made between them. No other thread may be allocating. */
void bk_free_between(bk_context *context, void *first, void *last);

/* If the job succeeds, `block` outlives it and is the caller's to bk_release. */
void bk_keep(void *block);

/* Fails the job unless `bytes` more would fit the limit, so that a result is refused before it is built. */
bool bk_would_fit(bk_context *context, double bytes);

uint64_t bk_memory_in_use(bk_context *context);

/* For the context itself. */
void *bk_alloc_unowned(bk_context *context, size_t bytes);
void bk_settle_blocks(bk_context *context, bool succeeded);
bk_allocator bk_system_allocator(void);

#endif
