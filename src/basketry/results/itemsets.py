"""The table of itemsets."""

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Ragged, frozen
from basketry.results.origin import Origin
from basketry.results.table import Table


class Itemsets(Table):
    """Itemsets with the columns `items`, `count` and `support`."""

    _ROW_NAME = "Itemset"

    def __init__(self, items: Ragged, count: NDArray[np.int64], origin: Origin) -> None:
        super().__init__({"items": items}, {"count": frozen(np.asarray(count, np.int64))}, origin)

    @property
    def items(self) -> Ragged:
        return self._lists["items"]  # type: ignore[return-value]
