"""The table of sequential patterns."""

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Nested, Ragged, frozen
from basketry.results.origin import Origin
from basketry.results.table import Table


class SequentialPatterns(Table):
    """Sequential patterns with the columns `sequence`, `count` and `support`."""

    _ROW_NAME = "SequentialPattern"
    _NOUN = "pattern"
    _UNIT = "sequence"

    def __init__(
        self, elements: Ragged, sequence_offsets: NDArray[np.int64], count: NDArray[np.int64], origin: Origin
    ) -> None:
        counts = {"count": frozen(np.asarray(count, np.int64))}
        super().__init__({"sequence": Nested(sequence_offsets, elements)}, counts, origin)
