import random
import warnings
from itertools import combinations, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import forced, itemset_options, parse_baskets, rule_options, setups, with_options

import basketry as bk
from basketry import reference

ks = st.sampled_from([1, 2, 3, 5, 12, 40, 300, 10**30])
SIXTY = list(range(60))


def without_threshold(options):
    if options["kind"] == "maximal":
        return options
    return {name: value for name, value in options.items() if name not in ("min_count", "min_support")}


def sides(rules):
    return [(rule.antecedent, rule.consequent) for rule in rules]


@settings(max_examples=3 * settings().max_examples)
@given(with_options(itemset_options), ks, st.booleans(), setups)
def test_top_itemsets_equal_the_reference_row_for_row(case, k, floored, setup):
    baskets, options = case
    options = (options if floored else without_threshold(options)) | {"top_k": k}
    with forced(*setup) as threads:
        found = bk.mine_itemsets(baskets, threads=threads, **options)
    assert list(found) == reference.mine_itemsets(baskets, **options)


@settings(max_examples=3 * settings().max_examples)
@given(with_options(rule_options), ks, st.booleans(), setups)
def test_top_rules_equal_the_reference_row_for_row(case, k, floored, setup):
    baskets, options = case
    options = (options if floored else without_threshold(options)) | {"top_k": k}
    with forced(*setup) as threads:
        found = bk.mine_rules(baskets, threads=threads, **options)
    assert list(found) == reference.mine_rules(baskets, **options)


@given(with_options(rule_options), setups)
def test_exploring_equals_the_reference(case, setup):
    baskets, options = case
    kind = "frequent" if options["kind"] == "maximal" else options["kind"]
    with forced(*setup) as threads:
        for name in ("mine_itemsets", "mine_rules"):
            found = getattr(bk, name)(baskets, kind=kind, threads=threads)
            assert list(found) == getattr(reference, name)(baskets, kind=kind)


@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal", "generators"])
@pytest.mark.parametrize(("name", "min_count"), [("mushroom", 2400), ("retail", 150), ("chess", 2850)])
def test_top_k_equals_sorting_afterwards(data_file, name, min_count, kind):
    baskets = bk.read(data_file(f"fimi/{name}.dat"))
    options = {"min_count": min_count, "kind": kind}
    itemsets = sorted(
        bk.mine_itemsets(baskets, **options), key=lambda row: (-row.count, len(row.items), row.items)
    )
    assert list(bk.mine_itemsets(baskets, top_k=500, **options)) == itemsets[:500]

    def order(rule):
        items = sorted(rule.antecedent + rule.consequent)
        return -rule.count, len(items), items, len(rule.consequent), rule.consequent

    options |= {"min_confidence": 0.7, "min_lift": 1.001, "max_consequent": 2}
    rules = sorted(bk.mine_rules(baskets, **options), key=order)
    assert list(bk.mine_rules(baskets, top_k=500, **options)) == rules[:500]


def test_ties_among_sixty_items_are_made_in_order():
    expected = [(item,) for item in SIXTY] + list(islice(combinations(SIXTY, 2), 940))
    assert [row.items for row in bk.mine_itemsets([SIXTY])] == expected
    large = bk.mine_itemsets([SIXTY], top_k=50, min_size=30)
    assert [row.items for row in large] == list(islice(combinations(SIXTY, 30), 50))


@pytest.mark.parametrize(("kind", "n_itemsets"), [("frequent", 1000), ("closed", 1), ("generators", 0)])
def test_items_in_every_basket_give_no_lift(kind, n_itemsets):
    assert len(bk.mine_itemsets([SIXTY], kind=kind)) == n_itemsets
    assert len(bk.mine_rules([SIXTY], kind=kind)) == 0
    assert len(bk.mine_rules([SIXTY, [*SIXTY, 60]], kind=kind, top_k=5, min_lift=1.01)) == 0


def test_items_in_every_basket_still_join_antecedents():
    rules = bk.mine_rules([[*SIXTY, 60, 61], SIXTY])
    assert len(rules) == 1000
    assert sides(rules[:4]) == [((61,), (60,)), ((60,), (61,)), ((0, 61), (60,)), ((0, 60), (61,))]


@given(st.data(), st.integers(1, 2), st.sampled_from([itemset_options, rule_options]))
def test_leaving_out_late_twins_changes_nothing(data, k, drawn_options):
    rows = data.draw(
        st.lists(st.tuples(st.booleans(), st.sets(st.sampled_from([0, 5, 20]))), min_size=2, max_size=6)
    )
    baskets = [[*others, *range(6, 16)] if has_twins else list(others) for has_twins, others in rows]
    options = data.draw(drawn_options(baskets)) | {"top_k": k, "max_size": 4}
    name = "mine_rules" if drawn_options is rule_options else "mine_itemsets"
    with forced(always_split=True):
        assert list(getattr(bk, name)(baskets, **options)) == getattr(reference, name)(baskets, **options)


def test_exploring_a_basket_of_100_000_items():
    baskets = bk.Transactions([list(range(100_000)), [-1]])
    assert [row.items for row in bk.mine_itemsets(baskets)] == [(item,) for item in range(-1, 999)]
    assert sides(bk.mine_rules(baskets))[-2:] == [((500,), (0,)), ((0,), (500,))]


def test_one_closed_set_of_sixty_is_split_in_order():
    rules = bk.mine_rules([SIXTY, [99]], kind="closed", top_k=100)
    assert [rule.consequent for rule in rules] == [(i,) for i in SIXTY] + [(0, i) for i in range(1, 41)]


@pytest.mark.parametrize("kind", ["frequent", "closed"])
@pytest.mark.parametrize(
    "condition", [{"min_lift": 2.5}, {"antecedent": [99]}, {"consequent": [99], "max_consequent": 1}]
)
def test_a_huge_family_without_rules_is_passed_over(kind, condition):
    assert len(bk.mine_rules([SIXTY, [99]], kind=kind, top_k=10, **condition)) == 0


def test_nearly_constant_columns_do_not_hide_the_rules_beneath():
    baskets = [[item for item in SIXTY if item != row] + [60, 61] * (row >= 100) for row in range(200)]
    with warnings.catch_warnings(action="error"):
        rules = bk.mine_rules(baskets)
    assert len(rules) == 1000
    assert set(rules["count"]) == {100}


def test_exploring_says_so_when_it_gives_up():
    # Any two of these items are lacking together just less often than chance, so no rule has lift.
    lacking = [*combinations(range(40), 2), *[(item,) for item in range(40)] * 20]
    baskets = [[item for item in range(40) if item not in row] for row in lacking]
    with pytest.warns(bk.InputWarning, match="Exploring stopped at a count of"):
        rules = bk.mine_rules(baskets)
    assert rules.min_count > 10
    assert f"min_count={rules.min_count}" in repr(rules)


def test_the_result_tells_the_support_reached():
    baskets = parse_baskets("ab*5 a*2 c")
    assert bk.mine_itemsets(baskets, top_k=2).min_count == 5
    assert bk.mine_itemsets(baskets, top_k=9, min_count=2).min_count == 2
    shown = repr(bk.mine_rules(baskets))
    assert "explored" in shown
    assert "lift above 1" in shown


@pytest.mark.parametrize(("n_baskets", "floor"), [(100, 1), (101, 2), (900, 9), (901, 10), (5000, 10)])
def test_exploring_has_a_floor(n_baskets, floor):
    baskets = [["a"]] * floor + [["b"]] * (floor - 1) + [[]] * (n_baskets - 2 * floor + 1)
    assert [row.items for row in bk.mine_itemsets(baskets)] == [("a",)]


def test_exploring_rules_can_be_told_otherwise():
    baskets = parse_baskets("abc*3")
    assert len(bk.mine_rules(baskets)) == 0
    assert len(bk.mine_rules(baskets, min_lift=1)) == 9
    assert len(bk.mine_rules(baskets, min_lift=1, max_consequent=2)) == 12


def test_a_k_past_the_memory_limit_is_refused():
    with pytest.raises(bk.ResultTooLarge, match="lower top_k"):
        bk.mine_itemsets([SIXTY], top_k=10**12)
    with pytest.raises(bk.ResultTooLarge, match="lower top_k"):
        bk.mine_rules([SIXTY], top_k=10**12, memory_limit=2_000_000)


def test_many_replacements_keep_the_best():
    generator = random.Random(0)
    baskets = [generator.sample(range(40), 12) for _ in range(150)]
    everything = bk.mine_itemsets(baskets, min_count=3, min_size=4)
    expected = sorted(everything, key=lambda row: (-row.count, len(row.items), row.items))
    assert list(bk.mine_itemsets(baskets, top_k=2000, min_size=4)) == expected[:2000]


@pytest.mark.parametrize("min_lift", [1.02, 1.1, 1.2])
def test_a_bound_on_lift_loses_no_rule_with_a_long_consequent(data_file, min_lift):
    baskets = bk.read(data_file("fimi/chess.dat"))
    options = {"min_count": 2080, "min_lift": min_lift, "max_size": 5}
    counts = bk.mine_rules(baskets, **options).sort("count")["count"]
    assert len(counts) > 50
    assert list(bk.mine_rules(baskets, top_k=20_000, **options)["count"]) == list(counts[:20_000])
