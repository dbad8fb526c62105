"""Rules from a frame of itemsets.

Each side of a rule is another row of that frame, so splitting means finding row numbers, and the result
shares the frame's frozensets. Making new ones would take most of the time.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry import measures
from basketry._native import core, frozensets
from basketry._native.lattice import Lattice
from basketry.compat.mlxtend.miners import refuse_missing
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

# Small enough for a step's columns to stay in the cache.
_SPLITS_PER_STEP = 1 << 13
_BYTES_PER_RULE = 200
_BYTES_PER_NEW_RULE = 1000

Splits = NDArray[np.uint32]
"""Three lines of row numbers: the whole, the antecedent and the consequent."""


def _as_counts(supports: NDArray[np.float64], hint: Any) -> tuple[NDArray[np.int64], int]:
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


def _lattice(sets: NDArray[Any], spare_rows: int = 0) -> tuple[Lattice, tuple[Any, ...]]:
    """Codes follow the order of the labels, so that the order of the rules does not depend on hashing."""
    offsets, codes, labels = frozensets.to_codes(sets.tolist())
    try:
        order = sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        order = sorted(range(len(labels)), key=lambda code: repr(labels[code]))
    ranks = np.argsort(order).astype(np.uint32)
    try:
        return Lattice(offsets, ranks.take(codes), spare_rows), tuple(labels[code] for code in order)
    except KeyError as error:
        raise KeyError(
            f"The frame lacks the support of a subset of {set(sets[error.args[0]])}. "
            "Pass every frequent itemset, or support_only=True."
        ) from None


def _batches(lattice: Lattice) -> Iterator[Splits]:
    """At least one."""
    yield np.empty((3, 0), np.uint32)
    while (splits := lattice.next_splits(_SPLITS_PER_STEP)) is not None:
        yield splits


def _measure(name: str) -> measures.Measure:
    measure = measures.find(name) if name in METRICS else None
    if measure is None:
        raise ValueError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
    return measure


def _frame(sets: NDArray[Any], splits: Splits, names: list[str], values: NDArray[np.float64]) -> Any:
    columns = {"antecedents": sets.take(splits[1]), "consequents": sets.take(splits[2])}
    return pd.DataFrame(columns | dict(zip(names, values, strict=True)), copy=False)


def _measured_rules(
    sets: NDArray[Any], counts: NDArray[np.int64], n: int, metric: str, least: float, names: list[str]
) -> Any:
    context, side_counts = core.Context(), counts.astype(np.uint32)

    def cells(splits: Splits) -> measures.Cells:
        return measures.Cells(context, n, counts.take(splits[0]), *side_counts.take(splits[1:]))

    score, wanted = _measure(metric), list(map(_measure, names))
    kept, n_kept, most = [], 0, 0
    for splits in _batches(_lattice(sets)[0]):
        kept.append(splits.compress(score.function(cells(splits)) >= least, axis=1))
        n_kept += kept[-1].shape[1]
        if n_kept > most:
            most = n_kept * 5 // 4
            require_memory(most * _BYTES_PER_RULE, None, "A frame of these rules", "Raise min_threshold.")
    splits, values = np.concatenate(kept, axis=1), np.empty((len(names), n_kept))
    for start in range(0, n_kept, _SPLITS_PER_STEP):
        step = slice(start, start + _SPLITS_PER_STEP)
        counted = cells(splits[:, step])
        for column, measure in zip(values, wanted, strict=True):
            column[step] = measure.function(counted)
    return _frame(sets, splits, names, values)


def _unmeasured_rules(sets: NDArray[Any], supports: NDArray[np.float64], names: list[str]) -> Any:
    """Every split, where the frame may lack the sides."""
    n_subsets = sum(2 ** min(len(members), 100) for members in sets)
    require_memory(n_subsets * _BYTES_PER_NEW_RULE, None, "A frame of these rules", "Raise min_threshold.")
    lattice, labels = _lattice(sets, n_subsets)
    splits = np.concatenate(list(_batches(lattice)), axis=1)
    names = list(dict.fromkeys([*names, "support"]))
    values = np.full((len(names), splits.shape[1]), np.nan)
    values[names.index("support")] = supports[splits[0]]
    offsets, codes = lattice.added()
    added = frozensets.from_codes(offsets, codes, labels, np.arange(len(offsets) - 1))
    return _frame(np.concatenate([sets, added]), splits, names, values)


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
    names = list(dict.fromkeys(return_metrics))
    if support_only:
        passing = supports >= min_threshold
        return _unmeasured_rules(sets[passing], supports[passing], names)
    return _measured_rules(sets, *_as_counts(supports, num_itemsets), metric, min_threshold, names)
