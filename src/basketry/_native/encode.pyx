"""Python objects to integer codes."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport Py_EQ, PyObject, PyObject_RichCompareBool
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from basketry._native.core cimport view_array
from basketry._native.integers cimport *

from collections.abc import Mapping

import numpy as np

from basketry._native.core import MAX_BASKET_SIZE, MAX_ITEMS, default_threads
from basketry.errors import InputError

cdef extern from *:
    """
    static inline Py_hash_t hash_of(PyObject *item) {
        Py_hash_t known = PyUnicode_CheckExact(item) ? ((PyASCIIObject *)item)->hash : -1;
        return known != -1 ? known : PyObject_Hash(item);
    }

    static inline int is_ascii(PyObject *item) { return PyUnicode_CheckExact(item) && PyUnicode_IS_COMPACT_ASCII(item); }

    static inline size_t quick_hash(PyObject *ascii) {
        const char *text = PyUnicode_DATA(ascii);
        size_t length = (size_t)PyUnicode_GET_LENGTH(ascii);
        uint64_t hash = length, word = 0;
        for (size_t at = 0; length < 8 && at < length; at++) hash = hash << 8 | (uint8_t)text[at];
        for (size_t at = 0; length >= 8 && at < length; at += 8) {
            memcpy(&word, text + (at + 8 <= length ? at : length - 8), 8);
            hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
            hash ^= hash >> 32;
        }
        return (size_t)(hash * 0x9E3779B97F4A7C15ULL >> 32);
    }

    static inline int same_ascii(PyObject *a, PyObject *b) {
        Py_ssize_t length = PyUnicode_GET_LENGTH(a);
        return a == b || (length == PyUnicode_GET_LENGTH(b) && !memcmp(PyUnicode_DATA(a), PyUnicode_DATA(b), length));
    }
    """
    Py_hash_t hash_of(object item) except -1
    bint is_ascii(object item)
    size_t quick_hash(object ascii)
    bint same_ascii(PyObject *a, object b)

cdef enum:
    MISSING = -1
    SIGNALS_EVERY = 1 << 16
    MOST_RECENT = 1 << 14
    SAMPLE_ROWS = 512
    SAMPLED_SIZE = 1000  # so that one huge basket does not stand for many
    HUGE_PAGE = 2 << 20
    HUGE_FROM = 128 << 10
    CODES_PER_SLAB = 1 << 23  # copied by threads between two looks for a signal
    CODES_PER_THREAD = 1 << 17

cdef object INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)
cdef dict CODE_TYPES = {1: np.dtype(np.uint8), 2: np.dtype(np.uint16), 4: np.dtype(np.uint32)}
cdef tuple NUMPY_SCALARS = (np.integer, np.floating, np.bool_, np.str_, np.bytes_)
cdef Py_ssize_t LONGEST = MAX_BASKET_SIZE, MOST_LABELS = MAX_ITEMS


cpdef bint is_missing(value) except -1:
    """None, an empty string, and whatever differs from itself, as NaN and NaT do."""
    if isinstance(value, str):
        return not value
    if value is None:
        return True
    differs = value != value
    return differs is True or differs is np.True_ or type(differs).__name__ == "NAType"


ctypedef struct Slot:
    Py_hash_t hash
    PyObject *label
    int32_t code


@cython.final
cdef class Numbering:
    """Numbers labels as they first appear. Unlike a dict it boxes nothing, which makes it several times faster."""

    cdef Slot *slots
    cdef Slot *recent  # the end of that block
    cdef size_t mask, recent_mask
    cdef list labels

    def __cinit__(self):
        self.labels = []
        self.resize(64)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef inline size_t home(self, Py_hash_t hash) noexcept:
        return (<uint64_t>hash * 0x9E3779B97F4A7C15ULL >> 32) & self.mask

    cdef int resize(self, size_t n_slots) except -1:
        cdef Slot *old = self.slots
        cdef size_t n_recent = min(n_slots, <size_t>MOST_RECENT)
        cdef Slot *fresh = <Slot *>PyMem_Calloc(n_slots + n_recent, sizeof(Slot))
        cdef size_t n_old = self.mask + 1 if old else 0, source, at
        if not fresh:
            raise MemoryError
        self.slots, self.mask = fresh, n_slots - 1
        self.recent, self.recent_mask = fresh + n_slots, n_recent - 1
        for source in range(n_old):
            if old[source].label:
                at = self.home(old[source].hash)
                while fresh[at].label:
                    at = (at + 1) & self.mask
                fresh[at] = old[source]
        PyMem_Free(old)
        return 0

    cdef inline int32_t code(self, label) except -2:
        """Python's hash and comparison of a fresh string are slow, so plain text first tries a cache without them."""
        if not is_ascii(label):
            return self.find(label)
        cdef size_t hash = quick_hash(label), at = hash & self.recent_mask
        if self.recent[at].label and self.recent[at].hash != <Py_hash_t>hash:
            at ^= 1
        if self.recent[at].label and same_ascii(self.recent[at].label, label):
            return self.recent[at].code
        cdef int32_t code = self.find(label)
        if code != MISSING and is_ascii(self.labels[code]):
            self.recent[at] = Slot(hash, <PyObject *>self.labels[code], code)
        return code

    cdef inline int32_t find(self, label) except -2:
        cdef Py_hash_t hash = hash_of(label)
        cdef size_t at = self.home(hash)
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
            self.resize((4 if self.mask < MOST_RECENT else 2) * (self.mask + 1))
        return code


cdef object scratch(Py_ssize_t length, dtype):
    """NumPy asks for huge pages from 4 MB on, and they cost far less to touch than small ones."""
    cdef Py_ssize_t size = length * dtype.itemsize
    if size < HUGE_FROM:
        return np.empty(length, dtype)
    block = np.empty(size + 2 * HUGE_PAGE + 4096, np.uint8)
    cdef Py_ssize_t start = HUGE_PAGE - <size_t>view_array(block, block.dtype) % HUGE_PAGE
    return block[start : start + size].view(dtype)


cdef object as_sequence(basket, Py_ssize_t position):
    """A list or tuple of the basket's items, or None where the basket itself is missing."""
    if isinstance(basket, (set, frozenset)):
        return list(basket)
    if isinstance(basket, np.ndarray) and basket.ndim and basket.dtype.kind not in "mM":
        return basket.tolist()
    if isinstance(basket, Mapping):
        raise InputError(
            f"Basket {position} is a mapping. For records of attributes pass ", {"layout": "table"},
            "; for order lines pass ", {"basket": ..., "item": ...}, ".",
        )
    if not isinstance(basket, (str, bytes)):
        try:
            items = iter(basket)
        except TypeError:
            if is_missing(basket):
                return None
        else:
            return [item for _, item in zip(range(LONGEST + 1), items)]
    raise InputError(
        f"Basket {position} is the {type(basket).__name__} {basket!r:.60}, not a collection of items. "
        "Give a list of baskets, such as [['tea', 'jam'], ['tea']]."
    )


@cython.final
cdef class Flattener:
    """While all items are small integers, each is its own code. After that a Numbering gives the codes."""

    cdef object offset_array, code_array
    cdef int64_t *offsets
    cdef void *codes
    cdef Py_ssize_t n_rows, row_room, n_codes, code_room, width, n_missing, work
    cdef Numbering numbering
    cdef bint keeps_missing

    cdef int reserve_rows(self, Py_ssize_t room) except -1:
        grown = scratch(room + 1, INT64)
        grown[: self.n_rows + 1] = self.offset_array[: self.n_rows + 1] if self.n_rows else 0
        self.offset_array, self.row_room = grown, room
        self.offsets = <int64_t *>view_array(grown, INT64)
        return 0

    cdef int reserve_codes(self, Py_ssize_t room, Py_ssize_t width) except -1:
        grown = scratch(room, CODE_TYPES[width])
        if self.n_codes:
            grown[: self.n_codes] = self.code_array[: self.n_codes]
        self.code_array, self.code_room, self.width = grown, room, width
        self.codes = view_array(grown, grown.dtype)
        return 0

    cdef int start_numbering(self) except -1:
        cdef Py_ssize_t at
        self.numbering = Numbering()
        self.reserve_codes(self.code_room, 4)
        cdef uint32_t *codes = <uint32_t *>self.codes
        for at in range(self.n_codes):
            codes[at] = self.numbering.code(codes[at])
            if at % SIGNALS_EVERY == 0:
                PyErr_CheckSignals()
        return 0

    cdef int add_rest(self, basket, Py_ssize_t start, Py_ssize_t size) except -1:
        cdef int32_t code
        cdef uint64_t value
        cdef Py_ssize_t i = start
        # Hashing runs the user's code, which might shorten the list.
        while i < size and i < PySequence_Fast_GET_SIZE(basket):
            item = <object>PySequence_Fast_ITEMS(basket)[i]
            if self.numbering is None:
                value = small_value(<PyObject *>item)
                if value < SMALL_INTEGERS:
                    if value >> (8 * self.width):
                        self.reserve_codes(self.code_room, 2 if value < 1 << 16 else 4)
                    i += self.add_small(basket, i, min(size, PySequence_Fast_GET_SIZE(basket)))
                    continue
                if item is None or type(item) is float and item != item:
                    i += 1
                    continue
                self.start_numbering()
            try:
                code = self.numbering.code(item)
            except TypeError as error:
                raise InputError(
                    f"Basket {self.n_rows + self.n_missing} holds {item!r:.60}, which cannot be an item ({error}). "
                    "Items are hashable values such as text, integers or tuples."
                ) from None
            if code != MISSING or self.keeps_missing:
                (<uint32_t *>self.codes)[self.n_codes] = code
                self.n_codes += 1
            i += 1
        return 0

    cdef inline Py_ssize_t add_small(self, basket, Py_ssize_t start, Py_ssize_t end) noexcept:
        cdef PyObject **items = PySequence_Fast_ITEMS(basket) + start
        cdef Py_ssize_t copied = copy_small(items, end - start, self.codes, self.n_codes, self.width)
        self.n_codes += copied
        return copied

    cdef inline int add(self, basket) except -1:
        if type(basket) is not list and type(basket) is not tuple:
            basket = as_sequence(basket, self.n_rows + self.n_missing)
            if basket is None:
                self.n_missing += 1
                return 0
        cdef Py_ssize_t size = PySequence_Fast_GET_SIZE(basket), done = 0
        if size > LONGEST:
            raise InputError(f"Basket {self.n_rows + self.n_missing} has over {LONGEST:,} items, which is the limit.")
        if self.n_rows == self.row_room:
            self.reserve_rows(2 * self.n_rows + 64)
        if self.n_codes + size > self.code_room:
            self.reserve_codes(2 * (self.n_codes + size), self.width)
        if self.numbering is None:
            done = self.add_small(basket, 0, min(size, PySequence_Fast_GET_SIZE(basket)))
        if done < size:
            self.add_rest(basket, done, size)
        self.n_rows += 1
        self.offsets[self.n_rows] = self.n_codes
        self.work += size + 1
        if self.work > SIGNALS_EVERY:
            self.work = 0
            PyErr_CheckSignals()
        return 0

    cdef Py_ssize_t add_slab(self, baskets, Py_ssize_t first, Py_ssize_t threads) except -1:
        """Copies a run of baskets of small integers on several threads. Returns how many, or 0 if it cannot."""
        cdef PyObject **rows = PySequence_Fast_ITEMS(baskets) + first
        cdef Py_ssize_t most = min(PySequence_Fast_GET_SIZE(baskets), self.row_room) - first, n_rows = 0
        cdef int64_t *offsets = self.offsets + self.n_rows
        offsets[0] = self.n_codes
        while n_rows < most and offsets[n_rows] - self.n_codes < CODES_PER_SLAB:
            prefetch(rows[min(n_rows + 4 * ROWS_AHEAD, most - 1)])
            if not is_plain(rows[n_rows]) or Py_SIZE(rows[n_rows]) > LONGEST:
                break
            offsets[n_rows + 1] = offsets[n_rows] + Py_SIZE(rows[n_rows])
            n_rows += 1
        threads = min(threads, (offsets[n_rows] - self.n_codes) // CODES_PER_THREAD)
        if threads < 2 or offsets[n_rows] > self.code_room:
            return 0
        if not copy_on_threads(rows, n_rows, offsets, self.codes, self.width, threads):
            return 0
        self.n_rows += n_rows
        self.n_codes = offsets[n_rows]
        PyErr_CheckSignals()
        return n_rows

    cdef int add_all(self, baskets, threads) except -1:
        """Sizes the arrays from a sample of the baskets."""
        cdef Py_ssize_t n_rows = PySequence_Fast_GET_SIZE(baskets), step = n_rows // SAMPLE_ROWS + 1, total = 0
        cdef Py_ssize_t row = 0, size, added = 1
        cdef uint64_t largest = 0
        cdef PyObject **rows = PySequence_Fast_ITEMS(baskets)
        while row < n_rows:
            size = size_if_plain(rows[row])
            total += min(size, LONGEST if step == 1 else SAMPLED_SIZE)
            if size:
                largest = max(largest, small_value(items_of(rows[row])[size - 1]))
            row += step
        self.reserve_rows(n_rows)
        total = total if step == 1 else total * step * 5 // 4
        width = 4 if self.numbering is not None or largest >= 3 << 14 else 2 if largest >= 3 << 6 else 1
        self.reserve_codes(total, width)
        row = 0
        if total >= 2 * CODES_PER_THREAD and largest < SMALL_INTEGERS and self.numbering is None:
            threads = threads or default_threads()
            while added and threads > 1:
                added = self.add_slab(baskets, row, threads)
                row += added
        while row < PySequence_Fast_GET_SIZE(baskets):
            rows = PySequence_Fast_ITEMS(baskets) + row
            fetch_ahead(rows, PySequence_Fast_GET_SIZE(baskets) - row)
            self.add(<object>rows[0])
            row += 1
        return 0

    cdef int add_nested(self, list sequences, Py_ssize_t n_rows) except -1:
        cdef Py_ssize_t row
        self.reserve_rows(n_rows)
        self.reserve_codes(n_rows, self.width)
        for baskets in sequences:
            if type(baskets) is not list and type(baskets) is not tuple:
                raise TypeError("a sequence must be a list or a tuple")
            row = 0
            while row < PySequence_Fast_GET_SIZE(baskets):
                self.add(<object>PySequence_Fast_ITEMS(baskets)[row])
                row += 1
        return 0


def flatten(baskets, keep_missing=False, n_nested=None, threads=1):
    cdef Flattener flat = Flattener()
    if keep_missing:
        flat.keeps_missing, flat.numbering = True, Numbering()
    flat.width = 4 if keep_missing else 1
    if n_nested is not None:
        flat.add_nested(baskets, n_nested)
    elif type(baskets) is list or type(baskets) is tuple:
        flat.add_all(baskets, threads)
    else:
        flat.reserve_rows(64)
        flat.reserve_codes(64, flat.width)
        for basket in baskets:
            flat.add(basket)
    labels = None if flat.numbering is None else flat.numbering.labels
    return flat.offset_array[: flat.n_rows + 1], flat.code_array[: flat.n_codes], labels, flat.n_missing


def number_objects(values):
    cdef list cells = values.tolist() if isinstance(values, np.ndarray) else list(values)
    cdef Numbering numbering = Numbering()
    array = np.empty(len(cells), INT32)
    cdef int32_t *codes = <int32_t *>view_array(array, INT32)
    cdef Py_ssize_t at
    for at in range(len(cells)):
        codes[at] = numbering.code(cells[at])
        if at % SIGNALS_EVERY == 0:
            PyErr_CheckSignals()
    return numbering.labels, array


def look_up(baskets, dict code_of, find=None):
    """`find` is asked about each item that `code_of` lacks."""
    cdef list offsets = [0], codes = []
    for basket in baskets:
        if type(basket) is not list and type(basket) is not tuple:
            basket = as_sequence(basket, len(offsets) - 1) or ()
        for item in basket:
            code = code_of.get(item)
            if code is None and find is not None:
                code = find(item)
            if code is not None:
                codes.append(code)
        offsets.append(len(codes))
        PyErr_CheckSignals()
    return np.array(offsets, INT64), np.array(codes, CODE_TYPES[4])
