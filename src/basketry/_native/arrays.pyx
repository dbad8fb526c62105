"""Passes over integer arrays for which NumPy would need a sort."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from basketry._native.buffers cimport view_array
from basketry.libbasketry cimport BK_NO_ITEM

import numpy as np

ctypedef fused code_t:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    SIGNALS_EVERY = 1 << 20

cdef object BOOL = np.dtype(np.bool_), INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)
cdef object UINT32 = np.dtype(np.uint32)


cdef int mark(const code_t *codes, size_t n_codes, uint8_t *seen, size_t n_values) except -1:
    """A code out of range marks the spare slot. Loads come in runs, since some CPUs hold each behind a store."""
    cdef size_t at = 0, a, b, c, d
    while at + 4 <= n_codes:
        a, b, c, d = codes[at], codes[at + 1], codes[at + 2], codes[at + 3]
        if code_t is uint32_t:
            a, b, c, d = min(a, n_values), min(b, n_values), min(c, n_values), min(d, n_values)
        seen[a] = seen[b] = seen[c] = seen[d] = True
        at += 4
        if at % SIGNALS_EVERY == 0:
            PyErr_CheckSignals()
    for at in range(at, n_codes):
        seen[min(<size_t>codes[at], n_values)] = True
    return 0


def occurring(codes, size_t n_values):
    array = np.zeros(max(n_values + 1, 0 if codes.itemsize > 2 else 1 << 8 * codes.itemsize), BOOL)
    cdef uint8_t *seen = <uint8_t *>view_array(array, BOOL)
    cdef void *data = view_array(codes, codes.dtype)
    if codes.itemsize == 1:
        mark(<const uint8_t *>data, len(codes), seen, n_values)
    elif codes.itemsize == 2:
        mark(<const uint16_t *>data, len(codes), seen, n_values)
    elif codes.itemsize == 4:
        mark(<const uint32_t *>data, len(codes), seen, n_values)
    else:
        raise TypeError(f"codes must have 1, 2 or 4 bytes, not {codes.itemsize}")
    return array[:n_values]


def positions(chosen, size_t n_values):
    """For each value, its position among the `chosen` or else NO_ITEM."""
    cdef const int64_t *values = <const int64_t *>view_array(chosen, INT64)
    array = np.empty(n_values, UINT32)
    cdef uint32_t *places = <uint32_t *>view_array(array, UINT32)
    cdef size_t at
    for at in range(n_values):
        places[at] = BK_NO_ITEM
    for at in range(len(chosen)):
        if <size_t>values[at] < n_values:
            places[values[at]] = at
    return array


cdef inline size_t find_slot(const int32_t *slots, size_t mask, const int64_t *distinct, int64_t value) noexcept:
    """Slots hold a code plus one."""
    cdef size_t at = ((<uint64_t>value ^ <uint64_t>value >> 32) * 0x9E3779B97F4A7C15ULL >> 32) & mask
    while slots[at] and distinct[slots[at] - 1] != value:
        at = (at + 1) & mask
    return at


def number_integers(array):
    cdef const int64_t *values = <const int64_t *>view_array(array, INT64)
    cdef size_t n_values = len(array), n_distinct = 0, mask = 0, at, slot, code
    code_array, distinct_array = np.empty(n_values, INT32), np.empty(n_values, INT64)
    cdef int32_t *codes = <int32_t *>view_array(code_array, INT32)
    cdef int64_t *distinct = <int64_t *>view_array(distinct_array, INT64)
    cdef int32_t *slots = NULL
    for at in range(n_values):
        if at % SIGNALS_EVERY == 0:
            PyErr_CheckSignals()
        if at and values[at] == values[at - 1]:
            codes[at] = codes[at - 1]
            continue
        if 3 * n_distinct >= mask:
            if n_distinct >> 30:
                raise OverflowError("there are too many distinct values")
            mask = 4 * mask + 3 if mask else 255
            slot_array = np.zeros(mask + 1, INT32)
            slots = <int32_t *>view_array(slot_array, INT32)
            for code in range(n_distinct):
                slots[find_slot(slots, mask, distinct, distinct[code])] = code + 1
                if code % SIGNALS_EVERY == 0:
                    PyErr_CheckSignals()
        slot = find_slot(slots, mask, distinct, values[at])
        if not slots[slot]:
            distinct[n_distinct] = values[at]
            n_distinct += 1
            slots[slot] = n_distinct
        codes[at] = slots[slot] - 1
    return distinct_array[:n_distinct].copy(), code_array


def group(key_array, value_array, size_t n_groups):
    cdef const uint32_t *keys = <const uint32_t *>view_array(key_array, INT32)
    cdef const int32_t *values = <const int32_t *>view_array(value_array, INT32)
    cdef size_t n_values = min(len(key_array), len(value_array)), at
    # Each group's cursor starts one place to the right of its offset and ends as the next offset.
    offset_array = np.zeros(n_groups + 2, INT64)
    cdef int64_t *offsets = <int64_t *>view_array(offset_array, INT64)
    for at in range(n_values):
        if keys[at] < n_groups and values[at] >= 0:
            offsets[keys[at] + 2] += 1
        if at % SIGNALS_EVERY == 0:
            PyErr_CheckSignals()
    for at in range(n_groups):
        offsets[at + 2] += offsets[at + 1]
    grouped_array = np.empty(offsets[n_groups + 1], INT32)
    cdef int32_t *grouped = <int32_t *>view_array(grouped_array, INT32)
    for at in range(n_values):
        if keys[at] < n_groups and values[at] >= 0:
            grouped[offsets[keys[at] + 1]] = values[at]
            offsets[keys[at] + 1] += 1
        if at % SIGNALS_EVERY == 0:
            PyErr_CheckSignals()
    return offset_array[: n_groups + 1], grouped_array


def filled(offset_array, code_array):
    cdef const int64_t *offsets = <const int64_t *>view_array(offset_array, INT64)
    cdef const int32_t *codes = <const int32_t *>view_array(code_array, INT32)
    cdef int64_t row, at, n_kept = 0, n_codes = len(code_array)
    arrays = np.empty(len(offset_array), INT64), np.empty(n_codes, INT32), np.empty(n_codes, INT32)
    cdef int64_t *kept_offsets = <int64_t *>view_array(arrays[0], INT64)
    cdef int32_t *kept = <int32_t *>view_array(arrays[1], INT32)
    cdef int32_t *positions = <int32_t *>view_array(arrays[2], INT32)
    kept_offsets[0] = 0
    for row in range(len(offset_array) - 1):
        for at in range(offsets[row], min(offsets[row + 1], n_codes)):
            kept[n_kept], positions[n_kept] = codes[at], at - offsets[row]
            n_kept += codes[at] >= 0
        kept_offsets[row + 1] = n_kept
        if offsets[row] // SIGNALS_EVERY != offsets[row + 1] // SIGNALS_EVERY:
            PyErr_CheckSignals()
    return arrays[0], arrays[1][:n_kept], arrays[2][:n_kept]
