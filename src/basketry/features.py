"""FAST feature selection (Song, Ni and Wang 2013): one column from each cluster of similar ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.arguments import check_choice, check_number
from basketry.errors import InputError
from basketry.input.names import match_name, several, suggest
from basketry.transactions import Transactions, as_transactions

_Codes = NDArray[np.int32]

_CELLS_PER_STEP = 1 << 20
# Sums of the same terms in another order must still tie.
_DECIMALS = 12


def select_features(
    table: Any,
    target: Any,
    exclude: Any = (),
    *,
    threshold: float = 0.01,
    tree: str = "maximum",
    bins: Any = None,
    **options: Any,
) -> list[Any]:
    """The columns that tell most about `target` and least about each other, in the table's order.

    `table` is a frame, a file or the `Transactions` of a table, and numbers are binned as for mining.
    `options` are those of `read`.
    A column is kept only if its symmetric uncertainty with `target` is above `threshold`.
    """
    threshold = check_number("threshold", threshold, 0, 1)
    sign = 1 if check_choice("tree", tree, ("maximum", "minimum")) == "maximum" else -1
    data, names = _binned(table, several(exclude), bins, options)
    found = _find(target, names)
    codes = _codes_by_column(data, names)
    classes = codes[names.index(found)]
    if classes.max() > 1:
        # A column with one value, as ARFF gives for a product, has absence as its other class.
        codes, classes = codes[:, classes > 0], classes[classes > 0]

    entropies = _joint_entropies(np.zeros_like(classes), codes)
    relevance = _symmetric_uncertainty(classes, entropies[names.index(found)], codes, entropies)
    relevance[names.index(found)] = 0
    kept = np.flatnonzero(relevance > threshold)
    clusters = _clusters(codes[kept], entropies[kept], relevance[kept], sign)
    chosen = [
        members[relevance[members].argmax()] for members in (kept[clusters == c] for c in set(clusters))
    ]
    return [names[index] for index in sorted(chosen)]


def _find(name: Any, names: list[Any]) -> Any:
    found = match_name(name, names)
    if found is None:
        raise InputError(f"The table has no values in a column {name!r}.{suggest(name, names)}")
    return found


def _binned(
    table: Any, exclude: list[Any], bins: Any, options: dict[str, Any]
) -> tuple[Transactions, list[Any]]:
    """The table as items, and the names of the columns to consider."""
    if not isinstance(table, Transactions):
        options, exclude = {"layout": "table", "exclude": exclude or None} | options, []
    data = as_transactions(table, **options, **({} if bins is None else {"bins": bins}))
    if data.catalogue.columns is None:
        raise InputError("These baskets have no columns to select. Read them with ", {"layout": "table"}, ".")
    names = list(data.catalogue.column_codes)
    excluded = [_find(name, names) for name in exclude]
    return data, [name for name in names if name not in excluded]


def _codes_by_column(data: Transactions, names: list[Any]) -> _Codes:
    """A row for each of `names`, in which the column's values count from 1 and 0 is a missing cell."""
    position, value = np.full(len(data.catalogue), len(names)), np.zeros(len(data.catalogue), np.int32)
    for index, name in enumerate(names):
        items = data.catalogue.column_codes[name]
        position[items], value[items] = index, np.arange(1, len(items) + 1)
    offsets, cells = data.encoded.lists()
    codes = np.zeros((len(names) + 1, len(data)), np.int32)
    codes[position[cells], np.repeat(np.arange(len(data)), np.diff(offsets))] = value[cells]
    return codes[:-1]


def _joint_entropies(column: _Codes, others: _Codes) -> NDArray[np.float64]:
    """Sorting the pairs counts them in memory that does not depend on how many distinct values there are."""
    n_rows, n_values = len(column), int(column.max()) + 1
    entropies, step = np.empty(len(others)), max(1, _CELLS_PER_STEP // n_rows)
    for first in range(0, len(others), step):
        some = others[first : first + step]
        kind: Any = np.int32 if (int(some.max()) + 1) * n_values < 2**31 else np.int64
        pairs: NDArray[Any] = some.astype(kind)
        pairs *= n_values
        pairs += column
        pairs.sort()
        starts_run = np.ones(pairs.shape, bool)
        np.not_equal(pairs[:, 1:], pairs[:, :-1], out=starts_run[:, 1:])
        starts = np.flatnonzero(starts_run)
        shares = np.diff(starts, append=pairs.size) / n_rows
        entropies[first : first + step] = np.bincount(starts // n_rows, -shares * np.log(shares))
    return entropies


def _symmetric_uncertainty(
    column: _Codes, entropy: float, others: _Codes, entropies: NDArray[np.float64]
) -> NDArray[np.float64]:
    apart = entropy + entropies
    shared = apart - _joint_entropies(column, others)
    return np.divide(2 * shared, apart, out=np.zeros(len(others)), where=apart > 0).round(_DECIMALS)


def _clusters(
    codes: _Codes, entropies: NDArray[np.float64], relevance: NDArray[np.float64], sign: int
) -> NDArray[np.intp]:
    """Grow Prim's spanning tree, heaviest for `sign` 1. An edge that FAST would cut starts a cluster."""
    clusters, outside, newest = np.arange(len(codes)), np.arange(1, len(codes)), 0
    best_edge, neighbour = np.full(len(codes), -np.inf), np.zeros(len(codes), np.intp)
    while len(outside):
        edges = sign * _symmetric_uncertainty(
            codes[newest], entropies[newest], codes[outside], entropies[outside]
        )
        is_better = edges > best_edge[outside]
        best_edge[outside[is_better]], neighbour[outside[is_better]] = edges[is_better], newest
        newest = int(outside[best_edge[outside].argmax()])
        outside = outside[outside != newest]
        if sign * best_edge[newest] >= min(relevance[newest], relevance[neighbour[newest]]):
            clusters[newest] = clusters[neighbour[newest]]
    return clusters
