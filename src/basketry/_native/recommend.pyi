from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Context

_Lists: TypeAlias = tuple[NDArray[np.int64], NDArray[Any]]

class Recommender:
    def __init__(
        self,
        context: Context,
        antecedents: _Lists,
        consequents: _Lists,
        rows: NDArray[np.int64],
        n_items: int,
        groups: NDArray[np.uint32] | None = None,
    ) -> None: ...
    def recommend(
        self, context: Context, baskets: _Lists, k: int, settled: _Lists | None = None
    ) -> tuple[NDArray[np.int64], NDArray[Any], NDArray[np.int64]]: ...
