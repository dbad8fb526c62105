"""Ragged rows of coded values: what every layout produces, before the items are put in order."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays, encode
from basketry._native.core import NO_ITEM

# Numbers stay in an array, so that many distinct ones cost no Python object each.
Values: TypeAlias = list[Any] | NDArray[Any]

# Integers index a table directly while it has at most this many slots more than there are cells.
_SPARE_SLOTS = 4096


class Rows:
    """Row r holds `values[code]` for each of `codes[offsets[r]:offsets[r + 1]]`. Some values may not occur."""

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
        self.sources: NDArray[Any] | None = None  # a table row for each row, unless they are the same

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def from_lists(cls, baskets: Iterable[Any]) -> "Rows":
        offsets, codes, labels, n_missing = encode.flatten(baskets)
        values, codes = code_integers(codes) if labels is None else (labels, codes)
        return cls(offsets, codes, values, {"missing baskets": n_missing})

    def order_items(self) -> tuple[Values, NDArray[np.uint32]]:
        """The values that occur, sorted where they can be, and the position among them of each code."""
        used = arrays.occurring(self.codes, len(self.values)).nonzero()[0]
        labels: Values
        if isinstance(self.values, np.ndarray):
            labels = self.values[used]
            order = labels.argsort(kind="stable")
            used, labels = used[order], labels[order]
        else:
            try:
                ordered = sorted(used.tolist(), key=self.values.__getitem__)
            except TypeError:
                ordered = used.tolist()
            used, labels = np.array(ordered, np.intp), [self.values[code] for code in ordered]
        item_of_code = np.full(len(self.values), NO_ITEM, np.uint32)
        item_of_code[used] = np.arange(len(used), dtype=np.uint32)
        return labels, item_of_code


def code_integers(integers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Values and codes for an array of integers. Small ones are their own codes."""
    most = int(integers.max()) if len(integers) else 0
    is_small = most < min(len(integers) + _SPARE_SLOTS, 2**31)
    if is_small and (integers.dtype.kind == "u" or not len(integers) or integers.min() >= 0):
        narrow = integers.dtype if integers.itemsize <= 4 else np.min_scalar_type(most)
        return np.arange(most + 1), np.ascontiguousarray(integers, narrow)
    distinct, codes = arrays.number_integers(np.ascontiguousarray(integers, np.int64))
    return distinct.view(np.uint64) if most >= 2**63 else distinct, codes


def without_missing(
    offsets: NDArray[np.int64], codes: NDArray[Any]
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The same rows with no negative code."""
    if codes.dtype.kind == "u" or not len(codes) or codes.min() >= 0:
        return offsets, codes
    kept = np.flatnonzero(codes >= 0)
    return kept.searchsorted(offsets), codes[kept]


def take_rows(
    offsets: NDArray[np.int64], codes: NDArray[Any], rows: NDArray[Any]
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    sizes = offsets[rows + 1] - offsets[rows]
    taken = np.concatenate([[0], sizes.cumsum()])
    return taken, codes[np.repeat(offsets[rows] - taken[:-1], sizes) + np.arange(taken[-1])]
