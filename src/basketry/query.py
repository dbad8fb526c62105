"""What a call asks for: checked once, before any data is read, and then put in the terms of the core."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from basketry._native import core
from basketry.arguments import (
    WrongType,
    check_choice,
    check_integer,
    check_labels,
    check_number,
    check_optional_integer,
    parse_fraction,
)
from basketry.errors import InputError

if TYPE_CHECKING:
    from basketry.catalogue import Catalogue

EXPLORED_RESULTS = 1000
JUST_ABOVE_ONE = math.nextafter(1.0, 2.0)
SUPPORT, COUNT = {"min_support": ...}, {"min_count": ...}

Labels = tuple[Hashable, ...] | None


class Query(NamedTuple):
    """Made by `itemset_query` or `rule_query`. Only a query for rules has a `min_confidence`."""

    min_support: float | None
    min_count: int | None
    top_k: int | None
    kind: str
    min_size: int
    max_size: int | None
    containing: Labels
    excluding: Labels
    explored: bool
    min_confidence: float | None = None
    min_lift: float | None = None
    max_consequent: int | None = None
    antecedent: Labels = None
    consequent: Labels = None

    def threshold(self, n_transactions: int) -> int:
        """The least count that a result may have."""
        if self.min_support is not None:
            return count_for_support(self.min_support, n_transactions)
        if self.explored:
            return max(1, min(10, -(-n_transactions // 100)))
        return self.min_count or 1

    def selection(self, catalogue: Catalogue, min_count: int) -> core.Query:
        return core.Query(
            min_count,
            self.kind,
            self.min_size,
            self.max_size,
            catalogue.codes(list(self.containing)) if self.containing else (),
            catalogue.codes(list(self.excluding)) if self.excluding else (),
        )

    def splitting(self, catalogue: Catalogue) -> core.RuleQuery:
        sides = None
        if self.antecedent is not None or self.consequent is not None:
            sides = np.zeros(len(catalogue.labels), np.uint8)
            for flag, allowed in ((1, self.antecedent), (2, self.consequent)):
                sides[slice(None) if allowed is None else catalogue.side_codes(list(allowed))] |= flag
        return core.RuleQuery(self.min_confidence or 0.0, self.min_lift, self.max_consequent, sides)

    def parameters(self, catalogue: Catalogue, min_count: int) -> dict[str, Any]:
        """The settings that apply, as JSON values for a result to keep. Items become codes."""
        chosen: dict[str, Any] = {}
        for name, value in zip(self._fields, self):  # noqa: B905
            if type(value) is tuple:
                find = catalogue.codes if name in ("containing", "excluding") else catalogue.side_codes
                chosen[name] = find(list(value))
            elif value is not None:
                chosen[name] = value
        if self.min_confidence is not None:
            del chosen["min_size"]
        if chosen.pop("explored"):
            chosen.update(explore=True, min_count=min_count)
        return chosen


def count_for_support(min_support: float, n_transactions: int) -> int:
    """The least count from 1 whose correctly rounded share of `n_transactions` reaches `min_support`."""
    count = max(1, math.floor(min_support * n_transactions) - 1)
    while count < n_transactions and count / n_transactions < min_support:
        count += 1
    return count


def check_threshold(
    min_support: Any, min_count: Any, required: bool = True
) -> tuple[float | None, int | None]:
    """At most one of the two, or exactly one if `required`."""
    if min_support is not None and min_count is not None:
        raise InputError("Give ", SUPPORT, " (a fraction) or ", COUNT, " (a whole number), not both.")
    if min_count is not None:
        if isinstance(min_count, float) and 0 < min_count < 1:
            raise WrongType(
                COUNT, " takes a whole number. For a fraction, pass ", {"min_support": float(min_count)}, "."
            )
        return None, check_integer("min_count", min_count)
    if min_support is None:
        if required:
            raise InputError(
                "Give a threshold, such as ", {"min_support": 0.01}, " or ", {"min_count": 10}, "."
            )
        return None, None
    support = check_number("min_support", min_support)
    if not 0 < support <= 1:
        meant = "a number of baskets" if support > 1 else "everything that occurs"
        hint: list[Any] = [f" For {meant}, pass ", {"min_count": max(1, math.ceil(support))}, "."]
        if 1 < support <= 100:
            hint += [f" For {support:g}%, pass ", {"min_support": parse_fraction(f"{support}%")}, "."]
        raise InputError(SUPPORT, f" takes a fraction above 0 and at most 1, not {support:g}.", *hint)
    return support, None


def itemset_query(
    min_support: Any = None,
    min_count: Any = None,
    top_k: Any = None,
    kind: Any = "frequent",
    min_size: Any = 1,
    max_size: Any = None,
    containing: Any = None,
    excluding: Any = None,
    may_explore: bool = True,
) -> Query:
    top_k = check_optional_integer("top_k", top_k)
    min_support, min_count = check_threshold(min_support, min_count, not may_explore and top_k is None)
    unbounded = min_support is None and min_count is None
    if check_choice("kind", kind, core.KINDS) == "maximal" and unbounded:
        raise InputError(
            {"kind": "maximal"}, " needs a threshold to be maximal at. Give ", SUPPORT, " or ", COUNT, "."
        )
    min_size, max_size = check_integer("min_size", min_size), check_optional_integer("max_size", max_size)
    if max_size is not None and max_size < min_size:
        raise InputError({"max_size": max_size}, " is below ", {"min_size": min_size}, ".")
    containing, excluding = check_labels("containing", containing), check_labels("excluding", excluding)
    if containing and excluding and (both := set(containing).intersection(excluding)):
        raise InputError(f"{min(both, key=repr)!r} is in both containing and excluding.")
    explored = unbounded and top_k is None
    if explored:
        top_k = EXPLORED_RESULTS
    return Query(min_support, min_count, top_k, kind, min_size, max_size, containing, excluding, explored)


def rule_query(
    itemsets: Query,
    min_confidence: Any = 0.1,
    min_lift: Any = None,
    max_consequent: Any = None,
    antecedent: Any = None,
    consequent: Any = None,
) -> Query:
    """The rules made by splitting what `itemsets` asks for."""
    if itemsets.max_size == 1:
        raise InputError({"max_size": ...}, " counts both sides of a rule, so it must be at least 2.")
    if min_lift is not None:
        min_lift = check_number("min_lift", min_lift, 0)
    max_consequent = check_optional_integer("max_consequent", max_consequent)
    if itemsets.explored:
        min_lift = JUST_ABOVE_ONE if min_lift is None else min_lift
        max_consequent = max_consequent or 1
    min_confidence = check_number("min_confidence", min_confidence, 0, 1)
    sides = check_labels("antecedent", antecedent), check_labels("consequent", consequent)
    return Query._make((*itemsets[:4], 2, *itemsets[5:9], min_confidence, min_lift, max_consequent, *sides))
