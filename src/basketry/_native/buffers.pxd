from basketry.libbasketry cimport *

# Each `take_` function makes read-only arrays that own the library's blocks.
cdef object take_array(void *block, size_t length, object dtype)
cdef tuple take_lists(bk_lists *lists)
cdef tuple take_itemsets(bk_itemsets *itemsets)
cdef tuple take_rules(bk_rules *rules)
cdef object take_tally(bk_tally *tally)

# Read-only arrays over memory that belongs to `owner`, which they keep alive.
cdef object wrap_array(const void *block, size_t length, object dtype, object owner)
cdef tuple wrap_lists(const bk_lists *lists, object owner)

cdef tuple copy_itemsets(const bk_itemsets *itemsets)

# The caller keeps the arrays alive while it uses a view.
cdef void *view_array(object array, object dtype) except? NULL
cdef bk_lists view_lists(object offsets, object codes) except *
