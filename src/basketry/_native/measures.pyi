import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Context

def ratios(
    context: Context,
    n: int,
    count: NDArray[np.int64],
    antecedent_count: NDArray[np.uint32] | None = None,
    consequent_count: NDArray[np.uint32] | None = None,
) -> tuple[NDArray[np.float64], ...]: ...
def log_fisher(
    context: Context,
    n: int,
    count: NDArray[np.int64],
    antecedent_count: NDArray[np.uint32],
    consequent_count: NDArray[np.uint32],
) -> NDArray[np.float64]: ...
