"""What every result can do: selection, iteration, display and export."""

from __future__ import annotations

import operator
from collections import namedtuple
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from basketry.results import selection
from basketry.results.columns import Columns
from basketry.results.spelling import python_values
from basketry.results.views import ArrowStream, Displayed, Page

if TYPE_CHECKING:
    import pyarrow as pa

    from basketry.results.export import Target

_ROWS_PER_ITERATION = 1 << 10


@cache
def _row_type(name: str, fields: tuple[str, ...]) -> Any:
    def reduce(row: Any) -> tuple[Any, ...]:
        return _make_row, (name, fields, tuple(row))

    return type(name, (namedtuple(name, fields, rename=True),), {"__slots__": (), "__reduce__": reduce})


def _make_row(name: str, fields: tuple[str, ...], values: Sequence[Any]) -> Any:
    return _row_type(name, fields)._make(values)


def _row_count(n: int) -> int:
    if operator.index(n) < 0:
        raise ValueError(f"The number of rows cannot be negative, as {n} is.")
    return operator.index(n)


class Table(Columns, Displayed, ArrowStream):
    """An immutable table of patterns."""

    _ROW_NAME: ClassVar[str]
    _NOUN: ClassVar[str]
    _UNIT: ClassVar[str] = "basket"
    _SHOWN_BY: ClassVar[str] = "count"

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
        labels, row_type = self._origin.catalogue.labels, self._row_class
        for start in range(0, len(self), _ROWS_PER_ITERATION):
            columns = self._take(slice(start, start + _ROWS_PER_ITERATION))._columns().values()
            yield from map(
                row_type,
                *(python_values(c) if isinstance(c, np.ndarray) else c.tuples(labels) for c in columns),
            )

    def _row(self, row: int) -> Any:
        labels, n = self._origin.catalogue.labels, self._origin.n_transactions
        values: list[Any] = [column.labelled_row(row, labels) for column in self._lists.values()]
        count, *sides = [column.item(row) for column in self._counts.values()]
        values += [count, count / n]
        if sides:
            values += [count / sides[0], count * n / (sides[0] * sides[1])]
        for column in self._added.values():
            values.append(python_values(column[row : row + 1])[0])
        return tuple.__new__(self._row_class, values)

    @cached_property
    def _row_class(self) -> Any:
        return _row_type(self._ROW_NAME, self.columns)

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

    def _page(self, n: int) -> Page:
        from basketry.results.describe import counted

        title = f"{counted(len(self), self._NOUN)} from {counted(self.n_transactions, self._UNIT)}"
        if len(self) > 1 and not self._notes.get("ordered"):
            title += f", shown by {self._SHOWN_BY}"
        more = [f"... and {len(self) - n:,} more"] if len(self) > n else []
        columns = self._take(self._best_rows(n))._columns()
        return Page([title], columns, self._origin.catalogue.labels, more + self.notes())

    def plot_items(self, max_items: int = 20) -> Any:
        """A Plotly bar chart of the commonest items in the data."""
        from basketry.report import items_figure

        return items_figure(self._origin, max_items)

    # Export. Each takes `labels="str"` to turn the labels into text.

    def to_arrow(self, labels: str | None = None, *, plain: bool = False) -> pa.Table:
        """A table that shares this one's memory. Lists are dictionary-encoded unless `plain`."""
        from basketry.results import arrow

        dictionary: Any = self._origin.catalogue.integers
        if dictionary is None or labels is not None or plain:
            dictionary = arrow.dictionary_of(self._origin, labels)
        if plain:
            n_codes = sum(len(column.codes) for column in self._lists.values())
            self._origin.require_memory(
                n_codes * dictionary.nbytes / max(len(dictionary), 1), "Spelling out the labels"
            )
        return arrow.table_of(self._columns(), dictionary, plain)

    def to_pandas(self, labels: str | None = None) -> Any:
        """A pandas frame with tuples of labels."""
        import pandas as pd

        from basketry.results.export import check_exportable

        names = self._origin.exported(labels).catalogue.labels
        check_exportable(names)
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
