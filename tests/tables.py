"""Result tables built by hand, so that their tests do not depend on a search."""

from itertools import combinations

import numpy as np

from basketry.catalogue import Catalogue
from basketry.ragged import Ragged, offsets_of
from basketry.results import Itemsets, Origin, Rules, SequentialPatterns

GROCERIES = ("bread", "jam", "milk", "tea")
BASKETS = [{0, 1, 2}, {0, 1}, {0, 1, 3}, {0, 2}, {2, 3}, {0, 1, 2, 3}, {3}, {0}]


def count(codes):
    return sum(basket >= set(codes) for basket in BASKETS)


def origin(labels=GROCERIES, **fields):
    defaults = {"min_count": 1, "parameters": {"min_count": 1}}
    catalogue = labels if isinstance(labels, Catalogue) else Catalogue(labels)
    item_counts = np.array([count([code]) for code in range(4)], np.uint32)
    return Origin(catalogue, item_counts, len(BASKETS), **defaults | fields)


def subsets(codes, fewest=1):
    return [subset for size in range(fewest, len(codes) + 1) for subset in combinations(codes, size)]


def itemsets(labels=GROCERIES, rows=None, **fields):
    rows = subsets(range(4)) if rows is None else rows
    return Itemsets(Ragged.from_rows(rows, 4), list(map(count, rows)), origin(labels, **fields))


def rules(labels=GROCERIES, rows=None, **fields):
    whole = subsets(range(4), 2) if rows is None else rows
    splits = [(left, sorted(set(items) - set(left))) for items in whole for left in subsets(items)[:-1]]
    lefts, rights = [left for left, _ in splits], [right for _, right in splits]
    return Rules(
        Ragged.from_rows(lefts, 4),
        Ragged.from_rows(rights, 4),
        [count([*left, *right]) for left, right in splits],
        list(map(count, lefts)),
        list(map(count, rights)),
        origin(labels, **fields),
    )


def sequences(labels=GROCERIES, **fields):
    rows = [[[0]], [[0], [0]], [[0, 1], [3]], [[2], [1, 3], [2]]]
    elements = Ragged.from_rows([element for row in rows for element in row], 4)
    return SequentialPatterns(
        elements, offsets_of(list(map(len, rows))), [5, 2, 3, 1], origin(labels, **fields)
    )


def rules_with_counts(n, both, left, right, n_items=2, **parameters):
    """One rule 0 -> 1 for each set of counts."""
    offsets, zeros = np.arange(len(both) + 1), np.zeros(len(both), np.uint8)
    source = Origin(Catalogue(range(n_items)), np.full(n_items, n, np.uint32), n, 1, parameters)
    return Rules(Ragged(offsets, zeros), Ragged(offsets, zeros + 1), both, left, right, source)


EVERY_KIND = [itemsets, rules, sequences]
