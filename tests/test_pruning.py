"""non_redundant and best_per_itemset against their definitions."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import forced, parse_baskets, setups

import basketry as bk
from basketry import pruning
from basketry.ragged import Ragged


@st.composite
def tables(draw):
    """Rows of (antecedent, consequent, count, antecedent count), with many subsets, ties and repeats."""
    generator = random.Random(draw(st.integers(0, 2**16)))
    n_items, n_rules = draw(st.sampled_from([4, 7, 150, 400])), draw(st.sampled_from([0, 1, 5, 30, 250]))
    themes = [generator.sample(range(n_items), min(n_items, 7)) for _ in range(1 + n_items // 20)]
    rows = []
    for _ in range(n_rules):
        theme = generator.choice(themes)
        right = generator.sample(theme[:3], generator.choice([1, 1, 1, 2]))
        rest = [item for item in theme if item not in right]
        left = generator.sample(rest, generator.randint(1, len(rest)))
        base = generator.choice([2, 4, 5, 10])
        rows.append((tuple(sorted(left)), tuple(sorted(right)), generator.randint(1, base), base))
    return rows


def sides(rows):
    return [Ragged.from_rows([row[side] for row in rows], 400) for side in (0, 1)]


def non_redundant(rows, min_improvement=0):
    counts = [np.array([row[column] for row in rows], np.int64) for column in (2, 3)]
    return pruning.non_redundant(*sides(rows), *counts, min_improvement).tolist()


@given(tables(), st.sampled_from([0, 0, 0.1, 0.25, 0.5]), setups)
def test_non_redundant_by_definition(rows, min_improvement, setup):
    def is_kept(left, right, count, base):
        gains = [
            Fraction(count, base) - Fraction(*r[2:]) for r in rows if r[1] == right and set(r[0]) < set(left)
        ]
        return all(gain > 0 and float(gain) >= min_improvement for gain in gains)

    with forced(*setup):
        assert non_redundant(rows, min_improvement) == [is_kept(*row) for row in rows]


@given(tables(), st.sampled_from([None, math.nan, -math.inf]), setups)
def test_best_per_itemset_by_definition(rows, odd_score, setup):
    scores = [odd_score if odd_score and count == 2 else count / base for *_, count, base in rows]
    ranked = sorted(
        range(len(rows)),
        key=lambda i: (
            math.isnan(scores[i]),
            0 if math.isnan(scores[i]) else -scores[i],
            len(rows[i][1]),
            rows[i][1],
        ),
    )
    best = {frozenset(rows[i][0] + rows[i][1]): i for i in reversed(ranked)}
    with forced(*setup):
        kept = pruning.best_per_itemset(*sides(rows), np.array(scores))
    assert np.flatnonzero(kept).tolist() == sorted(best.values())


def test_confidences_that_one_double_holds_are_told_apart():
    n = 2 * 10**9
    assert (n - 2) / (n - 1) == (n - 1) / n
    assert non_redundant([((0,), (2,), n - 2, n - 1), ((0, 1), (2,), n - 1, n)]) == [True, True]
    assert non_redundant([((0,), (2,), n - 1, n), ((0, 1), (2,), n - 2, n - 1)]) == [True, False]


def test_an_improvement_exactly_on_the_threshold_is_enough():
    rows = [((0,), (2,), 6, 10), ((0, 1), (2,), 7, 10)]
    assert non_redundant(rows, 0.1) == [True, True]
    assert non_redundant(rows, math.nextafter(0.1, 1)) == [True, False]


def test_a_general_rule_is_found_across_a_gap_of_many_items():
    rows = [(tuple(range(1, 301)), (0,), 1, 2), ((7, 299), (0,), 2, 4), (tuple(range(1, 299)), (0,), 1, 3)]
    assert non_redundant(rows) == [False, True, True]


def test_ties_are_redundant():
    baskets = parse_baskets("abc*2 ac*2 b*2 bc")
    rules = bk.mine_rules(baskets, min_support=0.25, min_confidence=0.4, max_consequent=1)
    dropped = {rule[:2] for rule in rules} - {rule[:2] for rule in rules.non_redundant()}
    assert len(rules) == 9
    assert dropped == {(("a", "b"), ("c",)), (("a", "c"), ("b",)), (("b", "c"), ("a",))}


def test_pruning_keeps_to_the_threads_and_memory_of_mining(monkeypatch):
    asked, make_context = [], pruning.make_context
    monkeypatch.setattr(
        pruning, "make_context", lambda *limits: asked.append(limits) or make_context(*limits)
    )
    bk.mine_rules([[1, 2]], min_count=1, threads=1, memory_limit=10**7).non_redundant().best_per_itemset()
    assert asked == [(1, 10**7)] * 2


def test_large_integer_scores_stay_distinct():
    rows = [((1,), (0,)), ((0,), (1,))]
    assert pruning.best_per_itemset(*sides(rows), np.array([2**60, 2**60 + 1])).tolist() == [False, True]


@pytest.mark.parametrize("value", [-0.1, 5, math.nan, "much"])
def test_a_bad_improvement_is_refused(value):
    with pytest.raises(bk.InputError, match="min_improvement"):
        non_redundant([], value)


def test_scores_must_be_numbers():
    with pytest.raises(bk.InputError, match="column of numbers"):
        pruning.best_per_itemset(*sides([((0,), (1,))]), np.array(["high"]))
