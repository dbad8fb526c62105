from typing import Any

import numpy as np
from numpy.typing import NDArray

def true_cells(cells: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def set_cells(
    cells: NDArray[np.bool_],
    offsets: NDArray[np.int64],
    codes: NDArray[Any],
    column_of_code: NDArray[np.uint32],
) -> None: ...
