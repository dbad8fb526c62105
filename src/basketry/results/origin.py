"""What a result knows about the data and the call that made it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from basketry._native import core
from basketry.errors import ResultTooLarge

if TYPE_CHECKING:
    from basketry.catalogue import Catalogue
    from basketry.transactions import Transactions

ITEM_PARAMETERS = ("containing", "excluding", "antecedent", "consequent")

# Asking the system for the default limit costs more than a small export does.
_ALWAYS_FITS = 8 << 20


@dataclass(eq=False, repr=False)
class Origin:
    """Shared by a result and every selection from it, so never changed: use `dataclasses.replace`.

    `parameters` holds the call's arguments as JSON values, those in `ITEM_PARAMETERS` as lists of codes.
    """

    catalogue: Catalogue
    item_counts: NDArray[Any]
    n_transactions: int
    min_count: int
    parameters: Mapping[str, Any]
    exact: bool = True
    stats: Mapping[str, Any] = field(default_factory=dict)
    transactions: Transactions | None = None
    memory_limit: int | None = None

    @property
    def limits(self) -> tuple[int | None, int | None]:
        """The threads and memory that mining was given, which hold for later work on the result too."""
        return self.parameters.get("threads"), self.memory_limit

    def context(self) -> core.Context:
        return core.Context(*self.limits)

    def exported(self, labels: str | None) -> Origin:
        """This origin, or with `labels="str"` one whose labels are text."""
        if labels is None:
            return self
        if labels != "str":
            raise ValueError(f'labels must be None or "str", not {labels!r}.')
        return replace(self, catalogue=self.catalogue.with_labels(map(str, self.catalogue.labels)))

    def require_memory(self, n_bytes: float, purpose: str) -> None:
        remedy = "Select fewer rows first, use write() to save them in batches, or raise memory_limit."
        require_memory(n_bytes, self.memory_limit, purpose, remedy)


def require_memory(n_bytes: float, limit: int | None, purpose: str, remedy: str) -> None:
    """The memory limit, for what Python and Arrow allocate. None is the default limit."""
    if limit is None and n_bytes <= _ALWAYS_FITS:
        return
    limit = limit or core.default_memory_limit()
    if n_bytes > limit:
        needs = f"{purpose} needs about {n_bytes / 1e6:.4g} MB of memory"
        raise ResultTooLarge(f"{needs} and the limit is {limit / 1e6:.4g} MB. {remedy}")
