from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def is_missing(value: object) -> bool: ...
def flatten(
    baskets: Iterable[Any], keep_missing: bool = False, n_nested: int | None = None, threads: int | None = 1
) -> tuple[NDArray[np.int64], NDArray[Any], Any, int]:
    """Offsets, codes, a list of labels by code and the number of missing baskets.

    Where the codes are the integers themselves, None takes the place of the list.
    With `keep_missing` there is always a list, and a missing item has the code -1 when viewed as int32.
    """

def number_objects(values: Iterable[Any]) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct values as they first appear, and each value's position among them, -1 if it is missing."""

def look_up(
    baskets: Iterable[Any], code_of: dict[Any, int], find: Callable[[Any], int | None] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Offsets and codes of the items that `code_of` knows."""
