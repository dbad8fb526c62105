"""Recommending and evaluating, against plain Python."""

import csv
import pickle
from concurrent.futures import ThreadPoolExecutor
from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import forced, parse_baskets, small_baskets
from worked import about, example

import basketry as bk
from basketry._native.core import Context
from basketry._native.recommend import Recommender
from basketry.evaluation import scores

new_baskets = st.lists(st.lists(st.integers(0, 9), max_size=8), max_size=6)


def oracle(rules, basket, k, by="confidence", group=lambda item: item, settled=()):
    scored = sorted(
        zip(rules[by].tolist(), rules, strict=True),
        key=lambda pair: (-pair[0], -pair[1].count, len(pair[1].antecedent) + len(pair[1].consequent)),
    )
    found, taken = [], {*map(group, basket), *settled}
    for score, rule in scored:
        for item in rule.consequent if set(rule.antecedent) <= set(basket) else ():
            if group(item) not in taken:
                taken.add(group(item))
                found.append((item, score, rule))
    return found[:k]


@st.composite
def some_rules(draw):
    """Dropping rules at random makes long ones matter."""
    rules = bk.mine_rules(
        draw(small_baskets()), min_count=1, min_confidence=0, max_consequent=draw(st.integers(1, 3))
    )
    random = np.random.default_rng(draw(st.integers(0, 99)))
    kept = rules[random.random(len(rules)) < draw(st.sampled_from([0.05, 0.3, 1]))]
    return kept.with_columns(luck=random.integers(-3, 20, len(kept)))


@given(
    some_rules(),
    new_baskets,
    st.sampled_from([1, 2, 3, 5, 10**30]),
    st.sampled_from(["confidence", "lift", "conviction", "luck"]),
    st.integers(1, 3),
)
def test_matches_the_oracle(rules, baskets, k, by, threads):
    expected = [oracle(rules, basket, k, by) for basket in baskets]
    with forced(always_split=threads > 1):
        found = rules.recommend(baskets, k, by, threads=threads)
    assert list(found) == found[:] == expected


@pytest.mark.parametrize("k", [1, 7, 400])
def test_many_items_and_baskets(k):
    random = np.random.default_rng(k)
    baskets = (400 * random.random((900, 9)) ** 3).astype(int).tolist()
    rules = bk.mine_rules(baskets, min_count=3, min_confidence=0.02, max_size=3)
    found = rules.recommend(bk.Transactions(baskets), k, "lift")
    assert found == rules.recommend(iter(baskets), k, "lift", threads=1)
    for at in (0, 255, 256, 512, -1):
        assert found[at] == oracle(rules, baskets[at], k, "lift")


@given(st.lists(st.tuples(*[st.sampled_from("xyz")] * 4), min_size=1, max_size=12), st.data())
def test_tables_get_one_value_of_each_open_column(rows, data):
    table = bk.Transactions([dict(zip("abcd", row, strict=True)) for row in rows], layout="table")
    rules = bk.mine_rules(table, min_count=1)
    job = data.draw(st.dictionaries(st.sampled_from("abcd"), st.sampled_from("xyzw"), min_size=1))
    basket = [f"{column}={value}" for column, value in job.items()]
    assert rules.recommend([job], 2) == [oracle(rules, basket, 2, group=lambda item: item[0])]


def test_an_item_comes_once_and_unknown_items_are_ignored():
    rules = bk.mine_rules(parse_baskets("ac*2 bc*2"), min_support=0.5, min_confidence=0.8)
    found = rules.recommend([["a", "b", "new", None], ["new"], [], ["a", "c"]])
    assert [[(item, score) for item, score, _ in basket] for basket in found] == [[("c", 1.0)], [], [], []]
    assert "No rule offers anything new for 3 baskets" in found.to_text()


def test_selections_and_copies_have_their_own_index():
    rules = bk.mine_rules(parse_baskets("ab*3 ac"), min_count=1)
    assert [found.item for found in rules.recommend([["a"]])[0]] == ["b", "c"]
    assert [found.item for found in rules.filter(excluding="b").recommend([["a"]])[0]] == ["c"]
    assert pickle.loads(pickle.dumps(rules)).recommend([["a"]]) == rules.recommend([["a"]])
    assert rules.head(0).recommend([["a"]]) == [[]]
    with ThreadPoolExecutor(4) as pool:
        assert {found[0][0].item for found in pool.map(rules.recommend, [[["c"]]] * 200)} == {"a"}


def test_as_a_table(tmp_path):
    rules = bk.mine_rules([["=tea", "<b>"]] * 3 + [["=tea", "jam"]], min_count=1)
    found = rules.recommend([["=tea"], [], ["jam"]])
    expected = {
        "basket": [0, 0, 2],
        "rank": [1, 2, 1],
        "item": ["<b>", "jam", "=tea"],
        "score": [0.75, 0.25, 1],
    }
    assert found.to_arrow().select(list(expected)).to_pydict() == expected
    assert found.to_polars()["antecedent"].to_list() == [["=tea"], ["=tea"], ["jam"]]
    assert list(found.to_pandas()["consequent"]) == [("<b>",), ("jam",), ("=tea",)]
    assert "&lt;b&gt;" in found._repr_html_()
    found.with_keys(["x", "y", "z"]).write(tmp_path / "found.csv")
    with open(tmp_path / "found.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["basket"] for row in rows] == ["x", "x", "z"]
    assert not rows[2]["item"].startswith("=")
    assert rules.recommend([]).to_pandas().shape == (0, 10)


@pytest.mark.parametrize("keys", [[2**60 + 1, None], [1, "x"], [("ann", 1), ("bob", 2)]], ids=str)
def test_any_keys_can_be_written(keys, tmp_path):
    found = bk.mine_rules(parse_baskets("ab"), min_count=1).recommend([["a"], ["b"]]).with_keys(keys)
    assert found["basket"].tolist() == keys
    found.write(tmp_path / "found.csv")
    with open(tmp_path / "found.csv") as file:
        assert [row["basket"] for row in csv.DictReader(file)] == [str(key or "") for key in keys]


def test_mistakes():
    rules = bk.mine_rules(parse_baskets("ab*3"), min_count=1).with_columns(gaps=[1, np.nan], text=["x", "y"])
    for options in ({"k": 0}, {"k": 1.5}, {"by": "gaps"}, {"by": "text"}, {"by": "antecedent"}):
        with pytest.raises(bk.InputError):
            rules.recommend([["a"]], **options)
    with pytest.raises(bk.InputError, match="list"):
        rules.recommend(["a", "b"])
    with pytest.raises(bk.InputError, match="no item 'z'"):
        rules.evaluate([["a"]], "z")


def test_the_memory_limit_of_mining_covers_recommending():
    rules = bk.mine_rules(parse_baskets("ab*3"), min_count=1, memory_limit=4_000_000)
    with pytest.raises(bk.ResultTooLarge):
        rules.recommend([["a"]] * 400_000)


def test_the_core_checks_its_input_and_memory():
    def lists(*codes):
        return np.arange(len(codes) + 1), np.array(codes, np.uint32)

    for sides, rows in [
        ((lists(0), lists(2)), [0]),
        ((lists(0), lists(1)), [1]),
        ((lists(0), lists(1)), [-1]),
    ]:
        with pytest.raises(bk.InputError):
            Recommender(Context(), *sides, np.array(rows), 2)
    index = Recommender(Context(), lists(0), lists(1), np.array([0]), 2)
    with pytest.raises(bk.InputError, match="Item 2 is unknown"):
        index.recommend(Context(), lists(2), 1)
    with pytest.raises(bk.ResultTooLarge):
        index.recommend(Context(memory_limit=20_000), lists(*[0] * 2000), 1)


def test_worked_evaluation():
    data, expected = example("evaluation")
    assert scores(data["truth"], data["score"], data["positive_if_at_least"])._asdict() == about(expected)


def test_worked_evaluation_through_rules():
    data, expected = example("evaluation")
    cues = {score: f"cue {score}" for score in data["score"]}
    baskets = [[cue, "hit"][: 1 + (n < 10 * score)] for score, cue in cues.items() for n in range(10)]
    held_out = [
        [cues[score], "hit"][: 1 + truth] for truth, score in zip(data["truth"], data["score"], strict=True)
    ]
    assert bk.mine_rules(baskets, min_count=1).evaluate(held_out, target="hit")._asdict() == about(expected)


def test_zero_denominators_give_nan():
    assert list(map(isnan, scores([1, 1], [0.2, 0.9]))) == [False, False, True, True]
    assert all(map(isnan, scores([], [])))


@given(some_rules(), new_baskets, st.data())
def test_evaluate_matches_the_definition(rules, baskets, data):
    target = data.draw(st.sampled_from(rules.origin.catalogue.labels or [None]))
    if target is not None:
        for_target = [rule for rule in rules if target in rule.consequent]
        best = [
            max((r.confidence for r in for_target if {*r.antecedent} <= {*b}), default=0) for b in baskets
        ]
        expected = scores([target in basket for basket in baskets], best, 0.6)
        np.testing.assert_array_equal(rules.evaluate(baskets, target, threshold=0.6), expected)
