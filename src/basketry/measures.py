"""The catalogue of rule measures. Each is a function of four counts, and none is ever NaN.

For a rule X -> Y among n baskets, x and y count the baskets with each side. The cells of their table are
a (both), b (X alone), c (Y alone) and d (neither).
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from basketry._native import core
from basketry._native import measures as native

__all__ = ["CATALOGUE", "Measure", "compute", "find"]

Floats = NDArray[np.float64]

# Keeps the intermediate columns small.
_ROWS_PER_STEP = 1 << 15


class Cells:
    """The counts of some rules as floats, each made when a measure first asks for it."""

    def __init__(
        self, context: core.Context, n: int, a: NDArray[Any], x: NDArray[Any], y: NDArray[Any]
    ) -> None:
        self.native = (context, n, a, x, y)
        self.n, self.a, self.x = float(n), a.astype(float), x.astype(float)

    y = cached_property(lambda t: t.native[4].astype(float))
    b = cached_property(lambda t: t.x - t.a)
    c = cached_property(lambda t: t.y - t.a)
    d = cached_property(lambda t: t.not_x - t.c)
    not_x = cached_property(lambda t: t.n - t.x)
    not_y = cached_property(lambda t: t.n - t.y)

    @cached_property
    def excess(self) -> Floats:
        """an - xy, taken in integers so that nothing cancels."""
        _, n, a, x, y = self.native
        return (a * n - x.astype(np.int64) * y).astype(float)


class Measure(NamedTuple):
    """`undefined` gives the value where a denominator is zero, and is empty if none can be."""

    summary: str
    formula: str
    undefined: str
    function: Callable[[Cells], Floats]


def _divide(top: Any, bottom: Any, zero_by_zero: float = 0.0) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((top == 0) & (bottom == 0), zero_by_zero, top / bottom)


def _information(t: Cells, count: Floats, expected_times_n: Floats) -> Floats:
    return count / t.n * np.log(np.where(count > 0, _divide(count * t.n, expected_times_n), 1))


def _j_measure(t: Cells) -> Floats:
    return _information(t, t.a, t.x * t.y) + _information(t, t.b, t.x * t.not_y)


def _mutual_information(t: Cells) -> Floats:
    def entropy(present: Floats, absent: Floats) -> Floats:
        return _information(t, present, present * present) + _information(t, absent, absent * absent)

    shared = _j_measure(t) + _information(t, t.c, t.not_x * t.y) + _information(t, t.d, t.not_x * t.not_y)
    least = np.minimum(entropy(t.x, t.not_x), entropy(t.y, t.not_y))
    return np.where(least > 0, _divide(shared, least), 0)


def _phi(t: Cells) -> Floats:
    return _divide(t.excess, np.sqrt(t.x * t.y * t.not_x * t.not_y))


def _lambda(t: Cells) -> Floats:
    commonest = np.maximum(t.y, t.not_y)
    return _divide(np.maximum(t.a, t.b) + np.maximum(t.c, t.d) - commonest, t.n - commonest)


def _collective_strength(t: Cells) -> Floats:
    agree, differ = t.x * t.y + t.not_x * t.not_y, t.x * t.not_y + t.not_x * t.y
    return _divide((t.a + t.d) * differ, (t.b + t.c) * agree, 1)


_CONSTANT = "if x = n or y = n"

# fmt: off
CATALOGUE: dict[str, Measure] = {
    "support": Measure(
        "Share of baskets with both sides", "a / n", "",
        lambda t: t.a / t.n),
    "confidence": Measure(
        "Share of the baskets with X that have Y", "a / x", "",
        lambda t: t.a / t.x),
    "lift": Measure(
        "Times more often together than by chance", "an / (xy)", "",
        lambda t: native.ratios(*t.native)[2]),
    "coverage": Measure(
        "Share of baskets with X", "x / n", "",
        lambda t: t.x / t.n),
    "benchmark_confidence": Measure(
        "Share of baskets with Y", "y / n", "",
        lambda t: t.y / t.n),
    "representativity": Measure(
        "Share of baskets where the rule can be judged", "1", "",
        lambda t: np.ones_like(t.a)),
    "leverage": Measure(
        "Support beyond chance (Piatetsky-Shapiro)", "(an - xy) / n²", "",
        lambda t: t.excess / t.n**2),
    "added_value": Measure(
        "Confidence beyond chance", "a / x - y / n", "",
        lambda t: t.excess / (t.x * t.n)),
    "conviction": Measure(
        "Exceptions expected by chance for each one seen", "x(n - y) / (bn)", "inf if b = 0",
        lambda t: _divide(t.x * t.not_y, t.b * t.n, np.inf)),
    "certainty": Measure(
        "Share of the doubt about Y that X removes", "(an - xy) / (x(n - y))", "0 if y = n",
        lambda t: _divide(t.excess, t.x * t.not_y)),
    "zhangs_metric": Measure(
        "Association or dissociation, from -1 to 1", "(an - xy) / max(a(n - x), xc)", "0 if x = n",
        lambda t: _divide(t.excess, np.maximum(t.a * t.not_x, t.x * t.c))),
    "jaccard": Measure(
        "Baskets with both sides among those with either", "a / (a + b + c)", "",
        lambda t: t.a / (t.x + t.c)),
    "kulczynski": Measure(
        "Mean of the two directions' confidences", "(a / x + a / y) / 2", "",
        lambda t: (t.a / t.x + t.a / t.y) / 2),
    "cosine": Measure(
        "Geometric mean of the two confidences", "a / sqrt(xy)", "",
        lambda t: t.a / np.sqrt(t.x * t.y)),
    "all_confidence": Measure(
        "The lower of the two confidences", "a / max(x, y)", "",
        lambda t: t.a / np.maximum(t.x, t.y)),
    "max_confidence": Measure(
        "The higher of the two confidences", "a / min(x, y)", "",
        lambda t: t.a / np.minimum(t.x, t.y)),
    "imbalance_ratio": Measure(
        "How unequal the two sides' counts are", "abs(x - y) / (a + b + c)", "",
        lambda t: np.abs(t.x - t.y) / (t.x + t.c)),
    "odds_ratio": Measure(
        "Odds of Y with X against those without", "ad / (bc)", f"1 {_CONSTANT}, else inf if bc = 0",
        lambda t: _divide(t.a * t.d, t.b * t.c, 1)),
    "relative_risk": Measure(
        "Chance of Y with X against that without", "a(n - x) / (xc)", "1 if x = n, else inf if c = 0",
        lambda t: _divide(t.a * t.not_x, t.x * t.c, 1)),
    "difference_of_confidence": Measure(
        "Chance of Y with X less that without", "a / x - c / (n - x)", "0 if x = n",
        lambda t: _divide(t.excess, t.x * t.not_x)),
    "yules_q": Measure(
        "The odds ratio scaled from -1 to 1", "(ad - bc) / (ad + bc)", f"0 {_CONSTANT}",
        lambda t: _divide(t.excess, t.a * t.d + t.b * t.c)),
    "yules_y": Measure(
        "Its square root scaled likewise", "(sqrt(ad) - sqrt(bc)) / (sqrt(ad) + sqrt(bc))", f"0 {_CONSTANT}",
        lambda t: _divide(t.excess, (np.sqrt(t.a * t.d) + np.sqrt(t.b * t.c)) ** 2)),
    "phi": Measure(
        "Correlation of X and Y", "(an - xy) / sqrt(xy(n - x)(n - y))", f"0 {_CONSTANT}",
        _phi),
    "kappa": Measure(
        "Cohen's agreement beyond chance", "2(an - xy) / (x(n - y) + y(n - x))", "0 if x = y = n",
        lambda t: _divide(2 * t.excess, t.x * t.not_y + t.y * t.not_x)),
    "chi_squared": Measure(
        "Pearson's statistic, with no continuity correction", "n phi²", f"0 {_CONSTANT}",
        lambda t: t.n * _phi(t) ** 2),
    "fishers_p": Measure(
        "Fisher's one-sided p; lower is stronger", "sum over k >= a of C(y, k) C(n - y, x - k) / C(n, x)", "",
        lambda t: np.exp(native.log_fisher(*t.native))),
    "j_measure": Measure(
        "Information about Y in the presence of X, in nats",
        "(a ln(an / (xy)) + b ln(bn / (x(n - y)))) / n", "the second term is 0 if b = 0",
        _j_measure),
    "mutual_information": Measure(
        "Shared information over the lower entropy", "I(X; Y) / min(H(X), H(Y))", f"0 {_CONSTANT}",
        _mutual_information),
    "gini": Measure(
        "Fall in the impurity of Y on splitting by X", "2(an - xy)² / (n²x(n - x))", "0 if x = n",
        lambda t: _divide(2 * t.excess**2, t.n**2 * t.x * t.not_x)),
    "goodman_kruskal": Measure(
        "Share of errors in guessing Y that X saves (lambda)",
        "(max(a, b) + max(c, d) - max(y, n - y)) / min(y, n - y)", "0 if y = n",
        _lambda),
    "collective_strength": Measure(
        "Odds that X and Y agree against those by chance",
        "(a + d)(x(n - y) + y(n - x)) / ((b + c)(xy + (n - x)(n - y)))",
        "1 if x = y = n, else inf if b = c = 0",
        _collective_strength),
    "laplace": Measure(
        "Confidence drawn towards a half for rare rules", "(a + 1) / (x + 2)", "",
        lambda t: (t.a + 1) / (t.x + 2)),
    "klosgen": Measure(
        "Added value weighted by support", "sqrt(a / n) (a / x - y / n)", "",
        lambda t: np.sqrt(t.a / t.n) * t.excess / (t.x * t.n)),
    "rule_power_factor": Measure(
        "Support times confidence", "a² / (nx)", "",
        lambda t: t.a**2 / (t.n * t.x)),
    "sebag": Measure(
        "Examples for each exception (Sebag-Schoenauer)", "a / b", "inf if b = 0",
        lambda t: _divide(t.a, t.b)),
    "least_contradiction": Measure(
        "Examples less exceptions, per basket with Y", "(a - b) / y", "",
        lambda t: (t.a - t.b) / t.y),
    "lerman": Measure(
        "Examples beyond chance, in standard deviations", "(a - xy / n) / sqrt(xy / n)", "",
        lambda t: t.excess / np.sqrt(t.x * t.y * t.n)),
    "implication_index": Measure(
        "Exceptions beyond chance; lower is stronger", "(b - x(n - y) / n) / sqrt(x(n - y) / n)",
        "0 if y = n",
        lambda t: _divide(0 - t.excess, np.sqrt(t.x * t.not_y * t.n))),
}
# fmt: on

_OTHER_NAMES = {
    "antecedent_support": "coverage",
    "consequent_support": "benchmark_confidence",
    "fisher_p": "fishers_p",
    "yule_q": "yules_q",
    "yule_y": "yules_y",
}


def find(name: str) -> Measure | None:
    """The measure of this name, whatever its case and punctuation."""
    plain = re.sub(r"[ -]", "_", name.strip().lower().replace("'", ""))
    return CATALOGUE.get(_OTHER_NAMES.get(plain, plain))


def lowest_is_best(name: str) -> bool:
    """Whether a low value of this measure or column marks a strong rule."""
    return name == "rank" or any(find(name) is CATALOGUE[low] for low in ("fishers_p", "implication_index"))


def evaluate(
    measure: Measure, context: core.Context, n: int, a: NDArray[Any], x: NDArray[Any], y: NDArray[Any]
) -> Floats:
    """`compute` for counts that are known to be sound and have the types that `Rules` stores."""
    values = np.empty(len(a))
    for start in range(0, len(a), _ROWS_PER_STEP):
        rows = slice(start, start + _ROWS_PER_STEP)
        values[rows] = measure.function(Cells(context, n, a[rows], x[rows], y[rows]))
    return values


def possible(n: int, a: NDArray[Any], x: NDArray[Any], y: NDArray[Any]) -> bool:
    """Whether `n` baskets could give these counts, each side occurring at least once."""
    if not all(column.dtype.kind in "iu" and ((column >= 0) & (column <= n)).all() for column in (a, x, y)):
        return False
    a, x, y = (column.astype(np.int64) for column in (a, x, y))
    return n <= core.MAX_BASKETS and bool(((np.maximum(a, 1) <= np.minimum(x, y)) & (x + y - a <= n)).all())


def compute(
    name: str, count: ArrayLike, antecedent_count: ArrayLike, consequent_count: ArrayLike, n: int
) -> Floats:
    """The measure `name` for rules with these counts among `n` baskets."""
    measure = find(name)
    if measure is None:
        raise ValueError(f"There is no measure {name!r}. Choose from {', '.join(CATALOGUE)}.")
    a, x, y = np.broadcast_arrays(*np.atleast_1d(count, antecedent_count, consequent_count))
    if a.ndim > 1 or (a.size and not possible(n, a, x, y)):
        raise ValueError(f"These are not columns of whole counts that rules among {n} baskets can have.")
    return evaluate(
        measure, core.Context(), int(n), a.astype(np.int64), x.astype(np.uint32), y.astype(np.uint32)
    )
