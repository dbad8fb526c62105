#include "engine/top_k_best.h"

#include <string.h>

#include "base/memory.h"

enum { SPARE_WORDS = 4096 };

void bk_best_init(bk_best *best, bk_context *context, uint64_t k) {
    *best = (bk_best){.context = context,
                      .k = k,
                      .bar = UINT64_MAX,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .pacer = {.context = context}};
}

static uint64_t words_of(const bk_pattern *pattern) {
    return (uint64_t)BK_PATTERN_HEADER + pattern->n_items + pattern->n_consequent;
}

/* For patterns of equal rank. */
static bool wins_tie(const bk_pattern *a, const bk_pattern *b) {
    uint32_t i = 0;
    for (; i < a->n_items; i++)
        if (a->items[i] != b->items[i]) return a->items[i] < b->items[i];
    if (a->n_consequent != b->n_consequent) return a->n_consequent < b->n_consequent;
    for (; i < a->n_items + a->n_consequent; i++)
        if (a->items[i] != b->items[i]) return a->items[i] < b->items[i];
    return false;
}

static bool precedes(const bk_best *best, bk_best_entry a, bk_best_entry b) {
    if (a.rank != b.rank) return a.rank < b.rank;
    return wins_tie((const bk_pattern *)(best->words + a.position), (const bk_pattern *)(best->words + b.position));
}

/* Puts `entry` in the hole at `top`. It seldom belongs high up, so the hole sinks to a leaf and rises again. */
static void sift(bk_best *best, uint64_t top, bk_best_entry entry) {
    bk_best_entry *heap = best->entries;
    uint64_t hole = top, n = best->n_entries;
    for (uint64_t child; (child = 2 * hole + 1) < n; hole = child) {
        child += child + 1 < n && precedes(best, heap[child], heap[child + 1]);
        heap[hole] = heap[child];
    }
    for (; hole > top && precedes(best, heap[(hole - 1) / 2], entry); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = entry;
}

static bool make_heap(bk_best *best) {
    for (uint64_t top = best->n_entries / 2; top > 0 && bk_pace(&best->pacer, BK_WORK_PER_ENTRY); top--)
        sift(best, top - 1, best->entries[top - 1]);
    return bk_running(best->context);
}

static bool drop_dead_words(bk_best *best) {
    uint32_t *words = BK_NEW(best->context, uint32_t, 3 * best->n_live_words + SPARE_WORDS);
    if (!words) return false;
    best->n_words = 0;
    for (uint64_t i = 0; i < best->n_entries; i++) {
        if (!bk_pace(&best->pacer, BK_WORK_PER_ENTRY)) return false;
        const bk_pattern *pattern = bk_best_at(best, i);
        memcpy(words + best->n_words, pattern, words_of(pattern) * sizeof *words);
        best->entries[i].position = best->n_words;
        best->n_words += words_of(pattern);
    }
    bk_free(best->context, best->words);
    best->words = words;
    return true;
}

/* The lock is held. After a failure the entries are not fit to read. */
static bool beats_worst(const bk_best *best, const bk_pattern *pattern) {
    if (!bk_running(best->context)) return false;
    if (best->n_entries < best->k) return true;
    uint64_t rank = bk_rank_of(pattern->count, pattern->n_items), worst = best->entries[0].rank;
    return rank != worst ? rank < worst : wins_tie(pattern, bk_best_at(best, 0));
}

static bool insert(bk_best *best, const bk_pattern *pattern) {
    if (best->n_words > 2 * best->n_live_words + SPARE_WORDS && !drop_dead_words(best)) return false;
    uint64_t n_words = words_of(pattern);
    best->words = bk_grow(best->context, best->words, best->n_words + n_words, sizeof *best->words);
    if (!best->words) return false;
    memcpy(best->words + best->n_words, pattern, n_words * sizeof *best->words);
    bk_best_entry entry = {bk_rank_of(pattern->count, pattern->n_items), best->n_words};
    best->n_words += n_words;
    best->n_live_words += n_words;

    if (best->n_entries == best->k) {
        best->n_live_words -= words_of(bk_best_at(best, 0));
        sift(best, 0, entry);
    } else {
        best->entries = bk_grow(best->context, best->entries, best->n_entries + 1, sizeof entry);
        if (!best->entries) return false;
        best->entries[best->n_entries++] = entry;
        if (best->n_entries < best->k) return true;
        if (!make_heap(best)) return false;
    }
    if (best->entries[0].rank != atomic_load_explicit(&best->bar, memory_order_relaxed))
        atomic_store_explicit(&best->bar, best->entries[0].rank, memory_order_relaxed);
    return true;
}

bool bk_best_admits(bk_best *best, const bk_pattern *pattern) {
    uint64_t rank = bk_rank_of(pattern->count, pattern->n_items);
    uint64_t bar = atomic_load_explicit(&best->bar, memory_order_relaxed);
    if (rank != bar) return rank < bar;
    pthread_mutex_lock(&best->lock);
    bool admitted = beats_worst(best, pattern);
    pthread_mutex_unlock(&best->lock);
    return admitted;
}

void bk_best_take_pending(bk_best *best, bk_pending *pending) {
    for (uint64_t at = 0; at < pending->n_words;) {
        const bk_pattern *pattern = (const bk_pattern *)(pending->words + at);
        if (beats_worst(best, pattern)) insert(best, pattern);
        at += words_of(pattern);
    }
    pending->n_words = 0;
}

bool bk_best_offer(bk_best *best, bk_pending *pending, const bk_pattern *pattern) {
    uint64_t rank = bk_rank_of(pattern->count, pattern->n_items), n_words = words_of(pattern);
    uint64_t bar = atomic_load_explicit(&best->bar, memory_order_relaxed);
    if (rank > bar) return false;
    /* Pending patterns do not raise the bar, so only a small share of k may wait. */
    if (rank < bar && pending->n_words + n_words <= BK_MIN(best->k, BK_PENDING_WORDS)) {
        memcpy(pending->words + pending->n_words, pattern, n_words * sizeof *pending->words);
        pending->n_words += n_words;
        return true;
    }
    pthread_mutex_lock(&best->lock);
    bk_best_take_pending(best, pending);
    bool admitted = beats_worst(best, pattern) && insert(best, pattern);
    pthread_mutex_unlock(&best->lock);
    return admitted;
}

/* Merges neighbouring sorted runs of `run` entries. */
static bool merge_runs(bk_best *best, uint64_t run, bk_best_entry *out) {
    const bk_best_entry *in = best->entries;
    for (uint64_t at = 0, n = best->n_entries; at < n;) {
        uint64_t left = at, middle = BK_MIN(at + run, n), right = middle, end = BK_MIN(middle + run, n);
        for (; at < end; at++) {
            if (!bk_pace(&best->pacer, BK_WORK_PER_ENTRY)) return false;
            bool from_right = left == middle || (right < end && precedes(best, in[right], in[left]));
            out[at] = in[from_right ? right++ : left++];
        }
    }
    return true;
}

bool bk_best_sort(bk_best *best, uint32_t min_count) {
    bk_best_entry *spare = BK_NEW(best->context, bk_best_entry, best->n_entries);
    if (!spare) return false;
    for (uint64_t run = 1; run < best->n_entries; run *= 2) {
        if (!merge_runs(best, run, spare)) return false;
        bk_best_entry *merged = spare;
        spare = best->entries;
        best->entries = merged;
    }
    bk_free(best->context, spare);
    while (best->n_entries && bk_best_at(best, best->n_entries - 1)->count < min_count) best->n_entries--;
    return true;
}
