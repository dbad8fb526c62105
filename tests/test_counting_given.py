"""The native count of given itemsets."""

import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import any_baskets, forced, setups

import basketry as bk
from basketry._native import core
from basketry._native.rules import count_given
from basketry.ragged import Ragged


def counted(baskets, itemsets, n_items, threads=None):
    context = core.Context(threads)
    lists, wanted = Ragged.from_rows(baskets, n_items), Ragged.from_rows(itemsets, n_items + 1)
    encoded = core.Baskets(context, lists.offsets, lists.codes, n_items)
    return count_given(context, encoded, wanted.offsets, wanted.codes).tolist()


def by_definition(baskets, itemsets):
    sets = [set(basket) for basket in baskets]
    return [sum(basket.issuperset(itemset) for basket in sets) for itemset in itemsets]


@given(any_baskets, st.lists(st.lists(st.integers(0, 8), max_size=6), max_size=30), st.booleans(), setups)
def test_rows_in_any_order_with_repeated_and_unused_items(baskets, itemsets, ordered, setup):
    itemsets = sorted(itemsets + baskets[:20]) if ordered else itemsets + baskets[:20]
    with forced(*setup) as threads:
        assert counted(baskets, itemsets, 130, threads) == by_definition(baskets, itemsets)


@pytest.mark.parametrize("strategy", ["auto", "lists", "compact"])
def test_common_and_rare_items_over_many_blocks(strategy):
    shares = np.array([0.9, 0.8, 0.7, 0.6, 0.3, 0.05, 0.02, 0.003, 0.002])
    # One draw for the basket makes rare items meet.
    generator = np.random.default_rng(1)
    present = generator.random((40000, 9)) * generator.choice([0.1, 1], (40000, 1), p=[0.02, 0.98]) < shares
    baskets = [np.flatnonzero(row).tolist() for row in present]
    itemsets = sorted(items for size in range(10) for items in combinations(range(9), size))
    counts = {items: int(present[:, items].all(axis=1).sum()) for items in itemsets}
    with forced(strategy=strategy):
        assert counted(baskets, itemsets, 9) == list(counts.values())
        rules = bk.mine_rules(baskets, min_count=3, kind="maximal", min_confidence=0.05)
        generators = bk.mine_itemsets(baskets, min_count=1, kind="generators")
    assert len(rules) > 50
    assert rules.antecedent_count.tolist() == [counts[rule.antecedent] for rule in rules]
    assert rules.consequent_count.tolist() == [counts[rule.consequent] for rule in rules]
    assert {row.items for row in generators} == {
        items
        for items, count in counts.items()
        if items and count and all(counts[subset] > count for subset in combinations(items, len(items) - 1))
    }


def test_rows_longer_than_the_shared_chain():
    generator = random.Random(2)
    baskets = [[item for item in range(100) if generator.random() < 0.99] for _ in range(300)]
    itemsets = [range(size) for size in (*range(28, 38), 100, 3)]
    assert counted(baskets, itemsets, 100) == by_definition(baskets, itemsets)


def test_an_unknown_code_is_refused():
    with pytest.raises(bk.InputError, match="out of range"):
        counted([[0, 1]], [[0, 2]], 2)
