"""Paths of the search that only large inputs reach. Repeating every basket scales the reference's counts."""

import random
from collections import Counter

import pytest
from strategies import forced

import basketry as bk
from basketry._native import core

KINDS = core.KINDS


def counts(itemsets, scale=1):
    return {row.items: row.count * scale for row in itemsets}


@pytest.fixture(scope="module")
def dense():
    rng = random.Random(1)
    baskets = [[item for item in range(11) if rng.random() < 0.8] for _ in range(50)]
    return baskets, bk.Transactions(baskets * 5_000)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tier", core.supported_tiers())
def test_counts_past_sixteen_bits(dense, kind, tier):
    baskets, repeated = dense
    expected = counts(bk.reference.mine_itemsets(baskets, min_count=12, kind=kind), 5_000)
    for strategy in ["auto"] if kind == "generators" else core.STRATEGIES:
        with forced(tier, strategy):
            assert counts(bk.mine_itemsets(repeated, min_count=60_000, kind=kind)) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_strategies_agree_on_a_long_tail(kind):
    rng = random.Random(2)
    baskets = [[int(1_500 ** rng.random()) for _ in range(rng.randint(0, 12))] for _ in range(4_000)]
    transactions = bk.Transactions([*baskets, range(0, 1_500, 9)])
    found = []
    for strategy in core.STRATEGIES:
        with forced(strategy=strategy):
            found.append(counts(bk.mine_itemsets(transactions, min_count=3, kind=kind)))
    assert len(found[0]) > 1_000
    assert all(other == found[0] for other in found)


def test_more_frequent_items_than_sixteen_bits_hold():
    triples = [[3 * i, 3 * i + 1, 3 * i + 2] for i in range(24_000)]
    baskets = [*triples, *triples, *[triple[:2] for triple in triples]]
    assert bk.count_itemsets(baskets, min_count=2) == 7 * 24_000
    closed = counts(bk.mine_itemsets(baskets, min_count=2, kind="closed"))
    assert closed == {**{tuple(t): 2 for t in triples}, **{tuple(t[:2]): 3 for t in triples}}


def test_items_that_share_huge_baskets_take_few_steps():
    evens, odds = range(0, 100_000, 2), range(1, 100_000, 2)
    baskets = bk.Transactions([evens, evens, odds, odds, [0, 1]])
    assert bk.count_itemsets(baskets, min_count=2) == 2 * (2**50_000 - 1)
    assert bk.count_itemsets(baskets, min_count=2, max_size=2) == 50_000 * 50_001
    assert bk.count_itemsets(baskets, min_count=2, kind="generators") == 100_000
    closed = counts(bk.mine_itemsets(baskets, min_count=2, kind="closed"))
    assert closed == {(0,): 3, (1,): 3, tuple(evens): 2, tuple(odds): 2}


@pytest.mark.parametrize("stranger", [7, 300, 70_000, 2**40, -1, "tea", None])
def test_threads_convert_lists_as_one_thread_does(stranger):
    baskets = [[row % 90, row % 7, row % 50, row % 7] for row in range(80_000)]
    baskets[61_111].insert(1, stranger)
    one, three = (list(bk.mine_itemsets(baskets, min_count=1, threads=n)) for n in (1, 3))
    assert one == three
    singles = {row.items[0]: row.count for row in three if len(row.items) == 1}
    assert singles == Counter(item for basket in baskets for item in set(basket) - {None})
