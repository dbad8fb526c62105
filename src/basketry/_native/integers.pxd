# Reads lists of small integers straight from the objects. It changes no reference count and runs no Python code, so
# any thread may do it while the caller holds the GIL, which keeps the lists as they are.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef extern from * nogil:
    """
    /* The value of a plain int from 0 to 2**30 - 1, or else something larger. */
    static inline uint64_t small_value(PyObject *item) {
        if (!PyLong_CheckExact(item)) return UINT64_MAX;
    #if PY_VERSION_HEX >= 0x030C0000
        PyLongObject *number = (PyLongObject *)item;
        return PyUnstable_Long_IsCompact(number) ? (uint64_t)PyUnstable_Long_CompactValue(number) : UINT64_MAX;
    #else
        size_t n_digits = (size_t)Py_SIZE(item);
        return n_digits > 1 ? UINT64_MAX : n_digits * ((PyLongObject *)item)->ob_digit[0];
    #endif
    }
    """
    uint64_t small_value(PyObject *item)
    PyObject **items_of "PySequence_Fast_ITEMS"(PyObject *basket)
    Py_ssize_t Py_SIZE(PyObject *item)
    bint PyList_CheckExact(PyObject *item)
    bint PyTuple_CheckExact(PyObject *item)
    void prefetch "__builtin_prefetch"(const void *address)

cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_t:
        pass
    int pthread_create(pthread_t *thread, void *attributes, void *(*body)(void *) noexcept nogil, void *argument)
    int pthread_join(pthread_t thread, void **result)

ctypedef fused code_t:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    SMALL_INTEGERS = 1 << 30
    ROWS_AHEAD = 8
    MOST_THREADS = 8  # Memory bandwidth is the limit from here.

ctypedef struct Part:
    PyObject **rows
    Py_ssize_t n_rows, width
    const int64_t *offsets
    void *codes
    bint started, complete
    pthread_t thread


cdef inline bint is_plain(PyObject *basket) noexcept nogil:
    return PyList_CheckExact(basket) or PyTuple_CheckExact(basket)


cdef inline Py_ssize_t size_if_plain(PyObject *basket) noexcept nogil:
    return Py_SIZE(basket) if is_plain(basket) else 0


cdef inline void fetch_ahead(PyObject **rows, Py_ssize_t n_left) noexcept nogil:
    """Fetches a basket, later its array and later its items. Those were mostly made in a row, so a few stand for all."""
    if n_left <= 4 * ROWS_AHEAD:
        return
    prefetch(rows[4 * ROWS_AHEAD])
    if size_if_plain(rows[2 * ROWS_AHEAD]):
        prefetch(items_of(rows[2 * ROWS_AHEAD]))
    cdef Py_ssize_t size = size_if_plain(rows[ROWS_AHEAD])
    cdef PyObject **items
    if size:
        items = items_of(rows[ROWS_AHEAD])
        prefetch(items[size - 1])
        prefetch(items[size // 2])
        prefetch(items[3 * size // 4])
        prefetch(items[size // 4])


cdef inline Py_ssize_t copy_as(PyObject **items, Py_ssize_t size, code_t *out) noexcept nogil:
    cdef uint64_t value, limit = SMALL_INTEGERS if code_t is uint32_t else 1 << (8 * sizeof(code_t))
    cdef Py_ssize_t i
    for i in range(size):
        value = small_value(items[i])
        if value >= limit:
            return i
        out[i] = <code_t>value
    return size


cdef inline Py_ssize_t copy_small(
    PyObject **items, Py_ssize_t size, void *codes, Py_ssize_t at, Py_ssize_t width
) noexcept nogil:
    """Copies integers for as long as they fit `width` bytes, and returns how many did."""
    if width == 1:
        return copy_as(items, size, <uint8_t *>codes + at)
    if width == 2:
        return copy_as(items, size, <uint16_t *>codes + at)
    return copy_as(items, size, <uint32_t *>codes + at)


cdef inline void *copy_part(void *argument) noexcept nogil:
    cdef Part part = (<Part *>argument)[0]
    cdef Py_ssize_t row, size
    for row in range(part.n_rows):
        fetch_ahead(part.rows + row, part.n_rows - row)
        size = Py_SIZE(part.rows[row])
        if copy_small(items_of(part.rows[row]), size, part.codes, part.offsets[row], part.width) < size:
            return NULL
    (<Part *>argument).complete = True
    return NULL


cdef inline bint copy_on_threads(
    PyObject **rows, Py_ssize_t n_rows, const int64_t *offsets, void *codes, Py_ssize_t width, Py_ssize_t threads
) noexcept:
    """Copies plain baskets to their offsets. False means that an item was not an integer that fits."""
    cdef Part parts[MOST_THREADS]
    cdef Py_ssize_t i, first, n_parts = min(threads, <Py_ssize_t>MOST_THREADS)
    cdef bint complete = True
    for i in range(n_parts):
        first = n_rows * i // n_parts
        parts[i].rows, parts[i].n_rows = rows + first, n_rows * (i + 1) // n_parts - first
        parts[i].offsets, parts[i].codes, parts[i].width, parts[i].complete = offsets + first, codes, width, False
        parts[i].started = i and pthread_create(&parts[i].thread, NULL, copy_part, &parts[i]) == 0
    for i in range(n_parts):
        if parts[i].started:
            pthread_join(parts[i].thread, NULL)
        else:
            copy_part(&parts[i])
        complete &= parts[i].complete
    return complete
