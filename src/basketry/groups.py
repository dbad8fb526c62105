"""Mining each group of a frame or file on its own."""

from collections.abc import Callable, Mapping
from typing import Any

from basketry._native import core
from basketry.errors import InputError
from basketry.input.allowance import convert_within
from basketry.job import Job, Settings
from basketry.progress import make_context
from basketry.query import Query
from basketry.results import Itemsets, Rules
from basketry.results.groups import Groups, Result
from basketry.transactions import split_groups


def _bytes_held(result: Itemsets | Rules) -> int:
    sides = [result.items] if isinstance(result, Itemsets) else [result.antecedent, result.consequent]
    return sum(side.nbytes + result.count.nbytes for side in sides)


def mine_groups(
    mine: Callable[[Job], Result],
    data: Any,
    by: Any,
    options: Mapping[str, Any],
    query: Query,
    settings: Settings,
) -> Groups[Result]:
    """The memory limit and the progress cover all groups together."""
    limits = settings.threads, settings.memory_limit
    groups = convert_within(*limits, query.excluding, split_groups, data, by, **options)
    if not groups:
        raise InputError("The data has no baskets, so there are no groups to mine.")
    results: dict[Any, Result] = {}
    spent = groups.whole.encoded.nbytes if settings.memory_limit else 0
    with make_context(progress=settings.progress) as whole:

        def report(_phase: str, _fraction: float) -> None:
            if whole.reporter is not None:
                whole.reporter("groups", len(results) / len(groups))

        each = settings._replace(
            progress=report, memory_limit=settings.memory_limit or core.default_memory_limit()
        )
        for key, transactions in groups:
            with Job(transactions, query, each, spent + transactions.encoded.nbytes) as job:
                results[key] = mine(job)
            spent += _bytes_held(results[key])
    return Groups(by, results)
