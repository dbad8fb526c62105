"""Measures that are worth computing natively."""

from libc.stdint cimport int64_t, uint32_t, uint64_t

from basketry._native.buffers cimport take_array, view_array
from basketry._native.core cimport Context
from basketry.libbasketry cimport *

import numpy as np

cdef object INT64 = np.dtype(np.int64), UINT32 = np.dtype(np.uint32), FLOAT64 = np.dtype(np.float64)


cdef bk_rule_counts view_counts(uint32_t n, count, antecedent_count, consequent_count) except *:
    if antecedent_count is not None and not len(count) == len(antecedent_count) == len(consequent_count):
        raise ValueError("the columns of counts differ in length")
    return bk_rule_counts(
        len(count),
        n,
        <const int64_t *>view_array(count, INT64),
        <const uint32_t *>view_array(antecedent_count, UINT32),
        <const uint32_t *>view_array(consequent_count, UINT32),
    )


def ratios(Context context not None, n, count, antecedent_count=None, consequent_count=None):
    """Supports and, given the side counts, confidences and lifts."""
    cdef bk_rule_counts rules = view_counts(n, count, antecedent_count, consequent_count)
    cdef size_t n_measures = 3 if rules.antecedent_counts else 1
    cdef double *values
    cdef bk_status status
    with nogil:
        status = bk_measure_ratios(context.handle, &rules, &values)
    context.check(status)
    block = take_array(values, n_measures * rules.n_rows, FLOAT64)
    if n_measures == 1:
        return (block,)
    return block[: rules.n_rows], block[rules.n_rows : 2 * rules.n_rows], block[2 * rules.n_rows :]


def log_fisher(Context context not None, n, count, antecedent_count not None, consequent_count not None):
    cdef bk_rule_counts rules = view_counts(n, count, antecedent_count, consequent_count)
    cdef double *values
    cdef bk_status status
    with nogil:
        status = bk_measure_log_fisher(context.handle, &rules, &values)
    context.check(status)
    return take_array(values, rules.n_rows, FLOAT64)
