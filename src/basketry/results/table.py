"""What every result can do: columns, selection, iteration, display and export."""

from __future__ import annotations

import operator
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from basketry._native.measures import ratios
from basketry.ragged import Column, Nested, Ragged, Rows, frozen
from basketry.results import selection
from basketry.results.labelled import Labelled
from basketry.results.origin import ITEM_PARAMETERS, Origin

if TYPE_CHECKING:
    import pyarrow as pa

    from basketry.results.export import Target

_ROWS_PER_PIECE = 1 << 16
_ROWS_PER_ITERATION = 1 << 10


@cache
def _row_type(name: str, fields: tuple[str, ...]) -> Any:
    def reduce(row: Any) -> tuple[Any, ...]:
        return _make_row, (name, fields, tuple(row))

    return type(name, (namedtuple(name, fields, rename=True),), {"__slots__": (), "__reduce__": reduce})


def _make_row(name: str, fields: tuple[str, ...], values: Sequence[Any]) -> Any:
    return _row_type(name, fields)._make(values)


def _assemble(kind: type[Table], lists: Any, counts: Any, origin: Origin, added: Any, notes: Any) -> Any:
    table = object.__new__(kind)
    Table.__init__(table, lists, {name: frozen(column) for name, column in counts.items()}, origin)
    table._added, table._notes = {name: frozen(column) for name, column in added.items()}, notes
    return table


def _row_count(n: int) -> int:
    if operator.index(n) < 0:
        raise ValueError(f"The number of rows cannot be negative, as {n} is.")
    return operator.index(n)


class Table:
    """An immutable table of patterns. It stores item codes and counts, and derives the rest on demand."""

    _ROW_NAME: ClassVar[str]
    _NOUN: ClassVar[str]
    _UNIT: ClassVar[str] = "basket"
    _RATIOS: ClassVar[tuple[str, ...]] = ("support",)
    _SHOWN_BY: ClassVar[str] = "count"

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

    # Columns

    def _columns(self) -> dict[str, Column]:
        derived = ratios(self._origin.context(), self.n_transactions, *self._counts.values())
        return {
            **self._lists,
            "count": self.count,
            **dict(zip(self._RATIOS, derived, strict=False)),
            **self._added,
        }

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
            added[name] = np.array(given, object if np.asarray(given).dtype.kind in "US" else None)
            if added[name].shape != (len(self),):
                raise ValueError(
                    f"{name!r} needs one value for each of {len(self):,} rows, not {added[name].shape}."
                )
        return _assemble(type(self), self._lists, self._counts, self._origin, added, self._notes)

    # Rows

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, key: Any) -> Any:
        """A column or measure by name, a row by number, or the rows that a slice, mask or list picks."""
        if isinstance(key, str):
            return self._array(self._column(key), self._origin.catalogue.labels)
        if isinstance(key, int | np.integer) and not isinstance(key, bool):
            if not -len(self) <= key < len(self):
                raise IndexError(f"There is no row {key} among {len(self):,}.")
            return self._row(int(key) % len(self))
        rows, reordered = selection.rows_of(key, len(self))
        return self._select(rows, ordered=True) if reordered else self._select(rows)

    def __iter__(self) -> Iterator[Any]:
        labels, row_type = self._origin.catalogue.labels, _row_type(self._ROW_NAME, self.columns)
        for start in range(0, len(self), _ROWS_PER_ITERATION):
            columns = self._take(slice(start, start + _ROWS_PER_ITERATION))._columns().values()
            yield from map(
                row_type, *(c.tolist() if isinstance(c, np.ndarray) else c.tuples(labels) for c in columns)
            )

    def _row(self, row: int) -> Any:
        labels, n = self._origin.catalogue.labels, self._origin.n_transactions
        values: list[Any] = [column.labelled_row(row, labels) for column in self._lists.values()]
        count, *sides = [column.item(row) for column in self._counts.values()]
        values += [count, count / n]
        if sides:
            values += [count / sides[0], count * n / (sides[0] * sides[1])]
        for column in self._added.values():
            values.append(column.item(row))
        return tuple.__new__(self._row_class, values)

    @cached_property
    def _row_class(self) -> Any:
        return _row_type(self._ROW_NAME, self.columns)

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

    def head(self, n: int = 10) -> Self:
        """The first `n` rows. `best` gives those that the display shows first."""
        return self._select(slice(0, _row_count(n)))

    def best(self, n: int = 10) -> Self:
        """The first `n` rows as displayed: by count, for rules by leverage, unless sorted or ranked."""
        return self._select(self._best_rows(n), ordered=True)

    def _best_rows(self, n: int) -> NDArray[np.intp]:
        if self._notes.get("ordered"):
            return np.arange(min(_row_count(n), len(self)))
        values = self._measure(self._SHOWN_BY)
        return selection.highest(self.count if values is None else values, _row_count(n))

    def sort(self, by: str | Sequence[str], descending: bool | Sequence[bool] = True) -> Self:
        """Order by one or several columns or measures. Ties keep their order."""
        names = [by] if isinstance(by, str) else list(by)
        directions = list(descending) if isinstance(descending, Sequence) else [descending] * len(names)
        if not names or len(directions) != len(names):
            raise ValueError(
                "Give at least one column to sort by, and one value of descending or one for each."
            )
        order = selection.order_of(
            [self._column(name) for name in names], directions, len(self._origin.catalogue)
        )
        return self._select(order, ordered=True)

    def _matching(self, containing: Any, excluding: Any) -> NDArray[np.bool_]:
        catalogue, lists = self._origin.catalogue, list(self._lists.values())
        keep = np.ones(len(self), bool)
        if required := catalogue.codes(containing):
            keep &= selection.holding_all(lists, required, len(catalogue))
        if banned := catalogue.codes(excluding):
            keep &= selection.count_among(lists, banned, len(catalogue)) == 0
        return keep

    def filter(self, containing: Any = None, excluding: Any = None) -> Self:
        """The rows with every item of `containing` and none of `excluding`."""
        return self._select(np.flatnonzero(self._matching(containing, excluding)), "filter()")

    # Display

    def notes(self) -> list[str]:
        """Sentences on how the result came about: its thresholds, why it is empty, what was done to it."""
        from basketry.results.describe import sentences

        return sentences(self._origin, self._notes, len(self), self._NOUN, self._UNIT)

    def _page(self, n: int) -> tuple[list[str], dict[str, Column], list[str]]:
        from basketry.results.describe import counted

        title = f"{counted(len(self), self._NOUN)} from {counted(self.n_transactions, self._UNIT)}"
        if len(self) > 1 and not self._notes.get("ordered"):
            title += f", shown by {self._SHOWN_BY}"
        more = [f"... and {len(self) - n:,} more"] if len(self) > n else []
        return [title], self._take(self._best_rows(n))._columns(), more + self.notes()

    def to_text(self, n: int = 20, width: int | None = None, spell: Callable[[str], str] = str) -> str:
        """The best `n` rows and the notes, for a terminal `width` cells wide. `spell` rewrites each note."""
        from basketry.results import display

        above, columns, below = self._page(n)
        rows = display.text_table(columns, self._origin.catalogue.labels, width)
        return display.text_page(above, rows, list(map(spell, below)), width)

    def __repr__(self) -> str:
        from shutil import get_terminal_size

        return self.to_text(10, get_terminal_size((120, 0)).columns)

    def _repr_html_(self) -> str:
        from basketry.results import display

        above, columns, below = self._page(20)
        return display.html_page(above, display.html_table(columns, self._origin.catalogue.labels), below)

    def plot_items(self, max_items: int = 20) -> Any:
        """A Plotly bar chart of the commonest items in the data."""
        from basketry.report import items_figure

        return items_figure(self._origin, max_items)

    # Export. Each takes `labels="str"` to turn the labels into text.

    def to_arrow(self, labels: str | None = None, *, plain: bool = False) -> pa.Table:
        """A table that shares this one's memory. Lists are dictionary-encoded unless `plain`."""
        from basketry.results import arrow

        dictionary = arrow.dictionary_of(self._origin, labels)
        if plain:
            n_codes = sum(len(column.codes) for column in self._lists.values())
            self._origin.require_memory(
                n_codes * dictionary.nbytes / max(len(dictionary), 1), "Spelling out the labels"
            )
        return arrow.table_of(self._columns(), dictionary, plain)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def to_pandas(self, labels: str | None = None) -> Any:
        """A pandas frame with tuples of labels."""
        import pandas as pd

        from basketry.results.export import check_labels

        names = self._origin.exported(labels).catalogue.labels
        check_labels(names)
        n_codes = sum(len(column.codes) for column in self._lists.values())
        self._origin.require_memory(
            len(self) * (16 * len(self.columns) + 64 * len(self._lists)) + 8 * n_codes, "A frame"
        )
        return pd.DataFrame({name: self._array(column, names) for name, column in self._columns().items()})

    def to_polars(self, labels: str | None = None) -> Any:
        """A Polars frame with lists of labels."""
        import polars as pl

        # Polars makes a view of 16 bytes for each text.
        self._origin.require_memory(sum(16 * len(column.codes) for column in self._lists.values()), "A frame")
        return pl.from_arrow(self.to_arrow(labels, plain=True))

    def write(self, path: Target, labels: str | None = None, *, format: str | None = None) -> None:
        """Save to a path or binary file as .csv, .tsv, .jsonl, .xlsx or, for `load`, .parquet."""
        from basketry.results.export import write

        write([self], path, format, labels)
