"""Sequences of baskets ready for mining, from data in memory or from a file."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.arguments import check_options
from basketry.errors import InputError
from basketry.input.names import is_path
from basketry.input.rows import Rows
from basketry.ragged import frozen
from basketry.sequences.nested import nested_rows
from basketry.transactions import Transactions


class Sequences:
    """Immutable sequences, each of one customer's baskets in time order.

    Args:
        data: A list of sequences, each a list of baskets; or a table with one row per item, in any order.
        sequence: The column, or columns, that say whose row it is.
        time: The column of numbers or dates that orders the rows, or several, such as a date and a time of
            day. Rows of one sequence with equal times form one basket.
        item: The column of items.
        time_format: How times held as text are read where they are ambiguous: "day-first", "month-first",
            "year-first", "number", or a `strptime` format such as "%d-%m-%Y".
        quantity, label, decimal, fold_case: As for `Transactions`.
    """

    __slots__ = ("_baskets", "_offsets")

    def __init__(
        self,
        data: Any,
        *,
        sequence: Any = None,
        time: Any = None,
        item: Any = None,
        time_format: str | None = None,
        quantity: Any = None,
        label: Any = None,
        decimal: str | None = None,
        fold_case: bool = False,
    ) -> None:
        options = (sequence, time, item, time_format, quantity, label, decimal)
        if type(data) in (list, tuple) and not fold_case and all(option is None for option in options):
            self._fill(*nested_rows(data))
        elif is_path(data):
            raise InputError(
                "Sequences takes data in memory. For a file, call basketry.read_sequences(path)."
            )
        else:
            from basketry.sequences.sources import EventLayout, sequence_rows

            self._fill(*sequence_rows(data, EventLayout(*options, fold_case)))

    def _fill(self, rows: Rows, offsets: NDArray[np.int64]) -> None:
        self._baskets, self._offsets = Transactions.from_rows(rows), frozen(offsets)

    @property
    def baskets(self) -> Transactions:
        """All baskets, one sequence after another."""
        return self._baskets

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Sequence s is `baskets` from `offsets[s]` up to `offsets[s + 1]`."""
        return self._offsets

    @property
    def items(self) -> tuple[Any, ...]:
        """The labels: sorted where they can be compared, else in order of first appearance."""
        return self._baskets.items

    @property
    def dropped(self) -> dict[str, int]:
        """How much was left out, by reason."""
        return self._baskets.dropped

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[tuple[tuple[Any, ...], ...]]:
        baskets = iter(self._baskets)
        return (tuple(islice(baskets, length)) for length in np.diff(self._offsets).tolist())

    def __repr__(self) -> str:
        summary = (
            f"Sequences: {len(self):,} sequences, {len(self._baskets):,} baskets, {len(self.items):,} items"
        )
        lines = [summary]
        if len(self):
            lengths = np.diff(self._offsets)
            lines.append(
                f"  baskets per sequence: {lengths.min():,} to {lengths.max():,}, mean {lengths.mean():.1f}"
            )
        return "\n".join([*lines, *repr(self._baskets).split("\n")[1:]])


def read_sequences(
    path: Any,
    *,
    sep: str | None = None,
    encoding: str | None = None,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    format: str | None = None,
    **layout: Any,
) -> Sequences:
    """Reads an SPMF file or, given `sequence`, `time` and `item`, any table that `read` can open.

    `path` may be an open file, or "-" for standard input. `layout` holds the options of `Sequences`.
    """
    from basketry.input.files import File
    from basketry.sequences.sources import EventLayout, sequence_rows

    if not is_path(path):
        raise InputError(
            f"read_sequences takes a path, not a {type(path).__name__}. For data in memory, call Sequences."
        )
    check_layout("read_sequences", layout)
    file = File(path, sep, encoding, header, sheet, None if format == "spmf" else format)
    made = Sequences.__new__(Sequences)
    made._fill(*sequence_rows(file, EventLayout(**layout), is_spmf=format == "spmf"))
    return made


def check_layout(function: str, layout: Iterable[str], others: Iterable[str] = ()) -> None:
    check_options(function, layout, (Sequences.__init__, read_sequences), others)


def as_sequences(data: Any, **layout: Any) -> Sequences:
    """What `mine_sequences` does with its `data`."""
    if isinstance(data, Sequences):
        if layout:
            raise InputError(
                dict.fromkeys(layout, ...), " cannot apply to Sequences, which are read already."
            )
        return data
    if isinstance(data, Transactions):
        raise InputError(
            "Transactions have no order in time. Pass Sequences, or the table that they came from."
        )
    return read_sequences(data, **layout) if is_path(data) else Sequences(data, **layout)
