"""Rules by definition."""

from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from basketry.query import Query, itemset_query, rule_query
from basketry.reference.database import Database, apply_to
from basketry.reference.itemsets import selected_itemsets


class Rule(NamedTuple):
    antecedent: tuple[Hashable, ...]
    consequent: tuple[Hashable, ...]
    count: int  # type: ignore[assignment]
    support: float
    confidence: float
    lift: float


def strong_rules(database: Database, query: Query) -> Iterator[Rule]:
    """In the order of their itemsets, then the smaller consequent first, then by its item order."""
    left, right = database.side(query.antecedent), database.side(query.consequent)
    for items in selected_itemsets(database, query):
        count = database.count(items)
        for size in range(1, min(len(items) - 1, query.max_consequent or len(items)) + 1):
            for consequent in combinations(database.in_order(items), size):
                y = frozenset(consequent)
                x = items - y
                confidence = count / database.count(x)
                lift = (count * database.n) / (database.count(x) * database.count(y))
                strong = confidence >= (query.min_confidence or 0) and lift >= (query.min_lift or 0)
                if strong and x <= left and y <= right:
                    yield Rule(database.in_order(x), consequent, count, count / database.n, confidence, lift)


def mine_rules(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    min_confidence: float = 0.1,
    min_lift: float | None = None,
    kind: str = "frequent",
    max_size: int | None = None,
    max_consequent: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    antecedent: Any = None,
    consequent: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Any = None,
    by: Any = None,
    **layout: Any,
) -> Any:
    """A list of `Rule`, or with `by` a dictionary of such lists."""
    itemsets = itemset_query(min_support, min_count, top_k, kind, 1, max_size, containing, excluding)
    query = rule_query(itemsets, min_confidence, min_lift, max_consequent, antecedent, consequent)
    return apply_to(lambda database: list(strong_rules(database, query))[: query.top_k], data, by, layout)
