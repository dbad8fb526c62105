"""A result's column of items, as its attribute gives it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from basketry.ragged import Ragged
from basketry.results import selection

if TYPE_CHECKING:
    from basketry.catalogue import Catalogue

_ROWS_SHOWN = 6
_ROWS_PER_STEP = 1 << 10


class Labelled(Ragged):
    """Reads as a sequence of tuples of labels, which are made on demand from the codes."""

    __slots__ = ("_catalogue",)

    def __init__(self, lists: Ragged, catalogue: Catalogue) -> None:
        self._offsets, self.codes, self._catalogue = lists._offsets, lists.codes, catalogue

    def __reduce__(self) -> tuple[Any, ...]:
        return Labelled, (Ragged(self._offsets, self.codes), self._catalogue)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            return self.labelled_row(range(len(self))[key], self._catalogue.labels)
        return self.take(selection.rows_of(key, len(self))[0]).tuples(self._catalogue.labels)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for start in range(0, len(self), _ROWS_PER_STEP):
            yield from self[start : start + _ROWS_PER_STEP]

    def __repr__(self) -> str:
        more = [f"... and {len(self) - _ROWS_SHOWN:,} more"] if len(self) > _ROWS_SHOWN else []
        return f"[{', '.join([*map(repr, self[:_ROWS_SHOWN]), *more])}]"
