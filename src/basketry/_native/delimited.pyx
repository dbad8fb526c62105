"""Delimited text to codes."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from basketry._native.buffers cimport take_array, view_array
from basketry._native.core cimport Context
from basketry._native.libinput cimport bk_cells, bk_delimited, bk_split_cells
from basketry.libbasketry cimport bk_status

import numpy as np


def split_cells(
    Context context not None, source, uint64_t start, uint64_t end, uint8_t separator, columns=None, bint padding=False
):
    cdef bk_delimited text = bk_delimited(NULL, -1, start, end, <char>separator, padding, NULL, 0)
    cdef bk_cells cells
    cdef bk_status status
    if isinstance(source, bytes):
        text.bytes, text.end = <bytes>source, min(end, <uint64_t>len(source))
    else:
        text.descriptor = source
    if columns is not None:
        columns = np.array(columns, np.uint32)
        text.columns, text.n_columns = <const uint32_t *>view_array(columns, np.uint32), len(columns)
    with nogil:
        status = bk_split_cells(context.handle, &text, &cells)
    context.check(status)
    return (
        take_array(cells.widths, cells.n_rows, np.int32),
        take_array(cells.codes, cells.n_codes, np.int32),
        take_array(cells.breaks, cells.n_breaks, np.int64),
        take_array(cells.texts, cells.texts_size, np.uint8).tobytes(),
        cells.stray_row,
    )
