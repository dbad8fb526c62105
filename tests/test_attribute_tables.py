"""From a table of jobs to rules for a new one, and FAST feature selection."""

from collections import Counter
from math import log

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from worked import about, example

import basketry as bk

SPEEDS = {"speed=low": "speed=[40, 140)", "speed=high": "speed=[140, 240]"}
CONDITIONS = ["material", "tool", "speed"]


def frame_of(name):
    data, _ = example(name)
    return pd.DataFrame(data["rows"], columns=data["columns"])


@pytest.fixture(scope="module")
def jobs():
    return bk.Transactions(frame_of("cutting"), layout="table", bins={"speed": [40, 140, 240]})


@pytest.fixture(scope="module")
def rules(jobs):
    return bk.mine_rules(jobs, min_count=3, min_confidence=0.8, antecedent=CONDITIONS, consequent="roughness")


def items(names):
    return tuple(SPEEDS.get(name, name) for name in names)


def test_worked_cutting_example(jobs, rules):
    _, expected = example("cutting")
    frequent = {row.items: row.count for row in bk.mine_itemsets(jobs, min_count=3)}
    assert frequent == {items(text.split()): count for text, count in expected["frequent"].items()}
    wanted = {
        (items(r["lhs"]), items(r["rhs"])): (r["count"], r["confidence"], r["lift"])
        for r in expected["rules"]
    }
    assert len(rules) == expected["n_rules"]
    for rule in rules:
        assert (rule.count, rule.confidence, rule.lift) == about(wanted[rule[:2]])


def test_the_display_asks_for_roles_only_where_they_are_missing(jobs, rules):
    plain = bk.mine_rules(jobs, min_count=3, min_confidence=0.8)
    assert len(plain) == example("cutting")[1]["n_unconstrained_rules"]
    assert "conditions with antecedent=" in plain.to_text()
    assert "conditions with antecedent=" not in rules.to_text()
    assert set(plain.filter(antecedent=CONDITIONS, consequent="roughness")) == set(rules)


def test_a_new_job_is_binned_and_matched_after_loading(rules, tmp_path):
    rules.write(tmp_path / "rules.parquet")
    new = [
        {"material": "steel", "tool": "carbide", "speed": 140},
        {"material": "iron", "tool": "hss", "speed": 139.5},
    ]
    for given_as in (new, iter(new), pd.DataFrame(new), pl.DataFrame(new, strict=False)):
        found = bk.load(tmp_path / "rules.parquet").recommend(given_as)
        assert [[(item, rule.antecedent) for item, _, rule in row] for row in found] == [
            [("roughness=fine", (SPEEDS["speed=high"],))],
            [("roughness=rough", (SPEEDS["speed=low"],))],
        ]
    assert rules.recommend(new[0]) == rules.recommend([["tool=carbide", SPEEDS["speed=high"]]])


def test_a_given_column_is_not_recommended_even_when_its_value_gives_no_item(jobs):
    rules = bk.mine_rules(jobs, min_count=3)
    assert SPEEDS["speed=high"] in [found.item for found in rules.recommend({"tool": "carbide"})[0]]
    with pytest.warns(bk.InputWarning, match="outside its bins"):
        (found,) = rules.recommend({"tool": "carbide", "speed": 900, "material": "brass"})
    assert [each.item for each in found] == ["roughness=fine"]


def test_evaluating_on_raw_rows(rules):
    assert rules.evaluate(frame_of("cutting"), target="roughness=fine") == about((0.9, 1, 0.75, 1))


def test_worked_fast_example():
    data, expected = example("fast")
    frame = frame_of("fast")
    for tree, selected in expected["selected"].items():
        assert bk.select_features(frame, target="class", tree=tree, threshold=data["threshold"]) == selected
    assert bk.select_features(frame, "Class", exclude="A") == ["A2", "B"]
    assert bk.select_features(bk.Transactions(frame, layout="table"), "class", exclude=["b"]) == ["A"]
    relevance = expected["relevance"]["A"]
    assert bk.select_features(frame, "class", threshold=relevance - 1e-6) == ["A", "B"]
    assert bk.select_features(frame, "class", threshold=relevance + 1e-6) == []


def symmetric_uncertainty(a, b):
    def entropy(values):
        return -sum(n / len(a) * log(n / len(a)) for n in Counter(values).values())

    return 2 - 2 * entropy(zip(a, b, strict=True)) / (entropy(a) + entropy(b))


@given(st.integers(0, 1000), st.sampled_from(["maximum", "minimum"]))
def test_fast_matches_its_definition(seed, tree):
    random = np.random.default_rng(seed)
    causes = random.integers(3, size=(3, 300))
    noisy = [np.where(random.random(300) < random.random(), 3, causes[random.integers(3)]) for _ in range(7)]
    target = causes.sum(axis=0)
    relevance = np.array([symmetric_uncertainty(column, target) for column in noisy])
    kept = np.flatnonzero(relevance > 0.03)
    weights = np.array([[symmetric_uncertainty(noisy[i], noisy[j]) for j in kept] for i in kept], ndmin=2)
    expected = []
    if len(kept):
        edges = minimum_spanning_tree(2 - weights if tree == "maximum" else 1 + weights).toarray() > 0
        n, clusters = connected_components(
            edges & (weights >= np.minimum.outer(relevance[kept], relevance[kept]))
        )
        expected = sorted(max(kept[clusters == cluster], key=relevance.__getitem__) for cluster in range(n))
    table = {f"f{index}": column for index, column in enumerate(noisy)} | {"y": target}
    assert bk.select_features(table, "y", threshold=0.03, tree=tree) == [f"f{index}" for index in expected]


def test_selecting_from_a_file_bins_numbers_and_skips_rows_without_a_target(tmp_path):
    lines = [f"{n / 7:.3f};{n % 2};same;{'high' if n >= 30 else 'low'}" for n in range(60)] + [
        "1.000;1;same;"
    ] * 60
    (tmp_path / "jobs.csv").write_text("\n".join(["feed;shift;site;wear", *lines]))
    assert bk.select_features(tmp_path / "jobs.csv", "wear", bins={"feed": [0, 4.2, 9]}, threshold=0.99) == [
        "feed"
    ]
    assert bk.select_features(tmp_path / "jobs.csv", "site", exclude=["feed", "shift", "wear"]) == []
    with pytest.raises(bk.InputError, match="Did you mean 'wear'"):
        bk.select_features(tmp_path / "jobs.csv", "waer")
    with pytest.raises(bk.InputError, match='layout="table"'):
        bk.select_features(bk.Transactions([["a"]]), "a")


def test_selecting_takes_the_options_of_reading():
    table = {"b": list("xxyy"), "a": list("xxyy"), "c": list("xXyY"), "y": list("ppqq")}
    assert bk.select_features(bk.Transactions(table, layout="table"), "y") == ["b"]
    assert bk.select_features(table, "y", columns=["a", "y"]) == ["a"]
    assert bk.select_features(table, "y", columns=["c", "y"], threshold=0.9) == []
    assert bk.select_features(table, "y", columns=["c", "y"], threshold=0.9, fold_case=True) == ["c"]
