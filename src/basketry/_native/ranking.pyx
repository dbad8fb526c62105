"""Passes over the columns of a decision matrix."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free

from basketry._native.buffers cimport take_array
from basketry._native.core cimport Context
from basketry.libbasketry cimport *

import numpy as np


cdef class Criteria:
    """Equally long, aligned float64 columns of any stride. There is at least one column and one row."""

    cdef Context context
    cdef tuple columns
    cdef bk_criterion *criteria
    cdef uint32_t n_criteria
    cdef uint64_t n_rows

    def __cinit__(self, Context context not None, columns):
        cdef const double[:] values
        self.context, self.columns = context, tuple(columns)
        self.n_criteria, self.n_rows = len(columns), len(columns[0])
        self.criteria = <bk_criterion *>PyMem_Calloc(self.n_criteria, sizeof(bk_criterion))
        if self.criteria == NULL:
            raise MemoryError
        for index, values in enumerate(self.columns):
            if <uint64_t>values.shape[0] != self.n_rows:
                raise ValueError("the columns differ in length")
            self.criteria[index].values = &values[0]
            self.criteria[index].stride = values.strides[0] // <Py_ssize_t>sizeof(double)

    def __dealloc__(self):
        PyMem_Free(self.criteria)

    def ranges(self):
        """Per column, the lowest and highest value. A NaN makes the highest infinite."""
        cdef double[:, ::1] out = np.empty((self.n_criteria, 2))
        cdef bk_status status
        with nogil:
            status = bk_criteria_ranges(self.context.handle, self.criteria, self.n_criteria, self.n_rows,
                                        <bk_range *>&out[0, 0])
        self.context.check(status)
        return out.base

    def set_scale(self, uint32_t index, double worst, double best, bint by_range):
        if index >= self.n_criteria:
            raise IndexError(index)
        self.criteria[index].worst, self.criteria[index].best = worst, best
        self.criteria[index].by_range = by_range

    def sums(self):
        """Per column, the sums of x, x * x and x * log(x) over its merits x, and then its range."""
        cdef double[:, ::1] out = np.empty((self.n_criteria, 5))
        cdef bk_status status
        with nogil:
            status = bk_criteria_sums(self.context.handle, self.criteria, self.n_criteria, self.n_rows,
                                      <bk_merit_sums *>&out[0, 0])
        self.context.check(status)
        return out.base

    def closeness(self, const double[::1] weights):
        cdef double *out
        cdef bk_status status
        if len(weights) != self.n_criteria:
            raise ValueError("every column needs a weight")
        with nogil:
            status = bk_closeness(self.context.handle, self.criteria, self.n_criteria, self.n_rows, &weights[0], &out)
        self.context.check(status)
        return take_array(out, self.n_rows, np.float64)
