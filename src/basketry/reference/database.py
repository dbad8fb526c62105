"""Baskets as sets, and the counts that define everything else."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Any

from basketry.errors import InputError

Items = frozenset[Hashable]


class Database:
    def __init__(self, data: Any, **layout: Any) -> None:
        self.catalogue = None
        if isinstance(data, list) and not layout:
            rows = [
                [item for item in row if item is not None and item == item and item != ""] for row in data
            ]
            self.items = list(dict.fromkeys(item for row in rows for item in row))
            with suppress(TypeError):
                self.items = sorted(self.items)
        else:
            from basketry.transactions import as_transactions

            transactions = as_transactions(data, **layout)
            rows = [list(basket) for basket in transactions]
            self.items, self.catalogue = list(transactions.items), transactions.catalogue
        self.baskets, self.n = [frozenset(row) for row in rows], len(rows)
        self.position = {item: position for position, item in enumerate(self.items)}
        self.holders: dict[Hashable, set[int]] = {item: set() for item in self.items}
        for number, row in enumerate(rows):
            for item in row:
                self.holders[item].add(number)
        self.counts: dict[Items, int] = {frozenset(): self.n}

    def count(self, items: Items) -> int:
        """The number of baskets that hold all of `items`."""
        if items not in self.counts:
            self.counts[items] = len(set.intersection(*(self.holders[item] for item in items)))
        return self.counts[items]

    def supersets(self, items: Items) -> list[Items]:
        """The sets with one more item that occur in some basket."""
        others = set().union(*(basket for basket in self.baskets if items <= basket)) - items
        return [items | {other} for other in others]

    def positions(self, items: Items) -> list[int]:
        return sorted(self.position[item] for item in items)

    def in_order(self, items: Items) -> tuple[Hashable, ...]:
        return tuple(self.items[position] for position in self.positions(items))

    def known(self, labels: Iterable[Hashable] | None) -> Items:
        for label in labels or ():
            if label not in self.position:
                raise InputError(f"{label!r} is not an item of this data.")
        return frozenset(labels or ())

    def side(self, names: Iterable[Hashable] | None) -> Items:
        """The items allowed on one side of a rule."""
        if names is None:
            return frozenset(self.items)
        if self.catalogue is None:
            return self.known(names)
        return frozenset(self.items[code] for code in self.catalogue.side_codes(list(names)))


def apply_to(mine: Callable[[Database], Any], data: Any, by: Any, layout: dict[str, Any]) -> Any:
    """The result of `mine`, or with `by` a dictionary of one result per group."""
    if by is None:
        return mine(Database(data, **layout))
    from basketry.transactions import split_groups

    return {key: mine(Database(group)) for key, group in split_groups(data, by, **layout)}
