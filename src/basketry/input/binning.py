"""The items of a table's column: `column=value`, or `column=[low, high)` for numbers in bins."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.errors import InputError, warn
from basketry.input.column import Column
from basketry.input.numbers import not_a_number, read_numbers, require_numbers, show_number
from basketry.input.rows import as_list
from basketry.input.table import Table

Edges = tuple[float, ...]

DEFAULT: Any = ...
DEFAULT_BINS = 3
MOST_UNBINNED = 10
MOST_BINS = 10_000

_CODE = re.compile(r"0\d+|\d{16,}")  # such as 007, or too long for a float


def column_items(table: Table, index: int, spec: Any, count: int) -> tuple[Column, Edges | None]:
    """A column whose values are item labels, and its edges if it was binned.

    `spec` is this column's entry of `bins=`. By default, many distinct numbers get `count` bins.
    """
    name, column = table.names[index], table.at(index)
    if index in table.bare_columns:
        return column.map(lambda _: name), None
    if spec is DEFAULT or spec is None:
        numbers = _numbers_if_any(table, index, insist=spec is DEFAULT)
        if numbers is None:
            return column.map(lambda value: f"{name}={value}"), None
        if spec is None or len(np.unique(numbers[numbers == numbers])) <= MOST_UNBINNED:
            exact = as_list(column.values)
            exact = [v if type(v) is int else n for v, n in zip(exact, numbers.tolist(), strict=True)]
            return column.relabel(f"{name}={show_number(n)}" if n == n else None for n in exact), None
        spec = count
    else:
        numbers = require_numbers(table, index)
    edges = _choose_edges(name, spec, numbers, column.counts())
    return (binned(name, column, numbers, edges), edges) if edges else (column.map(lambda _: None), None)


def _numbers_if_any(table: Table, index: int, insist: bool) -> NDArray[np.float64] | None:
    values = table.at(index).values
    if isinstance(values, np.ndarray):
        return values.astype(np.float64)
    for value in values:
        if isinstance(value, bool) or (
            isinstance(value, str) and (not table.is_text or _CODE.fullmatch(value))
        ):
            return None
    numbers = read_numbers(table, index)
    n_numbers = sum(number is not None and number == number for number in numbers)
    if None not in numbers:
        return np.array(numbers, np.float64) if n_numbers else None
    if insist and n_numbers > max(MOST_UNBINNED, 9 * numbers.count(None)):
        raise InputError(
            not_a_number(table, index, numbers.index(None)) + " Correct that cell, or pass ",
            {"bins": {table.names[index]: None}},
            " to keep each value as it is.",
        )
    return None


def is_count(spec: Any) -> bool:
    return isinstance(spec, int | np.integer) and not isinstance(spec, bool) and 1 <= int(spec) <= MOST_BINS


def _choose_edges(name: Any, spec: Any, numbers: NDArray[np.float64], counts: NDArray[np.int64]) -> Edges:
    by_width = isinstance(spec, tuple | list) and len(spec) == 2 and spec[0] == "width"
    count = spec[1] if by_width else spec
    if not is_count(count):
        return _given_edges(name, spec)
    finite = np.flatnonzero(np.isfinite(numbers))
    if not len(finite):
        return ()
    finite = finite[numbers[finite].argsort()]
    ascending, shares = numbers[finite], np.arange(1, count) / count
    if by_width:
        inner = ascending[0] * (1 - shares) + ascending[-1] * shares
    else:
        ends = counts[finite].cumsum()
        ranks, parts = np.divmod(np.arange(1, count) * (ends[-1] - 1), count)
        below, above = (ascending[ends.searchsorted(rank, "right")] for rank in (ranks, ranks + (parts > 0)))
        inner = np.where(below == above, below, below * (1 - parts / count) + above * (parts / count))
    low, high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
    edges = sorted({low, high, *(min(max(_tidy(edge, ascending), low), high) for edge in inner.tolist())})
    return tuple(edges) if len(edges) > 1 else (low, high)


def _tidy(edge: float, ascending: NDArray[np.float64]) -> float:
    """A short form of `edge` that splits the numbers alike."""
    split = ascending.searchsorted(edge)
    if split < len(ascending) and ascending[split] == edge:
        return edge
    edge = float(f"{edge:.15g}")  # 0.30000000000000004 means 0.3
    split = ascending.searchsorted(edge)
    rounded = (float(f"{edge:.{digits}g}") for digits in range(6, 16))
    return next(short for short in rounded if ascending.searchsorted(short) == split)


def _given_edges(name: Any, spec: Any) -> Edges:
    try:
        edges = [] if isinstance(spec, str) else [float(edge) for edge in spec]
    except (TypeError, ValueError):
        edges = []
    if len(edges) < 2 or not all(low <= high for low, high in pairwise(edges)):
        raise InputError(
            f"The bins of {name!r} are {spec!r:.80}. Give a count from 1 to {MOST_BINS:,}, "
            'two or more ascending edges, ("width", count) or None.'
        )
    return tuple(dict.fromkeys(edges)) if edges[0] < edges[-1] else (edges[0], edges[0])


def binned(name: Any, column: Column, numbers: NDArray[np.float64], edges: Sequence[float]) -> Column:
    """Bins are [low, high), and the last is closed."""
    shown = [show_number(edge) for edge in edges]
    labels = [f"{name}=[{low}, {high})" for low, high in pairwise(shown)]
    labels[-1] = labels[-1][:-1] + "]"
    inside = (numbers >= edges[0]) & (numbers <= edges[-1])
    outside = numbers[~inside & (numbers == numbers)]
    if len(outside):
        warn(
            f"Column {name!r} has values outside its bins, which run from {shown[0]} to {shown[-1]}, such as "
            f"{show_number(float(outside[0]))}. They give no item."
        )
    return column.recode(labels, np.where(inside, np.searchsorted(edges[1:-1], numbers, "right"), -1))
