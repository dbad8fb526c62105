"""Rules from baskets or from itemsets, and counts of given itemsets."""

from libc.stdint cimport int64_t, uint32_t

from basketry._native.buffers cimport take_rules, view_array, view_lists
from basketry._native.core cimport Baskets, Context, Query, RuleQuery
from basketry.libbasketry cimport *

import numpy as np

from basketry.errors import InputError


class MissingCounts(InputError):
    """Some rule needs a count that only the transactions can give."""


cdef check_sides(RuleQuery rule_query, size_t n_items):
    if rule_query.sides is not None and len(rule_query.sides) != n_items:
        raise ValueError("sides needs one byte for every item")


def mine(Context context not None, Baskets baskets not None, Query query not None, RuleQuery rule_query not None):
    cdef bk_rules rules
    cdef bk_status status
    cdef bk_query itemsets = query.value
    itemsets.short_offsets = True
    check_sides(rule_query, bk_transactions_n_items(baskets.handle))
    with nogil:
        status = bk_mine_rules(context.handle, baskets.handle, &itemsets, &rule_query.value, &rules)
    context.check(status)
    return take_rules(&rules)


def split(
    Context context not None, offsets, codes, counts, item_counts, uint32_t n_transactions, Baskets baskets,
    RuleQuery rule_query not None, Query answered=None,
):
    """The rules of any itemsets. Subsets that are not among them are counted in `baskets`.

    If the itemsets are exactly the answer to a query, passing it as `answered` saves checking and counting.
    """
    item_counts = np.ascontiguousarray(item_counts, np.uint32)
    cdef bk_itemsets itemsets = bk_itemsets(view_lists(offsets, codes), <int64_t *>view_array(counts, np.int64), NULL)
    cdef bk_origin origin = bk_origin(
        n_transactions, len(item_counts), <const uint32_t *>view_array(item_counts, np.uint32), NULL, NULL
    )
    if baskets is not None:
        origin.transactions = baskets.handle
    if answered is not None:
        origin.query = &answered.value
    if len(counts) != itemsets.items.n_rows:
        raise ValueError("each itemset needs one count")
    check_sides(rule_query, origin.n_items)
    cdef bk_rules rules
    cdef bk_status status
    cdef bk_bool lacked_count
    with nogil:
        status = bk_split_itemsets(context.handle, &itemsets, &origin, &rule_query.value, &rules, &lacked_count)
    if status == BK_INVALID and lacked_count:
        raise MissingCounts(
            "These rules need the counts of itemsets that are not in this table. "
            "Pass the transactions that it was mined from: .rules(data=...)."
        )
    context.check(status)
    return take_rules(&rules)


def count_given(Context context not None, Baskets baskets not None, offsets, codes):
    """How many baskets hold each itemset. It is quickest when neighbouring rows share items."""
    cdef bk_lists itemsets = view_lists(offsets, codes)
    counts = np.empty(itemsets.n_rows, np.int64)
    cdef int64_t *out = <int64_t *>view_array(counts, np.int64)
    cdef bk_status status
    with nogil:
        status = bk_count_given(context.handle, baskets.handle, &itemsets, out)
    context.check(status)
    return counts
