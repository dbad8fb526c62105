"""Columns in Arrow's C data interface. One import is several times quicker than building each array in pyarrow."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_DECREF, Py_INCREF
from cpython.unicode cimport PyUnicode_AsUTF8
from libc.stdint cimport int64_t

from basketry._native.buffers cimport view_array

import numpy as np

cdef extern from "Python.h":
    bint Py_IsInitialized() nogil

cdef struct ArrowSchema:
    const char *format
    const char *name
    const char *metadata
    int64_t flags, n_children
    ArrowSchema **children
    ArrowSchema *dictionary
    void (*release)(ArrowSchema *) noexcept nogil
    void *private_data

cdef struct ArrowArray:
    int64_t length, null_count, offset, n_buffers, n_children
    const void **buffers
    ArrowArray **children
    ArrowArray *dictionary
    void (*release)(ArrowArray *) noexcept nogil
    void *private_data

cdef struct Node:
    ArrowSchema schema
    ArrowArray array
    const void *buffers[2]
    # A list's only child is found through these.
    ArrowSchema *schema_address
    ArrowArray *array_address

cdef enum:
    NULLABLE = 2
    NODES_PER_COLUMN = 4  # lists of lists of codes, and their dictionary

NUMBER_FORMATS = {np.dtype(code): format.encode() for code, format in zip("bBhHiIqQfd", "cCsSiIlLfg")}
cdef dict FORMATS = NUMBER_FORMATS, LIST_FORMATS = {np.dtype(np.int32): b"+l", np.dtype(np.int64): b"+L"}
cdef type NDARRAY = np.ndarray


cdef void release_schema(ArrowSchema *schema) noexcept nogil:
    schema.release = NULL


cdef void release_array(ArrowArray *array) noexcept nogil:
    """Only the root has an owner. Arrow may release it on any thread, even after Python has ended."""
    array.release = NULL
    if array.private_data and Py_IsInitialized():
        with gil:
            Py_DECREF(<object>array.private_data)


@cython.final
cdef class Batch:
    """For one call of `pyarrow.record_batch`. It shares the memory of the columns, which must be contiguous.

    A column is an array of numbers, a pyarrow array, or a pair of offsets and another column. With a
    `dictionary`, which is either kind of array, the numbers in lists index it.
    """

    cdef Node *nodes
    cdef ArrowSchema **schemas
    cdef ArrowArray **arrays
    cdef size_t n_nodes
    cdef list kept

    def __cinit__(self, dict columns not None, dictionary):
        cdef size_t n_columns = len(columns), at = 0
        self.kept = [columns.copy(), dictionary]
        self.nodes = <Node *>PyMem_Calloc(1 + NODES_PER_COLUMN * n_columns, sizeof(Node))
        self.schemas = <ArrowSchema **>PyMem_Calloc(n_columns + 1, sizeof(void *))
        self.arrays = <ArrowArray **>PyMem_Calloc(n_columns + 1, sizeof(void *))
        if not (self.nodes and self.schemas and self.arrays):
            raise MemoryError
        cdef Node *root = self.add_node(b"+s", 0, NULL)
        cdef Node *node
        for name, column in columns.items():
            node = self.add_column(column, dictionary, 0)
            node.schema.name = PyUnicode_AsUTF8(name)
            self.schemas[at], self.arrays[at] = &node.schema, &node.array
            if at and node.array.length != root.array.length:
                raise ValueError("the columns differ in length")
            root.array.length = node.array.length
            at += 1
        root.schema.children, root.array.children, root.array.n_buffers = self.schemas, self.arrays, 1
        root.schema.n_children = root.array.n_children = n_columns

    def __dealloc__(self):
        PyMem_Free(self.nodes)
        PyMem_Free(self.schemas)
        PyMem_Free(self.arrays)

    cdef Node *add_node(self, const char *format, int64_t length, const void *values) noexcept:
        cdef Node *node = &self.nodes[self.n_nodes]
        self.n_nodes += 1
        node.buffers[1], node.schema_address, node.array_address = values, &node.schema, &node.array
        node.schema = ArrowSchema(format, b"item", NULL, NULLABLE, 0, NULL, NULL, release_schema, NULL)
        node.array = ArrowArray(length, 0, 0, 2, 0, &node.buffers[0], NULL, NULL, release_array, NULL)
        return node

    cdef Node *add_array(self, array) except NULL:
        if isinstance(array, NDARRAY):
            dtype = array.dtype
            return self.add_node(FORMATS[dtype], len(array), view_array(array, dtype))
        # The capsules go on owning what these copies point to.
        capsules = array.__arrow_c_array__()
        self.kept.append(capsules)
        cdef Node *node = self.add_node(NULL, 0, NULL)
        node.schema = (<ArrowSchema *>PyCapsule_GetPointer(capsules[0], b"arrow_schema"))[0]
        node.array = (<ArrowArray *>PyCapsule_GetPointer(capsules[1], b"arrow_array"))[0]
        node.schema.name, node.schema.release = b"item", release_schema
        node.array.release, node.array.private_data = release_array, NULL
        return node

    cdef Node *add_column(self, column, dictionary, int depth) except NULL:
        cdef Node *node
        cdef Node *inner
        if type(column) is not tuple:
            node = self.add_array(column)
            if depth and dictionary is not None:
                inner = self.add_array(dictionary)
                node.schema.dictionary, node.array.dictionary = &inner.schema, &inner.array
            return node
        if depth == NODES_PER_COLUMN - 2:
            raise ValueError("lists are nested more than two deep")
        offsets, members = <tuple>column
        dtype = offsets.dtype
        node = self.add_node(LIST_FORMATS[dtype], len(offsets) - 1, view_array(offsets, dtype))
        inner = self.add_column(members, dictionary, depth + 1)
        node.schema.children, node.array.children = &inner.schema_address, &inner.array_address
        node.schema.n_children = node.array.n_children = 1
        return node

    def __arrow_c_array__(self, requested_schema=None):
        """The array keeps this object alive until Arrow releases it."""
        cdef Node *root = self.nodes
        if root.array.private_data:
            raise ValueError("the batch has been exported already")
        schema = PyCapsule_New(&root.schema, b"arrow_schema", NULL)
        array = PyCapsule_New(&root.array, b"arrow_array", NULL)
        root.array.private_data = <void *>self
        Py_INCREF(self)
        return schema, array
