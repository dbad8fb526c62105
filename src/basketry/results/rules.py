"""The table of association rules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Ragged, frozen
from basketry.results.origin import Origin
from basketry.results.table import Table


class Rules(Table):
    """Rules with the columns `antecedent`, `consequent`, `count`, `support`, `confidence` and `lift`."""

    _ROW_NAME = "Rule"

    def __init__(
        self,
        antecedent: Ragged,
        consequent: Ragged,
        count: NDArray[np.int64],
        antecedent_count: NDArray[Any],
        consequent_count: NDArray[Any],
        origin: Origin,
    ) -> None:
        counts = {
            "count": frozen(np.asarray(count, np.int64)),
            "antecedent_count": frozen(np.asarray(antecedent_count, np.uint32)),
            "consequent_count": frozen(np.asarray(consequent_count, np.uint32)),
        }
        super().__init__({"antecedent": antecedent, "consequent": consequent}, counts, origin)

    @property
    def antecedent(self) -> Ragged:
        return self._lists["antecedent"]  # type: ignore[return-value]

    @property
    def consequent(self) -> Ragged:
        return self._lists["consequent"]  # type: ignore[return-value]

    @property
    def antecedent_count(self) -> NDArray[np.uint32]:
        return self._counts["antecedent_count"]

    @property
    def consequent_count(self) -> NDArray[np.uint32]:
        return self._counts["consequent_count"]

    def _ratios(self) -> dict[str, NDArray[np.float64]]:
        count, n = self.count, self.n_transactions
        sides = self.antecedent_count * self.consequent_count.astype(float)
        return {"support": count / n, "confidence": count / self.antecedent_count, "lift": count * n / sides}
