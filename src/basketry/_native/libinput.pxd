# The input part of basketry.h for Cython. The header documents each name.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from basketry.libbasketry cimport bk_bool, bk_context, bk_status

cdef extern from "basketry.h" nogil:
    ctypedef bk_bool (*bk_shared_fn)(void *user, uint64_t task) noexcept nogil
    bk_status bk_share_work(bk_context *context, uint64_t n_tasks, double nanoseconds, bk_shared_fn task, void *user)

    ctypedef struct bk_text:
        const char *bytes
        uint32_t size, kind
    ctypedef void (*bk_fetch_fn)(void *user, uint64_t first, uint32_t count, bk_text *out) noexcept nogil
    bk_status bk_number_texts(bk_context *context, uint64_t n_texts, bk_fetch_fn fetch, void *user, int32_t *codes,
                              uint32_t *n_distinct)

    ctypedef struct bk_delimited:
        const char *bytes
        int descriptor
        uint64_t start, end
        char separator
        bk_bool keeps_padding
        const uint32_t *columns
        uint32_t n_columns
    ctypedef struct bk_cells:
        uint64_t n_rows, n_codes, texts_size, n_breaks
        uint32_t *widths
        int32_t *codes
        char *texts
        int64_t *breaks
        int64_t stray_row
    bk_status bk_split_cells(bk_context *context, const bk_delimited *text, bk_cells *out)
