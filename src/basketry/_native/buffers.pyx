"""Arrays that cross the boundary: the library's blocks as NumPy arrays, and the reverse."""

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef object INT32 = np.dtype(np.int32)
cdef object INT64 = np.dtype(np.int64), UINT32 = np.dtype(np.uint32), DTYPE = np.dtype, frombuffer = np.frombuffer
cdef dict CODE_TYPES = {1: np.dtype(np.uint8), 2: np.dtype(np.uint16), 4: UINT32}


@cython.no_gc_clear
cdef class Memory:
    """Read-only bytes that belong to `owner`, or else are a block of the library's that this object frees."""

    cdef void *block
    cdef size_t size
    cdef object owner

    def __getbuffer__(self, Py_buffer *view, int flags):
        PyBuffer_FillInfo(view, self, self.block, self.size, True, flags)

    def __dealloc__(self):
        if self.owner is None:
            bk_release(self.block)


cdef object wrap_array(const void *block, size_t length, object dtype, object owner):
    cdef Memory memory = Memory.__new__(Memory)
    memory.block, memory.owner = <void *>block, owner
    memory.size = length * <size_t>dtype.itemsize
    return frombuffer(memory, dtype)


cdef object take_array(void *block, size_t length, object dtype):
    return wrap_array(block, length, dtype if isinstance(dtype, DTYPE) else np.dtype(dtype), None)


cdef tuple wrap_lists(const bk_lists *lists, object owner):
    return (
        wrap_array(lists.offsets, lists.n_rows + 1, INT64, owner),
        wrap_array(lists.codes, lists.offsets[lists.n_rows], CODE_TYPES[lists.code_width], owner),
    )


cdef tuple take_lists(bk_lists *lists):
    return wrap_lists(lists, None)


cdef tuple wrap_result_lists(const bk_lists *lists, const int32_t *short_offsets, object owner):
    if not short_offsets:
        return wrap_lists(lists, owner)
    return (
        wrap_array(short_offsets, lists.n_rows + 1, INT32, owner),
        wrap_array(lists.codes, short_offsets[lists.n_rows], CODE_TYPES[lists.code_width], owner),
    )


cdef tuple take_itemsets(bk_itemsets *itemsets):
    return (
        *wrap_result_lists(&itemsets.items, itemsets.short_offsets, None),
        wrap_array(itemsets.counts, itemsets.items.n_rows, INT64, None),
    )


cdef tuple copy_itemsets(const bk_itemsets *itemsets):
    views = (*wrap_lists(&itemsets.items, True), wrap_array(itemsets.counts, itemsets.items.n_rows, INT64, True))
    return tuple([np.frombuffer(view.tobytes(), view.dtype) for view in views])


cdef tuple take_rules(bk_rules *rules):
    cdef size_t n_rules = rules.antecedents.n_rows
    cdef const int32_t *short_offsets = rules.short_offsets
    counts = wrap_array(rules.counts, n_rules, INT64, None)
    return (
        wrap_result_lists(&rules.antecedents, short_offsets, counts),
        wrap_result_lists(&rules.consequents, short_offsets + n_rules + 1 if short_offsets else NULL, counts),
        counts,
        wrap_array(rules.antecedent_counts, n_rules, UINT32, counts),
        wrap_array(rules.consequent_counts, n_rules, UINT32, counts),
    )


cdef object take_tally(bk_tally *tally):
    try:
        return int.from_bytes((<char *>tally.digits)[: 4 * tally.n_digits], "little")
    finally:
        bk_release(tally.digits)


cdef void *view_array(object array, object dtype) except? NULL:
    cdef Py_buffer view
    if array is None:
        return NULL
    if (found := array.dtype) is not dtype and found != dtype:
        raise TypeError(f"expected an array of {np.dtype(dtype)}, not {array.dtype}")
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void *data = view.buf
    PyBuffer_Release(&view)
    return data


cdef bk_lists view_lists(object offsets, object codes) except *:
    cdef bk_lists lists
    lists.offsets = <int64_t *>view_array(offsets, INT64)
    lists.n_rows = len(offsets) - 1
    if len(offsets) == 0 or lists.offsets[lists.n_rows] > len(codes):
        raise ValueError("the offsets run past the codes")
    dtype = codes.dtype
    if dtype.kind not in "iu" or dtype.itemsize not in CODE_TYPES:
        raise TypeError(f"codes must be integers of 1, 2 or 4 bytes, not {codes.dtype}")
    lists.codes = view_array(codes, dtype)
    lists.code_width = dtype.itemsize
    return lists
