"""Boolean matrices to rows of column numbers, and back."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from basketry._native.buffers cimport view_array, view_lists
from basketry.libbasketry cimport bk_lists

import numpy as np

cdef extern from *:
    int trailing_zeros "__builtin_ctzll"(uint64_t word)

ctypedef fused code_t:
    uint8_t
    uint16_t
    uint32_t

cdef object BOOL = np.dtype(np.bool_), INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)


cdef inline uint64_t true_bits(const uint8_t *cells, size_t n_cells) noexcept:
    """A bit for each of the first 64 cells. The multiplication gathers the top bits of eight bytes."""
    cdef uint64_t bits = 0, word, low = 0x7F7F7F7F7F7F7F7FULL
    cdef size_t at
    if n_cells < 64:
        for at in range(n_cells):
            bits |= <uint64_t>(cells[at] != 0) << at
        return bits
    for at in range(8):
        memcpy(&word, cells + 8 * at, 8)
        bits |= ((((word & low) + low) | word) & ~low) * 0x0002040810204081ULL >> 56 << 8 * at
    return bits


def true_cells(cells):
    """For each row, the columns that are true, as offsets and codes."""
    cdef bint by_column = cells.flags.f_contiguous
    lines = cells.T if by_column else np.ascontiguousarray(cells)
    cdef const uint8_t *data = <const uint8_t *>view_array(lines, BOOL)
    cdef size_t n_lines = len(lines), length = lines.shape[1], n_words = (length + 63) // 64, line, word, at
    # The bits are kept so that both passes see the same cells, even if another thread changes the matrix.
    bit_array, offset_array = np.empty(n_lines * n_words, np.uint64), np.zeros(len(cells) + 2, INT64)
    cdef uint64_t *words = <uint64_t *>view_array(bit_array, np.uint64)
    # Each row's cursor starts one place to the right of its offset and ends as the next offset.
    cdef int64_t *cursors = <int64_t *>view_array(offset_array, INT64) + 1
    cdef uint64_t bits
    for line in range(n_lines):
        for word in range(n_words):
            bits = words[line * n_words + word] = true_bits(data + line * length + 64 * word, length - 64 * word)
            while bits:
                cursors[1 + (64 * word + trailing_zeros(bits) if by_column else line)] += 1
                bits &= bits - 1
        PyErr_CheckSignals()
    code_array = np.empty(offset_array.cumsum(out=offset_array)[len(cells) + 1], INT32)
    cdef int32_t *codes = <int32_t *>view_array(code_array, INT32)
    for line in range(n_lines):
        for word in range(n_words):
            bits = words[line * n_words + word]
            while bits:
                at = 64 * word + trailing_zeros(bits)
                codes[cursors[at if by_column else line]] = line if by_column else at
                cursors[at if by_column else line] += 1
                bits &= bits - 1
        PyErr_CheckSignals()
    return offset_array[: len(cells) + 1], code_array


cdef void set_as(
    const code_t *codes, const int64_t *offsets, size_t n_rows, const uint32_t *columns, uint8_t *cells, size_t width
) noexcept nogil:
    cdef size_t row
    cdef int64_t at
    for row in range(n_rows):
        for at in range(offsets[row], offsets[row + 1]):
            cells[row * width + columns[codes[at]]] = True


def set_cells(cells, offsets, codes, column_of_code):
    """Make true the column of each code in each row. It releases the GIL, so threads can share a matrix."""
    cdef bk_lists rows = view_lists(offsets, codes)
    cdef const uint32_t *columns = <const uint32_t *>view_array(column_of_code, np.uint32)
    cdef uint8_t *data = <uint8_t *>view_array(cells, BOOL)
    cdef size_t width = cells.shape[1]
    if len(cells) != rows.n_rows:
        raise ValueError("the matrix needs one row for each list")
    with nogil:
        if rows.code_width == 1:
            set_as(<const uint8_t *>rows.codes, rows.offsets, rows.n_rows, columns, data, width)
        elif rows.code_width == 2:
            set_as(<const uint16_t *>rows.codes, rows.offsets, rows.n_rows, columns, data, width)
        else:
            set_as(<const uint32_t *>rows.codes, rows.offsets, rows.n_rows, columns, data, width)
