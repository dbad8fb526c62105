"""Rules from itemsets that have already been mined."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import core, rules
from basketry.errors import InputError, ResultTooLarge
from basketry.job import rule_columns, with_advice
from basketry.progress import check_resources, make_context
from basketry.query import itemset_query, rule_query
from basketry.ragged import Ragged
from basketry.results import Origin
from basketry.transactions import Transactions, as_transactions

# These chose the itemsets and say nothing true of the rules.
_ITEMSETS_ONLY = ("top_k", "explore", "min_size")
_SPLITTING = ("min_confidence", "min_lift", "max_consequent", "antecedent", "consequent")


def _same_baskets(data: Any, origin: Origin, context: core.Context) -> Transactions:
    """`data` in the item codes of `origin`, provided that it looks like the data that was mined."""
    given, catalogue = as_transactions(data), origin.catalogue
    known = [catalogue.code_of.get(label, core.NO_ITEM) for label in given.items]
    baskets = core.Baskets(context, *given.encoded.lists(), len(catalogue), np.array(known, np.uint32))
    problem = None
    if len(baskets) != origin.n_transactions:
        problem = f"it has {len(baskets):,} baskets, not {origin.n_transactions:,}"
    elif len(differing := np.flatnonzero(baskets.item_counts() != origin.item_counts)):
        code = differing[0]
        found, expected = baskets.item_counts()[code], origin.item_counts[code]
        problem = f"{catalogue.labels[code]!r} is in {found:,} baskets, not {expected:,}"
    if problem:
        raise InputError(
            f"data= is not what these itemsets were mined from: {problem}. Read it with the same options."
        )
    return Transactions.from_encoded(baskets, catalogue)


def split_itemsets(
    items: Ragged,
    count: NDArray[np.int64],
    origin: Origin,
    *,
    answered: core.Query | None = None,
    data: Any = None,
    threads: Any = None,
    memory_limit: Any = None,
    progress: Any = None,
    **conditions: Any,
) -> tuple[Ragged, Ragged, NDArray[np.int64], NDArray[Any], NDArray[Any], Origin]:
    """The arguments of `Rules`. Threads and memory default to those that mining was given."""
    query = rule_query(itemset_query(min_count=1), **conditions)
    threads, memory_limit, progress = check_resources(threads, memory_limit, progress)
    threads, memory_limit = threads or origin.parameters.get("threads"), memory_limit or origin.memory_limit
    asked = query.parameters(origin.catalogue, origin.min_count)
    parameters = {name: value for name, value in origin.parameters.items() if name not in _ITEMSETS_ONLY}
    parameters.update({name: asked[name] for name in _SPLITTING if name in asked})
    if origin.parameters.get("top_k"):
        parameters.pop("min_support", None)
        parameters["min_count"] = origin.min_count

    with make_context(threads, memory_limit, progress) as context:
        transactions = origin.transactions if data is None else _same_baskets(data, origin, context)
        known = (
            origin.item_counts,
            origin.n_transactions,
            None if transactions is None else transactions.encoded,
        )
        try:
            arrays = rules.split(
                context,
                items.offsets,
                items.codes,
                count,
                *known,
                query.splitting(origin.catalogue),
                answered,
            )
        except ResultTooLarge as error:
            changes = ["select fewer itemsets first", "raise min_confidence"]
            raise with_advice(
                error, changes + ["set max_consequent=1"] * (query.max_consequent != 1)
            ) from None
    stats = context.stats()
    origin = replace(
        origin, parameters=parameters, stats=stats, transactions=transactions, memory_limit=memory_limit
    )
    return *rule_columns(arrays), origin
