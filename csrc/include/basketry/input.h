/* Part of basketry.h: from text to codes. The Python package reads data with it; mining needs none of it. */

/* Calls `task` once with each number below `n_tasks`, on as many threads as `nanoseconds` of work in all pay for.
 * A task that returns false ends the job with BK_CANCELLED. */
typedef bool (*bk_shared_fn)(void *user, uint64_t task);
BK_API bk_status bk_share_work(bk_context *context, uint64_t n_tasks, double nanoseconds, bk_shared_fn task,
                               void *user);

/* Two texts are equal if their bytes and their kinds are. */
typedef struct bk_text {
    const char *bytes;
    uint32_t size, kind;
} bk_text;

/* Gives each of `n_texts` texts a code, counting from 0 as they first appear. `fetch` supplies a few at a time,
 * and may be called from several threads at once. */
typedef void (*bk_fetch_fn)(void *user, uint64_t first, uint32_t count, bk_text *out);
BK_API bk_status bk_number_texts(bk_context *context, uint64_t n_texts, bk_fetch_fn fetch, void *user, int32_t *codes,
                                 uint32_t *n_distinct);

/* Delimited text, in an encoding that leaves ASCII as it is. Lines end in LF, CR or both. A cell loses its leading
 * spaces and may then be quoted, with "" for a quote. */
typedef struct bk_delimited {
    const char *bytes; /* or NULL, to read from `descriptor` */
    int descriptor;
    uint64_t start, end;
    char separator;
    bool keeps_padding;      /* whether empty cells at the end of a row count in its width */
    const uint32_t *columns; /* the distinct positions to keep, or NULL for all */
    uint32_t n_columns;
} bk_delimited;

/* Each array is the caller's to bk_release. */
typedef struct bk_cells {
    uint64_t n_rows, n_codes, texts_size, n_breaks;
    uint32_t *widths;  /* each row's number of cells, kept or not */
    int32_t *codes;    /* row by row, as many as its width or as `n_columns`; -1 is an empty cell */
    char *texts;       /* the distinct cells in the order of their codes, each followed by a zero byte */
    int64_t *breaks;   /* the row of each line break within quotes */
    int64_t stray_row; /* the first row with a quote that is never closed, or that swallows lines; else -1 */
} bk_cells;

BK_API bk_status bk_split_cells(bk_context *context, const bk_delimited *text, bk_cells *out);
