"""Itemsets by definition."""

import math
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from basketry.query import Query, itemset_query
from basketry.reference.database import Database, Items, apply_to


class Itemset(NamedTuple):
    items: tuple[Hashable, ...]
    count: int  # type: ignore[assignment]
    support: float


def is_frequent(database: Database, query: Query, items: Items) -> bool:
    count = database.count(items)
    if count == 0:
        return False
    if query.min_support is not None:
        return count / database.n >= query.min_support
    if query.explored:
        return count >= min(10, math.ceil(database.n / 100))
    return query.min_count is None or count >= query.min_count


def is_of_kind(database: Database, query: Query, items: Items) -> bool:
    """Counts only fall as items are added, so the sets one item away decide."""
    count = database.count(items)
    if query.kind == "closed":
        return all(database.count(superset) < count for superset in database.supersets(items))
    if query.kind == "maximal":
        return not any(is_frequent(database, query, superset) for superset in database.supersets(items))
    if query.kind == "generators":
        return all(database.count(items - {item}) > count for item in items)
    return True


def frequent_itemsets(database: Database, query: Query) -> Iterator[Items]:
    level: set[Items] = {frozenset()}
    for _ in range(query.max_size or len(database.items)):
        larger = {superset for items in level for superset in database.supersets(items)}
        level = {candidate for candidate in larger if is_frequent(database, query, candidate)}
        yield from level


def selected_itemsets(database: Database, query: Query) -> list[Items]:
    """Highest count first, then the smaller, then by item order."""
    containing, excluding = database.known(query.containing), database.known(query.excluding)
    selected = [
        items
        for items in frequent_itemsets(database, query)
        if len(items) >= query.min_size
        and containing <= items
        and excluding.isdisjoint(items)
        and is_of_kind(database, query, items)
    ]
    return sorted(selected, key=lambda items: (-database.count(items), len(items), database.positions(items)))


def list_itemsets(database: Database, query: Query) -> list[Itemset]:
    return [
        Itemset(database.in_order(items), database.count(items), database.count(items) / database.n)
        for items in selected_itemsets(database, query)[: query.top_k]
    ]


def mine_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    kind: str = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Any = None,
    by: Any = None,
    **layout: Any,
) -> Any:
    """A list of `Itemset`, or with `by` a dictionary of such lists."""
    query = itemset_query(min_support, min_count, top_k, kind, min_size, max_size, containing, excluding)
    return apply_to(lambda database: list_itemsets(database, query), data, by, layout)


def count_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    kind: str = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Any = None,
    **layout: Any,
) -> int:
    query = itemset_query(
        min_support, min_count, top_k, kind, min_size, max_size, containing, excluding, False
    )
    return len(list_itemsets(Database(data, **layout), query))


def iter_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    kind: str = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Any = None,
    **layout: Any,
) -> Iterator[list[Itemset]]:
    """Everything in one batch."""
    query = itemset_query(
        min_support, min_count, top_k, kind, min_size, max_size, containing, excluding, False
    )
    return iter([list_itemsets(Database(data, **layout), query)])
