from libc.stdint cimport uint32_t

from basketry.libbasketry cimport *


cdef class Context:
    cdef bk_context *handle
    cdef readonly object reporter
    cdef object interruption
    cdef int check(self, bk_status status) except -1


cdef class Baskets:
    cdef bk_transactions *handle


cdef class Query:
    cdef bk_query value
    cdef tuple item_arrays


cdef class RuleQuery:
    cdef bk_rule_query value
    cdef object sides


# A bk_batch_fn. `receiver` is a tuple of the Context and a function that takes a copy of each batch.
cdef bk_bool pass_batch(void *receiver, const bk_itemsets *batch) noexcept with gil
