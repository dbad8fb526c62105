"""The k best itemsets or rules, best first: found by a search, or `among` given itemsets."""

from libc.stdint cimport int64_t, uint32_t, uint64_t

from basketry._native.buffers cimport take_itemsets, take_rules, view_array, view_lists
from basketry._native.core cimport Baskets, Context, Query, RuleQuery
from basketry.libbasketry cimport *

import numpy as np


cdef bk_top_query top_query(object k, tuple among, bk_itemsets *view, bint prompt) except *:
    if among is None:
        return bk_top_query(min(k, 2**62), NULL, prompt)
    offsets, codes, counts = among
    view.items = view_lists(offsets, codes)
    view.counts = <int64_t *>view_array(counts, np.int64)
    if <uint64_t>len(counts) != view.items.n_rows:
        raise ValueError("each itemset needs one count")
    return bk_top_query(min(k, 2**62), view, prompt)


def itemsets(Context context not None, Baskets baskets not None, Query query not None, k, tuple among=None):
    cdef bk_itemsets given, found
    cdef bk_top_query top = top_query(k, among, &given, False)
    cdef bk_status status
    with nogil:
        status = bk_top_itemsets(context.handle, baskets.handle, &query.value, &top, &found)
    context.check(status)
    return take_itemsets(&found)


def rules(
    Context context not None, Baskets baskets not None, Query query not None, RuleQuery rule_query not None, k,
    tuple among=None, bint prompt=False,
):
    """The rules, and the floor that they are exact for: the query's, unless `prompt` ended the descent."""
    cdef bk_itemsets given
    cdef bk_top_query top = top_query(k, among, &given, prompt)
    cdef bk_rules found
    cdef uint32_t floor
    cdef bk_status status
    with nogil:
        status = bk_top_rules(context.handle, baskets.handle, &query.value, &rule_query.value, &top, &found, &floor)
    context.check(status)
    return take_rules(&found), floor
