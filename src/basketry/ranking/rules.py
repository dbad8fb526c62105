"""Ranking rules by several criteria at once."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.arguments import check_labels
from basketry.errors import InputError
from basketry.measures import lowest_is_best
from basketry.progress import make_context
from basketry.ragged import Ragged
from basketry.ranking.experts import group_ahp
from basketry.ranking.matrix import DecisionMatrix, best_first
from basketry.ranking.prices import prices_by_code
from basketry.ranking.weights import Expert, Weights, shares
from basketry.results.origin import Origin

# Each money criterion, and the argument that it is computed from.
_PRICED = {"itemset_value": "item_values", "cross_selling_profit": "item_profits"}


class Ranking(NamedTuple):
    """`columns` holds the criteria, `closeness` and `rank`, for the rows in `order`."""

    order: NDArray[np.int64]
    columns: dict[str, NDArray[Any]]
    weights: Weights


def rank_rules(
    antecedent: Ragged,
    consequent: Ragged,
    column: Callable[[str], Any],
    origin: Origin,
    *,
    criteria: Any,
    weights: Any,
    experts: Any,
    alpha: float,
    cost: Any,
    normalize: str,
    item_values: Any,
    item_profits: Any,
) -> Ranking:
    catalogue, money = origin.catalogue, {}
    if item_values is not None:
        values = prices_by_code(item_values, "item_values", catalogue, [antecedent, consequent])
        money["itemset_value"] = antecedent.sum_by_row(values) + consequent.sum_by_row(values)
    if item_profits is not None:
        profits = prices_by_code(item_profits, "item_profits", catalogue, [consequent])
        money["cross_selling_profit"] = column("confidence") * consequent.sum_by_row(profits)
    if criteria is None:
        criteria = (
            weights.keys() if hasattr(weights, "keys") else ["support", "confidence", *(money or ["lift"])]
        )
    names, costs = _names("criteria", criteria), _names("cost", cost)
    for name in set(costs) - set(names):
        raise InputError({"cost": ...}, f" names {name!r}, which is not among the criteria {names}.")
    costs += [name for name in names if name not in costs and lowest_is_best(name)]
    # Each criterion is held before and after sorting, beside the closeness, the order and the rank.
    origin.require_memory(8 * len(antecedent) * (2 * len(names) + 4), "Ranking")
    columns = {name: money[name] if name in money else _criterion(name, column) for name in names}

    matrix = DecisionMatrix(columns, costs, normalize, make_context(*origin.limits))
    subjective, panel = _subjective_weights(names, weights, experts)
    by_name = [
        dict(zip(names, part.tolist(), strict=True)) for part in (subjective, matrix.entropy_weights())
    ]
    used = Weights(by_name[0], by_name[1], alpha, costs, panel)
    closeness = matrix.closeness(np.array([*used.values()]))
    order = best_first(closeness)
    ranked = {name: values[order] for name, values in (columns | money | {"closeness": closeness}).items()}
    return Ranking(order, ranked | {"rank": np.arange(1, len(order) + 1)}, used)


def _names(argument: str, given: Any) -> list[str]:
    names = check_labels(argument, given) or ()
    for name in names:
        if not isinstance(name, str):
            raise InputError({argument: ...}, f" takes names of measures or columns, not {name!r}.")
    return list(map(str, names))


def _criterion(name: str, column: Callable[[str], Any]) -> NDArray[Any]:
    try:
        values = column(name)
    except KeyError:
        if name in _PRICED:
            raise InputError(f"The criterion {name!r} needs ", {_PRICED[name]: ...}, ".") from None
        raise
    if not isinstance(values, np.ndarray):
        raise InputError(f"The criterion {name!r} does not hold numbers.")
    return values


def _subjective_weights(
    names: list[str], weights: Any, experts: Any
) -> tuple[NDArray[np.float64], list[Expert]]:
    if experts is None:
        return shares(weights, names), []
    if weights is not None:
        raise InputError(
            "Give either ", {"weights": ...}, " or ", {"experts": ...}, ": both set the same weights."
        )
    panel = _named_experts(experts)
    group = group_ahp(_comparisons(expert, names) for _, expert in panel)
    if len(group.weights) != len(names):
        raise InputError(
            f"The experts compare {len(group.weights)} criteria, but there are {len(names)}: {names}."
        )
    members = zip(panel, group.expert_weights.tolist(), group.experts, strict=True)
    return group.weights, [Expert(name, say, expert.consistency_ratio) for (name, _), say, expert in members]


def _is_table(expert: Any) -> bool:
    return isinstance(expert, str | os.PathLike) or hasattr(expert, "__arrow_c_stream__")


def _named_experts(experts: Any) -> list[tuple[str, Any]]:
    if isinstance(experts, Mapping):
        return [(str(name), expert) for name, expert in experts.items()]
    several = [experts] if _is_table(experts) or not np.iterable(experts) else list(experts)
    # A lone matrix is a list of flat rows.
    if several and not _is_table(several[0]) and np.array(several[0], dtype=object).ndim == 1:
        several = [several]
    return [
        (os.fspath(expert) if isinstance(expert, str | os.PathLike) else f"expert {number}", expert)
        for number, expert in enumerate(several, 1)
    ]


def _comparisons(expert: Any, names: list[str]) -> Any:
    if not _is_table(expert):
        return expert
    from basketry.ranking.tables import read_comparisons

    return read_comparisons(expert, names)
