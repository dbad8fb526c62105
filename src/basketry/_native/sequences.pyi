from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Baskets, Context

def basket_offsets(sequences: list[Any]) -> NDArray[np.int64] | None:
    """Where each sequence starts among all baskets, or None unless each is a list or a tuple."""

def mine(
    context: Context,
    baskets: Baskets,
    offsets: NDArray[np.int64],
    min_count: int,
    kind: str,
    max_size: int | None,
    algorithm: str,
) -> tuple[tuple[NDArray[np.int64], NDArray[Any]], NDArray[np.int64], NDArray[np.int64], NDArray[np.uint32]]:
    """The elements, each pattern's offset among them, its count, and the number of sequences by item."""
