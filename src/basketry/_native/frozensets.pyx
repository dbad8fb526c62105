"""Itemsets as Python frozensets, for frames like mlxtend's."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport Py_TYPE, PyTypeObject
from libc.stdint cimport int64_t, uint32_t

from basketry._native.buffers cimport view_array, view_lists
from basketry.libbasketry cimport bk_lists, bk_lists_code

import numpy as np

cdef extern from "Python.h":
    bint PyType_IS_GC(PyTypeObject *kind)
    void PyObject_GC_UnTrack(void *container)
    object PyFrozenSet_New(void *members)
    int add_to_new "PySet_Add"(void *members, object member) except -1

cdef extern from *:
    """
    #include <sys/mman.h>

    /* Most of the time of making many sets goes to page faults in Python's new arenas, and asking for all of an
     * arena's pages at once takes 40% less. The GIL guards these variables. */
    static PyObjectArenaAllocator usual_arenas;
    static int n_populating;

    static void *populated_arena(void *context, size_t size) {
        void *arena = usual_arenas.alloc(context, size);
    #ifdef MADV_POPULATE_WRITE
        if (arena) madvise(arena, size, MADV_POPULATE_WRITE);
    #endif
        return arena;
    }

    static void start_populating(void) {
        if (n_populating++) return;
        PyObject_GetArenaAllocator(&usual_arenas);
        PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){usual_arenas.ctx, populated_arena, usual_arenas.free});
    }

    static void stop_populating(void) {
        if (!--n_populating) PyObject_SetArenaAllocator(&usual_arenas);
    }
    """
    void start_populating()
    void stop_populating()


cdef inline int compare(const bk_lists *lists, size_t row, int64_t start, int64_t size) noexcept:
    """Compares a row with `size` codes from `start`: by size, and then by code."""
    cdef int64_t first = lists.offsets[row], at
    cdef int64_t difference = lists.offsets[row + 1] - first - size
    for at in range(size):
        if difference:
            break
        difference = <int64_t>bk_lists_code(lists, first + at) - bk_lists_code(lists, start + at)
    return (difference > 0) - (difference < 0)


@cython.boundscheck(True)
cdef list make_sets(const bk_lists *lists, const Py_ssize_t[::1] rows, tuple labels):
    """Copying the set that lacks only the last item needs no hashing, and gives a table of half the size."""
    cdef list sets = []
    cdef Py_ssize_t made, parent = 0
    cdef int64_t start, end, at
    cdef int order
    cdef bint acyclic = not any([PyType_IS_GC(Py_TYPE(label)) for label in labels])
    for made in range(len(rows)):
        start, end, order = lists.offsets[rows[made]], lists.offsets[rows[made] + 1], -1
        while parent < made and (order := compare(lists, rows[parent], start, end - start - 1)) < 0:
            parent += 1
        members = PyFrozenSet_New(NULL if order else <void *>sets[parent])
        for at in range(start if order else end - 1, end):
            add_to_new(<void *>members, labels[bk_lists_code(lists, at)])
        # Sets of plain labels cannot be part of a cycle, and looking for cycles would take most of the time.
        if acyclic:
            PyObject_GC_UnTrack(<void *>members)
        sets.append(members)
        PyErr_CheckSignals()
    return sets


def from_codes(offsets, codes, tuple labels not None, rows):
    """An array with a frozenset of labels for each of `rows`, which are best ordered by size and then by code."""
    cdef bk_lists lists = view_lists(offsets, codes)
    start_populating()
    try:
        return np.fromiter(make_sets(&lists, rows, labels), object, len(rows))
    finally:
        stop_populating()


def to_codes(list sets not None):
    """Offsets, codes and the labels in order of first appearance."""
    cdef frozenset members
    cdef dict code_of = {}
    cdef size_t n_codes = 0, row
    for members in sets:
        n_codes += len(members)
    offset_array, code_array = np.zeros(len(sets) + 1, np.int64), np.empty(n_codes, np.uint32)
    cdef int64_t *offsets = <int64_t *>view_array(offset_array, np.int64)
    cdef uint32_t *codes = <uint32_t *>view_array(code_array, np.uint32)
    n_codes = 0
    for row, members in enumerate(sets):
        for member in members:
            code = code_of.get(member)
            if code is None:
                code = code_of[member] = len(code_of)
            codes[n_codes] = code
            n_codes += 1
        offsets[row + 1] = n_codes
        PyErr_CheckSignals()
    return offset_array, code_array, list(code_of)
