import inspect
import random
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import (
    TIERS,
    any_baskets,
    forced,
    itemset_options,
    rule_options,
    setups,
    split_options,
    thresholds,
    with_options,
)

import basketry as bk
from basketry import reference
from basketry._native import core
from basketry.query import count_for_support


@settings(max_examples=3 * settings().max_examples)
@given(with_options(itemset_options), setups)
def test_mining_counting_and_streaming_equal_the_reference(case, setup):
    baskets, options = case
    expected = reference.mine_itemsets(baskets, **options)
    with forced(*setup) as threads:
        mined = list(bk.mine_itemsets(baskets, threads=threads, **options))
        assert sorted(mined) == sorted(expected)
        assert bk.count_itemsets(baskets, threads=threads, **options) == len(expected)
        assert [
            row for batch in bk.iter_itemsets(baskets, threads=threads, **options) for row in batch
        ] == mined


@given(with_options(itemset_options), st.sampled_from(core.STRATEGIES))
def test_row_order_is_the_same_on_every_tier_and_thread_count(case, strategy):
    baskets, options = case
    with forced(strategy=strategy):
        expected = list(bk.mine_itemsets(baskets, threads=1, **options))
    for threads, tier in enumerate(TIERS, 2):
        with forced(tier, strategy, always_split=True):
            assert list(bk.mine_itemsets(baskets, threads=threads, **options)) == expected


@pytest.mark.parametrize("kind", core.KINDS)
@pytest.mark.parametrize(("n_baskets", "n_items", "size", "min_count"), [(150, 70, 14, 4), (300, 130, 12, 5)])
def test_every_path_agrees_where_over_64_items_meet_in_one_node(kind, n_baskets, n_items, size, min_count):
    generator = random.Random(n_items)
    baskets = [generator.sample(range(n_items), size) + [n_items] * (row % 5 > 0) for row in range(n_baskets)]
    expected = sorted(reference.mine_itemsets(baskets, min_count=min_count, kind=kind, max_size=2))
    transactions, answers = bk.Transactions(baskets), set()
    for number, strategy in enumerate(core.STRATEGIES):
        with forced(TIERS[number % len(TIERS)], strategy, always_split=number % 2):
            found = sorted(bk.mine_itemsets(transactions, min_count=min_count, kind=kind, threads=3))
        assert [row for row in found if len(row.items) <= 2] == expected
        answers.add(tuple(found))
    assert len(answers) == 1


def meets(items, options):
    return (
        options.get("min_size", 1) <= len(items) <= (options["max_size"] or len(items))
        and set(options["containing"] or ()) <= set(items)
        and set(options["excluding"] or ()).isdisjoint(items)
    )


def unconstrained(options):
    return {name: options[name] for name in ("min_count", "min_support", "kind") if name in options}


@given(with_options(itemset_options), setups)
def test_itemset_constraints_equal_filtering_afterwards(case, setup):
    baskets, options = case
    with forced(*setup) as threads:
        everything = bk.mine_itemsets(baskets, **unconstrained(options))
        found = bk.mine_itemsets(baskets, threads=threads, **options)
    assert sorted(found) == sorted(row for row in everything if meets(row.items, options))


@given(with_options(rule_options), setups)
def test_rule_constraints_equal_filtering_afterwards(case, setup):
    baskets, options = case

    def passes(rule):
        return (
            meets(rule.antecedent + rule.consequent, options)
            and rule.confidence >= options["min_confidence"]
            and rule.lift >= (options["min_lift"] or 0)
            and len(rule.consequent) <= (options["max_consequent"] or len(rule.consequent))
            and set(rule.antecedent) <= set(options["antecedent"] or rule.antecedent)
            and set(rule.consequent) <= set(options["consequent"] or rule.consequent)
        )

    with forced(*setup) as threads:
        everything = bk.mine_rules(baskets, min_confidence=0, **unconstrained(options))
        found = bk.mine_rules(baskets, threads=threads, **options)
    assert sorted(found) == sorted(filter(passes, everything))


@given(any_baskets, st.sampled_from(core.KINDS), st.data())
def test_rules_from_itemsets_equal_the_reference(baskets, kind, data):
    options, splitting = data.draw(thresholds(baskets)) | {"kind": kind}, data.draw(split_options(baskets))
    found = bk.mine_itemsets(baskets, **options).rules(**splitting)
    assert sorted(found) == sorted(reference.mine_rules(baskets, **options, **splitting))


@given(st.integers(1, 2_000_000_000), st.floats(0, 1, exclude_min=True), st.booleans())
def test_a_support_becomes_the_least_count_that_reaches_it(n, support, on_a_count):
    if on_a_count:
        support = max(1, round(support * n)) / n
    count = count_for_support(support, n)
    assert (count - 1) / n < support <= count / n


def test_counts_are_exact_past_64_bits():
    assert bk.count_itemsets([list(range(200))], min_count=1) == 2**200 - 1
    assert bk.count_itemsets([list(range(200)), [0]], min_count=1, min_size=90, max_size=90) == comb(200, 90)


def test_counting_and_streaming_take_top_k():
    baskets = [[1, 2, 3], [1, 2]]
    assert bk.count_itemsets(baskets, top_k=5) == 5
    assert bk.count_itemsets(baskets, top_k=5, min_count=2) == 3
    assert [list(batch) for batch in bk.iter_itemsets(baskets, top_k=4)] == [
        reference.mine_itemsets(baskets, top_k=4)
    ]


@pytest.mark.parametrize("name", ["mine_itemsets", "count_itemsets", "iter_itemsets", "mine_rules"])
def test_the_reference_has_the_same_signatures(name):
    def arguments(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]

    assert arguments(reference) == arguments(bk)


@pytest.mark.parametrize("baskets", [[], [[]], [[None], []]])
def test_data_without_items_gives_empty_results(baskets):
    assert len(bk.mine_itemsets(baskets)) == len(bk.mine_rules(baskets)) == 0
    assert len(bk.mine_itemsets(baskets, min_support=0.5).rules()) == 0
    assert bk.count_itemsets(baskets, min_support=1) == 0
    assert [len(batch) for batch in bk.iter_itemsets(baskets, min_count=1)] == [0]


def test_labels_that_cannot_be_compared_keep_their_first_order():
    baskets = [["b", 2, (1, 2)], [2, "b"], [(1, 2), 2]]
    assert list(bk.mine_itemsets(baskets)) == reference.mine_itemsets(baskets)
    assert list(bk.mine_rules(baskets, top_k=4)) == reference.mine_rules(baskets, top_k=4)
    assert len(bk.mine_itemsets(baskets, min_count=2, containing=[(1, 2)])) == 2


def test_loaded_itemsets_ask_for_their_data_and_check_it(tmp_path):
    baskets = [list("abc"), list("abc"), list("ab"), list("d")]
    mined = bk.mine_itemsets(baskets, min_count=2, kind="maximal")
    mined.write(tmp_path / "maximal.parquet")
    loaded = bk.load(tmp_path / "maximal.parquet")
    with pytest.raises(bk.InputError, match=r"rules\(data="):
        loaded.rules()
    assert list(loaded.rules(data=baskets[::-1])) == list(mined.rules())
    with pytest.raises(bk.InputError, match="it has 3 baskets, not 4"):
        loaded.rules(data=baskets[:3])
    with pytest.raises(bk.InputError, match="'a' is in 4 baskets, not 3"):
        loaded.rules(data=[*baskets[:3], list("ad")])
