"""Every split of some itemsets, with each side given as the number of another row."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint32_t, uint64_t

from basketry._native.buffers cimport view_array

import numpy as np

cdef extern from *:
    int trailing_zeros "__builtin_ctzll"(uint64_t word)

cdef object INT64 = np.dtype(np.int64), UINT32 = np.dtype(np.uint32)


cdef inline uint64_t item_hash(uint64_t code) noexcept:
    """A set's hash is the sum of these, so leaving an item out is a subtraction."""
    code = (code + 1) * 0x9E3779B97F4A7C15ULL
    return (code ^ code >> 32) * 0xD6E8FEB86659FD93ULL


cdef inline uint64_t next_with_as_many_bits(uint64_t mask) noexcept:
    cdef uint64_t carried = mask + (mask & -mask)
    return carried | (mask ^ carried) >> 2 + trailing_zeros(mask)


@cython.final
cdef class Lattice:
    """Links each itemset to those with one item less. A repeated row is ignored.

    Absent subsets are added as rows, up to `spare_rows` of them. One more is a KeyError with its superset's row.
    """

    cdef list arrays
    cdef int64_t *offsets
    cdef uint32_t *codes
    cdef uint32_t *without  # beside each code, the row of its itemset without it
    cdef uint32_t *slots  # a row plus one
    cdef size_t n_given, n_rows, row_room, slot_mask
    cdef size_t next_row

    def __cinit__(self, offsets, codes, size_t spare_rows=0):
        sizes = np.diff(offsets)
        cdef size_t row, largest = sizes.max(initial=0)
        self.arrays, self.n_given = [], len(offsets) - 1
        self.n_rows, self.row_room = self.n_given, self.n_given + spare_rows
        if self.row_room >> 31:
            raise OverflowError("there are too many itemsets")
        cdef size_t room_bits = (<object>self.row_room).bit_length()
        if largest > room_bits:
            raise KeyError(sizes.argmax())  # Its subsets cannot all be here.
        self.slot_mask = (<size_t>4 << room_bits) - 1
        code_room = len(codes) + spare_rows * largest
        self.offsets = <int64_t *>self.allocate(self.row_room + 1, INT64, offsets)
        self.codes = <uint32_t *>self.allocate(code_room, UINT32, codes)
        self.without = <uint32_t *>self.allocate(code_room, UINT32, ())
        self.slots = <uint32_t *>self.allocate(self.slot_mask + 1, UINT32, ())
        for row in reversed(range(self.n_given)):
            self.sort(row)
            self.slot_of_row(row)[0] = row + 1
        row = 0
        while row < self.n_rows:
            self.link(row)
            row += 1
            PyErr_CheckSignals()

    cdef void *allocate(self, length, dtype, start) except? NULL:
        array = np.zeros(length, dtype)
        array[: len(start)] = start
        self.arrays.append(array)
        return view_array(array, dtype)

    cdef inline size_t size(self, size_t row) noexcept:
        return self.offsets[row + 1] - self.offsets[row]

    cdef void sort(self, size_t row) noexcept:
        cdef uint32_t *codes = self.codes + self.offsets[row]
        cdef size_t end, at
        for end in range(1, self.size(row)):
            at = end
            while at and codes[at - 1] > codes[at]:
                codes[at - 1], codes[at] = codes[at], codes[at - 1]
                at -= 1

    cdef uint64_t hash(self, size_t row) noexcept:
        cdef uint64_t total = 0
        for code in self.codes[self.offsets[row] : self.offsets[row + 1]]:
            total += item_hash(code)
        return total

    cdef uint32_t *slot(self, uint64_t hash, const uint32_t *codes, size_t size, size_t gap) noexcept:
        """Where the row of `size` codes is or would go. The code at position `gap` is passed over."""
        cdef size_t at = hash >> 32 & self.slot_mask, row, same
        while self.slots[at]:
            row, same = self.slots[at] - 1, 0
            if self.size(row) == size:
                while same < size and self.codes[self.offsets[row] + same] == codes[same + (same >= gap)]:
                    same += 1
                if same == size:
                    break
            at = (at + 1) & self.slot_mask
        return &self.slots[at]

    cdef inline uint32_t *slot_of_row(self, size_t row) noexcept:
        return self.slot(self.hash(row), self.codes + self.offsets[row], self.size(row), self.size(row))

    cdef int link(self, size_t row) except -1:
        cdef const uint32_t *codes = self.codes + self.offsets[row]
        cdef size_t size = self.size(row), gap, at
        cdef uint64_t hash = self.hash(row)
        cdef uint32_t *slot
        for gap in range(size if size > 1 else 0):
            slot = self.slot(hash - item_hash(codes[gap]), codes, size - 1, gap)
            if not slot[0]:
                if self.n_rows == self.row_room:
                    raise KeyError(row)
                for at in range(size - 1):
                    self.codes[self.offsets[self.n_rows] + at] = codes[at + (at >= gap)]
                self.offsets[self.n_rows + 1] = self.offsets[self.n_rows] + size - 1
                self.n_rows += 1
                slot[0] = self.n_rows
            self.without[self.offsets[row] + gap] = slot[0] - 1
        return 0

    def added(self):
        """Offsets and codes of the subsets that were absent. Their rows follow those given."""
        offsets = self.arrays[0][self.n_given : self.n_rows + 1]
        return offsets - offsets[0], self.arrays[1][offsets[0] : self.offsets[self.n_rows]]

    def next_splits(self, size_t most):
        """Rows of the whole, antecedent and consequent for the next itemsets: about `most` splits, or None."""
        cdef size_t end = self.next_row, n_subsets = 0, n_splits = 0, row
        while end < self.n_given and n_subsets < most:
            n_subsets += <size_t>1 << self.size(end)
            end += 1
        if end == self.next_row:
            return None
        cdef uint32_t[:, ::1] splits = np.empty((4, n_subsets), UINT32)
        for row in range(self.next_row, end):
            if self.size(row) > 1 and self.slot_of_row(row)[0] == row + 1:
                n_splits = self.split(row, &splits[0, 0], n_subsets, n_splits)
        self.next_row = end
        return splits.base[:3, :n_splits]

    cdef size_t split(self, size_t row, uint32_t *splits, size_t stride, size_t n_splits) noexcept:
        """The largest antecedents come first, in item order. The fourth line of `splits` is scratch."""
        cdef size_t size = self.size(row), full = (<size_t>1 << size) - 1, gap, bit, mask, n_right
        # The row that is left without the items of each mask, whose lowest bit is the last item.
        cdef uint32_t *rest = splits + 3 * stride
        rest[0] = row
        for gap in reversed(range(size)):
            bit = <size_t>1 << size - 1 - gap
            for mask in range(bit):
                rest[bit + mask] = self.without[self.offsets[rest[mask]] + gap]
        for n_right in range(1, size):
            mask = (<size_t>1 << n_right) - 1
            while mask < full:
                splits[n_splits], splits[stride + n_splits] = row, rest[mask]
                splits[2 * stride + n_splits] = rest[full - mask]
                n_splits += 1
                mask = next_with_as_many_bits(mask)
        return n_splits
