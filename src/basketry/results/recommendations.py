"""What `Rules.recommend` returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.input.names import suggest
from basketry.ragged import Column
from basketry.results.views import ArrowStream, Displayed, Page

if TYPE_CHECKING:
    import pyarrow as pa

    from basketry.results.export import Target

_BASKETS_PER_STEP = 512
# Taking rules from their table together pays off from about this many.
_BATCH_FROM = 24
_SIDES = ("antecedent", "consequent")
# The same few rules are behind most recommendations, and making a rule's tuple costs more than matching it.
_MOST_RULES_KEPT = 8192
_MEASURES = ("count", "support", "confidence", "lift")


class Recommendation(NamedTuple):
    item: Any
    score: float
    rule: Any


class Recommendations(Displayed, ArrowStream, Sequence[list[Recommendation]]):
    """For each basket a list of (item, score, rule), best first. As a table, a row for each."""

    def __init__(
        self,
        offsets: NDArray[np.int64],
        items: NDArray[Any],
        rows: NDArray[np.int64],
        score_of_row: NDArray[np.float64],
        rules: Any,
        kept_rules: dict[int, Any],
        keys: NDArray[Any] | None = None,
    ) -> None:
        self._offsets, self._items, self._rows = offsets, items, rows
        self._score_of_row, self._rules, self._keys = score_of_row, rules, keys
        self._kept_rules = kept_rules

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, basket: Any) -> Any:
        """A basket's list by position, or a column of the table by name."""
        if isinstance(basket, str):
            return self._column(basket)
        if isinstance(basket, int | np.integer) and not -len(self) <= basket < len(self):
            raise IndexError(f"There is no basket {basket} among {len(self):,}.")
        chosen = range(len(self))[basket]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return self._between(self._offsets.item(chosen), self._offsets.item(chosen + 1))

    def __iter__(self) -> Iterator[list[Recommendation]]:
        for first in range(0, len(self), _BASKETS_PER_STEP):
            bounds = self._offsets[first : first + _BASKETS_PER_STEP + 1].tolist()
            step = self._between(bounds[0], bounds[-1])
            for start, end in pairwise(bounds):
                yield step[start - bounds[0] : end - bounds[0]]

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | Recommendations) else NotImplemented

    def _column(self, name: str) -> NDArray[Any]:
        columns, labels = self._labelled_columns(), self._rules.origin.catalogue.labels
        if name not in columns:
            raise KeyError(f"There is no column {name!r}.{suggest(name, list(columns))}")
        column = columns[name]
        if not isinstance(column, np.ndarray):
            return np.fromiter(column.tuples(labels), object, len(column))
        return column

    def _between(self, start: int, end: int) -> list[Recommendation]:
        labels, rows = self._rules.origin.catalogue.labels, self._rows[start:end]
        rules = self._rules[rows] if len(rows) >= _BATCH_FROM else map(self._rule, rows.tolist())
        items = map(labels.__getitem__, self._items[start:end].tolist())
        return list(map(Recommendation, items, self._score_of_row[rows].tolist(), rules))

    def _rule(self, row: int) -> Any:
        rule = self._kept_rules.get(row)
        if rule is None:
            if len(self._kept_rules) >= _MOST_RULES_KEPT:
                self._kept_rules.clear()
            rule = self._kept_rules[row] = self._rules._row(row)
        return rule

    def with_keys(self, keys: Sequence[Any]) -> Recommendations:
        """Fill the table's `basket` column with `keys`, such as order numbers, in place of positions."""
        if len(keys) != len(self):
            raise ValueError(f"There are {len(self):,} baskets but {len(keys):,} keys.")
        named = np.fromiter(keys, object, len(keys))
        return Recommendations(
            self._offsets, self._items, self._rows, self._score_of_row, self._rules, self._kept_rules, named
        )

    def _columns(self, n: int | None = None) -> dict[str, Any]:
        """`basket` holds positions, and `item` codes."""
        rows = self._rows[:n]
        rules, places = self._rules[rows], np.arange(len(rows))
        baskets = self._offsets.searchsorted(places, "right") - 1
        return {
            "basket": baskets,
            "rank": places - self._offsets[baskets] + 1,
            "item": self._items[:n],
            "score": self._score_of_row[rows],
            "antecedent": rules.antecedent,
            "consequent": rules.consequent,
            **{name: rules[name] for name in _MEASURES},
        }

    def _labelled_columns(self, n: int | None = None) -> dict[str, Column]:
        columns, labels = self._columns(n), self._rules.origin.catalogue.labels
        columns["item"] = np.fromiter(labels, object, len(labels))[columns["item"]]
        if self._keys is not None:
            columns["basket"] = self._keys[columns["basket"]]
        return columns

    def to_arrow(self, labels: str | None = None) -> pa.Table:
        """`basket`, `rank`, `item`, `score` and the rule's columns. `labels="str"` turns labels into text."""
        from basketry.results import arrow, cells

        dictionary = arrow.dictionary_of(self._rules.origin, labels)
        sides = [side.sizes()[self._rows].sum() for side in (self._rules.antecedent, self._rules.consequent)]
        n_bytes = 100 * len(self._rows) + (len(self._rows) + sum(sides)) * dictionary.nbytes / (
            len(dictionary) or 1
        )
        self._rules.origin.require_memory(n_bytes, "The table of recommendations")
        table = arrow.table_of(self._columns(), dictionary, plain=True)
        if self._keys is not None:
            table = table.set_column(0, "basket", cells.key_array(self._keys.tolist()).take(table["basket"]))
        return table.set_column(2, "item", dictionary.take(table["item"]))

    def to_pandas(self, labels: str | None = None) -> Any:
        frame = self.to_arrow(labels).to_pandas(integer_object_nulls=True)
        return frame.assign(**{side: frame[side].map(lambda row: tuple(row.tolist())) for side in _SIDES})

    def to_polars(self, labels: str | None = None) -> Any:
        import polars as pl

        return pl.from_arrow(self.to_arrow(labels))

    def write(self, path: Target, labels: str | None = None, *, format: str | None = None) -> int:
        """Save the table as .csv, .tsv, .jsonl, .xlsx or .parquet, and return its number of rows."""
        from basketry.results.export import write_table

        return write_table(self.to_arrow(labels), path, format)

    def _page(self, n: int) -> Page:
        from basketry.results.describe import counted

        labels, total = self._rules.origin.catalogue.labels, len(self._rows)
        columns = self._labelled_columns(n)
        del columns["consequent"], columns["support"]
        below = [f"... and {total - n:,} more"] if total > n else []
        if unserved := int(np.count_nonzero(np.diff(self._offsets) == 0)):
            below.append(f"No rule offers anything new for {counted(unserved, 'basket')}.")
        title = f"{counted(total, 'recommendation')} for {counted(len(self), 'basket')}"
        return Page([title], columns, labels, below)
