cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint32_t

from basketry._native.slabs cimport Slab

cdef enum:
    SIGNALS_EVERY = 1 << 16
    SLABS_FROM = 1 << 12  # cells

ctypedef struct Slot:
    Py_hash_t hash
    PyObject *label
    int32_t code

cpdef bint is_missing(value) except -1


@cython.final
cdef class Numbering:
    cdef Slot *slots
    cdef size_t mask
    cdef list labels

    cdef int resize(self, size_t n_slots) except -1
    cdef int32_t code(self, label) except -2
    cdef int32_t add(self, label, Py_hash_t hash, Slot *slot) except -2
    cdef int code_slab(self, Slab *slab, uint32_t threads) except -1
