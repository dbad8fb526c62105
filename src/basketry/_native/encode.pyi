from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def flatten(
    baskets: Iterable[Any], numbered: bool = False, n_nested: int | None = None, threads: int | None = 1
) -> tuple[NDArray[np.int64], NDArray[Any], Any, int]:
    """Offsets, codes, a list of labels by code and the number of missing baskets.

    A missing item has the code -1. Unless `numbered`, small integers are their own codes and missing items
    among them are left out. In place of the list comes an array of those that occur, or None if unknown.
    """

def look_up(
    baskets: Iterable[Any], code_of: dict[Any, int], find: Callable[[Any], int | None] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Offsets and codes of the items that `code_of` knows."""
