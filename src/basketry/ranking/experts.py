"""Subjective weights from pairwise comparisons: Saaty's AHP, for one expert or a group."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.arguments import check_number
from basketry.errors import InputError

CONSISTENCY_LIMIT = 0.1

# Saaty's consistency index of random matrices, by size.
_RANDOM_INDEX = {3: 0.58, 4: 0.90, 5: 1.12, 6: 1.24, 7: 1.32, 8: 1.41, 9: 1.45, 10: 1.49}
# People type 1/8 as 0.13.
_ROUNDING = 0.05


class Priorities(NamedTuple):
    """One expert's weights, which sum to 1, and how well their comparisons agree with each other."""

    weights: NDArray[np.float64]
    lambda_max: float
    consistency_ratio: float

    @property
    def consistent(self) -> bool:
        return self.consistency_ratio < CONSISTENCY_LIMIT


class Group(NamedTuple):
    """The group's weights, each expert's say in them, and the positions of the experts left out."""

    weights: NDArray[np.float64]
    expert_weights: NDArray[np.float64]
    excluded: tuple[int, ...]
    experts: tuple[Priorities, ...]


def ahp(matrix: Any) -> Priorities:
    """`matrix[i][j]` says how many times as much criterion i matters as j.

    A cell may be text such as "1/3", and one of two mirrored cells may be None.
    """
    comparisons = _reciprocal_matrix(matrix)
    size = len(comparisons)
    values, vectors = np.linalg.eig(comparisons)
    principal = np.argmax(values.real)
    weights = np.abs(vectors[:, principal].real)
    lambda_max = max(float(values[principal].real), float(size))
    ratio = (lambda_max - size) / ((size - 1) * _RANDOM_INDEX[size]) if size > 2 else 0.0
    return Priorities(weights / weights.sum(), lambda_max, ratio)


def group_ahp(matrices: Iterable[Any], *, cut: float = 0.1) -> Group:
    """Leave out inconsistent experts, and give the others a say in proportion to the size of their cluster.

    Clusters are those of average linkage at a Euclidean distance of `cut`.
    """
    cut = check_number("cut", cut, 0)
    experts = tuple(_of_expert(number, matrix) for number, matrix in enumerate(matrices, 1))
    if len({len(expert.weights) for expert in experts}) != 1:
        raise InputError("Give one or more experts' matrices, all of the same size.")
    kept = np.array([expert.consistent for expert in experts])
    if not kept.any():
        ratios = ", ".join(f"{expert.consistency_ratio:.2f}" for expert in experts)
        raise InputError(
            f"No expert's comparisons are consistent: a consistency ratio must be below {CONSISTENCY_LIMIT}, "
            f"and theirs are {ratios}. Look for circles such as A over B, B over C and C over A."
        )
    priorities = np.array([expert.weights for expert in experts])
    say = np.zeros(len(experts))
    say[kept] = _cluster_sizes(priorities[kept], cut)
    say /= say.sum()
    return Group(say @ priorities, say, tuple(np.flatnonzero(~kept).tolist()), experts)


def _of_expert(number: int, matrix: Any) -> Priorities:
    try:
        return ahp(matrix)
    except InputError as error:
        raise InputError(f"Expert {number}: {error}") from None


def _cluster_sizes(priorities: NDArray[np.float64], cut: float) -> NDArray[np.intp]:
    """The size of each expert's cluster."""
    if len(priorities) == 1:
        return np.ones(1, np.intp)
    from scipy.cluster.hierarchy import fclusterdata

    clusters = fclusterdata(priorities, cut, criterion="distance", method="average")
    return np.bincount(clusters)[clusters]


def _ratio(cell: Any) -> float:
    try:
        if isinstance(cell, str):
            above, _, below = cell.replace(",", ".").partition("/")
            return float(above) / float(below or 1) if cell.strip() else np.nan
        return np.nan if cell is None else float(cell)
    except (ArithmeticError, TypeError, ValueError):
        raise InputError(f"{cell!r} is not a ratio such as 3, 0.5 or '1/3'.") from None


def _reciprocal_matrix(matrix: Any) -> NDArray[np.float64]:
    cells = np.array(matrix, dtype=object)
    if cells.ndim != 2 or len(cells) != cells.shape[1] or not 1 <= len(cells) <= max(_RANDOM_INDEX):
        raise InputError(
            f"Comparisons form a square matrix of 1 to {max(_RANDOM_INDEX)} criteria, not {cells.shape}."
        )
    given = np.array([[_ratio(cell) for cell in row] for row in cells])
    if (given <= 0).any() or np.isinf(given).any():
        raise InputError("Every comparison must be a finite number above 0.")
    np.fill_diagonal(given, np.nan_to_num(given.diagonal(), nan=1.0))
    for at in np.flatnonzero(given.diagonal() != 1)[:1]:
        raise InputError(
            f"A criterion matters as much as itself, so row {at + 1}, column {at + 1} must be 1, not "
            f"{given[at, at]:g}. List the criteria in the same order down the rows as across the columns."
        )
    given = np.where(np.isnan(given), 1 / given.T, given)
    for row, column in np.argwhere(~(np.abs(given * given.T - 1) <= _ROUNDING))[:1]:
        cell, place = given[row, column], f"row {row + 1}, column {column + 1}"
        if np.isnan(cell):
            raise InputError(f"The comparison in {place} is missing.")
        raise InputError(
            f"Mirrored comparisons must be reciprocal, but {place} is {cell:g} "
            f"and its mirror {given[column, row]:g}."
        )
    # Of two mirrored cells, the smaller is the one that was rounded.
    exact = np.where(given >= given.T, given, 1 / given.T)
    return np.where(given == given.T, 1.0, exact)
