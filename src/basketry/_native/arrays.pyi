from typing import Any

import numpy as np
from numpy.typing import NDArray

def occurring(codes: NDArray[Any], n_values: int) -> NDArray[np.bool_]:
    """Which of `n_values` codes occur. Codes have 1, 2 or 4 bytes, and those out of range are ignored."""

def positions(chosen: NDArray[np.intp], n_values: int) -> NDArray[np.uint32]: ...
def number_integers(array: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The distinct values as they first appear, and each value's position among them."""

def group(
    key_array: NDArray[np.int32], value_array: NDArray[np.int32], n_groups: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Offsets and values by key, in their given order. A pair with a negative key or value is left out."""

def filled(
    offset_array: NDArray[np.int64], code_array: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    """Offsets and codes without the negative codes, and the position that each had in its row."""
