"""What every result can do: columns, selection, iteration and export."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Column, Nested, Ragged, Rows, frozen
from basketry.results.origin import Origin

if TYPE_CHECKING:
    import pyarrow as pa

_ROWS_PER_STEP = 4096


@cache
def _row_type(name: str, fields: tuple[str, ...]) -> Any:
    row_type: Any = namedtuple(name, fields, rename=True)  # type: ignore[misc]
    row_type.__reduce__ = lambda row: (_make_row, (name, fields, tuple(row)))
    return row_type


def _make_row(name: str, fields: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return _row_type(name, fields)._make(values)


class Table:
    """An immutable table of patterns. It stores item codes and counts, and derives the rest on demand."""

    _ROW_NAME: ClassVar[str]

    def __init__(
        self, lists: Mapping[str, Ragged | Nested], counts: Mapping[str, NDArray[Any]], origin: Origin
    ) -> None:
        self._lists = lists
        self._counts = counts
        self._origin = origin
        self._added: Mapping[str, NDArray[Any]] = {}
        self._notes: Mapping[str, Any] = {}

    @property
    def origin(self) -> Origin:
        return self._origin

    @property
    def count(self) -> NDArray[np.int64]:
        return self._counts["count"]

    @property
    def n_transactions(self) -> int:
        return self._origin.n_transactions

    @property
    def min_count(self) -> int:
        return self._origin.min_count

    @property
    def exact(self) -> bool:
        return self._origin.exact

    @property
    def stats(self) -> dict[str, Any]:
        return dict(self._origin.stats)

    def _ratios(self) -> dict[str, NDArray[np.float64]]:
        return {"support": self.count / self.n_transactions}

    def _columns(self) -> dict[str, Column]:
        return {**self._lists, "count": self.count, **self._ratios(), **self._added}

    def _take(self, rows: Rows) -> Self:
        taken = object.__new__(type(self))
        taken.__dict__.update(self.__dict__)
        taken._lists = {name: column.take(rows) for name, column in self._lists.items()}
        taken._counts = {name: frozen(column[rows]) for name, column in self._counts.items()}
        taken._added = {name: frozen(column[rows]) for name, column in self._added.items()}
        return taken

    def __len__(self) -> int:
        return len(self.count)

    def __iter__(self) -> Iterator[Any]:
        labels = self._origin.catalogue.labels
        for start in range(0, len(self), _ROWS_PER_STEP):
            columns = self._take(slice(start, start + _ROWS_PER_STEP))._columns()
            values = [c.tolist() if isinstance(c, np.ndarray) else c.tuples(labels) for c in columns.values()]
            yield from map(_row_type(self._ROW_NAME, tuple(columns)), *values)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return {**self._counts, **self._columns()}[key]
        rows = np.arange(len(self))[key]
        return self._take(rows) if rows.ndim else next(iter(self._take(rows[None])))

    def to_arrow(self, labels: str | None = None) -> pa.Table:
        from basketry.results import arrow

        return arrow.table_of(self._columns(), arrow.dictionary_of(self._origin, labels))
