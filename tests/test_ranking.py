"""TOPSIS, entropy weights and AHP on plain matrices."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from strategies import TIERS, forced
from worked import about, example

from basketry import InputError
from basketry.ranking import ahp, entropy_weights, group_ahp, topsis
from basketry.ranking.matrix import NORMALIZATIONS, best_first
from basketry.ranking.weights import blend

INF = float("inf")


def normalized(column, is_cost, how):
    low, high = column.min(), column.max()
    if low == high:
        return np.ones(len(column))
    if how == "minmax" or low < 0 or (is_cost and low == 0):
        return (high - column if is_cost else column - low) / (high - low)
    gains = 1 / column if is_cost else column
    return gains / {"max": gains.max(), "sum": gains.sum(), "vector": np.sqrt((gains**2).sum())}[how]


def by_the_book(matrix, cost, how):
    x = np.column_stack([normalized(column, at in cost, how) for at, column in enumerate(matrix.T)])
    q = x / x.sum(axis=0)
    spread = 1 + (q * np.log(np.where(q > 0, q, 1))).sum(axis=0) / np.log(len(x))
    weights = spread / spread.sum() if spread.max() > 1e-12 else np.full(x.shape[1], 1 / x.shape[1])
    z = x * weights
    to_best, to_worst = np.linalg.norm(z - z.max(axis=0), axis=1), np.linalg.norm(z - z.min(axis=0), axis=1)
    return weights, [b / (a + b) if a + b else 0.5 for a, b in zip(to_best, to_worst, strict=True)]


@pytest.mark.parametrize("how", NORMALIZATIONS)
def test_worked_ranking(how):
    data, expected = example("ranking")
    matrix, expected = data["matrix"], expected[how]
    assert entropy_weights(matrix, normalize=how) == about(expected["entropy_weights"])
    assert topsis(matrix, expected["weights"], normalize=how) == pytest.approx(
        expected["closeness"], abs=2e-6
    )
    closeness = topsis(matrix, data["subjective_weights"], normalize=how, alpha=data["alpha"])
    assert closeness == about(expected["closeness"])
    assert list(best_first(closeness) + 1) == expected["order"]


def test_published_combination_of_weights():
    data, expected = example("ranking")
    combined = blend(np.array(data["subjective_weights"]), np.array([0.196, 0.259, 0.122, 0.423]), 0.5)
    assert combined == pytest.approx(expected["published_weight_combination"], abs=5e-4)


@given(
    arrays(float, st.tuples(st.integers(2, 11), st.integers(1, 4)), elements=st.integers(-1, 9)),
    st.sets(st.integers(0, 3)),
    st.sampled_from(NORMALIZATIONS),
    st.sampled_from(TIERS),
)
def test_matches_the_definitions(matrix, cost, how, tier):
    cost = [column for column in cost if column < matrix.shape[1]]
    weights, closeness = by_the_book(matrix, cost, how)
    with forced(tier):
        assert entropy_weights(matrix, cost=cost, normalize=how) == pytest.approx(weights, abs=1e-10)
        assert topsis(matrix, cost=cost, normalize=how) == pytest.approx(closeness, abs=1e-10)


@pytest.mark.parametrize(
    ("how", "theirs", "cost"),
    [("max", "linear", [1]), ("minmax", "minmax", [0, 3]), ("sum", "sum", [2]), ("vector", "vector", [])],
)
def test_agrees_with_pymcdm(how, theirs, cost):
    pymcdm = pytest.importorskip("pymcdm")
    matrix = np.random.default_rng(0).lognormal(0, [1, 0.3, 0.6, 2], (40_003, 4))
    weights = pymcdm.weights.entropy_weights(matrix)
    assert entropy_weights(matrix) == pytest.approx(weights, abs=1e-12)
    method = pymcdm.methods.TOPSIS(getattr(pymcdm.normalizations, f"{theirs}_normalization"))
    expected = method(matrix, weights, [-1 if at in cost else 1 for at in range(4)], validation=False)
    np.testing.assert_allclose(topsis(matrix, weights, cost=cost, normalize=how), expected, atol=1e-12)


@pytest.mark.parametrize("how", NORMALIZATIONS)
@pytest.mark.parametrize("late", [1, 50, 1e9, 1e-9, 0, -1])
@pytest.mark.parametrize("column", [0, 1])
def test_first_rows_need_not_resemble_the_rest(column, late, how, monkeypatch):
    monkeypatch.setattr("basketry.ranking.matrix._TRIAL_FROM", 300)
    matrix = np.random.default_rng(0).lognormal(0, 1, (601, 3))
    matrix[-1, column] *= late
    matrix[:300, 2] = 2
    weights, closeness = by_the_book(matrix, [1], how)
    assert entropy_weights(matrix, cost=[1], normalize=how) == pytest.approx(weights, abs=1e-11)
    assert topsis(matrix, cost=[1], normalize=how) == pytest.approx(closeness, abs=1e-11)
    matrix[-2, column] = np.nan
    with pytest.raises(InputError, match="row 599"):
        topsis(matrix)


def test_every_tier_and_memory_layout_gives_the_same_bits():
    matrix = np.random.default_rng(1).random((50_001, 3))
    expected = topsis(matrix, cost=[1])
    for tier in TIERS:
        with forced(tier, always_split=True):
            for copy in (matrix, np.asfortranarray(matrix), matrix[::-1].copy()[::-1]):
                assert (topsis(copy, cost=[False, True, False]) == expected).all()


@pytest.mark.parametrize("how", NORMALIZATIONS)
def test_degenerate_matrices_have_defined_results(how):
    assert list(topsis([[3, 4]], normalize=how)) == [0.5]
    assert list(entropy_weights([[3, 4]], normalize=how)) == [0.5, 0.5]
    assert list(topsis([[0.1, 0]] * 3, normalize=how)) == [0.5] * 3
    assert list(entropy_weights([[0.1, 0, 1], [0.1, 0, 2]], normalize=how)) == [0, 0, 1]
    assert list(topsis([[0.1, 0, 1], [0.1, 0, 49]], normalize=how)) == [0, 1]
    assert list(topsis(np.empty((0, 2)), normalize=how)) == []


@pytest.mark.parametrize("how", NORMALIZATIONS)
@pytest.mark.parametrize(
    "ascending",
    [
        [1, 2, INF],
        [1, INF],
        [0, INF],
        [-INF, 0, 5, INF],
        [-INF, INF],
        [-1.7e308, 0, 1.7e308, INF],
        [5e-324, 1e-323],
    ],
)
def test_infinite_and_extreme_values_keep_their_order(ascending, how):
    matrix = np.array(ascending, float)[:, None]
    assert (np.diff(topsis(matrix, normalize=how)) > 0).all()
    assert (np.diff(topsis(matrix, normalize=how, cost=0)) < 0).all()


@given(
    arrays(float, st.tuples(st.integers(1, 6), st.just(2)), elements=st.floats(allow_nan=False)), st.data()
)
def test_closeness_is_never_nan(matrix, data):
    closeness = topsis(
        matrix,
        cost=data.draw(st.sets(st.integers(0, 1))),
        normalize=data.draw(st.sampled_from(NORMALIZATIONS)),
    )
    assert ((closeness >= 0) & (closeness <= 1)).all()


@given(st.lists(st.sampled_from([0, 1e-300, 2e-300, 0.3, np.nextafter(0.3, 1), 0.5, 1])))
def test_ties_stay_in_input_order(values):
    assert list(best_first(np.array(values, float))) == sorted(
        range(len(values)), key=lambda row: -values[row]
    )


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ([[1, 2], [3, None]], {}, "criterion 1 is missing .* first in row 1"),
        ([1, 2], {}, "a row per alternative"),
        ([["a"]], {}, "one number in every place"),
        ([[]], {}, "at least one criterion"),
        ([[1, 2]], {"weights": [1]}, "one number for each of the 2"),
        ([[1, 2]], {"weights": [1, -1]}, "at least 0"),
        ([[1, 2]], {"weights": [0, 0]}, "above 0"),
        ([[1, 2]], {"cost": [1, -1]}, "column numbers from 0 to 1"),
        ([[1, 2]], {"alpha": 2}, "from 0 to 1"),
        ([[1, 2]], {"normalize": "min-max"}, "Did you mean 'minmax'"),
    ],
)
def test_mistakes(matrix, options, message):
    with pytest.raises(InputError, match=message):
        topsis(matrix, **options)


def upper_triangle(cells, size=4):
    matrix = [[None] * size for _ in range(size)]
    for (row, column), cell in zip(combinations(range(size), 2), cells, strict=True):
        matrix[row][column] = cell
    return matrix


def test_worked_group_ahp():
    data, expected = example("group_ahp")
    group = group_ahp(map(upper_triangle, data["upper_triangles_row_major"]))
    assert np.array([expert.weights for expert in group.experts]) == about(np.array(expected["priorities"]))
    assert [expert.lambda_max for expert in group.experts] == about(expected["lambda_max"])
    assert [expert.consistency_ratio for expert in group.experts] == about(expected["cr"])
    assert group.excluded == (4,)
    assert group.expert_weights == about([*expected["expert_weights"], 0])
    assert group.weights == about(expected["group_weights"])


@given(st.lists(st.integers(1, 9), min_size=1, max_size=10))
def test_consistent_comparisons_give_back_their_weights(weights):
    found = ahp(np.divide.outer(weights, weights))
    assert found.weights == about(np.divide(weights, sum(weights)))
    assert 0 <= found.consistency_ratio < 1e-9


def test_rounded_reciprocals_count_as_exact():
    assert ahp([[1, 8], [0.13, 1]]).weights == about([8 / 9, 1 / 9])
    assert ahp([[1, "0,33"], ["3", 1]]).weights == about([1 / 4, 3 / 4])


@pytest.mark.parametrize(
    ("matrices", "message"),
    [
        ([], "one or more"),
        ([[[1]], [[1, 2], [0.5, 1]]], "same size"),
        ([[[1]], [[1, 2], [2, 1]]], "Expert 2: Mirrored comparisons must be reciprocal"),
        ([[[2, 2], [0.5, 1]]], "row 1, column 1 must be 1"),
        ([[[1, None], [None, 1]]], "row 1, column 2 is missing"),
        ([[[1, 0], [None, 1]]], "above 0"),
        ([[[1, "1/0"], [None, 1]]], "not a ratio"),
        ([[[1, 2]]], "square"),
        ([np.ones((11, 11))], "1 to 10 criteria"),
        ([upper_triangle([9, "1/9", 9], 3)], "No expert's comparisons are consistent"),
    ],
)
def test_mistakes_of_experts(matrices, message):
    with pytest.raises(InputError, match=message):
        group_ahp(matrices)
