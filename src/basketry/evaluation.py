"""How well a score separates positives from negatives."""

from math import isnan, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Scores(NamedTuple):
    """Each is NaN where its denominator is zero, such as sensitivity without a single positive."""

    accuracy: float
    sensitivity: float
    specificity: float
    auc: float


def scores(truth: ArrayLike, score: ArrayLike, threshold: float = 0.5) -> Scores:
    """Judge the prediction `score >= threshold` against `truth`. In the AUC a tie counts half."""
    positive, score = np.asarray(truth, dtype=bool), np.asarray(score, dtype=float)
    if positive.ndim != 1 or positive.shape != score.shape:
        raise ValueError(
            f"truth and score must be flat and equally long, not {positive.shape} and {score.shape}."
        )
    if isnan(threshold) or np.isnan(score).any():
        raise ValueError("Neither a score nor the threshold may be NaN.")
    of_positives, of_negatives = score[positive], score[~positive]
    hits = np.count_nonzero(of_positives >= threshold)
    rejections = np.count_nonzero(of_negatives < threshold)
    return Scores(
        accuracy=_share(hits + rejections, len(score)),
        sensitivity=_share(hits, len(of_positives)),
        specificity=_share(rejections, len(of_negatives)),
        auc=_auc(np.sort(of_positives), np.sort(of_negatives)),
    )


def _auc(positives: NDArray[np.float64], negatives: NDArray[np.float64]) -> float:
    beaten = np.searchsorted(negatives, positives, side="left").sum()
    beaten_or_tied = np.searchsorted(negatives, positives, side="right").sum()
    return _share(beaten + beaten_or_tied, 2 * len(positives) * len(negatives))


def _share(part: int | np.integer, whole: int) -> float:
    return int(part) / whole if whole else nan
