"""Choose fewer rules. Each function takes the columns of some rules and returns a mask of those to keep."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import pruning
from basketry.arguments import check_number
from basketry.errors import InputError
from basketry.progress import make_context
from basketry.ragged import Ragged

Limits = tuple[int | None, int | None]
"""Threads and memory."""


def non_redundant(
    antecedent: Ragged,
    consequent: Ragged,
    count: NDArray[Any],
    antecedent_count: NDArray[Any],
    min_improvement: float = 0.0,
    limits: Limits = (None, None),
) -> NDArray[np.bool_]:
    """Keep X -> Y if its confidence beats that of each X' -> Y here with X' a proper subset of X.

    Confidences are compared as exact fractions, so a tie is redundant. The gain must also reach
    `min_improvement`, as a correctly rounded difference: 7/10 over 6/10 reaches 0.1.
    """
    improvement = check_number("min_improvement", min_improvement, 0, 1)
    with make_context(*limits) as context:
        return pruning.non_redundant(
            context,
            (antecedent.offsets, antecedent.codes),
            (consequent.offsets, consequent.codes),
            np.ascontiguousarray(count, np.int64),
            np.ascontiguousarray(antecedent_count, np.uint32),
            improvement,
        )


def best_per_itemset(
    antecedent: Ragged, consequent: Ragged, score: NDArray[Any], limits: Limits = (None, None)
) -> NDArray[np.bool_]:
    """Keep the rule with the highest score of each itemset.

    NaN is lowest. Ties go to the smaller consequent, then its item order, so row order does not matter.
    """
    if score.dtype.kind not in "biuf":
        raise InputError("best_per_itemset needs a column of numbers, such as by='confidence' or by='lift'.")
    if score.dtype.kind in "iu" and len(score) and max(-int(score.min()), int(score.max())) > 2**53:
        # Doubles would make ties of neighbouring integers.
        score = np.unique(score, return_inverse=True)[1]
    with make_context(*limits) as context:
        return pruning.best_per_itemset(
            context,
            (antecedent.offsets, antecedent.codes),
            (consequent.offsets, consequent.codes),
            np.ascontiguousarray(score, np.float64),
        )
