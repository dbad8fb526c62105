from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Context

def split_cells(
    context: Context,
    source: bytes | int,
    start: int,
    end: int,
    separator: int,
    columns: Sequence[int] | None = None,
    padding: bool = False,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64], bytes, int]:
    """The widths, codes, breaks, texts and stray row of a bk_cells. `source` may be a file descriptor."""
