"""What the plots and the page need to know of a table of rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.arguments import check_integer
from basketry.ragged import Ragged

if TYPE_CHECKING:
    from basketry.results.origin import Origin


@dataclass(frozen=True)
class Shown:
    """The best rules, with a caption that says which they are."""

    antecedent: Ragged
    consequent: Ragged
    columns: dict[str, NDArray[Any]]
    labels: Sequence[Any]
    caption: str

    def __len__(self) -> int:
        return len(self.antecedent)


class RuleView(NamedTuple):
    """`best(n)` gives the rows to show first: by `order_name`, or in the user's own order if that is None."""

    antecedent: Ragged
    consequent: Ragged
    column: Callable[[str], NDArray[Any]]
    origin: Origin
    best: Callable[[int], NDArray[np.intp]]
    names: Sequence[str]
    order_name: str | None
    notes: Sequence[str]

    def top(self, max_rules: int) -> Shown:
        rows, total = self.best(check_integer("max_rules", max_rules)), len(self.antecedent)
        if len(rows) == total:
            caption = {0: "No rules", 1: "The only rule"}.get(total, f"All {total:,} rules")
        elif self.order_name is None:
            caption = f"The first {len(rows):,} of {total:,} rules"
        else:
            caption = f"The best {len(rows):,} of {total:,} rules, by {self.order_name}"
        names = [*self.names, self.order_name] if self.order_name else self.names
        columns = {name: self.column(name)[rows] for name in names}
        labels = self.origin.catalogue.labels
        return Shown(self.antecedent.take(rows), self.consequent.take(rows), columns, labels, caption)
