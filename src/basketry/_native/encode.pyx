"""Baskets of Python objects to offsets and integer codes."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from basketry._native.buffers cimport view_array
from basketry._native.numbering cimport SIGNALS_EVERY, SLABS_FROM, Numbering, is_missing
from basketry._native.slabs cimport *

from collections.abc import Mapping

import numpy as np

from basketry._native.core import MAX_BASKET_SIZE, default_threads
from basketry.errors import InputError

cdef enum:
    SAMPLE_ROWS = 512
    SAMPLED_SIZE = 1000  # so that one huge basket does not stand for many
    HUGE_PAGE = 2 << 20
    HUGE_FROM = 128 << 10
    INTEGERS_PER_SLAB = 1 << 23  # copied between two looks for a signal
    MOST_THREADS = 8  # Memory bandwidth is the limit from here.
    THREADS_FROM = 1 << 18  # cells

cdef object BOOL = np.dtype(np.bool_), INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)
cdef dict CODE_TYPES = {1: np.dtype(np.uint8), 2: np.dtype(np.uint16), 4: np.dtype(np.uint32)}
cdef Py_ssize_t LONGEST = MAX_BASKET_SIZE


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

    cdef object offset_array, code_array, seen_array
    cdef int64_t *offsets
    cdef void *codes
    cdef uint8_t *seen  # which integers occur, while they have 1 or 2 bytes
    cdef Py_ssize_t n_rows, row_room, n_codes, code_room, width, n_missing, work
    cdef Numbering numbering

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
        if width < 4 and (self.seen_array is None or width > self.width):
            seen = np.zeros(1 << 8 * width, BOOL)
            if self.seen_array is not None:
                seen[: len(self.seen_array)] = self.seen_array
            self.seen_array, self.seen = seen, <uint8_t *>view_array(seen, BOOL)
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
            (<int32_t *>self.codes)[self.n_codes] = code
            self.n_codes += 1
            i += 1
        return 0

    cdef inline Py_ssize_t add_small(self, basket, Py_ssize_t start, Py_ssize_t end) noexcept:
        cdef PyObject **items = PySequence_Fast_ITEMS(basket) + start
        cdef Py_ssize_t copied = copy_small(items, end - start, self.codes, self.n_codes, self.width, self.seen)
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

    cdef Py_ssize_t add_slab(self, baskets, Py_ssize_t first, uint32_t threads) except -1:
        """Adds a run of baskets of small integers or of text at once. Returns how many, or 0 if it cannot."""
        cdef PyObject **rows = PySequence_Fast_ITEMS(baskets) + first
        cdef Py_ssize_t most = min(PySequence_Fast_GET_SIZE(baskets), self.row_room) - first, n_rows = 0
        cdef int64_t *offsets = self.offsets + self.n_rows
        cdef int64_t end = self.n_codes, full = end + (INTEGERS_PER_SLAB if self.numbering is None else TEXTS_PER_SLAB)
        while n_rows < most and end < full:
            prefetch(rows[min(n_rows + 4 * ROWS_AHEAD, most - 1)])
            if not is_plain(rows[n_rows]) or Py_SIZE(rows[n_rows]) > LONGEST:
                break
            end += Py_SIZE(rows[n_rows])
            n_rows += 1
            offsets[n_rows] = end
        if not n_rows:
            return 0
        if end > self.code_room:
            self.reserve_codes(max(end, 2 * self.code_room), self.width)
            return self.add_slab(baskets, first, threads)  # A finalizer may have changed the lists meanwhile.
        cdef Slab slab = Slab(rows, offsets, n_rows, self.n_codes, end - self.n_codes, self.codes, self.width, self.seen)
        if self.numbering is None:
            if not copy_integers(&slab, threads):
                return 0
        else:
            try:
                self.numbering.code_slab(&slab, threads)
            except TypeError:
                return 0  # Basket by basket, the error can name its place.
        self.n_rows += n_rows
        self.n_codes = offsets[n_rows]
        PyErr_CheckSignals()
        return n_rows

    cdef int add_all(self, baskets, threads) except -1:
        """Sizes the arrays from a sample of the baskets."""
        cdef Py_ssize_t n_rows = PySequence_Fast_GET_SIZE(baskets), step = n_rows // SAMPLE_ROWS + 1, total = 0
        cdef Py_ssize_t row = 0, size, added
        cdef uint64_t largest = 0
        cdef bint is_text = False
        cdef PyObject **rows = PySequence_Fast_ITEMS(baskets)
        while row < n_rows:
            size = size_if_plain(rows[row])
            total += min(size, LONGEST if step == 1 else SAMPLED_SIZE)
            if size:
                largest = max(largest, small_value(items_of(rows[row])[size - 1]))
                is_text |= type(<object>items_of(rows[row])[0]) is str
            row += step
        self.reserve_rows(n_rows)
        total = total if step == 1 else total * step * 5 // 4
        if is_text and self.numbering is None:
            self.numbering = Numbering()
        width = 4 if self.numbering is not None or largest >= 3 << 14 else 2 if largest >= 3 << 6 else 1
        self.reserve_codes(total, width)
        row = 0
        if total >= SLABS_FROM if is_text else total >= THREADS_FROM and largest < SMALL_INTEGERS:
            threads = min(threads or default_threads(), MOST_THREADS)
            added = is_text or threads > 1
            while added:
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


def flatten(baskets, numbered=False, n_nested=None, threads=1):
    cdef Flattener flat = Flattener()
    flat.numbering, flat.width = (Numbering(), 4) if numbered else (None, 1)
    if n_nested is not None:
        flat.add_nested(baskets, n_nested)
    elif type(baskets) is list or type(baskets) is tuple:
        flat.add_all(baskets, threads)
    else:
        flat.reserve_rows(64)
        flat.reserve_codes(64, flat.width)
        for basket in baskets:
            flat.add(basket)
    offsets, codes = flat.offset_array[: flat.n_rows + 1], flat.code_array[: flat.n_codes]
    if flat.numbering is None:
        return offsets, codes, flat.seen_array.nonzero()[0] if flat.width < 4 else None, flat.n_missing
    return offsets, codes.view(INT32), flat.numbering.labels, flat.n_missing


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
