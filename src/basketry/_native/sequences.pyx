"""Sequential patterns."""

from libc.stdint cimport int64_t, uint32_t, uint64_t

from basketry._native.buffers cimport take_array, take_lists, view_array
from basketry._native.core cimport Baskets, Context
from basketry.libbasketry cimport *

import numpy as np

cdef object INT64 = np.dtype(np.int64), UINT32 = np.dtype(np.uint32)


def basket_offsets(list sequences not None):
    array = np.empty(len(sequences) + 1, INT64)
    cdef int64_t *offsets = <int64_t *>view_array(array, INT64)
    cdef Py_ssize_t at
    offsets[0] = 0
    for at in range(len(sequences)):
        sequence = sequences[at]
        if type(sequence) is not list and type(sequence) is not tuple:
            return None
        offsets[at + 1] = offsets[at] + len(sequence)
    return array


def mine(Context context not None, Baskets baskets not None, offsets, min_count, kind, max_size, algorithm):
    if len(offsets) == 0:
        raise ValueError("there must be one offset more than there are sequences")
    cdef bk_sequences sequences = bk_sequences(baskets.handle, len(offsets) - 1, <int64_t *>view_array(offsets, INT64))
    # Anything past the limit on the data selects as the limit plus one does.
    cdef bk_sequence_query query = bk_sequence_query(
        min(min_count, BK_MAX_SEQUENCE_ENTRIES + 1),
        BK_MAXIMAL if kind == "maximal" else BK_FREQUENT,
        min(max_size or 0, BK_MAX_SEQUENCE_ENTRIES + 1),
        BK_SEQUENCES_APRIORIALL if algorithm == "aprioriall" else BK_SEQUENCES_AUTO,
    )
    item_counts = np.empty(bk_transactions_n_items(baskets.handle), UINT32)
    cdef uint32_t *counts = <uint32_t *>view_array(item_counts, UINT32)
    cdef bk_patterns patterns
    cdef bk_status status
    with nogil:
        status = bk_mine_sequences(context.handle, &sequences, &query, &patterns, counts)
    context.check(status)
    return (
        take_lists(&patterns.elements),
        take_array(patterns.offsets, patterns.n_patterns + 1, INT64),
        take_array(patterns.counts, patterns.n_patterns, INT64),
        item_counts,
    )
