"""Ragged rows of coded values: what every layout produces, before the items are put in order."""

from bisect import bisect
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays, encode
from basketry.input.allowance import allowance

# Numbers stay in an array, so that many distinct ones cost no Python object each.
Values: TypeAlias = list[Any] | NDArray[Any]

# Integers index a table directly while it has at most this many slots more than there are cells.
_SPARE_SLOTS = 4096
_LABELS_PER_SORT = 20_000


class Rows:
    """Row r holds `values[c]` for each c in `codes[offsets[r]:offsets[r + 1]]`. Some values may be unused."""

    def __init__(
        self,
        offsets: NDArray[np.int64],
        codes: NDArray[Any],
        values: Values,
        dropped: dict[str, int] | None = None,
    ) -> None:
        self.offsets, self.codes, self.values = offsets, codes, values
        self.dropped = {reason: int(count) for reason, count in (dropped or {}).items() if count}
        self.columns: dict[Any, Any] = {}  # the source column by value, for a table
        self.bins: dict[Any, tuple[float, ...]] = {}
        self.aliases: dict[str, Any] = {}  # each value by the text that `label=` replaced
        self.folds_case = False
        self.used: NDArray[Any] | None = None  # the codes that occur, where that is known
        self.sources: NDArray[Any] | None = None  # a table row for each row, unless they are the same

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def from_lists(cls, baskets: Iterable[Any], n_nested: int | None = None) -> "Rows":
        """With `n_nested`, `baskets` is a list of lists that hold that many baskets in all."""
        offsets, codes, labels, n_missing = encode.flatten(baskets, False, n_nested, allowance.get()[0])
        used = None
        if isinstance(labels, list):
            offsets, codes = without_missing(offsets, codes)
        elif labels is not None and len(labels) and labels[-1] < len(codes) + _SPARE_SLOTS:
            used, labels = labels, np.arange(labels[-1] + 1)
        else:
            labels, codes = code_integers(codes)
        rows = cls(offsets, codes, labels, {"missing baskets": n_missing})
        rows.used = used
        return rows

    def order_items(self) -> tuple[Values, NDArray[np.uint32]]:
        """The values that occur, sorted where they can be, and the position among them of each code."""
        used = arrays.occurring(self.codes, len(self.values)).nonzero()[0] if self.used is None else self.used
        labels: Values
        if isinstance(self.values, np.ndarray):
            used = used[self.values[used].argsort(kind="stable")]
            labels = self.values[used]
        else:
            try:
                ordered = _sorted_codes(used.tolist(), self.values)
            except TypeError:
                ordered = used.tolist()
            used, labels = np.array(ordered, np.intp), [self.values[code] for code in ordered]
        return labels, arrays.positions(used, len(self.values))


def _sorted_codes(codes: list[int], labels: list[Any]) -> list[int]:
    """Many are sorted range by range, because Ctrl-C cannot stop a sort."""
    if len(codes) <= 4 * _LABELS_PER_SORT:
        return sorted(codes, key=labels.__getitem__)
    bounds = sorted(labels[code] for code in codes[::_LABELS_PER_SORT])
    ranges: list[list[int]] = [[] for _ in range(len(bounds) + 1)]
    for code in codes:
        ranges[bisect(bounds, labels[code])].append(code)
    return [code for part in ranges for code in sorted(part, key=labels.__getitem__)]


def as_list(values: Values) -> list[Any]:
    return values.tolist() if isinstance(values, np.ndarray) else values


def code_integers(*parts: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Values and codes for the integers of some arrays, end to end. Small ones are their own codes."""
    if len(parts) == 1 and parts[0].dtype.char == "B":
        return np.arange(256), np.ascontiguousarray(parts[0])
    parts = tuple(part for part in parts if len(part))
    if not parts:
        return np.empty(0, np.int64), np.empty(0, np.uint8)
    most = max(int(part.max()) for part in parts)
    is_small = most < min(sum(map(len, parts)) + _SPARE_SLOTS, 2**31)
    if is_small and all(part.dtype.kind == "u" or part.min() >= 0 for part in parts):
        if len(parts) == 1 and parts[0].itemsize <= 4:
            return np.arange(most + 1), np.ascontiguousarray(parts[0])
        return np.arange(most + 1), np.concatenate(parts, dtype=np.min_scalar_type(most), casting="unsafe")
    distinct, codes = arrays.number_integers(np.concatenate(parts, dtype=np.int64, casting="unsafe"))
    return distinct.view(np.uint64) if most >= 2**63 else distinct, codes


def without_missing(
    offsets: NDArray[np.int64], codes: NDArray[Any]
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The same rows with no negative code."""
    if codes.dtype.kind == "u" or not len(codes) or codes.min() >= 0:
        return offsets, codes
    return arrays.filled(offsets, np.ascontiguousarray(codes, np.int32))[:2]


def row_of_each(offsets: NDArray[np.int64]) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def take_rows(
    offsets: NDArray[np.int64], codes: NDArray[Any], rows: NDArray[Any]
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    sizes = offsets[rows + 1] - offsets[rows]
    taken = np.concatenate([[0], sizes.cumsum()])
    return taken, codes[np.repeat(offsets[rows] - taken[:-1], sizes) + np.arange(taken[-1])]
