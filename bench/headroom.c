/* What the machine can do at best: its clock, the intersection kernel on bitmaps in the first-level cache, and
 * writing fresh memory. bench/headroom.py builds this for the tier in use. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "kernels/bits.h"

enum { N_WORDS = 1024, N_ROUNDS = 200000, N_ADDITIONS = 400000000, FRESH_BYTES = 64 << 20 };

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Each addition waits for the one before, so it takes one cycle. */
static double cycles_per_second(void) {
    uint64_t sum = 1;
    double start = seconds();
#pragma GCC unroll 8
    for (int i = 0; i < N_ADDITIONS; i++) {
        sum += sum;
        __asm__ volatile("" : "+r"(sum));
    }
    return N_ADDITIONS / (seconds() - start);
}

static double words_per_second(void) {
    static uint64_t a[N_WORDS], b[N_WORDS];
    double start = seconds();
    for (int round = 0; round < N_ROUNDS; round++) {
        uint64_t count = bk_intersect(NULL, a, b, N_WORDS);
        __asm__ volatile("" : : "r"(count), "r"(a), "r"(b) : "memory");
    }
    return (double)N_WORDS * N_ROUNDS / (seconds() - start);
}

static void *fill_fresh_pages(void *unused) {
    char *pages = mmap(NULL, FRESH_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) exit(1);
#ifdef MADV_HUGEPAGE
    madvise(pages, FRESH_BYTES, MADV_HUGEPAGE);
#endif
    memset(pages, 1, FRESH_BYTES);
    __asm__ volatile("" : : "r"(pages) : "memory");
    return unused;
}

static double fresh_bytes_per_second(int n_threads) {
    pthread_t *threads = calloc((size_t)n_threads, sizeof *threads);
    double start = seconds();
    for (int i = 0; i < n_threads; i++)
        if (!threads || pthread_create(&threads[i], NULL, fill_fresh_pages, NULL)) exit(1);
    for (int i = 0; i < n_threads; i++) pthread_join(threads[i], NULL);
    free(threads);
    return (double)FRESH_BYTES * n_threads / (seconds() - start);
}

int main(int n_arguments, char **arguments) {
    double fresh = fresh_bytes_per_second(n_arguments > 1 ? atoi(arguments[1]) : 1);
    printf("%g %g %g\n", cycles_per_second(), words_per_second(), fresh);
    return 0;
}
