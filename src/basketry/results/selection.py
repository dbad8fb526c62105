"""Choosing and ordering rows. Columns go in, and row numbers or masks come out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Column, Nested, Ragged, Rows


def rows_of(key: Any, n_rows: int) -> tuple[Rows, bool]:
    """The rows that a slice, mask or list of row numbers picks, and whether it puts them in a new order."""
    if isinstance(key, slice):
        start, stop, step = key.indices(n_rows)
        return slice(start, stop) if step == 1 else np.arange(start, stop, step), step < 0
    rows = np.asarray(key)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "biu"):
        raise TypeError(
            "Index a result with a column name, a row number, a slice, a mask or a list of row numbers."
        )
    if rows.dtype == bool:
        if len(rows) != n_rows:
            raise IndexError(f"The mask has {len(rows):,} values for {n_rows:,} rows.")
        return np.flatnonzero(rows), False
    if rows.size and not -n_rows <= int(rows.min()) <= int(rows.max()) < n_rows:
        raise IndexError(f"A row number is out of range for {n_rows:,} rows.")
    rows = rows.astype(np.int64)
    rows[rows < 0] += n_rows
    return rows, True


def _ascending_key(column: Column, descending: bool, n_items: int) -> NDArray[Any]:
    """Numbers whose ascending order is the one asked for, with missing values last."""
    if not isinstance(column, np.ndarray):
        column = np.fromiter(column.tuples(range(n_items)), object, len(column))
    if column.dtype.kind == "f":
        return -column if descending else column
    if column.dtype.kind in "biu":
        return ~column if descending else column
    present = (column == column) & (np.not_equal(column, np.array(None)) if column.dtype == object else True)
    ranks = np.full(len(column), np.nan)
    ranks[present] = np.unique(column[present], return_inverse=True)[1]
    return -ranks if descending else ranks


def _stable_order(key: NDArray[Any]) -> NDArray[np.intp]:
    """NumPy's unstable sort is vectorised, and running it again to settle ties still beats the stable one."""
    order = np.argsort(key)
    ascending = key[order]
    runs = np.zeros(len(key), np.int64)
    np.cumsum((ascending[1:] != ascending[:-1]) & (ascending[:-1] == ascending[:-1]), out=runs[1:])
    runs *= len(key)
    return np.sort(runs + order) - runs


def order_of(columns: Sequence[Column], descending: Sequence[bool], n_items: int) -> NDArray[np.intp]:
    """Stable. The first column decides, and later ones break ties."""
    keys = [_ascending_key(column, down, n_items) for column, down in zip(columns, descending, strict=True)]
    order = _stable_order(keys.pop())
    for key in reversed(keys):
        order = order[_stable_order(key[order])]
    return order


def highest(values: NDArray[Any], n: int) -> NDArray[np.intp]:
    """The first `n` rows of a stable descending sort, without sorting the rest."""
    if n >= len(values) or n == 0:
        rows = np.arange(min(n, len(values)))
    else:
        cut = np.partition(values, -n)[-n]
        above = np.flatnonzero(values > cut)
        rows = np.concatenate([above, np.flatnonzero(values == cut)[: n - len(above)]])
    return rows[np.argsort(-values[rows], kind="stable")]


def count_among(columns: Iterable[Ragged | Nested], codes: Sequence[int], n_items: int) -> NDArray[np.int32]:
    """How many of each row's items are among `codes`."""
    chosen = np.zeros(n_items, bool)
    chosen[list(codes)] = True
    return np.sum([column.flattened().sum_by_row(chosen) for column in columns], axis=0, dtype=np.int32)


def holding_all(columns: Sequence[Ragged | Nested], codes: Sequence[int], n_items: int) -> NDArray[np.bool_]:
    # Only a sequence can hold an item twice, which would spoil a count of several at once.
    if isinstance(columns[0], Nested):
        return np.all([count_among(columns, [code], n_items) > 0 for code in codes], axis=0)
    return count_among(columns, codes, n_items) == len(codes)
