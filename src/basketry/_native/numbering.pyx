"""Labels to integer codes."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport Py_EQ, PyObject_Hash, PyObject_RichCompareBool
from libc.stdint cimport int64_t, uint64_t

from basketry._native.buffers cimport view_array
from basketry._native.slabs cimport TEXTS_PER_SLAB, number_texts

import numpy as np

from basketry._native.core import MAX_ITEMS
from basketry.errors import InputError

cdef enum:
    MISSING = -1
    FEW_SLOTS = 1 << 14

cdef object INT32 = np.dtype(np.int32)
cdef tuple NUMPY_SCALARS = (np.integer, np.floating, np.bool_, np.str_, np.bytes_)
cdef Py_ssize_t MOST_LABELS = MAX_ITEMS


cpdef bint is_missing(value) except -1:
    """None, an empty string, and whatever differs from itself, as NaN and NaT do."""
    if isinstance(value, str):
        return not value
    if value is None:
        return True
    differs = value != value
    return differs is True or differs is np.True_ or type(differs).__name__ == "NAType"


cdef inline size_t spread(Py_hash_t hash) noexcept:
    return <uint64_t>hash * 0x9E3779B97F4A7C15ULL >> 32


@cython.final
cdef class Numbering:
    """Numbers labels as they first appear. Unlike a dict it boxes nothing, which makes it several times faster."""

    def __cinit__(self):
        self.labels = []
        self.resize(64)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef int resize(self, size_t n_slots) except -1:
        cdef Slot *old = self.slots
        cdef Slot *fresh = <Slot *>PyMem_Calloc(n_slots, sizeof(Slot))
        cdef size_t n_old = self.mask + 1 if old else 0, source, at
        if not fresh:
            raise MemoryError
        self.slots, self.mask = fresh, n_slots - 1
        for source in range(n_old):
            if old[source].label:
                at = spread(old[source].hash) & self.mask
                while fresh[at].label:
                    at = (at + 1) & self.mask
                fresh[at] = old[source]
        PyMem_Free(old)
        return 0

    cdef int32_t code(self, label) except -2:
        cdef Py_hash_t hash = PyObject_Hash(label)
        cdef size_t at = spread(hash) & self.mask
        cdef Slot *slot = &self.slots[at]
        while slot.label:
            if slot.label == <PyObject *>label or (
                slot.hash == hash and PyObject_RichCompareBool(<object>slot.label, label, Py_EQ)
            ):
                return slot.code
            at = (at + 1) & self.mask
            slot = &self.slots[at]
        return self.add(label, hash, slot)

    cdef int32_t add(self, label, Py_hash_t hash, Slot *slot) except -2:
        cdef Py_ssize_t code = len(self.labels)
        cdef bint is_builtin = type(label) is str or type(label) is bytes or type(label) is int
        if (type(label) is str or not is_builtin) and is_missing(label):
            return MISSING
        if code == MOST_LABELS:
            raise InputError(f"There are over {MAX_ITEMS:,} distinct values, which is the limit.")
        if not is_builtin and isinstance(label, NUMPY_SCALARS) and not isinstance(label, np.timedelta64):
            label = label.item()
        self.labels.append(label)
        slot[0] = Slot(hash, <PyObject *>label, code)
        if 3 * <size_t>code > self.mask:
            self.resize((4 if self.mask < FEW_SLOTS else 2) * (self.mask + 1))
        return code

    cdef int code_slab(self, Slab *slab, uint32_t threads) except -1:
        """For text, of which Python then hashes only the distinct strings."""
        cdef list distinct = []
        cdef Py_ssize_t at, n_known = len(self.labels)
        number_texts(slab, threads, distinct)
        new_array = np.empty(len(distinct), INT32)
        cdef int32_t *new_codes = <int32_t *>view_array(new_array, INT32)
        cdef int32_t *codes = <int32_t *>slab.codes + slab.first
        for at in range(len(distinct)):
            new_codes[at] = self.code(distinct[at])
            if at % SIGNALS_EVERY == 0:
                PyErr_CheckSignals()
        if n_known or len(self.labels) < len(distinct):
            for at in range(slab.n_cells):
                codes[at] = new_codes[codes[at]]
        return 0


def number_objects(values, bint repeat=False, threads=None):
    cdef list cells = values.tolist() if isinstance(values, np.ndarray) else list(values)
    cdef Numbering numbering = Numbering()
    array = np.empty(len(cells), INT32)
    cdef int32_t *codes = <int32_t *>view_array(array, INT32)
    cdef PyObject *row = <PyObject *>cells
    cdef int64_t[2] offsets = [0, len(cells)]
    cdef Slab slab = Slab(&row, &offsets[0], 1, 0, 0, codes, sizeof(int32_t), NULL)
    cdef Py_ssize_t at
    if repeat and len(cells) >= SLABS_FROM and type(cells[0]) is str:
        while slab.first < len(cells):
            slab.n_cells = min(len(cells) - slab.first, TEXTS_PER_SLAB)
            numbering.code_slab(&slab, min(threads or 0, 2**16))
            slab.first += slab.n_cells
    for at in range(slab.first, len(cells)):
        codes[at] = numbering.code(cells[at])
        if at % SIGNALS_EVERY == 0:
            PyErr_CheckSignals()
    return numbering.labels, array
