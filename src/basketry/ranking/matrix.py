"""The decision matrix: normalisation, entropy weights and closeness to the ideal."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from basketry._native.core import Context
from basketry._native.ranking import Criteria
from basketry.arguments import check_choice
from basketry.errors import InputError
from basketry.progress import make_context

NORMALIZATIONS = ("max", "minmax", "sum", "vector")

Floats = NDArray[np.float64]

# An infinite value counts as this share of the finite range beyond it: still the extreme, but not the only
# thing that matters.
_INFINITY_MARGIN = 0.1
# Outside these magnitudes, the range of a column or its reciprocal could overflow.
_TINY, _HUGE = 2.0**-900, 2.0**900
# Less divergence than this is rounding error.
_NO_DIVERGENCE = 1e-14
# The first rows of a long matrix give a trial scale. Sums on one that is further off would lose precision.
_TRIAL_ROWS, _TRIAL_FROM, _LEAST_FACTOR = 256, 1 << 15, 2.0**-10


class DecisionMatrix:
    """Each column is turned into merits from 0 to 1, of which every normalisation is a multiple."""

    def __init__(
        self,
        columns: Mapping[Any, ArrayLike],
        cost: Collection[Any],
        normalize: str,
        context: Context,
        for_entropy: bool = True,
    ) -> None:
        check_choice("normalize", normalize, NORMALIZATIONS)
        if not columns:
            raise InputError("Ranking needs at least one criterion.")
        self.names = list(columns)
        values = [_numbers(column, f"The criterion {name!r}") for name, column in columns.items()]
        self._n_rows = len(values[0])
        self._normalizations = [normalize] * len(values)
        if not self._n_rows:
            return
        self._criteria = Criteria(context, values)
        is_cost = np.array([name in cost for name in self.names])
        trial = None
        if for_entropy and normalize != "minmax" and self._n_rows >= _TRIAL_FROM:
            trial = self._sum_on_trial(Criteria(context, [v[:_TRIAL_ROWS] for v in values]).ranges(), is_cost)
        ranges = self._criteria.ranges() if trial is None else trial[1][:, 3:]
        if not all(map(_is_ordinary, np.abs(ranges).max(axis=1))):
            self._criteria, trial = Criteria(context, list(map(_finite, values, self.names))), None
            ranges = self._criteria.ranges()
        for index, (lowest, highest) in enumerate(ranges.tolist()):
            self._set_scale(index, lowest, highest, is_cost[index])
        if trial is not None and "minmax" not in self._normalizations:
            self._correct_trial(*trial, is_cost)

    @classmethod
    def from_rows(cls, matrix: ArrayLike, cost: Any, normalize: str, for_entropy: bool = True) -> Self:
        rows = _numbers(matrix, "The matrix")
        if rows.ndim != 2:
            raise InputError(
                f"The matrix needs a row per alternative and a column per criterion, not {rows.shape}."
            )
        return cls(
            dict(enumerate(rows.T)),
            _column_numbers(cost, rows.shape[1]),
            normalize,
            make_context(),
            for_entropy,
        )

    def _set_scale(self, index: int, lowest: float, highest: float, is_cost: bool) -> None:
        if lowest < 0 or (is_cost and lowest == 0):
            self._normalizations[index] = "minmax"
        worst, best = (highest, lowest) if is_cost else (lowest, highest)
        self._criteria.set_scale(index, worst, best, by_range=self._normalizations[index] == "minmax")

    def _sum_on_trial(self, ranges: Floats, is_cost: NDArray[np.bool_]) -> tuple[Floats, Floats] | None:
        """The best values in `ranges`, and the sums on that scale. They come with the true ranges."""
        if not ((ranges > _TINY) & (ranges < _HUGE)).all():
            return None
        best = np.where(is_cost, ranges[:, 0], ranges[:, 1])
        for index, value in enumerate(best.tolist()):
            self._criteria.set_scale(index, np.inf if is_cost[index] else 0, value, by_range=False)
        return best, self._criteria.sums()

    def _correct_trial(self, best: Floats, sums: Floats, is_cost: NDArray[np.bool_]) -> None:
        """The true merits of a column are a multiple of those on trial, which saves a pass."""
        total, squared, logged, lowest, highest = sums.T
        with np.errstate(all="ignore"):
            factor = np.where(is_cost, lowest / best, best / highest)
        if (factor >= _LEAST_FACTOR).all() and (lowest < highest).all():
            parts = total, factor * squared, logged + total * np.log(factor)
            self._sums = (factor * parts).T

    @cached_property
    def _sums(self) -> Floats:
        return self._criteria.sums()[:, :3]

    def entropy_weights(self) -> Floats:
        if self._n_rows > 1:
            total, _, logged = self._sums.T
            # This is (1 - entropy) * log(n), and the common factor cancels.
            divergence = logged / total - np.log(total / self._n_rows)
            divergence[divergence < _NO_DIVERGENCE] = 0
            if divergence.any():
                return divergence / divergence.sum()
        return np.full(len(self.names), 1 / len(self.names))

    def closeness(self, weights: Floats) -> Floats:
        if not self._n_rows:
            return np.empty(0)
        scaled = weights / [self._divisor(index) for index in range(len(self.names))]
        return self._criteria.closeness(scaled)

    def _divisor(self, index: int) -> float:
        if self._normalizations[index] == "sum":
            return self._sums[index, 0]
        return np.sqrt(self._sums[index, 1]) if self._normalizations[index] == "vector" else 1.0


def best_first(closeness: Floats) -> NDArray[np.int64]:
    """Row numbers by descending closeness, ties in input order."""
    # NumPy sorts plain integers ten times as fast as it does a stable argsort, so each key holds the leading
    # bits of a value above its row number. The stable sort then has next to nothing left to move.
    row_bits = len(closeness).bit_length()
    keys = ((1 - closeness) * 2.0 ** (62 - row_bits)).astype(np.int64) << row_bits
    keys |= np.arange(len(keys))
    keys.sort()
    keys &= (1 << row_bits) - 1
    return keys[np.argsort(-closeness[keys], kind="stable")]


def _numbers(values: ArrayLike, subject: str) -> Floats:
    try:
        return np.require(values, np.float64, ["ALIGNED", "ENSUREARRAY"])
    except (TypeError, ValueError) as error:
        raise InputError(f"{subject} must hold one number in every place ({error}).") from None


def _column_numbers(cost: Any, n_columns: int) -> list[int]:
    chosen = np.array([] if cost is None else list(cost) if isinstance(cost, set) else cost, ndmin=1)
    if chosen.dtype == bool and len(chosen) == n_columns:
        return np.flatnonzero(chosen).tolist()
    if chosen.dtype == bool or not set(chosen.tolist()) <= set(range(n_columns)):
        raise InputError(
            f"cost must be column numbers from 0 to {n_columns - 1} or a mask of them, not {cost!r}."
        )
    return chosen.tolist()


def _is_ordinary(magnitude: float) -> bool:
    return magnitude == 0 or _TINY < magnitude < _HUGE


def _finite(values: Floats, name: Any) -> Floats:
    missing = np.flatnonzero(np.isnan(values))
    if len(missing):
        raise InputError(
            f"The criterion {name!r} is missing (NaN) in {len(missing):,} of {len(values):,} rows, "
            f"first in row {missing[0]}. Fill those in, or leave out the rows or the criterion."
        )
    finite = values[np.isfinite(values)]
    lowest, highest = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    if not _is_ordinary(magnitude := max(-lowest, highest)):
        return _finite(np.ldexp(values, -np.frexp(magnitude)[1]), name)
    margin = _INFINITY_MARGIN * (highest - lowest or abs(highest) or 1.0)
    return np.clip(values, lowest - margin, highest + margin)
