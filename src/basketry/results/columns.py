"""What a result stores, the columns derived from that, and copies with fewer rows or more columns."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from basketry._native.measures import ratios
from basketry.ragged import Column, Nested, Ragged, Rows, frozen
from basketry.results.labelled import Labelled
from basketry.results.origin import ITEM_PARAMETERS, Origin

_ROWS_PER_PIECE = 1 << 16


def _assemble(kind: type[Columns], lists: Any, counts: Any, origin: Origin, added: Any, notes: Any) -> Any:
    table = object.__new__(kind)
    Columns.__init__(table, lists, {name: frozen(column) for name, column in counts.items()}, origin)
    table._added, table._notes = {name: frozen(column) for name, column in added.items()}, notes
    return table


def _own_copy(given: ArrayLike) -> NDArray[Any]:
    """Text stays Python's, and masked values and pandas' marks for a missing value become None or NaN."""
    if isinstance(given, np.ma.MaskedArray) and given.mask.any():
        given = given.filled(np.nan) if given.dtype.kind == "f" else given.tolist()
    values = np.array(given, object if np.asarray(given).dtype.kind in "US" else None)
    if values.dtype == object and values.ndim == 1 and "pandas" in sys.modules:
        pandas = sys.modules["pandas"]
        values[[value is pandas.NA or value is pandas.NaT for value in values]] = None
    return values


class Columns:
    """Item codes and counts, which are never changed. The rest is derived on demand."""

    _RATIOS: ClassVar[tuple[str, ...]] = ("support",)

    def __init__(
        self, lists: Mapping[str, Ragged | Nested], counts: Mapping[str, NDArray[Any]], origin: Origin
    ) -> None:
        self._lists = lists
        self._counts = counts
        self._origin = origin
        self._added: Mapping[str, NDArray[Any]] = {}
        # What happened since mining, as JSON values. docs/storage.md lists the keys.
        self._notes: Mapping[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _assemble, (type(self), self._lists, self._counts, self._origin, self._added, self._notes)

    def __len__(self) -> int:
        return len(self._counts["count"])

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
        """False if the algorithm may have missed rows."""
        return self._origin.exact

    @property
    def stats(self) -> dict[str, Any]:
        """Seconds by phase, peak memory, and whatever else the algorithm counted."""
        return dict(self._origin.stats)

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments that the result was mined with."""
        labels = self._origin.catalogue.labels
        return {
            name: [labels[code] for code in value] if name in ITEM_PARAMETERS else value
            for name, value in self._origin.parameters.items()
            if value is not None
        }

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self._lists, "count", *self._RATIOS, *self._added)

    def _columns(self) -> dict[str, Column]:
        columns: dict[str, Column] = {**self._lists, "count": self._counts["count"]}
        derived = ratios(self._origin.context(), self._origin.n_transactions, *self._counts.values())
        columns.update(zip(self._RATIOS, derived, strict=True))
        columns.update(self._added)
        return columns

    def _labelled(self, name: str) -> Labelled:
        return Labelled(self._lists[name].flattened(), self._origin.catalogue)

    def _measure(self, name: str) -> NDArray[Any] | None:
        return self.count / self.n_transactions if name == "support" else None

    def _known_names(self) -> list[str]:
        return [*self.columns, *self._counts, "size"]

    def _sizes(self) -> NDArray[np.int64]:
        return sum((column.sizes() for column in self._lists.values()), np.zeros(len(self), np.int64))

    def _column(self, name: str) -> Column:
        for stored in (self._lists, self._counts, self._added):
            if name in stored:
                column: Column = stored[name]
                # Unsigned counts would wrap around in a user's subtraction.
                return self._counts[name].astype(np.int64, copy=False) if name in self._counts else column
        values = self._sizes() if name == "size" else self._measure(name)
        if values is None:
            from basketry.input.names import suggest

            raise KeyError(f"There is no column or measure {name!r}.{suggest(name, self._known_names())}")
        return values

    def _array(self, column: Column, labels: Sequence[Any]) -> NDArray[Any]:
        if isinstance(column, np.ndarray):
            return column
        n_tuples = len(column) + (len(column.elements) if isinstance(column, Nested) else 0)
        self._origin.require_memory(64 * n_tuples + 8 * len(column.codes), "Making a tuple for every row")
        return np.fromiter(column.tuples(labels), object, len(column))

    def with_columns(self, /, **columns: ArrayLike) -> Self:
        """Add columns of your own, each with one value per row. One added earlier is replaced."""
        added = dict(self._added)
        for name, given in columns.items():
            if name in (*self._lists, *self._counts, *self._RATIOS):
                raise ValueError(f"{name!r} is one of the result's own columns. Choose another name.")
            added[name] = _own_copy(given)
            if added[name].shape != (len(self),):
                raise ValueError(
                    f"{name!r} needs one value for each of {len(self):,} rows, not {added[name].shape}."
                )
        return _assemble(type(self), self._lists, self._counts, self._origin, added, self._notes)

    def _take(self, rows: Rows, notes: Mapping[str, Any] | None = None) -> Self:
        lists = {name: column.take(rows) for name, column in self._lists.items()}
        counts, added = ({name: c[rows] for name, c in part.items()} for part in (self._counts, self._added))
        return _assemble(type(self), lists, counts, self._origin, added, notes or self._notes)

    def _pieces(self) -> Iterator[Self]:
        """At least one piece, each small beside the memory limit even with its labels spelled out."""
        row_bytes = 64 * (
            len(self.columns) + sum(len(c.codes) for c in self._lists.values()) / max(len(self), 1)
        )
        step = max(1, min(_ROWS_PER_PIECE, int((self._origin.memory_limit or 1 << 26) / row_bytes)))
        for start in range(0, max(len(self), 1), step):
            yield self if len(self) <= step else self._take(slice(start, start + step))

    @cached_property
    def _as_mined(self) -> Mapping[str, int]:
        """Facts about the whole result that selections from it still need."""
        if "n_mined" in self._notes:
            return {name: self._notes[name] for name in ("n_mined", "largest_size")}
        return {"n_mined": len(self), "largest_size": int(self._sizes().max(initial=0))}

    def _select(self, rows: Rows, step: str = "", **notes: Any) -> Self:
        """`step` names the selection, for the display if it leaves no rows."""
        selected = self._take(rows, {**self._notes, **self._as_mined, **notes})
        return selected._noted(emptied_by=step) if step and len(self) and not len(selected) else selected

    def _noted(self, /, **notes: Any) -> Self:
        return _assemble(
            type(self), self._lists, self._counts, self._origin, self._added, {**self._notes, **notes}
        )
