"""Counts frequent itemsets by size as they stream past, without the GIL and without storing them."""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from basketry.libbasketry cimport *

from basketry.embedding import capsule

cdef enum:
    MAX_SIZE = 32


cdef bk_bool count_batch(void *totals, const bk_itemsets *batch) noexcept nogil:
    cdef uint64_t row
    for row in range(batch.items.n_rows):
        (<uint64_t *>totals)[batch.items.offsets[row + 1] - batch.items.offsets[row]] += 1
    return True


def itemset_sizes(transactions, uint32_t min_count):
    """The number of frequent itemsets of each size up to MAX_SIZE."""
    owner = capsule(transactions)
    cdef const bk_transactions *baskets = <bk_transactions *>PyCapsule_GetPointer(owner, b"bk_transactions")

    cdef uint64_t totals[MAX_SIZE + 1]
    memset(totals, 0, sizeof(totals))
    cdef bk_query query
    memset(&query, 0, sizeof(query))
    query.min_count, query.max_size = min_count, MAX_SIZE

    cdef bk_context *context
    cdef bk_status status
    if bk_context_create(NULL, &context) != BK_OK:
        raise MemoryError
    try:
        with nogil:
            status = bk_stream_itemsets(context, baskets, &query, count_batch, totals)
        if status != BK_OK:
            raise RuntimeError(bk_context_message(context).decode())
    finally:
        bk_context_destroy(context)
    return {size: totals[size] for size in range(MAX_SIZE + 1) if totals[size]}
