"""The results of mining with `by=`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from basketry.errors import InputError
from basketry.input.names import suggest
from basketry.results.itemsets import Itemsets
from basketry.results.rules import Rules
from basketry.results.views import ArrowStream, terminal_width
from basketry.terminal import printable

if TYPE_CHECKING:
    import pyarrow as pa

Result = TypeVar("Result", Itemsets, Rules)

GROUPS_SHOWN = 5
ROWS_SHOWN = 5


class Groups(ArrowStream, Mapping[Any, Result], Generic[Result]):
    """One result for each group, by ascending key. Exports put them in one table, the group's columns first.

    A key is the value of the `by` column, or a tuple if `by` is a list.
    """

    def __init__(self, by: Any, results: Mapping[Any, Result]) -> None:
        self.by = by
        self._results: dict[Any, Result] = dict(results)
        self._several = isinstance(by, list | tuple)
        self._names = [str(name) for name in (by if self._several else [by])]

    def __getitem__(self, key: Any) -> Result:
        if key not in self._results:
            raise KeyError(f"There is no group {key!r}.{suggest(key, list(self._results))}")
        return self._results[key]

    def __contains__(self, key: object) -> bool:
        return key in self._results

    def __iter__(self) -> Iterator[Any]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def map(self, function: Callable[[Result], Any]) -> Any:
        """Replace each result, as in `groups.map(lambda rules: rules.sort("lift").head(10))`.

        A function that gives anything but itemsets or rules, such as `len`, makes a plain dict.
        """
        mapped = {key: function(result) for key, result in self.items()}
        are_results = all(isinstance(value, Itemsets | Rules) for value in mapped.values())
        return Groups(self.by, mapped) if are_results else mapped

    def _values(self, key: Any) -> Sequence[Any]:
        return key if self._several else [key]

    def _key_columns(self, taken: Sequence[str]) -> dict[str, list[Any]]:
        """One value per group. A name that the results use as well gets a prefix."""
        return {
            f"by_{name}" if name in taken else name: [self._values(key)[position] for key in self]
            for position, name in enumerate(self._names)
        }

    def _group_of_row(self) -> Any:
        return np.repeat(np.arange(len(self)), [len(result) for result in self.values()])

    def _filled(self) -> list[Result]:
        """At least one result. The added columns of an empty one have no type to go by."""
        results: list[Result] = list(self.values())
        if len({result.columns for result in results}) != 1:
            raise InputError("To make one table there must be a group, and all must have the same columns.")
        return [result for result in results if len(result)] or results[:1]

    def _joined(self, tables: list[pa.Table]) -> pa.Table:
        import pyarrow as pa

        from basketry.results.cells import key_array

        table, rows = pa.concat_tables(tables, promote_options="permissive"), self._group_of_row()
        for position, (name, keys) in enumerate(self._key_columns(table.column_names).items()):
            table = table.add_column(position, name, key_array(keys).take(rows))
        return table

    def to_arrow(self, labels: str | None = None, *, plain: bool = False) -> pa.Table:
        return self._joined([result.to_arrow(labels, plain=plain) for result in self._filled()])

    def to_pandas(self, labels: str | None = None) -> Any:
        import pandas as pd

        frame = pd.concat([result.to_pandas(labels) for result in self._filled()], ignore_index=True)
        for position, (name, keys) in enumerate(self._key_columns(list(frame.columns)).items()):
            # Beside a missing key, pandas would round integers to floats.
            is_gapped = None in keys and any(isinstance(key, int) for key in keys)
            column = pd.Series(keys, dtype=object if is_gapped else None).take(self._group_of_row())
            frame.insert(position, name, column.reset_index(drop=True))
        return frame

    def to_polars(self, labels: str | None = None) -> Any:
        import polars as pl

        return pl.from_arrow(self.to_arrow(labels, plain=True))

    def write(self, path: Any, labels: str | None = None, *, format: str | None = None) -> int:
        """Save the one table as .csv, .tsv, .jsonl, .xlsx or, for `load`, .parquet. Returns its rows."""
        from basketry.results import arrow, export, storage

        if export.format_of(path, format) != "parquet":
            return export.write_table(self.to_arrow(labels, plain=True), path, format)
        tables = []
        for result in self._filled():
            table = result.to_arrow(labels, plain=True)
            for name, counts in result._counts.items():
                if name not in table.column_names:
                    table = table.append_column(name, arrow.from_numpy(counts))
            tables.append(table)
        header = storage.header_of_groups(self.by, self, labels)
        return export.write_table(self._joined(tables), path, format, header)

    def _title(self, key: Any) -> str:
        return printable(", ".join(map("{}={}".format, self._names, self._values(key))))

    def _summary(self) -> str:
        n_rows = sum(map(len, self.values()))
        shown = f" The first {GROUPS_SHOWN} groups:" if len(self) > GROUPS_SHOWN else ""
        return printable(
            f"Groups by {', '.join(self._names)}: {len(self):,}. Rows in all: {n_rows:,}.{shown}"
        )

    def to_text(
        self, n: int = ROWS_SHOWN, width: int | None = None, spell: Callable[[str], str] = str
    ) -> str:
        """The best `n` rows of each of the first groups."""
        shown: Iterator[tuple[Any, Any]] = islice(self.items(), GROUPS_SHOWN)
        return "\n\n".join(
            [
                self._summary(),
                *(f"{self._title(key)}\n{rows.to_text(n, width, spell)}" for key, rows in shown),
            ]
        )

    def __repr__(self) -> str:
        return self.to_text(width=terminal_width())

    def _repr_html_(self) -> str:
        from html import escape

        sections = [
            f"<h4>{escape(self._title(key))}</h4>{rows._repr_html_()}"
            for key, rows in islice(self.items(), GROUPS_SHOWN)
        ]
        return f"<p>{escape(self._summary())}</p>{''.join(sections)}"
