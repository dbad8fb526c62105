"""The options that rank rules, for `basketry rules` and `basketry report`."""

import functools
import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from basketry.cli import options, values
from basketry.cli.messages import note
from basketry.cli.options import Given, option


def weights(texts: Iterable[str]) -> list[float] | dict[str, float]:
    """Read `2,1,1` or `support=2,lift=1`."""
    parts = [part.rpartition("=") for part in values.names(texts)]
    numbers = [values.fraction(number) for _, _, number in parts]
    names = [name.strip() for name, _, _ in parts if name.strip()]
    if names and len(set(names)) != len(numbers):
        raise ValueError(
            "give NAME=WEIGHT once for each criterion, or just the weights in the order of --rank"
        )
    return dict(zip(names, numbers, strict=True)) if names else numbers


def price_list(text: str) -> str | tuple[str, str]:
    """Read `FILE` or `FILE:COLUMN`."""
    file, _, column = text.rpartition(":")
    if os.path.exists(text):
        return text
    if not os.path.exists(file):
        raise ValueError(f"there is no file {file or text!r}")
    return file, column


_group = options.group(
    "ranking",
    rank=option(
        "NAME",
        "Order by TOPSIS over these measures, itemset_value or cross_selling_profit.",
        combine=values.names,
        passed_as="criteria",
    ),
    weights=option(
        "W", "How much each matters: 2,1,1 or lift=2,support=1.  [default: equal]", combine=weights
    ),
    experts=option("FILE", "An expert's AHP matrix, in place of weights. Repeat for each.", combine=list),
    alpha=option("SHARE", "Their share beside the entropy weights.  [default: 0.5]", type=values.fraction),
    cost=option("NAME", "Criteria in which less is better.", combine=values.names),
    normalize=options.choice("Scaling of the criteria.  [default: max]", "max", "minmax", "sum", "vector"),
    item_values=option("FILE[:COLUMN]", "Each item's price, for itemset_value.", type=price_list),
    item_profits=option("FILE[:COLUMN]", "Each item's profit, for cross_selling_profit.", type=price_list),
)


def _check_inputs_survive(given: Given, destination: str) -> None:
    for source in (*given.get("experts", ()), given.get("item_values"), given.get("item_profits")):
        options.refuse_overwriting(source[0] if isinstance(source, tuple) else source, destination)


def rank_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `ranking`, a function of rules that changes nothing unless one of these options is given."""

    @_group
    @functools.wraps(function)
    def with_ranking(ranking: Given, **others: Any) -> Any:
        from basketry.cli.output import is_displayed

        destination = click.get_current_context().params.get("path")
        if destination:
            _check_inputs_survive(ranking, destination)

        def rank(rules: Any) -> Any:
            if not ranking:
                return rules
            ranked = rules.rank(**ranking)
            # A displayed table has these lines among its notes.
            if not is_displayed({"path": destination} if destination else {}):
                note("\n".join(ranked.weights.describe()))
            return ranked

        return function(ranking=rank, **others)

    return with_ranking
