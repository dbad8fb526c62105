import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tables
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules
from scipy.stats import hypergeom

from basketry import measures
from basketry._native import core
from basketry._native.measures import log_fisher

HERE = Path(__file__).parent
HEADER, *ARULES = [
    line.split("\t") for line in (HERE / "fixtures/arules_measures.tsv").read_text().splitlines()[1:]
]


def value(name, a, b, c, d):
    return measures.compute(name, a, a + b, a + c, a + b + c + d).item()


def cells(most):
    return st.tuples(st.integers(1, most), *[st.integers(0, most)] * 3)


@pytest.mark.parametrize("row", ARULES, ids=lambda row: row[0])
def test_values_agree_with_arules(row):
    for counts, expected in zip(HEADER[1:], map(float, row[1:]), strict=True):
        if not math.isnan(expected):
            assert value(row[0], *map(int, counts.split(","))) == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.filterwarnings("ignore:invalid value")
@given(cells(20))
def test_values_agree_with_mlxtend(counts):
    a, b, c, _ = counts
    supports = np.array([a + b, a + c, a]) / sum(counts)
    frame = pd.DataFrame({"support": supports, "itemsets": list(map(frozenset, ["x", "y", "xy"]))})
    rules = association_rules(frame, min_threshold=0)
    theirs = rules[rules["antecedents"] == {"x"}].iloc[0, 2:]
    assert len(theirs) == 12
    assert {name: value(name, *counts) for name in theirs.index} == pytest.approx(theirs.to_dict(), abs=1e-12)


@pytest.mark.parametrize(
    ("name", "counts", "expected"),
    [
        ("confidence", (4, 1, 2, 3), 0.8),
        ("Yule's Q", (5, 0, 4, 11), 1),
        ("kappa", (4, 1, 2, 3), 0.4),
        ("klosgen", (4, 1, 2, 3), math.sqrt(0.4) * 0.2),
        ("least_contradiction", (4, 1, 2, 3), 0.5),
        ("collective_strength", (4, 1, 2, 3), 0.7 / 0.5 * 0.5 / 0.3),
        ("collective_strength", (3, 2, 9, 6), 1),
        ("collective_strength", (3, 0, 0, 6), math.inf),
        ("j_measure", (5, 0, 4, 11), 0.25 * math.log(1 / 0.45)),
        ("mutual_information", (3, 0, 0, 6), 1),
    ],
)
def test_worked_values(name, counts, expected):
    assert value(name, *counts) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", measures.CATALOGUE)
def test_every_measure_is_defined_where_cells_are_empty(name):
    values = [value(name, *counts) for counts in product([1, 3], *[[0, 1, 2]] * 3)]
    assert not np.isnan(values).any()
    assert np.isinf(values).any() == ("inf" in measures.CATALOGUE[name].undefined)
    stated = measures.CATALOGUE[name].undefined.partition(" if ")[0]
    if stated in ("0", "1", "inf"):
        assert value(name, 3, 0, 0, 0) == float(stated)


@given(st.lists(cells(400_000_000) | cells(30), min_size=1, max_size=9), st.sampled_from([0, 1_999_999_999]))
def test_ratios_are_correctly_rounded_by_every_route(tables_of_cells, least_n):
    n = max(least_n, *map(sum, tables_of_cells))
    both, left, right = zip(*[(a, a + b, a + c) for a, b, c, _ in tables_of_cells], strict=True)
    rules = tables.rules_with_counts(n, both, left, right)
    expected = [(a / n, a / x, a * n / (x * y)) for a, x, y in zip(both, left, right, strict=True)]
    assert [rule[3:] for rule in rules] == [rules[row][3:] for row in range(len(rules))] == expected
    assert list(zip(rules["support"], rules["confidence"], rules["lift"], strict=True)) == expected


@pytest.mark.parametrize("tier", core.supported_tiers())
@pytest.mark.parametrize("threads", [1, 3])
def test_every_tier_and_thread_count_fills_every_row(tier, threads, monkeypatch):
    monkeypatch.setenv("BASKETRY_SIMD", tier)
    monkeypatch.setenv("BASKETRY_ALWAYS_SPLIT", "1")
    both = np.arange(600_001) % 1001 + 1
    rules = tables.rules_with_counts(9000, both, both * 2, both + 900, threads=threads)
    assert np.array_equal(rules.to_arrow()["lift"], both * 9000 / (both * 2 * (both + 900)))
    rules, both = rules[:1001], both[:1001]
    assert rules["fishers_p"] == pytest.approx(
        hypergeom.sf(both - 1, 9000, both * 2, both + 900), rel=1e-9, abs=1e-300
    )


@given(cells(6) | cells(60) | cells(700))
def test_fisher_equals_the_exact_sum_even_below_the_smallest_float(counts):
    a, x, y, n = counts[0], counts[0] + counts[1], counts[0] + counts[2], sum(counts)
    tail = Fraction(
        sum(math.comb(y, k) * math.comb(n - y, x - k) for k in range(a, min(x, y) + 1)), math.comb(n, x)
    )
    found = log_fisher(core.Context(), n, np.array([a]), np.uint32([x]), np.uint32([y])).item()
    assert found == pytest.approx(math.log(tail.numerator) - math.log(tail.denominator), abs=1e-10)


@pytest.mark.parametrize("deviations", [-3, 0, 0.5, 6, 25])
@pytest.mark.parametrize(("n", "x", "y"), [(10**6, 400_000, 300_000), (10**7, 9000, 200_000)])
def test_fisher_agrees_with_scipy_on_many_baskets(n, x, y, deviations):
    a = round(hypergeom.mean(n, x, y) + deviations * hypergeom.std(n, x, y))
    assert measures.compute("fishers_p", a, x, y, n) == pytest.approx(
        hypergeom.sf(a - 1, n, x, y), rel=1e-6, abs=0
    )


@pytest.mark.parametrize("deviations", [-9, -1, 0, 0.3, 2, 9.5, 11, 60])
@pytest.mark.parametrize(
    ("n", "x", "y"), [(170_000, 85_000, 80_000), (10**8, 10**6, 1_100_000), (10**9, 10**8, 10**8)]
)
def test_wide_tails_match_a_sum_of_every_term(n, x, y, deviations):
    mean, spread = x * y // n, hypergeom.std(n, x, y)
    a, k = mean + round(deviations * spread), np.arange(mean - round(12 * spread), mean + round(70 * spread))
    logs = np.cumsum(np.log(np.longdouble(x - k + 1) * (y - k + 1) / k / (n - x - y + k)))
    expected = float(np.logaddexp.reduce(logs[k >= a]) - np.logaddexp.reduce(logs))
    found = log_fisher(core.Context(), n, np.array([a]), np.uint32([x]), np.uint32([y])).item()
    assert found == pytest.approx(expected, abs=2e-9)


def test_fisher_keeps_its_digits_at_the_most_baskets():
    # With equal halves the distribution is symmetric about its mean.
    n = core.MAX_BASKETS
    above, below = measures.compute("fishers_p", [n // 4 + 5000, n // 4 - 4999], n // 2, n // 2, n)
    at_mean, past_mean = measures.compute("fishers_p", [n // 4, n // 4 + 1], n // 2, n // 2, n)
    assert above + below == pytest.approx(1, abs=1e-10)
    assert at_mean - past_mean == pytest.approx(math.sqrt(8 / (math.pi * n)), rel=1e-6)


@pytest.mark.parametrize("counts", [(3, 2, 5, 9), (1, 6, 6, 9), (0, 0, 1, 9), (0.5, 1, 1, 9), (-1, 1, 1, 9)])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(ValueError, match="whole counts"):
        measures.compute("lift", *counts)


def test_the_manual_lists_the_catalogue():
    rows = [
        f"| `{name}` | {m.summary} | `{m.formula}` | {m.undefined} |"
        for name, m in measures.CATALOGUE.items()
    ]
    page = (HERE.parent / "docs/measures.md").read_text("utf-8")
    assert len(rows) >= 30
    assert [line for line in page.splitlines() if line.startswith("| `")] == rows
