"""Rows of item codes that differ in length."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.render import label_rows

Rows = slice | NDArray[np.integer[Any]]
"""A slice of step 1, or row numbers from 0."""


def code_type(n_items: int) -> np.dtype[Any]:
    """The narrowest type that holds the codes of `n_items` items."""
    return np.min_scalar_type(max(n_items - 1, 0))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous, read-only view of `array`."""
    flags = array.flags
    if flags.writeable or not flags.c_contiguous:
        array = np.ascontiguousarray(array).view()
        array.flags.writeable = False
    return array


def offsets_of(sizes: Any) -> NDArray[np.int64]:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def shortened(offsets: NDArray[Any]) -> NDArray[Any]:
    """As 32-bit integers if they fit."""
    return offsets.astype(np.int32, copy=False) if offsets.item(-1) < 2**31 else offsets


def _select(offsets: NDArray[Any], rows: Rows) -> tuple[NDArray[Any], Rows]:
    """The offsets of the chosen rows, and where their members were."""
    if isinstance(rows, slice):
        start, stop, _ = rows.indices(len(offsets) - 1)
        kept = offsets[start : max(start, stop) + 1]
        return kept - kept[0], slice(kept[0], kept[-1])
    starts = offsets[:-1][rows]
    sizes = offsets[1:][rows] - starts
    kept = offsets_of(sizes)
    members = np.repeat(starts - kept[:-1], sizes)
    members += np.arange(len(members))
    return kept, members


class Ragged:
    """Row `i` is `codes[offsets[i]:offsets[i + 1]]`. Offsets start at 0, and both arrays are read-only."""

    __slots__ = ("_offsets", "codes")

    def __init__(self, offsets: NDArray[Any], codes: NDArray[Any]) -> None:
        self._offsets = frozen(offsets)
        self.codes = frozen(codes)

    @property
    def offsets(self) -> NDArray[np.int64]:
        """A search gives 32 bits, which is all that an export needs, so they are widened only on demand."""
        if self._offsets.dtype != np.int64:
            self._offsets = frozen(self._offsets.astype(np.int64))
        return self._offsets

    @property
    def nbytes(self) -> int:
        return self._offsets.nbytes + self.codes.nbytes

    def short_offsets(self) -> NDArray[Any]:
        return shortened(self._offsets)

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[int]], n_items: int) -> Ragged:
        rows = list(rows)
        codes = np.fromiter(chain.from_iterable(rows), code_type(n_items))
        return cls(offsets_of([len(row) for row in rows]), codes)

    @classmethod
    def concatenate(cls, parts: Sequence[Ragged]) -> Ragged:
        sizes = np.concatenate([part.sizes() for part in parts])
        return cls(offsets_of(sizes), np.concatenate([part.codes for part in parts]))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Ragged, (self._offsets, self.codes)

    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def row(self, index: int) -> NDArray[Any]:
        return self.codes[self._offsets.item(index) : self._offsets.item(index + 1)]

    def labelled_row(self, index: int, labels: Sequence[Any]) -> tuple[Any, ...]:
        return tuple([labels[code] for code in self.row(index).tolist()])

    def take(self, rows: Rows) -> Ragged:
        offsets, members = _select(self._offsets, rows)
        return Ragged(offsets, self.codes[members])

    def sum_by_row(self, value_of_code: NDArray[Any]) -> NDArray[Any]:
        """Each row's total of a value per item. Booleans are counted."""
        kind = np.int32 if value_of_code.dtype == bool else value_of_code.dtype
        totals = np.zeros(len(self), kind)
        filled = self.sizes() > 0
        totals[filled] = np.add.reduceat(value_of_code[self.codes], self.offsets[:-1][filled], dtype=kind)
        return totals

    def tuples(self, labels: Sequence[Any]) -> list[tuple[Any, ...]]:
        return label_rows(self.offsets, self.codes, tuple(labels))

    def flattened(self) -> Ragged:
        return self


class Nested:
    """Row `i` is the rows `offsets[i]` to `offsets[i + 1]` of `elements`."""

    __slots__ = ("elements", "offsets")

    def __init__(self, offsets: NDArray[np.int64], elements: Ragged) -> None:
        self.offsets = frozen(offsets)
        self.elements = elements

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Nested, (self.offsets, self.elements)

    @property
    def codes(self) -> NDArray[Any]:
        return self.elements.codes

    def flattened(self) -> Ragged:
        return Ragged(self.elements.offsets[self.offsets], self.codes)

    def sizes(self) -> NDArray[np.int64]:
        """The number of items in each row."""
        return self.flattened().sizes()

    def labelled_row(self, index: int, labels: Sequence[Any]) -> tuple[Any, ...]:
        members = range(self.offsets[index], self.offsets[index + 1])
        return tuple([self.elements.labelled_row(element, labels) for element in members])

    def take(self, rows: Rows) -> Nested:
        offsets, members = _select(self.offsets, rows)
        return Nested(offsets, self.elements.take(members))

    def tuples(self, labels: Sequence[Any]) -> list[tuple[Any, ...]]:
        elements = tuple(self.elements.tuples(labels))
        return [elements[start:stop] for start, stop in pairwise(self.offsets.tolist())]


Column = Ragged | Nested | NDArray[Any]
