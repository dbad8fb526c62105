/* Part of basketry.h: status codes, settings, cancellation, memory and statistics. */

typedef enum bk_status {
    BK_OK,
    BK_INVALID,   /* an argument breaks this header's rules or a stated limit */
    BK_NO_MEMORY, /* the allocator failed */
    BK_TOO_LARGE, /* the job would pass the memory limit */
    BK_CANCELLED,
} bk_status;

typedef enum bk_simd { BK_SIMD_BEST, BK_SIMD_PORTABLE, BK_SIMD_AVX2, BK_SIMD_AVX512, BK_SIMD_NEON } bk_simd;

/* Forcing a strategy lets small tests reach the paths that large data takes. It may change row order. */
typedef enum bk_strategy {
    BK_STRATEGY_AUTO,
    BK_STRATEGY_LISTS,
    BK_STRATEGY_BITMAPS,
    BK_STRATEGY_COMPACT,
    BK_STRATEGY_MERGED,
    BK_STRATEGY_TABLES,
} bk_strategy;

/* Both functions may be called from several threads at once. Blocks must be aligned to 64 bytes.
 * `allocate` may return NULL. Results outlive their context, so the allocator must last until all are released. */
typedef struct bk_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *block, size_t size);
    void *user;
} bk_allocator;

/* Called on the calling thread about every 50 ms of a job. Return false to cancel it.
 * No callback may start a job on the same context, or leave by longjmp or an exception. */
typedef bool (*bk_progress_fn)(void *user, const char *phase, double fraction);

/* Zero in any field selects its default. */
typedef struct bk_settings {
    uint32_t threads;      /* default: bk_default_threads() */
    uint64_t memory_limit; /* bytes per job, its result included; default: bk_default_memory_limit() */
    bk_allocator allocator;
    bk_progress_fn progress;
    void *progress_user;
    bk_simd simd;
    bk_strategy strategy;
    bool always_split; /* use every thread and the smallest chunks however small the job is */
} bk_settings;

/* Runs one job at a time: each function that takes a context is a job. Use one context per thread. */
typedef struct bk_context bk_context;

/* `settings` may be NULL. BK_INVALID means an unknown strategy, half an allocator, or an instruction set that
 * this CPU lacks. Every `destroy` function allows NULL. */
BK_API bk_status bk_context_create(const bk_settings *settings, bk_context **out);
BK_API void bk_context_destroy(bk_context *context);

/* Why the last job failed. The text belongs to the context and lasts until its next job. */
BK_API const char *bk_context_message(const bk_context *context);

/* Stops the running job, or else the next one. Safe from any thread and from a signal handler. */
BK_API void bk_context_cancel(bk_context *context);

typedef enum bk_stat_kind {
    BK_STAT_SECONDS, /* time in the phase `name`; entries of one name add up */
    BK_STAT_TOTAL,   /* entries of one name add up */
    BK_STAT_SERIES,  /* entries of one name form a list, such as one value per level */
} bk_stat_kind;

typedef struct bk_stat {
    const char *name;
    bk_stat_kind kind;
    double value;
} bk_stat;

/* What all jobs of this context did so far. The array lasts until the context's next job. */
BK_API const bk_stat *bk_context_stats(const bk_context *context, size_t *n_stats);
BK_API uint64_t bk_context_peak_memory(const bk_context *context);

/* Frees one array of a result. It needs no context, and NULL is allowed. */
BK_API void bk_release(void *array);

/* The CPUs that this process may use. */
BK_API uint32_t bk_default_threads(void);
/* Half the least of available memory, cgroup headroom and address-space headroom. */
BK_API uint64_t bk_default_memory_limit(void);

BK_API bool bk_simd_supported(bk_simd simd);
BK_API bk_simd bk_simd_best(void);
