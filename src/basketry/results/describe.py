"""The sentences that say how a result came about."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from basketry.results.origin import ITEM_PARAMETERS, Origin

_LIMITS = ("min_size", "max_size", "max_consequent")
_ITEMS_NAMED = 5


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def _share(count: int, origin: Origin) -> str:
    percent = f"{100 * count / max(origin.n_transactions, 1):.3g}%"
    return "over 99.9%" if percent == "100%" and count < origin.n_transactions else percent


def _lift(min_lift: float) -> str:
    return "lift above 1" if min_lift == math.nextafter(1, 2) else f"min_lift={min_lift:g}"


def _support(origin: Origin) -> str:
    given = origin.parameters
    if given.get("min_support") is not None:
        return f"min_support={given['min_support']:g}"
    return f"min_count={given.get('min_count') or origin.min_count}"


def _constraints(origin: Origin) -> list[str]:
    given, labels = origin.parameters, origin.catalogue.labels
    found = [
        f"{name}={given[name]}"
        for name in _LIMITS
        if given.get(name) and (name, given[name]) != ("min_size", 1)
    ]
    for name in ITEM_PARAMETERS:
        codes = given.get(name)
        if codes or (codes is not None and name in ("antecedent", "consequent")):
            named = [repr(labels[code]) for code in codes[:_ITEMS_NAMED]]
            found.append(f"{name}=[{', '.join(named + ['...'] * (len(codes) > _ITEMS_NAMED))}]")
    return found


def _rule_thresholds(origin: Origin) -> list[str]:
    given = origin.parameters
    found = [f"min_confidence={given['min_confidence']:g}"] if given.get("min_confidence") else []
    return found + ([_lift(given["min_lift"])] if given.get("min_lift") else [])


def _settings(origin: Origin, unit: str) -> list[str]:
    given, top_k = origin.parameters, origin.parameters.get("top_k")
    settings = [f"top_k={top_k}"] if top_k else []
    if not top_k or given.get("min_support") or given.get("min_count"):
        settings.append(_support(origin))
    if given.get("kind") not in (None, "frequent"):
        settings.append(f"kind={given['kind']!r}")
    settings += _rule_thresholds(origin) + _constraints(origin)
    if given.get("algorithm") not in (None, "auto"):
        settings.append(f"algorithm={given['algorithm']!r}")
    verb = "No threshold given, so explored" if given.get("explore") else "Mined"
    lines = [f"{verb} with {', '.join(settings)}."]
    if top_k:
        lines.append(
            f"Support reached: {_share(origin.min_count, origin)} ({counted(origin.min_count, unit)})."
        )
    return lines


def _why_empty(origin: Origin, noun: str, unit: str) -> str:
    commonest = int(origin.item_counts.max(initial=0))
    if not commonest:
        return f"The data has no items{' but those excluded' if origin.parameters.get('excluding') else ''}."
    if commonest < origin.min_count:
        return (
            f"No item reaches {_support(origin)}: the commonest is in {counted(commonest, unit)} "
            f"({_share(commonest, origin)}). Lower it."
        )
    n_itemsets, constraints = origin.stats.get("n_itemsets"), _constraints(origin)
    within = f" within {', '.join(constraints)}" if constraints else ""
    thresholds = _rule_thresholds(origin) if noun == "rule" else []
    if noun == "rule" and n_itemsets == 0:
        return f"No two items{within} reach {_support(origin)} together. Lower it."
    if thresholds and n_itemsets:
        return (
            f"{counted(n_itemsets, 'itemset')} reached {_support(origin)}, "
            f"but no rule from them{within} has {' and '.join(thresholds)}. Ask for less."
        )
    return f"No {noun}{within} has {' and '.join([_support(origin), *thresholds])}. Ask for less."


def _significance(test: Mapping[str, Any]) -> str:
    digits = test["log_tests"] / math.log(10)
    n_tests = f"{round(10**digits):,}" if digits < 12 else f"about 10^{digits:.0f}"
    correction = f"{test['method']} correction for {n_tests} tests"
    return f"Significant at {test['alpha']:g} (one-sided Fisher test, {correction})."


def sentences(origin: Origin, notes: Mapping[str, Any], n_rows: int, noun: str, unit: str) -> list[str]:
    lines = _settings(origin, unit)
    if not origin.exact:
        lines.append(f"Approximate: some {noun}s may be missing. The counts shown are true.")
    n_mined = notes.get("n_mined", n_rows)
    if not n_mined:
        lines[1:] = [line for line in lines[1:] if not line.startswith("Support reached")]
        if "n_split" in notes:
            wanted = ", ".join(_rule_thresholds(origin) + _constraints(origin)) or "two sides"
            lines.append(f"No rule from the {counted(notes['n_split'], 'chosen itemset')} has {wanted}.")
        else:
            lines.append(_why_empty(origin, noun, unit))
    elif n_rows < n_mined:
        by = notes.get("emptied_by")
        lines.append(
            f"{by} left none of the {n_mined:,} mined." if by else f"Selected from the {n_mined:,} mined."
        )
    if "significance" in notes:
        lines.append(_significance(notes["significance"]))
    has_sides = notes.get("has_sides") or origin.parameters.get("antecedent") is not None
    if noun == "rule" and n_rows and origin.catalogue.columns is not None and not has_sides:
        lines.append("Any column may predict any other here. Name the conditions with antecedent=.")
    return lines
