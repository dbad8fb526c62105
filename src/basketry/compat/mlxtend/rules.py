"""Rules from a frame of itemsets.

Each side of a rule is another row of that frame, so splitting means finding row numbers, and the result
shares the frame's frozensets. Making new ones would take most of the time.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry import measures
from basketry._native import core
from basketry._native.encode import look_up
from basketry.compat.mlxtend.miners import frozensets, refuse_missing, rows_by_size
from basketry.ragged import Ragged
from basketry.results.origin import require_memory

METRICS = [
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
]

_SPLITS_PER_STEP = 1 << 15
_BYTES_PER_RULE = 200
_BYTES_PER_NEW_RULE = 1000

Numbers = NDArray[np.int64]


def _as_counts(supports: NDArray[np.float64], hint: Any) -> tuple[Numbers, int]:
    """Counts and a total with these quotients, so that a rule exactly on its threshold is kept.

    Any common denominator gives the same measures. Without one, the supports are taken to nine decimals.
    """

    def misfits(n: int) -> NDArray[np.float64]:
        return supports[np.rint(supports * n) / n != supports]

    n = int(hint) if hint and 1 < hint <= core.MAX_BASKETS and not len(misfits(int(hint))) else 1
    while n < core.MAX_BASKETS and len(left := misfits(n)):
        wider = math.lcm(n, Fraction(left[0]).limit_denominator(core.MAX_BASKETS).denominator)
        n = min(wider, core.MAX_BASKETS) if wider > n else core.MAX_BASKETS
    return np.maximum(np.rint(supports * n), 1).astype(np.int64), n


def _masks(size: int) -> Numbers:
    """Every antecedent as a bit for each member, the largest first."""
    chosen = (members for n_left in range(size - 1, 0, -1) for members in combinations(range(size), n_left))
    return np.array([sum(1 << member for member in members) for members in chosen], np.int64)


class _Lattice:
    """Links each itemset to those with one item less. Its key is its prefix's row and its last item."""

    def __init__(self, sets: NDArray[Any], n_items: int) -> None:
        self.sets, self.n_items = sets, n_items
        self.levels: dict[int, tuple[Numbers, Numbers]] = {}
        self.empty = len(sets)
        self.without = np.empty((len(sets) + 1, 0), np.int32)

    def _find(self, size: int, prefixes: Numbers, last: Numbers, wholes: Numbers) -> Numbers:
        keys, rows = self.levels.get(size, (np.array([-1]), np.array([-1])))
        wanted = prefixes * self.n_items + last
        places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        if (absent := keys[places] != wanted).any():
            raise KeyError(
                f"The frame lacks the support of a subset of {set(self.sets[wholes[absent][0]])}. "
                "Pass every frequent itemset, or support_only=True."
            )
        return rows[places]

    def add_level(self, rows: Numbers, codes: Numbers) -> Numbers:
        """Sizes must ascend, and so must the codes of each row. Returns the distinct rows."""
        size = codes.shape[1]
        prefixes = np.full(len(rows), self.empty)
        for position in range(size - 1):
            prefixes = self._find(position + 1, prefixes, codes[:, position], rows)
        keys, firsts = np.unique(prefixes * self.n_items + codes[:, -1], return_index=True)
        self.levels[size] = keys, rows[firsts]
        self.without = np.column_stack([self.without, np.empty(len(self.without), np.int32)])
        for position in range(size - 1):
            shorter = self.without[prefixes, position].astype(np.int64)
            self.without[rows, position] = self._find(size - 1, shorter, codes[:, -1], rows)
        self.without[rows, size - 1] = prefixes
        return np.sort(rows[firsts])

    def subsets(self, rows: Numbers, size: int) -> NDArray[np.int32]:
        """Column m has the row of the subset whose members are the bits of m."""
        found = rows[:, None].astype(np.int32)
        # From the last member down, so that dropping one leaves the positions before it as they were.
        for position in reversed(range(size)):
            found = np.stack([self.without[:, position][found], found], axis=2).reshape(len(rows), -1)
        return found


def _splits(sets: NDArray[Any], lists: Ragged, n_items: int) -> Iterator[tuple[Any, Any, Any]]:
    """Batches of the rows of the whole, the antecedent and the consequent."""
    lattice = _Lattice(sets, n_items)
    for rows, codes in rows_by_size(lists):
        size = codes.shape[1]
        rows = lattice.add_level(rows, codes.astype(np.int64)) if size else rows
        if size > 1:
            masks, step = _masks(size), max(1, _SPLITS_PER_STEP >> size)
            for start in range(0, len(rows), step):
                wholes = rows[start : start + step]
                subsets = lattice.subsets(wholes, size)
                yield wholes.repeat(len(masks)), subsets[:, masks].ravel(), subsets[:, ~masks].ravel()


def _measure(name: str) -> measures.Measure:
    measure = measures.find(name) if name in METRICS else None
    if measure is None:
        raise ValueError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
    return measure


def _measured_rules(
    sets: NDArray[Any],
    lists: Ragged,
    n_items: int,
    counts: Numbers,
    n: int,
    metric: str,
    least: float,
    names: Any,
) -> dict[str, Any]:
    context, side_counts = core.Context(), counts.astype(np.uint32)
    score, wanted = _measure(metric).function, {name: _measure(name).function for name in names}
    kept, n_kept = [np.empty((3, 0), np.int64)], 0
    for whole, left, right in _splits(sets, lists, n_items):
        passing = (
            score(measures.Cells(context, n, counts[whole], side_counts[left], side_counts[right])) >= least
        )
        kept.append(np.stack([whole[passing], left[passing], right[passing]]))
        n_kept += kept[-1].shape[1]
        require_memory(n_kept * _BYTES_PER_RULE, None, "A frame of these rules", "Raise min_threshold.")
    found = np.concatenate(kept, axis=1)
    whole, left, right = found[:, np.argsort(found[0], kind="stable")]
    cells = measures.Cells(context, n, counts[whole], side_counts[left], side_counts[right])
    values = {name: np.require(function(cells), requirements="W") for name, function in wanted.items()}
    return {"antecedents": sets[left], "consequents": sets[right], **values}


def _unmeasured_rules(
    lists: Ragged, labels: tuple[Any, ...], supports: NDArray[Any], names: Any
) -> dict[str, Any]:
    """Every split, where the frame may lack the sides."""
    n_rules = float(np.exp2(np.minimum(lists.sizes(), 100)).sum())
    require_memory(n_rules * _BYTES_PER_NEW_RULE, None, "A frame of these rules", "Raise min_threshold.")
    wholes, lefts, rights = [np.empty(0, np.intp)], [np.empty(0, object)], [np.empty(0, object)]
    for rows, codes in rows_by_size(lists):
        for mask in _masks(codes.shape[1]):
            members = (mask >> np.arange(codes.shape[1]) & 1).astype(bool)
            wholes.append(rows)
            for sides, side in ((lefts, codes[:, members]), (rights, codes[:, ~members])):
                sides.append(
                    frozensets(Ragged(np.arange(len(rows) + 1) * side.shape[1], side.ravel()), labels)
                )
    whole = np.concatenate(wholes)
    order = np.argsort(whole, kind="stable")
    columns = {"antecedents": np.concatenate(lefts)[order], "consequents": np.concatenate(rights)[order]}
    return (
        columns | {name: np.full(len(order), np.nan) for name in names} | {"support": supports[whole[order]]}
    )


def association_rules(
    df: Any,
    num_itemsets: int | None = 1,
    df_orig: Any = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = METRICS,
) -> Any:
    """The rules whose `metric` reaches `min_threshold`, from a frame of `support` and `itemsets`."""
    if null_values and df_orig is None:
        raise TypeError("null_values=True needs df_orig.")
    if df_orig is not None and df_orig.isna().to_numpy().any():
        raise refuse_missing(null_values)
    if not {"support", "itemsets"} <= set(df.columns):
        raise ValueError("The frame needs the columns 'support' and 'itemsets'.")
    supports, sets = df["support"].to_numpy(float), df["itemsets"].to_numpy(object)
    if not ((supports > 0) & (supports <= 1)).all():
        raise ValueError("Every support must be a fraction in (0, 1].")
    if set(map(type, sets)) != {frozenset}:
        if any(isinstance(members, str) for members in sets):
            raise ValueError(
                "The itemsets are text, as they are after saving to CSV. Turn each into a frozenset."
            )
        sets = np.fromiter(map(frozenset, sets), object, len(sets))
    if support_only:
        sets, supports = sets[supports >= min_threshold], supports[supports >= min_threshold]
    lists, labels = _encode(sets)
    if support_only:
        columns = _unmeasured_rules(lists, labels, supports, return_metrics)
    else:
        counts, n = _as_counts(supports, num_itemsets)
        columns = _measured_rules(sets, lists, len(labels), counts, n, metric, min_threshold, return_metrics)
    return pd.DataFrame(columns, copy=False)


def _encode(sets: NDArray[Any]) -> tuple[Ragged, tuple[Any, ...]]:
    """Codes follow the order of the labels, so that the order of the rules does not depend on hashing."""
    members = set().union(*sets)
    try:
        labels = tuple(sorted(members))
    except TypeError:
        labels = tuple(sorted(members, key=repr))
    offsets, codes = look_up(sets.tolist(), {label: code for code, label in enumerate(labels)})
    starts = np.repeat(np.arange(len(sets)) * len(labels), np.diff(offsets))
    return Ragged(offsets, (np.sort(starts + codes) - starts).astype(np.uint32)), labels
