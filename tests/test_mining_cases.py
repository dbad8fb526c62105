"""Small inputs on which other miners have failed their users."""

import numpy as np
import pytest
from strategies import parse_baskets

import basketry as bk
from basketry import reference

ALGORITHMS = (
    "auto apriori apriori-trim apriori-regression fpgrowth ctpro rehash dhp pcy multistage multihash gcd"
)

both = pytest.mark.parametrize("miner", [bk, reference], ids=["core", "reference"])


def counts(itemsets):
    return {"".join(row.items): row.count for row in itemsets}


def spelt(rules):
    return sorted(f"{''.join(rule.antecedent)}>{''.join(rule.consequent)}" for rule in rules)


@pytest.mark.parametrize("algorithm", ALGORITHMS.split())
def test_every_algorithm_keeps_the_threshold_and_refuses_zero(algorithm):
    found = bk.mine_itemsets(parse_baskets("ab*14 a*5 b*6"), min_support=0.56, algorithm=algorithm)
    assert counts(found) == {"a": 19, "b": 20, "ab": 14}
    with pytest.raises(ValueError, match=r"above 0 and at most 1, not 0\. For everything that occurs"):
        bk.mine_itemsets(parse_baskets("x y*2"), min_support=0, algorithm=algorithm)


@both
@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        ("ab*14 a*5 b*6", {"min_support": 0.56}, {"a": 19, "b": 20, "ab": 14}),
        ("ab*14 a*5 b*6", {"min_support": np.float32(0.56)}, {"a": 19, "b": 20, "ab": 14}),
        ("a*5 b", {"min_support": 5 / 6}, {"a": 5}),
        ("a b c d", {"min_support": 0.25}, dict.fromkeys("abcd", 1)),
        ("pq pr r", {"min_support": 0.3, "kind": "maximal"}, {"pq": 1, "pr": 1}),
        ("ab*2 c*2 ac", {"min_support": 0.6, "kind": "maximal"}, {"a": 3, "c": 3}),
        ("ab*2 a", {"min_count": 1, "kind": "generators"}, {"b": 2}),
    ],
)
def test_itemsets(miner, baskets, options, expected):
    assert counts(miner.mine_itemsets(parse_baskets(baskets), **options)) == expected


@both
@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        ("ab*3 a*2 b c*4", {"min_count": 3, "min_lift": 1.5}, "a>b b>a"),
        ("xyz*4 xy yz", {"min_support": 0.5, "min_confidence": 0.9}, "x>y z>y xz>y"),
        (
            "abc*2 ab c",
            {"min_support": 0.5, "min_confidence": 0.6, "antecedent": {"a", "b"}, "consequent": {"b", "c"}},
            "a>b a>c b>c ab>c a>bc",
        ),
    ],
)
def test_rules(miner, baskets, options, expected):
    assert spelt(miner.mine_rules(parse_baskets(baskets), **options)) == sorted(expected.split())


def test_rules_from_maximal_sets():
    maximal = bk.mine_itemsets(parse_baskets("abc*2 ab d"), min_support=0.5, kind="maximal")
    assert spelt(maximal.rules(min_confidence=1)) == ["ac>b", "bc>a", "c>ab"]


@both
def test_quantities_are_presence(miner):
    rows = np.array([(3, 1, 0), (2, 0, 0), (0, 5, 0), (1, 2, 1)])
    found = miner.mine_itemsets(rows, layout="onehot", min_support=0.5)
    assert {row.items: row.count for row in found} == {(0,): 3, (1,): 3, (0, 1): 2}


@both
def test_padding_is_no_item(miner):
    found = miner.mine_itemsets([["a", "b"], ["a", np.nan], ["b", np.nan]], min_support=0.3)
    assert counts(found) == {"a": 2, "b": 2, "ab": 1}


def test_saved_itemsets_give_rules(tmp_path):
    bk.mine_itemsets([["tea", "jam"]] * 2 + [["tea"]], min_support=0.5).write(tmp_path / "saved.parquet")
    rules = bk.load(tmp_path / "saved.parquet").rules(min_confidence=0.6)
    assert {rule.antecedent: rule.confidence for rule in rules} == {("jam",): 1, ("tea",): 2 / 3}


def test_an_empty_result_serves_the_next_step(tmp_path):
    rules = bk.mine_itemsets(parse_baskets("a b c"), min_support=0.9).rules().sort("lift")
    rules.write(tmp_path / "none.csv")
    assert (tmp_path / "none.csv").read_text(
        "utf-8-sig"
    ).strip() == "antecedent,consequent,count,support,confidence,lift"
    assert "min_support=0.9" in repr(rules)


def test_one_long_basket():
    basket = [list(range(60))]
    assert bk.count_itemsets(basket, min_support=0.5) == 2**60 - 1
    with pytest.raises(bk.ResultTooLarge):
        bk.mine_itemsets(basket, min_support=0.5)
    for kind in ("closed", "maximal"):
        assert list(bk.mine_itemsets(basket, min_support=0.5, kind=kind)) == [(tuple(range(60)), 1, 1.0)]
    assert len(bk.mine_itemsets(basket, min_support=0.5, max_size=2)) == 1830


def test_ties_are_redundant():
    baskets = parse_baskets("abc*2 ac*2 b*2 bc")
    rules = bk.mine_rules(baskets, min_support=0.25, min_confidence=0.4, max_consequent=1)
    assert len(rules) == 9
    assert set(spelt(rules)) - set(spelt(rules.non_redundant())) == {"ab>c", "ac>b", "bc>a"}


def test_measures_use_counts_throughout():
    (rule,) = bk.mine_rules(parse_baskets("ab*4 a b*2 c*3"), min_count=4, antecedent="a").with_measures(
        "kappa"
    )
    assert (rule.confidence, rule.lift, rule.kappa) == (0.8, 4 / 3, pytest.approx(0.4))
