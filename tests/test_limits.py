"""Data far past everyday sizes works, and data past the stated limits is refused within a memory cap."""

import math

import numpy as np
import pytest
from processes import needs_real_memory, run_python
from strategies import forced

import basketry as bk
from basketry._native import core

PAST_A_LIMIT = {
    "baskets in an array": ("np.broadcast_to(np.zeros((1, 1), bool), (MAX_BASKETS + 1, 1))", "2,000,000,000"),
    "baskets in a matrix": ("sparse.csc_array((MAX_BASKETS + 1, 1), dtype=bool)", "2,000,000,000"),
    "items in an array": ("np.broadcast_to(np.zeros((1, 1), bool), (1, MAX_ITEMS + 1))", "100,000,000"),
    "items in a matrix": ("sparse.csr_array((1, MAX_ITEMS + 1), dtype=bool)", "100,000,000"),
    "a long basket": ("[range(10**12)]", "10,000,000"),
    "an endless basket": ("[itertools.repeat('tea')]", "10,000,000"),
}
CAPPED = """
    from scipy import sparse
    from basketry._native.core import MAX_BASKETS, MAX_ITEMS
    resource.setrlimit(resource.RLIMIT_AS, (memory("VmSize") + 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    try:
        {}
    except (bk.InputError, bk.ResultTooLarge) as error:
        print(error)
    assert bk.count_itemsets([[1, 2]], min_count=1) == 3
"""


@needs_real_memory
@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_data_past_a_limit_is_refused(case):
    data, limit = PAST_A_LIMIT[case]
    assert limit in run_python(CAPPED.format(f"bk.Transactions({data})"))


@needs_real_memory
@pytest.mark.parametrize(
    "call",
    [
        "bk.mine_itemsets([range(100_000)], min_count=1)",
        "bk.mine_itemsets(np.random.default_rng(1).random((300, 80)) < 0.8, min_count=2)",
        "bk.mine_rules([range(100_000)], min_count=1, kind='closed')",
        "bk.mine_sequences([[[item] for item in range(60)]], min_count=1)",
        "bk.read('/dev/zero')",
    ],
)
def test_the_default_memory_limit_keeps_within_a_cap(call):
    assert "memory" in run_python(CAPPED.format(call))


@pytest.mark.parametrize("mine", [bk.mine_itemsets, bk.mine_rules, bk.count_itemsets, bk.iter_itemsets])
def test_the_memory_limit_covers_conversion(mine):
    with pytest.raises(bk.ResultTooLarge, match="baskets themselves"):
        mine([[1, 2, 3]] * 100_000, min_count=10**6, memory_limit=10**6)


def test_the_memory_limit_covers_the_conversion_of_sequences_and_groups():
    with pytest.raises(bk.ResultTooLarge, match="baskets themselves"):
        bk.mine_sequences([[[1, 2], [3]]] * 50_000, min_count=10**6, memory_limit=10**6)
    lines = {"shop": np.zeros(100_000, int), "order": np.arange(100_000), "item": np.ones(100_000, int)}
    with pytest.raises(bk.ResultTooLarge, match="baskets themselves"):
        bk.mine_itemsets(lines, by="shop", basket="order", item="item", min_count=10**6, memory_limit=10**6)


def test_a_basket_of_100_000_items():
    size = 100_000
    baskets = bk.Transactions([range(size), range(size), [0, 1]])
    assert [len(row.items) for row in bk.mine_itemsets(baskets, min_count=1, kind="maximal")] == [size]
    assert [row.items for row in bk.mine_itemsets(baskets, top_k=4)] == [(0,), (1,), (0, 1), (2,)]
    assert bk.count_itemsets(baskets, min_count=2, max_size=3) == sum(math.comb(size, k) for k in (1, 2, 3))
    assert bk.count_itemsets(baskets, min_count=2) == 2**size - 1
    closed = bk.mine_itemsets(baskets, min_count=2, kind="closed")
    assert {row.items: row.count for row in closed} == {(0, 1): 3, tuple(range(size)): 2}


def test_a_million_distinct_items():
    pairs = np.arange(10**6).reshape(-1, 2).tolist()
    baskets = bk.Transactions([*pairs, pairs[-1]])
    assert bk.count_itemsets(baskets, min_count=1) == 1_500_000
    assert len(bk.mine_itemsets(baskets, min_count=1, kind="closed")) == 500_000
    rules = bk.mine_rules(baskets, min_count=1)
    assert len(rules) == 10**6
    assert [offer[0] for offer in next(iter(rules.recommend([[999_998]])))] == [999_999]


@pytest.mark.parametrize("strategy", core.STRATEGIES)
def test_patterns_thousands_of_items_deep(strategy):
    """Basket i holds the items below i, so the closed itemsets form one chain."""
    depth = 3000 if strategy == "auto" else 1000
    baskets = bk.Transactions(np.tri(depth, dtype=bool))
    with forced(strategy=strategy):
        closed = bk.mine_itemsets(baskets, min_count=1, kind="closed", threads=2)
        assert sorted(closed.items.sizes()) == list(range(1, depth + 1))
        assert (closed.count + closed.items.sizes() == depth + 1).all()
        assert [len(row.items) for row in bk.mine_itemsets(baskets, min_count=1, kind="maximal")] == [depth]
        assert bk.count_itemsets(baskets, min_count=1) == 2**depth - 1


@needs_real_memory
@pytest.mark.skipif(core.default_memory_limit() < 4e9, reason="needs 8 GB of free memory")
def test_a_result_with_more_than_2_to_the_31_entries():
    fixed = tuple(range(53))
    found = bk.mine_itemsets([range(78)], min_count=1, containing=fixed)
    assert len(found) == 2**25
    assert found.items.offsets[-1] == 2**24 * (53 + 78) > 2**31
    last = list(found[-3:])
    assert all(row.items[:53] == fixed and row.items == tuple(sorted(set(row.items))) for row in last)
    assert len({row.items for row in last}) == 3
    assert list(found[np.array([len(found) - 1, 0])]) == [last[-1], found[0]]
    assert found.to_arrow()["items"][len(found) - 1].as_py() == list(last[-1].items)
