# Reads a slab of lists straight from the objects. It changes no reference count and runs no Python code, so any
# thread may do it while the caller holds the GIL, which keeps the lists as they are.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from basketry._native.libinput cimport bk_number_texts, bk_share_work, bk_text
from basketry.libbasketry cimport BK_OK, bk_bool, bk_context, bk_context_create, bk_context_destroy, bk_settings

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

    /* Python keeps equal strings in equal bytes. Any other object stands for itself, by its address. */
    static inline bk_text text_of(PyObject **item) {
        if (!PyUnicode_CheckExact(*item) || !PyUnicode_IS_COMPACT(*item) || PyUnicode_GET_LENGTH(*item) >> 20)
            return (bk_text){(const char *)item, sizeof *item, 0};
        uint32_t kind = PyUnicode_KIND(*item);
        return (bk_text){PyUnicode_DATA(*item), kind * (uint32_t)PyUnicode_GET_LENGTH(*item), kind};
    }
    """
    uint64_t small_value(PyObject *item)
    bk_text text_of(PyObject **item)
    PyObject **items_of "PySequence_Fast_ITEMS"(PyObject *basket)
    Py_ssize_t Py_SIZE(PyObject *item)
    bint PyList_CheckExact(PyObject *item)
    bint PyTuple_CheckExact(PyObject *item)
    bint unlikely(bint condition)
    void prefetch "__builtin_prefetch"(const void *address)

ctypedef fused code_t:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    SMALL_INTEGERS = 1 << 30
    ROWS_AHEAD = 8
    CELLS_PER_TASK = 1 << 15
    TEXTS_PER_SLAB = 1 << 20  # numbered between two looks for a signal

# Row r is a list or tuple whose items get the codes from `offsets[r]` on. The slab is `n_cells` of those from `first`.
ctypedef struct Slab:
    PyObject **rows
    const int64_t *offsets
    Py_ssize_t n_rows, first, n_cells
    void *codes
    Py_ssize_t width
    uint8_t *seen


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


cdef inline Py_ssize_t copy_as(PyObject **items, Py_ssize_t size, code_t *out, uint8_t *seen) noexcept nogil:
    cdef uint64_t value, limit = SMALL_INTEGERS if code_t is uint32_t else <uint64_t>1 << (8 * sizeof(code_t))
    cdef Py_ssize_t i
    for i in range(size):
        value = small_value(items[i])
        if value >= limit:
            return i
        out[i] = <code_t>value
        if code_t is not uint32_t:
            if unlikely(not seen[value]):  # Threads that always wrote would fight over the cache line.
                seen[value] = True
    return size


cdef inline Py_ssize_t copy_small(
    PyObject **items, Py_ssize_t size, void *codes, Py_ssize_t at, Py_ssize_t width, uint8_t *seen
) noexcept nogil:
    """Copies integers for as long as they fit `width` bytes, and returns how many did. Below 4, it marks them."""
    if width == 1:
        return copy_as(items, size, <uint8_t *>codes + at, seen)
    if width == 2:
        return copy_as(items, size, <uint16_t *>codes + at, seen)
    return copy_as(items, size, <uint32_t *>codes + at, seen)


cdef inline Py_ssize_t row_of(const Slab *slab, Py_ssize_t cell) noexcept nogil:
    """The last row that starts at or before `cell`."""
    cdef Py_ssize_t low = 0, high = slab.n_rows + 1, middle
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if slab.offsets[middle] <= cell else (low, middle)
    return low


cdef inline bk_bool copy_task(void *user, uint64_t task) noexcept nogil:
    cdef Slab slab = (<Slab *>user)[0]
    cdef Py_ssize_t row, size, first = slab.first + task * CELLS_PER_TASK
    for row in range(row_of(&slab, first), row_of(&slab, first + CELLS_PER_TASK)):
        fetch_ahead(slab.rows + row, slab.n_rows - row)
        size = Py_SIZE(slab.rows[row])
        if copy_small(items_of(slab.rows[row]), size, slab.codes, slab.offsets[row], slab.width, slab.seen) < size:
            return False
    return True


cdef inline void fetch_texts(void *user, uint64_t first, uint32_t count, bk_text *out) noexcept nogil:
    cdef const Slab *slab = <Slab *>user
    cdef Py_ssize_t cell = slab.first + first, end = cell + count, row = row_of(slab, cell), i
    cdef PyObject **items
    while cell < end:
        fetch_ahead(slab.rows + row, slab.n_rows - row)
        items = items_of(slab.rows[row])
        for i in range(cell - slab.offsets[row], min(slab.offsets[row + 1], end) - slab.offsets[row]):
            out[0] = text_of(items + i)
            out += 1
        row += 1
        cell = slab.offsets[row]


cdef inline bk_context *quiet_context(uint32_t threads) except NULL:
    """It reports no progress, because a signal handler might change the lists."""
    cdef bk_settings settings
    cdef bk_context *context
    memset(&settings, 0, sizeof(settings))
    settings.threads = threads
    if bk_context_create(&settings, &context) != BK_OK:
        raise MemoryError
    return context


cdef inline bint copy_integers(Slab *slab, uint32_t threads) except -1:
    """For whole rows. False means that an item was not an integer that fits."""
    cdef bk_context *context = quiet_context(threads)
    status = bk_share_work(context, slab.n_cells // CELLS_PER_TASK + 1, slab.n_cells, copy_task, slab)
    bk_context_destroy(context)
    return status == BK_OK


cdef inline int number_texts(Slab *slab, uint32_t threads, list distinct) except -1:
    """Gives codes from 0, and adds the item of each to `distinct`."""
    cdef bk_context *context = quiet_context(threads)
    cdef int32_t *codes = <int32_t *>slab.codes
    cdef uint32_t n_distinct
    cdef Py_ssize_t cell = slab.first, row = 0, code
    status = bk_number_texts(context, slab.n_cells, fetch_texts, slab, codes + cell, &n_distinct)
    bk_context_destroy(context)
    if status != BK_OK:
        raise MemoryError
    for code in range(n_distinct):
        while codes[cell] != code:
            cell += 1
        while slab.offsets[row + 1] <= cell:
            row += 1
        distinct.append(<object>items_of(slab.rows[row])[cell - slab.offsets[row]])
    return 0
