"""Which rules remain significant after correcting for all that the search could have returned."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.errors import InputError

ADJUSTMENTS = {
    "holm": "Holm",
    "bonferroni": "Bonferroni",
    "bh": "Benjamini-Hochberg",
    "benjamini-hochberg": "Benjamini-Hochberg",
}


def _log_binomials(n: int, most: int) -> NDArray[np.float64]:
    """log C(n, k) for each k from 0 to `most`, or to n if that is less."""
    k = np.arange(min(n, most))
    return np.concatenate([[0.0], np.cumsum(np.log((n - k) / (k + 1)))])


def _count_roles(n_items: int, parameters: Mapping[str, Any]) -> tuple[Counter[int], Counter[int]]:
    """The optional and the required items, counted by the sides they may take: 1 left, 2 right, 3 either."""
    roles = np.zeros(n_items, np.uint8)
    for role, side in ((1, "antecedent"), (2, "consequent")):
        allowed = parameters.get(side)
        roles[slice(None) if allowed is None else list(allowed)] |= role
    roles[list(parameters.get("excluding") or ())] = 0
    required = Counter(roles[sorted(set(parameters.get("containing") or ()))].tolist())
    return Counter(roles.tolist()) - required, required


def log_search_space(n_items: int, parameters: Mapping[str, Any], largest_found: int) -> float:
    """The logarithm of the number of rules that the items and the limits on size and sides allow."""
    optional, required = _count_roles(n_items, parameters)
    size = min(parameters.get("max_size") or largest_found, n_items)
    most_right = min(parameters.get("max_consequent") or size, size)
    spare = size - required.total()
    if spare < 0 or required[0]:
        return -math.inf
    right_only = _log_binomials(optional[2], spare)
    total = -math.inf
    # Fix how many two-sided items go right. The left side then draws on the others and on its own.
    for shared, shared_ways in enumerate(_log_binomials(optional[3], min(spare, most_right))):
        left = _log_binomials(optional[1] + optional[3] - shared, spare - shared)
        own = np.arange(min(len(right_only), spare - shared + 1))
        room = np.minimum(spare - shared - own, len(left) - 1)
        any_left = np.logaddexp.accumulate(left)
        some_left = np.logaddexp.accumulate(np.concatenate([[-np.inf], left[1:]]))
        for placed, placed_ways in enumerate(_log_binomials(required[3], required[3])):
            right_size = required[2] + placed + shared + own
            left_ways = any_left if required[1] + required[3] - placed else some_left
            ways = shared_ways + placed_ways + right_only[own] + left_ways[room]
            total = np.logaddexp.reduce(ways[(right_size >= 1) & (right_size <= most_right)], initial=total)
    return float(total)


def check_arguments(alpha: float, adjust: str, n_tests: int | None, n_rules: int) -> str:
    """Returns the adjustment's full name."""
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise InputError(f"alpha must be between 0 and 1, not {alpha!r}.")
    if n_tests is not None and (not isinstance(n_tests, Integral) or int(n_tests) < max(n_rules, 1)):
        raise InputError(f"n_tests must be a whole number from {max(n_rules, 1):,}, not {n_tests!r}.")
    method = ADJUSTMENTS.get(str(adjust).lower().replace("_", "-"))
    if method is None:
        raise InputError(f"adjust must be 'holm', 'bonferroni' or 'bh' (Benjamini-Hochberg), not {adjust!r}.")
    return method


def passing(log_p: NDArray[np.float64], alpha: float, method: str, log_tests: float) -> NDArray[np.bool_]:
    """Tests that are not in `log_p` count as failed. Without logarithms, both figures could overflow."""
    if not len(log_p):
        return np.zeros(0, bool)
    log_tests = max(log_tests, math.log(len(log_p)))
    level = math.log(alpha) - log_tests
    if method == "Bonferroni":
        return log_p <= level
    ascending, before = np.sort(log_p), np.arange(len(log_p))
    if method == "Holm":
        passed = np.logical_and.accumulate(ascending <= level - np.log1p(-before * math.exp(-log_tests)))
    else:
        passed = ascending <= level + np.log1p(before)
    return log_p <= ascending[passed].max(initial=-np.inf)
