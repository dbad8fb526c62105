"""The tuned search. Itemsets come back as offsets, codes and counts."""

from basketry._native.buffers cimport take_itemsets, take_tally
from basketry._native.core cimport Baskets, Context, Query, pass_batch
from basketry.libbasketry cimport *


def mine(Context context not None, Baskets baskets not None, Query query not None):
    """The offsets have 32 bits if they fit."""
    cdef bk_itemsets itemsets
    cdef bk_status status
    cdef bk_query wanted = query.value
    wanted.short_offsets = True
    with nogil:
        status = bk_mine_itemsets(context.handle, baskets.handle, &wanted, &itemsets)
    context.check(status)
    return take_itemsets(&itemsets)


def count(Context context not None, Baskets baskets not None, Query query not None):
    cdef bk_tally tally
    cdef bk_status status
    with nogil:
        status = bk_count_itemsets(context.handle, baskets.handle, &query.value, &tally)
    context.check(status)
    return take_tally(&tally)


def stream(Context context not None, Baskets baskets not None, Query query not None, receive):
    """Call `receive` with each batch, in order, on any of the job's threads."""
    cdef bk_status status
    cdef tuple receiver = (context, receive)
    with nogil:
        status = bk_stream_itemsets(context.handle, baskets.handle, &query.value, pass_batch, <void *>receiver)
    context.check(status)
