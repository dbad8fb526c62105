"""The table that `compare` returns."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.atomic import atomic_write
from basketry.errors import InputError
from basketry.extras import require
from basketry.report import timings
from basketry.results import export
from basketry.results.describe import counted
from basketry.results.views import ArrowStream, Displayed, Page

if TYPE_CHECKING:
    import pyarrow as pa

IMAGE_FORMATS = ("png", "svg", "pdf")


class Run(NamedTuple):
    """One algorithm at one setting. A figure that does not apply or was not reached is None."""

    algorithm: str
    kind: str
    min_support: float
    min_count: int
    min_confidence: float | None = None
    status: str = "ok"
    exact: bool = True
    agrees: bool | None = None
    itemsets: int | None = None
    rules: int | None = None
    candidates: int | None = None
    peak_memory: int | None = None
    itemset_seconds: float | None = None
    rule_seconds: float | None = None
    accuracy: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    auc: float | None = None


_TEXTS, _FLAGS = ("algorithm", "kind", "status"), ("exact", "agrees")
_COUNTS = ("min_count", "itemsets", "rules", "candidates", "peak_memory")
_SCORES = ("accuracy", "sensitivity", "specificity", "auc")

# Heading: field, scale, format.
_SHOWN = {
    "support": ("min_support", 100, "{:.4g}%"),
    "confidence": ("min_confidence", 100, "{:.4g}%"),
    "itemsets": ("itemsets", 1, "{:,}"),
    "rules": ("rules", 1, "{:,}"),
    "candidates": ("candidates", 1, "{:,}"),
    "MB": ("peak_memory", 1e-6, "{:,.2f}"),
    "itemset ms": ("itemset_seconds", 1e3, "{:,.2f}"),
    "rule ms": ("rule_seconds", 1e3, "{:,.2f}"),
}


def format_of(path: str | os.PathLike[str]) -> str:
    """The format of a path's extension. Raises unless a comparison can be written in it."""
    extension = os.path.splitext(path)[1].lower().removeprefix(".")
    if extension == "html" or extension in IMAGE_FORMATS:
        require("plotly" if extension == "html" else "matplotlib", "plot")
        return extension
    if extension not in export.FORMATS:
        raise InputError(
            f"Cannot write {os.fspath(path)!r}. Use .csv, .tsv, .parquet, .jsonl or .xlsx for the table, "
            "or .html, .png, .svg or .pdf for a plot."
        )
    return export.format_of(path)


class Comparison(Displayed, ArrowStream):
    """Iterating gives a `Run` per algorithm, kind, threshold and confidence; `comparison[name]` a column."""

    columns = Run._fields

    def __init__(self, runs: Sequence[Run], n_transactions: int) -> None:
        self._runs = tuple(runs)
        self.n_transactions = n_transactions

    def __len__(self) -> int:
        return len(self._runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self._runs)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return Comparison(self._runs[key], self.n_transactions)
        if not isinstance(key, str):
            return self._runs[key]
        if key not in self.columns:
            raise KeyError(f"There is no column {key!r}. The columns are {', '.join(self.columns)}.")
        values = [getattr(run, key) for run in self]
        if key in _TEXTS + _FLAGS:
            return np.array(values, object if key in _TEXTS or None in values else bool)
        return np.array(values, np.int64 if key in _COUNTS and None not in values else float)

    @property
    def agree(self) -> bool:
        """Whether all exact methods that finished found the same itemsets and counts."""
        return not any(run.exact and run.agrees is False for run in self)

    def to_arrow(self) -> pa.Table:
        import pyarrow as pa

        types = (
            dict.fromkeys(_TEXTS, "string") | dict.fromkeys(_FLAGS, "bool") | dict.fromkeys(_COUNTS, "int64")
        )
        schema = pa.schema([(name, types.get(name, "double")) for name in self.columns])
        return pa.Table.from_pylist([run._asdict() for run in self], schema)

    def to_pandas(self) -> Any:
        return self.to_arrow().to_pandas()

    def to_polars(self) -> Any:
        import polars as pl

        return pl.from_arrow(self.to_arrow())

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the table (.csv, .tsv, .parquet, .jsonl, .xlsx) or its plot (.html, .png, .svg, .pdf)."""
        format = format_of(path)
        if format not in ("html", *IMAGE_FORMATS):
            export.write_table(self.to_arrow(), path)
            return
        with atomic_write(path) as file:
            if format == "html":
                file.write(self.plot().to_html(include_plotlyjs=True).encode())
            else:
                timings.image(self._runs).savefig(file, format=format)

    def plot(self) -> Any:
        """A Plotly figure of the time to find the itemsets against the minimum support."""
        return timings.figure(self._runs)

    def notes(self) -> list[str]:
        """Sentences on agreement, and on each approximate method's pruning."""
        notes = []
        if not self.agree:
            names = dict.fromkeys(run.algorithm for run in self if run.exact and run.agrees is False)
            notes.append(f"Exact methods DISAGREE: {', '.join(names)}.")
        elif any(run.exact and run.agrees for run in self):
            notes.append("The exact methods that finished agree on every itemset and count.")
        for run in self:
            if not run.exact:
                notes.append(f"{run.algorithm} is approximate: it may miss itemsets.")
            if run.accuracy is not None and not math.isnan(run.accuracy):
                scores = ", ".join(
                    f"{name.replace('auc', 'AUC')} {getattr(run, name):.3f}" for name in _SCORES
                )
                notes.append(f"Pruning by {run.algorithm} at {100 * run.min_support:.4g}%: {scores}.")
        return list(dict.fromkeys(notes))

    def _page(self, n: int) -> Page:
        """Every run, whatever `n` is."""
        kinds = list(dict.fromkeys(run.kind for run in self))
        columns: dict[str, NDArray[Any]] = {"algorithm": self["algorithm"]}
        if len(kinds) > 1:
            columns["kind"] = self["kind"]
        for heading, (field, scale, style) in _SHOWN.items():
            values = [getattr(run, field) for run in self]
            if any(value is not None for value in values):
                texts = ["-" if value is None else style.format(value * scale) for value in values]
                width = max(map(len, [heading, *texts]))
                columns[heading.rjust(width)] = np.array([text.rjust(width) for text in texts], object)
        if any(run.status != "ok" for run in self):
            columns["status"] = self["status"]
        title = f"Itemsets ({', '.join(kinds)}) of {counted(self.n_transactions, 'basket')}"
        return Page([title], columns, (), self.notes())

    def __repr__(self) -> str:
        return self.to_text()  # Its figures are text already, and must not wrap.
