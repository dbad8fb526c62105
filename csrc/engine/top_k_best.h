/* The k best patterns so far, shared by all workers. */
#ifndef BK_ENGINE_TOP_K_BEST_H
#define BK_ENGINE_TOP_K_BEST_H

#include "base/pacer.h"

/* An itemset, or a rule. An itemset sorts before each of its rules. */
typedef struct bk_pattern {
    uint32_t count, n_items, n_consequent;
    uint32_t antecedent_count, consequent_count;
    uint32_t items[]; /* the whole itemset ascending, then the consequent ascending */
} bk_pattern;

enum { BK_PATTERN_HEADER = sizeof(bk_pattern) / sizeof(uint32_t), BK_PENDING_WORDS = 2048 };

/* One worker's offers since it last took the lock. Taking it for each makes two threads slower than one. */
typedef struct bk_pending {
    uint64_t n_words;
    uint32_t words[BK_PENDING_WORDS];
} bk_pending;

typedef struct bk_best_entry {
    uint64_t rank;     /* see bk_rank_of */
    uint64_t position; /* in `words` */
} bk_best_entry;

typedef struct bk_best {
    bk_context *context;
    uint64_t k;
    _Atomic uint64_t bar; /* the worst rank held, once there are k */

    _Alignas(64) pthread_mutex_t lock;
    bk_best_entry *entries; /* once there are k, a heap with the worst on top */
    uint64_t n_entries;
    uint32_t *words;
    uint64_t n_words, n_live_words;
    bk_pacer pacer;
} bk_best;

/* The work of reading one entry's pattern, which is seldom in cache. */
enum { BK_WORK_PER_ENTRY = 8 };

/* The start of the sort key: lower is better. */
static inline uint64_t bk_rank_of(uint32_t count, uint32_t n_items) { return (uint64_t)~count << 32 | n_items; }

void bk_best_init(bk_best *best, bk_context *context, uint64_t k);

/* The least count that can still enter: 0 until there are k. */
static inline uint32_t bk_best_least_count(const bk_best *best) {
    return ~(uint32_t)(atomic_load_explicit(&best->bar, memory_order_relaxed) >> 32);
}

static inline bool bk_best_may_admit(const bk_best *best, uint32_t count, uint32_t n_items) {
    return bk_rank_of(count, n_items) <= atomic_load_explicit(&best->bar, memory_order_relaxed);
}

/* Once either returns false it would do so for every pattern that sorts later. */
bool bk_best_admits(bk_best *best, const bk_pattern *pattern);
bool bk_best_offer(bk_best *best, bk_pending *pending, const bk_pattern *pattern);

/* Call it for each worker once all have stopped offering. */
void bk_best_take_pending(bk_best *best, bk_pending *pending);

/* Ends the offers: puts the best first and drops those below `min_count`. */
bool bk_best_sort(bk_best *best, uint32_t min_count);

static inline const bk_pattern *bk_best_at(const bk_best *best, uint64_t index) {
    return (const bk_pattern *)(best->words + best->entries[index].position);
}

#endif
