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


# Each `take_` function makes read-only arrays that own the library's blocks.
cdef object take_array(void *block, size_t length, object dtype)
cdef tuple take_lists(bk_lists *lists)
cdef tuple take_itemsets(bk_itemsets *itemsets)
cdef tuple take_rules(bk_rules *rules)
cdef object take_tally(bk_tally *tally)

# A bk_batch_fn. `receiver` is a tuple of the Context and a function that takes a copy of each batch.
cdef bk_bool pass_batch(void *receiver, const bk_itemsets *batch) noexcept with gil

# The caller keeps the arrays alive while it uses a view.
cdef void *view_array(object array, object dtype) except? NULL
cdef bk_lists view_lists(object offsets, object codes) except *
