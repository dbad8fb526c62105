"""A column of a table, as its distinct values and a code for each row."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry._native.numbering import is_missing, number_objects
from basketry.input.allowance import allowance
from basketry.input.names import clean_all
from basketry.input.rows import Values, as_list

Codes = NDArray[np.int32]


def translate(codes: NDArray[Any], new_codes: NDArray[Any]) -> Codes:
    """`new_codes[codes]`, where -1 stays -1."""
    return np.append(new_codes, -1).astype(np.int32)[codes]


class Column:
    """Row r holds `values[codes[r]]`, and -1 marks a missing cell. Each distinct value is handled once.

    A sparse column stores codes only for `rows`, which ascend; its other rows have the code `fill`.
    """

    def __init__(
        self, values: Values, stored: Codes, rows: Codes | None = None, n_rows: int = 0, fill: int = -1
    ) -> None:
        self.values, self.stored, self.rows = values, stored, rows
        self.n_rows = len(stored) if rows is None else n_rows
        self.fill = fill if len(stored) < self.n_rows else -1

    @classmethod
    def from_objects(cls, cells: Iterable[Any]) -> "Column":
        return cls(*number_objects(cells, repeat=True, threads=allowance.get()[0]))

    @classmethod
    def from_array(cls, cells: NDArray[Any]) -> "Column":
        if hasattr(cells, "mask"):
            return cls.from_objects(cells.tolist())
        if cells.dtype.kind == "b":
            return cls([False, True], cells.astype(np.int32)).compact()
        if cells.dtype.kind in "iu":
            distinct, codes = arrays.number_integers(np.ascontiguousarray(cells, np.int64))
            return cls(
                distinct.view(np.uint64) if distinct.size and cells.max() >= 2**63 else distinct, codes
            )
        if cells.dtype.kind == "f":
            # Adding zero turns -0.0 into 0.0, so that equal numbers have equal bits.
            distinct, codes = arrays.number_integers((cells.astype(np.float64) + 0.0).view(np.int64))
            numbers = distinct.view(np.float64)
            if cells.itemsize < 8:
                numbers = numbers.astype(cells.dtype).astype(str).astype(np.float64)  # 0.1, not 0.10000000149
            return cls(numbers, codes).only(~np.isnan(numbers))
        if cells.dtype.kind in "mM":
            times, positions = np.unique(cells, return_inverse=True)
            coarse = times.astype(f"{cells.dtype.kind}8[us]") if "ns" in cells.dtype.name else times
            is_exact = np.array_equal(coarse, times, equal_nan=True)
            return cls(times, positions.astype(np.int32)).relabel(coarse.tolist() if is_exact else times)
        return cls.from_objects(cells)

    @property
    def codes(self) -> Codes:
        if self.rows is None:
            return self.stored
        codes = np.full(self.n_rows, self.fill, np.int32)
        codes[self.rows] = self.stored
        return codes

    def spread(self, rows: Codes, n_rows: int, fill: Any = None) -> "Column":
        """A sparse column with these cells at `rows` and the value `fill` elsewhere."""
        if len(rows) == n_rows or is_missing(fill):
            return Column(self.values, self.stored, rows, n_rows)
        values = [*as_list(self.values), fill]
        return Column(values, self.stored, rows, n_rows, len(values) - 1).relabel(values)

    def recode(self, values: Values, new_codes: NDArray[Any]) -> "Column":
        fill = -1 if self.fill < 0 else int(new_codes[self.fill])
        return Column(values, translate(self.stored, new_codes), self.rows, self.n_rows, fill)

    def relabel(self, labels: Iterable[Any]) -> "Column":
        """Each value replaced by its label. Equal labels merge, and a missing one empties its cells."""
        distinct, new_codes = number_objects(labels)
        if len(distinct) == len(new_codes):
            return Column(distinct, self.stored, self.rows, self.n_rows, self.fill)
        return self.recode(distinct, new_codes)

    def map(self, function: Callable[[Any], Any]) -> "Column":
        return self.relabel(map(function, as_list(self.values)))

    def cleaned(self) -> "Column":
        if isinstance(self.values, np.ndarray):
            return self
        labels = clean_all(self.values)
        is_clean = labels == self.values and len({*labels, ""}) > len(labels)
        return self if is_clean else self.relabel(labels)

    def only(self, kept: NDArray[np.bool_]) -> "Column":
        """The cells of the other values become missing."""
        if kept.all():
            return self
        codes = kept.nonzero()[0]
        values = (
            self.values[codes]
            if isinstance(self.values, np.ndarray)
            else [self.values[c] for c in codes.tolist()]
        )
        return self.recode(values, np.where(kept, kept.cumsum() - 1, -1))

    def compact(self) -> "Column":
        """Without the values that no row has."""
        used = arrays.occurring(self.stored, len(self.values))
        if self.fill >= 0:
            used[self.fill] = True
        return self.only(used)

    def counts(self) -> NDArray[np.int64]:
        counts = np.bincount(self.stored + 1, minlength=len(self.values) + 1)
        counts[self.fill + 1] += self.n_rows - len(self.stored)
        return counts[1:]

    def filled(self) -> tuple[Codes, Codes]:
        """The rows that are not missing, and their codes."""
        if self.rows is not None and self.fill < 0:
            kept = self.stored >= 0
            return self.rows[kept], self.stored[kept]
        codes = self.codes
        rows = np.flatnonzero(codes >= 0)
        return rows.astype(np.int32), codes[rows]

    def first_row(self, code: int) -> int:
        return int((self.codes == code).argmax())
