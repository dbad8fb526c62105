"""Rows of codes as Python objects or as delimited text."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.conversion cimport PyOS_double_to_string
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Realloc
from cpython.object cimport Py_TYPE, PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, strlen

from basketry._native.buffers cimport view_array, view_lists
from basketry.libbasketry cimport bk_lists, bk_lists_code

import numpy as np

cdef extern from "Python.h":
    bint PyType_IS_GC(PyTypeObject *kind)
    void PyObject_GC_UnTrack(void *container)
    int Py_DTSF_ADD_DOT_0

cdef enum:
    # Short texts are copied as one block of this size, which may overrun them.
    BLOCK = 32
    FLUSH_AT = 1 << 18
    MEMO_BITS = 14


@cython.boundscheck(True)
def label_rows(offsets, codes, tuple labels not None):
    """A tuple of labels for each row."""
    cdef bk_lists lists = view_lists(offsets, codes)
    cdef list rows = []
    cdef int64_t start, index
    cdef uint64_t row
    cdef bint acyclic
    cdef object members
    for row in range(lists.n_rows):
        start, acyclic = lists.offsets[row], True
        members = PyTuple_New(lists.offsets[row + 1] - start)
        for index in range(start, lists.offsets[row + 1]):
            label = labels[bk_lists_code(&lists, index)]
            acyclic &= not PyType_IS_GC(Py_TYPE(label))
            Py_INCREF(label)
            PyTuple_SET_ITEM(members, index - start, label)
        # Rows of plain labels cannot be part of a cycle, and looking for cycles would take most of the time.
        if acyclic and lists.offsets[row + 1] > start:
            PyObject_GC_UnTrack(<void *>members)
        rows.append(members)
        if row % 4096 == 0:
            PyErr_CheckSignals()
    return rows


@cython.final
cdef class Words:
    """Byte strings by number."""

    cdef bytes joined
    cdef object bounds
    cdef const char *text
    cdef const int64_t *starts
    cdef size_t longest, n_words

    def __cinit__(self, list words not None):
        sizes = [len(word) for word in words]
        self.joined = b"".join(words) + bytes(BLOCK)
        self.bounds = np.cumsum([0] + sizes, dtype=np.int64)
        self.text, self.starts = self.joined, <const int64_t *>view_array(self.bounds, np.int64)
        self.longest, self.n_words = max(sizes, default=0), len(words)

    cdef inline char *put(self, char *out, size_t word) noexcept:
        cdef size_t size = self.starts[word + 1] - self.starts[word]
        if size <= BLOCK:
            memcpy(out, self.text + self.starts[word], BLOCK)
        else:
            memcpy(out, self.text + self.starts[word], size)
        return out + size


cdef enum Kind:
    INTEGERS, FLOATS, LISTS, NESTED

# The order of a field's marks.
cdef enum:
    BEFORE, AFTER, OPEN, CLOSE, BETWEEN


@cython.final
cdef class Field:
    """One column of a batch, with the marks around each cell.

    `values` is an array of int64 or float64, or (offsets, codes) into `words`, or (outer offsets, offsets, codes).
    Lists have three more marks: those that open and close a list, and the one between the lists of a cell.
    Each word ends in a separator of `trim` bytes, which the last of a list loses.
    """

    cdef Kind kind
    cdef object values
    cdef Words marks, words
    cdef size_t trim, n_rows
    cdef const void *data
    cdef bk_lists lists

    def __cinit__(self, values, list marks not None, Words words=None, size_t trim=0):
        self.values, self.marks, self.words, self.trim = values, Words(marks), words, trim
        if words is None:
            self.kind = FLOATS if values.dtype == np.float64 else INTEGERS
            self.data = view_array(values, np.float64 if self.kind == FLOATS else np.int64)
            self.n_rows = len(values)
            return
        *outer, offsets, codes = values
        self.kind = NESTED if outer else LISTS
        self.lists = view_lists(offsets, codes)
        self.data = view_array(values[0], np.int64)
        self.n_rows = len(values[0]) - 1
        if len(codes) and codes.max() >= words.n_words:
            raise ValueError("a code has no label")

    cdef inline char *put_list(self, char *out, int64_t row) noexcept:
        cdef bk_lists lists = self.lists
        cdef int64_t index, start = lists.offsets[row], stop = lists.offsets[row + 1]
        out = self.marks.put(out, OPEN)
        for index in range(start, stop):
            out = self.words.put(out, bk_lists_code(&lists, index))
        return self.marks.put(out - (self.trim if stop > start else 0), CLOSE)


cdef struct Memo:
    uint64_t bits
    char text[BLOCK - 1]
    uint8_t size


cdef inline char *put_integer(char *out, int64_t value) noexcept:
    cdef uint64_t rest = -<uint64_t>value if value < 0 else value, shifted = rest
    if value < 0:
        out[0] = b"-"
        out += 1
    while shifted >= 10:
        shifted //= 10
        out += 1
    cdef char *end = out + 1
    while True:
        out[0] = <char>(48 + rest % 10)
        rest //= 10
        out -= 1
        if rest == 0:
            return end


@cython.final
cdef class LineWriter:
    """Passes text to `write` in small pieces. With `json`, a float that is not finite becomes null."""

    cdef object write
    cdef bint json
    cdef char *buffer
    cdef size_t used, capacity
    # Ratios of counts repeat, and finding a float's shortest digits is slow.
    cdef Memo *memos

    def __cinit__(self, write, bint json):
        self.write, self.json = write, json
        self.memos = <Memo *>PyMem_Calloc(1 << MEMO_BITS, sizeof(Memo))
        if not self.memos:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.buffer)
        PyMem_Free(self.memos)

    cdef inline char *room(self, size_t size) except NULL:
        cdef size_t needed = self.used + size + 2 * BLOCK
        cdef void *grown
        if needed > self.capacity:
            grown = PyMem_Realloc(self.buffer, 2 * needed)
            if not grown:
                raise MemoryError
            self.buffer, self.capacity = <char *>grown, 2 * needed
        return self.buffer + self.used

    cdef inline char *put_float(self, char *out, double value) except NULL:
        cdef uint64_t bits
        cdef char *text
        if self.json and not isfinite(value):
            memcpy(out, b"null", 4)
            return out + 4
        memcpy(&bits, &value, sizeof(bits))
        cdef Memo *memo = &self.memos[bits * 0x9E3779B97F4A7C15ULL >> (64 - MEMO_BITS)]
        if memo.bits != bits or not memo.size:
            text = PyOS_double_to_string(value, b"r", 0, Py_DTSF_ADD_DOT_0, NULL)
            memo.bits, memo.size = bits, strlen(text)
            memcpy(memo.text, text, memo.size)
            PyMem_Free(text)
        memcpy(out, memo.text, BLOCK - 1)
        return out + memo.size

    cdef inline int put_cell(self, Field field, int64_t row) except -1:
        cdef const int64_t *integers = <const int64_t *>field.data
        cdef int64_t inner, first = row, last = row + 1
        cdef size_t size = 2 * field.marks.longest
        if field.kind == NESTED:
            first, last = integers[row], integers[row + 1]
        if field.kind >= LISTS:
            size += (field.lists.offsets[last] - field.lists.offsets[first]) * field.words.longest
            size += (last - first) * 3 * field.marks.longest
        cdef char *out = field.marks.put(self.room(size), BEFORE)
        if field.kind == INTEGERS:
            out = put_integer(out, integers[row])
        elif field.kind == FLOATS:
            out = self.put_float(out, (<const double *>field.data)[row])
        else:
            for inner in range(first, last):
                out = field.put_list(out if inner == first else field.marks.put(out, BETWEEN), inner)
        self.used = field.marks.put(out, AFTER) - self.buffer
        return 0

    def write_rows(self, list fields not None):
        cdef Py_ssize_t index
        cdef size_t row, n_rows = min([(<Field?>field).n_rows for field in fields])
        for row in range(n_rows):
            for index in range(len(fields)):
                self.put_cell(<Field>fields[index], row)
            if self.used >= FLUSH_AT or row + 1 == n_rows:
                self.write(PyBytes_FromStringAndSize(self.buffer, self.used))
                self.used = 0
                PyErr_CheckSignals()
