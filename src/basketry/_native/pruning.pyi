import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Context
from basketry._native.rules import Lists

def non_redundant(
    context: Context,
    antecedents: Lists,
    consequents: Lists,
    counts: NDArray[np.int64],
    antecedent_counts: NDArray[np.uint32],
    min_improvement: float,
) -> NDArray[np.bool_]: ...
def best_per_itemset(
    context: Context, antecedents: Lists, consequents: Lists, scores: NDArray[np.float64]
) -> NDArray[np.bool_]: ...
