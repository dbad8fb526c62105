"""TOPSIS, entropy weights and AHP on plain matrices, with a row per alternative and a column per criterion.

`cost` names the columns in which less is better, by number or as a mask.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from basketry.ranking.experts import Group, Priorities, ahp, group_ahp
from basketry.ranking.matrix import DecisionMatrix
from basketry.ranking.weights import Weights, blend, shares

__all__ = ["Group", "Priorities", "Weights", "ahp", "entropy_weights", "group_ahp", "topsis"]


def entropy_weights(matrix: ArrayLike, *, cost: Any = (), normalize: str = "max") -> NDArray[np.float64]:
    """Weights that sum to 1 and favour the criteria in which the rows differ most."""
    return DecisionMatrix.from_rows(matrix, cost, normalize).entropy_weights()


def topsis(
    matrix: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    cost: Any = (),
    normalize: str = "max",
    alpha: float | None = None,
) -> NDArray[np.float64]:
    """Each row's closeness to the ideal, from 0 to 1.

    `weights` are used as given, and the entropy weights if there are none. `alpha` blends the two instead, as
    `Rules.rank` does.
    """
    decision = DecisionMatrix.from_rows(matrix, cost, normalize, weights is None or alpha is not None)
    chosen = shares(weights, decision.names)
    if alpha is not None:
        chosen = blend(chosen, decision.entropy_weights(), alpha)
    elif weights is None:
        chosen = decision.entropy_weights()
    return decision.closeness(chosen)
