from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def is_missing(value: object) -> bool: ...
def number_objects(
    values: Iterable[Any], repeat: bool = False, threads: int | None = None
) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct values as they first appear, and each value's position among them, -1 if it is missing.

    `repeat` says that few are likely to be distinct, which is worth another method.
    """
