"""Mining each group of a frame or file on its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from basketry._native import core
from basketry.errors import InputError
from basketry.input.allowance import convert_within, excluding_later
from basketry.input.names import suggest
from basketry.job import Job, Settings
from basketry.progress import make_context
from basketry.query import Query
from basketry.results import Itemsets, Rules
from basketry.terminal import printable
from basketry.transactions import split_groups

if TYPE_CHECKING:
    import pyarrow as pa

Result = TypeVar("Result", Itemsets, Rules)

GROUPS_SHOWN = 5
ROWS_SHOWN = 5


class Groups(Mapping[Any, Result], Generic[Result]):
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

    def to_arrow(self, labels: str | None = None, *, plain: bool = False) -> pa.Table:
        import pyarrow as pa

        return self._with_keys(
            pa.concat_tables([result.to_arrow(labels, plain=plain) for result in self.values()])
        )

    def _with_keys(self, table: pa.Table) -> pa.Table:
        import pyarrow as pa

        rows = self._group_of_row()
        for position, (name, values) in enumerate(self._key_columns(table.column_names).items()):
            try:
                keys = pa.array(values)
            except (pa.ArrowException, OverflowError):
                keys = pa.array([None if value is None else str(value) for value in values])
            table = table.add_column(position, name, keys.take(rows))
        return table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def to_pandas(self, labels: str | None = None) -> Any:
        import pandas as pd

        frame = pd.concat([result.to_pandas(labels) for result in self.values()], ignore_index=True)
        keys = pd.DataFrame(self._key_columns(list(frame.columns))).take(self._group_of_row())
        return pd.concat([keys.reset_index(drop=True), frame], axis=1)

    def to_polars(self, labels: str | None = None) -> Any:
        import polars as pl

        return pl.from_arrow(self.to_arrow(labels, plain=True))

    def write(self, path: Any, labels: str | None = None, *, format: str | None = None) -> int:
        """Save the one table as .csv, .tsv, .jsonl, .xlsx or, for `load`, .parquet. Returns its rows."""
        import pyarrow as pa

        from basketry.results import arrow, export, storage

        if export.format_of(path, format) != "parquet":
            return export.write_table(self.to_arrow(labels, plain=True), path, format)
        header, tables = storage.header_of_groups(self.by, self, labels), []
        for result in self.values():
            table = result.to_arrow(labels, plain=True)
            for name, counts in result._counts.items():
                if name not in table.column_names:
                    table = table.append_column(name, arrow.from_numpy(counts))
            tables.append(table)
        return export.write_table(self._with_keys(pa.concat_tables(tables)), path, format, header)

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
        from shutil import get_terminal_size

        return self.to_text(width=get_terminal_size((120, 0)).columns)

    def _repr_html_(self) -> str:
        from html import escape

        sections = [
            f"<h4>{escape(self._title(key))}</h4>{rows._repr_html_()}"
            for key, rows in islice(self.items(), GROUPS_SHOWN)
        ]
        return f"<p>{escape(self._summary())}</p>{''.join(sections)}"


def _bytes_held(result: Itemsets | Rules) -> int:
    sides = [result.items] if isinstance(result, Itemsets) else [result.antecedent, result.consequent]
    return sum(side.offsets.nbytes + side.codes.nbytes + result.count.nbytes for side in sides)


def mine_groups(
    mine: Callable[[Job], Result],
    data: Any,
    by: Any,
    options: Mapping[str, Any],
    query: Query,
    settings: Settings,
) -> Groups[Result]:
    """The memory limit and the progress cover all groups together."""
    with excluding_later(query.excluding):
        groups = convert_within(settings.threads, settings.memory_limit, split_groups, data, by, **options)
    if not groups:
        raise InputError("The data has no baskets, so there are no groups to mine.")
    results: dict[Any, Result] = {}
    spent = 0
    with make_context(progress=settings.progress) as whole:

        def report(_phase: str, _fraction: float) -> None:
            if whole.reporter is not None:
                whole.reporter("groups", len(results) / len(groups))

        each = settings._replace(
            progress=report, memory_limit=settings.memory_limit or core.default_memory_limit()
        )
        for key, transactions in groups:
            with Job(transactions, query, each, spent) as job:
                results[key] = mine(job)
            spent += _bytes_held(results[key])
    return Groups(by, results)
