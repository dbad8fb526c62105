"""The table of itemsets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Ragged, frozen
from basketry.results.labelled import Labelled
from basketry.results.origin import Origin
from basketry.results.rules import Rules
from basketry.results.table import Table


class Itemsets(Table):
    """Itemsets with the columns `items`, `count` and `support`."""

    _ROW_NAME = "Itemset"
    _NOUN = "itemset"

    # The native query whose whole answer these rows are, which makes splitting quicker. Selections lose it.
    _answered: Any = None

    def __init__(self, items: Ragged, count: NDArray[np.int64], origin: Origin) -> None:
        super().__init__({"items": items}, {"count": frozen(np.asarray(count, np.int64))}, origin)

    @property
    def items(self) -> Labelled:
        return self._labelled("items")

    def rules(
        self,
        min_confidence: float = 0.1,
        *,
        min_lift: float | None = None,
        max_consequent: int | None = None,
        antecedent: Any = None,
        consequent: Any = None,
        data: Any = None,
        threads: int | None = None,
        memory_limit: int | None = None,
        progress: Any = None,
    ) -> Rules:
        """Split these itemsets into rules. Subsets that are not here are counted, after `load` in `data`."""
        from basketry.splitting import split_itemsets

        columns = split_itemsets(
            self.items,
            self.count,
            self._origin,
            min_confidence=min_confidence,
            min_lift=min_lift,
            max_consequent=max_consequent,
            antecedent=antecedent,
            consequent=consequent,
            answered=self._answered,
            data=data,
            threads=threads,
            memory_limit=memory_limit,
            progress=progress,
        )
        rules = Rules(*columns)
        if len(self) < self._notes.get("n_mined", 0):
            # Choosing among the itemsets does not shrink the search that `significant` corrects for.
            largest = self._notes["largest_size"]
            return rules._noted(n_mined=len(rules), largest_size=largest, n_split=len(self))
        return rules
