"""Every published method against the reference, through every query."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import (
    any_baskets,
    forced,
    itemset_options,
    parse_baskets,
    rule_options,
    setups,
    thresholds,
    with_options,
)

import basketry as bk
from basketry import algorithms, reference

EXACT = [name for name in algorithms.NAMES if algorithms.resolve(name).exact]

few_buckets = st.sampled_from([1, 2, 7, 101])
hashes = st.sampled_from([None, "mixed", "product", "sum", "digits"])
traced = st.booleans()
tuned_methods = st.one_of(
    st.builds(algorithms.Rehash, st.sampled_from([None, 1, 50]), trace=traced),
    st.builds(algorithms.Apriori, infer=st.just(False)),
    st.builds(algorithms.DHP, few_buckets, trace=traced),
    st.builds(algorithms.PCY, few_buckets, hashes, trace=traced),
    st.builds(algorithms.Multistage, st.lists(few_buckets, min_size=1, max_size=3), hashes, trace=traced),
    st.builds(algorithms.Multihash, few_buckets, hashes, st.integers(1, 3), trace=traced),
    st.builds(algorithms.GCD, st.integers(1, 4), trace=traced),
    st.builds(algorithms.AprioriRegression, st.just(math.inf), audit=st.booleans(), trace=traced),
    st.sampled_from([algorithms.CTPRO, algorithms.FPGrowth, algorithms.AprioriTrim]).map(
        lambda m: m(trace=True)
    ),
)


def counts(itemsets):
    return {"".join(row.items): row.count for row in itemsets}


def arrows(rules):
    return {f"{''.join(rule.antecedent)}>{''.join(rule.consequent)}" for rule in rules}


@settings(max_examples=80)
@given(with_options(itemset_options), setups)
def test_exact_methods_mine_count_and_stream_what_the_reference_does(case, setup):
    baskets, options = case
    expected = sorted(reference.mine_itemsets(baskets, **options))
    with forced(*setup) as threads:
        for name in EXACT:
            call = options | {"algorithm": name, "threads": threads}
            found = list(bk.mine_itemsets(baskets, **call))
            assert sorted(found) == expected, name
            assert bk.count_itemsets(baskets, **call) == len(expected), name
            assert [row for batch in bk.iter_itemsets(baskets, **call) for row in batch] == found, name


@settings(max_examples=80)
@given(with_options(itemset_options), tuned_methods, setups)
def test_settings_do_not_change_the_answer(case, method, setup):
    baskets, options = case
    with forced(*setup) as threads:
        found = bk.mine_itemsets(baskets, algorithm=method, threads=threads, **options)
    assert sorted(found) == sorted(reference.mine_itemsets(baskets, **options))


@settings(max_examples=25)
@given(with_options(rule_options))
def test_rules_equal_the_reference(case):
    baskets, options = case
    expected = sorted(reference.mine_rules(baskets, **options))
    for name in EXACT:
        assert sorted(bk.mine_rules(baskets, algorithm=name, **options)) == expected, name


@settings(max_examples=150)
@given(st.data(), st.booleans(), st.sampled_from(EXACT), st.sampled_from([1, 2, 5, 20, 1000]), st.booleans())
def test_top_k_equals_the_reference_in_order(data, of_rules, name, k, unbounded):
    baskets, options = data.draw(with_options(rule_options if of_rules else itemset_options))
    if unbounded and options["kind"] != "maximal":
        options = options | {"min_count": None, "min_support": None}
    function = "mine_rules" if of_rules else "mine_itemsets"
    found = getattr(bk, function)(baskets, top_k=k, algorithm=name, **options)
    assert list(found) == getattr(reference, function)(baskets, top_k=k, **options)


@settings(max_examples=25)
@given(with_options(thresholds), setups)
def test_row_order_and_figures_are_the_same_on_every_setup(case, setup):
    baskets, threshold = case

    def outcome(name, threads):
        found = bk.mine_itemsets(baskets, algorithm=name, threads=threads, **threshold)
        return list(found), [
            found.stats.get(key)
            for key in ("frequent", "candidates", "pruned", "tree_nodes", "local_tree_nodes")
        ]

    plain = [outcome(name, 1) for name in algorithms.NAMES]
    with forced(*setup) as threads:
        assert [outcome(name, threads) for name in algorithms.NAMES] == plain


@given(with_options(thresholds))
def test_trimming_does_no_extra_work(case):
    baskets, threshold = case
    plain, trimmed = (
        bk.mine_itemsets(baskets, algorithm=a, **threshold) for a in ("apriori", "apriori-trim")
    )
    assert list(trimmed) == list(plain)
    assert trimmed.stats.get("candidates") == plain.stats.get("candidates")
    assert all(
        ours <= theirs
        for ours, theirs in zip(trimmed.stats.get("rows", []), plain.stats.get("rows", []), strict=True)
    )


@given(with_options(thresholds), st.sampled_from([-1.0, 0.0, 1.0, 2.0]), st.data())
def test_regression_finds_a_downward_closed_subset_with_true_counts(case, z, data):
    baskets, threshold = case
    method = algorithms.AprioriRegression(z)
    result = bk.mine_itemsets(baskets, algorithm=method, **threshold)
    found = {row.items for row in result}
    assert not result.exact
    assert set(result) <= set(reference.mine_itemsets(baskets, **threshold))
    assert all(
        items[:i] + items[i + 1 :] in found for items in found if len(items) > 1 for i in range(len(items))
    )
    assert set(result.rules(0.5)) <= set(reference.mine_rules(baskets, min_confidence=0.5, **threshold))
    if found:
        item = data.draw(st.sampled_from(sorted(found)))[0]
        for constraint in ({"containing": [item]}, {"excluding": [item]}):
            constrained = bk.mine_itemsets(baskets, algorithm=method, **threshold, **constraint)
            assert set(constrained) == set(result.filter(**constraint))


@given(
    with_options(thresholds), st.sampled_from([algorithms.Apriori, algorithms.AprioriTrim, algorithms.PCY])
)
def test_inference_changes_neither_rows_nor_candidates(case, method):
    baskets, threshold = case
    plain, quick = (
        bk.mine_itemsets(baskets, algorithm=method(infer=on), **threshold) for on in (False, True)
    )
    assert list(quick) == list(plain)
    assert all(quick.stats.get(key) == plain.stats.get(key) for key in ("candidates", "pruned", "filtered"))
    assert not any(plain.stats.get("inferred", ()))


@given(any_baskets, st.integers(1, 4))
def test_every_joined_pair_is_accounted_for(baskets, min_count):
    for name in ("apriori", "pcy", "multistage", "multihash", "dhp", "rehash"):
        stats = bk.mine_itemsets(baskets, min_count=min_count, algorithm=name).stats
        if len(stats.get("candidates", ())) > 1:
            assert stats["candidates"][1] + stats["filtered"][1] == math.comb(stats["frequent"][0], 2)


@pytest.mark.parametrize("name", algorithms.NAMES)
def test_cases_that_other_miners_get_wrong(name):
    def itemsets(text, **options):
        return bk.mine_itemsets(parse_baskets(text), algorithm=name, **options)

    def rules(text, **options):
        return bk.mine_rules(parse_baskets(text), algorithm=name, **options)

    assert counts(itemsets("ab*14 a*5 b*6", min_support=0.56)) == {"a": 19, "b": 20, "ab": 14}
    assert counts(itemsets("a b c d", min_support=0.25)) == dict.fromkeys("abcd", 1)
    assert arrows(rules("ab*3 a*2 b c*4", min_count=3, min_lift=1.5)) == {"a>b", "b>a"}
    assert counts(itemsets("pq pr r", min_support=0.3, kind="maximal")) == {"pq": 1, "pr": 1}
    assert counts(itemsets("ab*2 c*2 ac", min_support=0.6, kind="maximal")) == {"a": 3, "c": 3}
    maximal = itemsets("abc*2 ab d", min_support=0.5, kind="maximal")
    assert arrows(maximal.rules(min_confidence=1)) == {"c>ab", "ac>b", "bc>a"}
    assert len(itemsets("a b c", min_support=0.9).rules()) == 0
    assert arrows(rules("xyz*4 xy yz", min_support=0.5, min_confidence=0.9)) == {"x>y", "z>y", "xz>y"}
    sides = {"antecedent": ["a", "b"], "consequent": ["b", "c"]}
    both = rules("abc*2 ab c", min_support=0.5, min_confidence=0.6, **sides)
    assert arrows(both) == {"a>b", "a>c", "b>c", "ab>c", "a>bc"}
    padded = bk.mine_itemsets([["a", "b"], ["a", math.nan], ["b", math.nan]], min_support=0.3, algorithm=name)
    assert counts(padded) == {"a": 2, "b": 2, "ab": 1}
    assert len(bk.mine_itemsets([[], []], min_count=1, algorithm=name)) == 0
    with pytest.raises(ValueError, match="a fraction above 0"):
        itemsets("x y*2", min_support=0)


@pytest.mark.parametrize(
    ("file", "min_count", "min_count_for_gcd"),
    [("supermarket", 694, 2500), ("mushroom", 3200, 4500), ("retail", 500, 4000)],
)
def test_public_data(data_file, file, min_count, min_count_for_gcd):
    baskets = bk.read(data_file(f"fimi/{file}.dat"))
    for name in EXACT:
        options = {"min_count": min_count_for_gcd if name == "gcd" else min_count}
        for kind in ("frequent", "closed") if name in ("gcd", "ctpro") else ("frequent",):
            expected = sorted(bk.mine_itemsets(baskets, kind=kind, **options))
            assert sorted(bk.mine_itemsets(baskets, kind=kind, algorithm=name, **options)) == expected, name
    # The reference is slow, so it gets only the items that can matter.
    common = {item for item, count in baskets.item_counts().items() if count >= min_count_for_gcd}
    expected = reference.mine_itemsets(
        [common.intersection(row) for row in baskets], min_count=min_count_for_gcd
    )
    assert sorted(bk.mine_itemsets(baskets, min_count=min_count_for_gcd)) == sorted(expected)
