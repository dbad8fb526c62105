import math
from itertools import product

import numpy as np
import pytest
import tables
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

import basketry as bk
from basketry.significance import log_search_space

codes = st.none() | st.lists(st.integers(0, 4), max_size=5, unique=True)
few_codes = st.none() | st.lists(st.integers(0, 4), max_size=2, unique=True)
limits = st.none() | st.integers(1, 6)
searches = st.fixed_dictionaries(
    {
        "antecedent": codes,
        "consequent": codes,
        "containing": few_codes,
        "excluding": few_codes,
        "max_size": limits,
        "max_consequent": limits,
    }
)


@given(searches, st.integers(2, 5))
def test_the_search_space_is_every_rule_allowed(search, largest):
    n_rules = 0
    for sides in product("-LR", repeat=5):
        left, right = ({item for item, side in enumerate(sides) if side == wanted} for wanted in "LR")
        n_rules += bool(
            left
            and 1 <= len(right) <= (search["max_consequent"] or 5)
            and len(left | right) <= (search["max_size"] or largest)
            and (search["antecedent"] is None or left <= set(search["antecedent"]))
            and (search["consequent"] is None or right <= set(search["consequent"]))
            and set(search["containing"] or ()) <= left | right
            and not set(search["excluding"] or ()) & (left | right)
        )
    assert math.exp(log_search_space(5, search, largest)) == pytest.approx(n_rules)


def test_the_search_space_may_pass_the_largest_float():
    assert log_search_space(1000, {}, 1000) == pytest.approx(math.log(3**1000 - 2**1001 + 1))


@given(st.lists(st.integers(10, 32), min_size=1, max_size=12), st.integers(0, 9))
def test_each_adjustment_follows_its_definition(both, unseen):
    rules = tables.rules_with_counts(100, both, [40] * len(both), [45] * len(both))
    p, m = rules["fishers_p"], len(both) + unseen
    holm = np.maximum.accumulate(np.sort(p) * (m - np.arange(len(p))))[np.argsort(np.argsort(p))]
    bh = false_discovery_control(np.concatenate([p, np.ones(unseen)]))[: len(p)]
    for adjust, adjusted in {"bonferroni": p * m, "holm": holm, "bh": bh}.items():
        assert list(rules.significant(0.1, adjust, m)) == list(rules[adjusted <= 0.1])


def test_selecting_first_does_not_shrink_the_correction():
    rules = tables.rules()
    pairs = rules[rules["size"] == 2]
    assert pairs.significant().notes()[-1] == rules.significant().notes()[-1]
    assert "Holm correction for 50 tests" in pairs.significant().notes()[-1]


@pytest.mark.parametrize(
    "wrong", [{"alpha": 5}, {"alpha": "1%"}, {"adjust": "none"}, {"n_tests": 3}], ids=str
)
def test_bad_arguments_are_named(wrong):
    with pytest.raises(bk.InputError, match=next(iter(wrong))):
        tables.rules().significant(**wrong)


@pytest.mark.parametrize("adjust", ["holm", "bh"])
def test_noise_fails_and_a_planted_rule_passes(adjust):
    fooled = 0
    for seed in range(100):
        cells = np.random.default_rng(seed).random((400, 25)) < 0.2
        rules = bk.mine_rules(cells, min_count=6, min_confidence=0.5)
        assert len(rules)
        fooled += len(rules.significant(adjust=adjust)) > 0
    assert fooled <= 5
    cells[:, 1] |= cells[:, 0]
    assert ((0,), (1,)) in [rule[:2] for rule in bk.mine_rules(cells, min_count=6).significant(adjust=adjust)]
