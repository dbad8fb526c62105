"""Which rules to keep. Each side is a pair of offsets and codes, and the answer is a mask over the rules."""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from basketry._native.buffers cimport view_array, view_lists
from basketry._native.core cimport Context
from basketry.libbasketry cimport *

import numpy as np


cdef void *view_column(object column, object dtype, size_t n_rules) except? NULL:
    if len(column) != n_rules:
        raise ValueError(f"a column has {len(column)} values for {n_rules} rules")
    return view_array(column, dtype)


def non_redundant(Context context not None, antecedents, consequents, counts, antecedent_counts, double min_improvement):
    cdef bk_rules rules
    rules.antecedents = view_lists(antecedents[0], antecedents[1])
    rules.consequents = view_lists(consequents[0], consequents[1])
    cdef size_t n_rules = rules.antecedents.n_rows
    rules.counts = <int64_t *>view_column(counts, np.int64, n_rules)
    rules.antecedent_counts = <uint32_t *>view_column(antecedent_counts, np.uint32, n_rules)
    rules.consequent_counts = NULL
    kept = np.empty(n_rules, np.bool_)
    cdef uint8_t *out = <uint8_t *>view_array(kept, np.bool_)
    cdef bk_status status
    with nogil:
        status = bk_select_non_redundant(context.handle, &rules, min_improvement, out)
    context.check(status)
    return kept


def best_per_itemset(Context context not None, antecedents, consequents, scores):
    cdef bk_lists left = view_lists(antecedents[0], antecedents[1]), right = view_lists(consequents[0], consequents[1])
    cdef const double *values = <const double *>view_column(scores, np.float64, left.n_rows)
    kept = np.empty(left.n_rows, np.bool_)
    cdef uint8_t *out = <uint8_t *>view_array(kept, np.bool_)
    cdef bk_status status
    with nogil:
        status = bk_select_best_per_itemset(context.handle, &left, &right, values, out)
    context.check(status)
    return kept
