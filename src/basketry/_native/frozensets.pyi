from typing import Any

import numpy as np
from numpy.typing import NDArray

def from_codes(
    offsets: NDArray[np.int64], codes: NDArray[Any], labels: tuple[Any, ...], rows: NDArray[np.intp]
) -> NDArray[Any]: ...
def to_codes(sets: list[frozenset[Any]]) -> tuple[NDArray[np.int64], NDArray[np.uint32], list[Any]]: ...
