"""Chooses the reader for sequence data, and turns a table of events into sequences."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry.errors import InputError
from basketry.input import labels
from basketry.input.files import File
from basketry.input.frames import as_table
from basketry.input.long import item_column
from basketry.input.names import several, show
from basketry.input.options import Layout
from basketry.input.rows import Rows
from basketry.input.sources import open_data
from basketry.input.table import Table
from basketry.sequences.nested import COLUMNS, nested_rows
from basketry.sequences.spmf import looks_like_spmf, read_spmf
from basketry.sequences.times import time_ranks

SequenceRows = tuple[Rows, NDArray[np.int64]]

# Parts of column names, likeliest first, from which an error message suggests the options.
_USUAL_NAMES = {
    "sequence": ("sequence", "customer", "member", "user", "client", "patient", "session", "visitor", "case"),
    "time": ("time", "date", "day", "week", "month", "step", "position"),
    "item": ("item", "product", "description", "article", "sku", "event", "page", "action", "activity"),
}


class EventLayout(NamedTuple):
    sequence: Any = None
    time: Any = None
    item: Any = None
    time_format: str | None = None
    quantity: Any = None
    label: Any = None
    decimal: str | None = None
    fold_case: bool = False

    @property
    def names_columns(self) -> bool:
        return any(option is not None for option in self[:-1])

    @property
    def is_complete(self) -> bool:
        return all(several(getattr(self, option)) for option in COLUMNS)

    def for_items(self) -> Layout:
        return Layout(
            "long", self.sequence, self.item, self.quantity, self.label, decimal=self.decimal
        ).settled()

    def columns(self) -> list[Any]:
        return [*several(self.time), *self.for_items().named_columns()]


def sequence_rows(data: Any, layout: EventLayout, is_spmf: bool = False) -> SequenceRows:
    """The baskets of a File or of data in memory, and where each sequence starts among them."""
    from_file = isinstance(data, File)
    if is_spmf or (from_file and not layout.names_columns and looks_like_spmf(data)):
        if layout.names_columns:
            raise InputError(
                f"{data.name} is in SPMF format and has no columns. Leave out the column options."
            )
        return read_spmf(data)
    if layout.names_columns or from_file:
        rows, offsets = _event_rows(_open_table(data, layout), layout)
    else:
        table = as_table(data)
        if table is not None and (len(table.names) != 1 or not table.holds_lists(0)):
            raise _needs_columns(table, layout)
        rows, offsets = nested_rows(data if table is None else _only_column(data))
    if layout.fold_case:
        labels.fold_case(rows)
    if from_file:
        labels.warn_of_doubts(rows)
    return rows, offsets


def _only_column(data: Any) -> Any:
    """The cells of a series, or of a table whose one column holds whole sequences."""
    if hasattr(data, "iloc"):
        return data if data.ndim == 1 else data.iloc[:, 0]
    import pyarrow as pa

    if isinstance(data, pa.Array):
        return data.to_pylist()
    cells = pa.chunked_array(data if hasattr(data, "__arrow_c_stream__") else pa.table(data))
    return (cells.flatten()[0] if pa.types.is_struct(cells.type) else cells).to_pylist()


def _open_table(data: Any, layout: EventLayout) -> Table:
    has_columns = not (isinstance(data, File) and data.format == "fimi")
    table = open_data(data, Layout("table"), layout.columns(), layout.is_complete) if has_columns else None
    if not isinstance(table, Table):
        raise InputError(
            f"{data.name} holds baskets with no order in time. Sequences come from an SPMF file, in which "
            "-1 ends a basket and -2 a sequence, or from a table with ",
            COLUMNS,
            ".",
        )
    if not layout.is_complete:
        raise _needs_columns(table, layout)
    table.decimal = layout.decimal
    return table


def _needs_columns(table: Table, layout: EventLayout) -> InputError:
    suggested = {
        option: getattr(layout, option)
        or next((name for word in words for name in table.names if word in str(name).lower()), ...)
        for option, words in _USUAL_NAMES.items()
    }
    return InputError(
        f"The columns of {table.source} are {show(table.names, 30)}. Say which hold the customer, the time "
        "and the item: ",
        suggested,
        ".",
    )


def _event_rows(table: Table, layout: EventLayout) -> SequenceRows:
    used = [index for option in COLUMNS for index in table.indices(getattr(layout, option))]
    if repeated := [index for index in used if used.count(index) > 1]:
        raise InputError(
            COLUMNS, f" must name different columns, but {table.names[repeated[0]]!r} is used twice."
        )
    keys, n_keys = table.keys(layout.sequence)
    times, n_times = time_ranks(table, layout.time, layout.time_format)
    items, dropped = item_column(table, layout.for_items())
    codes = items.codes
    dropped["lines without a sequence key"] = int(np.count_nonzero((codes >= 0) & (keys < 0)))
    dropped["lines without a time"] = int(np.count_nonzero((codes >= 0) & (keys >= 0) & (times < 0)))

    # Two stable counting sorts: by time, then by sequence.
    _, order = arrays.group(
        times, np.where(codes < 0, np.int32(-1), np.arange(len(codes), dtype=np.int32)), n_times
    )
    line_offsets, order = arrays.group(keys[order], order, n_keys)
    line_offsets = line_offsets[np.append(True, line_offsets[1:] > line_offsets[:-1])]
    dropped["sequences with no line left"] = n_keys + 1 - len(line_offsets)

    ordered_times = times[order]
    starts_basket = np.ones(len(order) + 1, np.bool_)
    starts_basket[1:-1] = ordered_times[1:] != ordered_times[:-1]
    starts_basket[line_offsets] = True
    basket_offsets = np.flatnonzero(starts_basket)
    rows = Rows(basket_offsets, codes[order], items.values, table.dropped | dropped)
    return rows, basket_offsets.searchsorted(line_offsets)
