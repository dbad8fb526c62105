"""CSV files. Of a large, regular table only the named columns are read; any other becomes a Grid."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.input.column import Column
from basketry.input.delimited import Cells, Delimited
from basketry.input.files import SAMPLE_BYTES, File
from basketry.input.grid import Grid, is_total
from basketry.input.header import find_named_header, interpret
from basketry.input.names import fold
from basketry.input.options import Layout
from basketry.input.rows import Rows
from basketry.input.table import Table

LARGE_BYTES = SAMPLE_BYTES


def read_csv(file: File, layout: Layout, wanted: list[Any], only_wanted: bool) -> Table | Rows:
    text = Delimited(file)
    if only_wanted and text.end > LARGE_BYTES and (file.header is None or file.header is True):
        table = _named_columns(text, wanted)
        if table is not None:
            return table
    return interpret(_grid(text, text.cells()), layout, wanted)


def _grid(text: Delimited, cells: Cells) -> Grid:
    lines = cells.lines(np.arange(len(cells.widths)))
    grid = Grid(text.file, cells.offsets(), Column(cells.texts, cells.codes), lines)
    grid.usual_decimal = text.usual_decimal
    return grid


class NamedColumns(Table):
    """Some columns of the rows of `cells` that are data."""

    from_file = is_text = True

    def __init__(self, names: list[str], chosen: list[int], cells: Cells, is_data: NDArray[np.bool_]) -> None:
        super().__init__(names, int(np.count_nonzero(is_data)))
        self.cells, self.is_data = cells, is_data
        for place, index in enumerate(chosen):
            self.loaded[index] = (
                Column(cells.texts, cells.codes[place :: len(chosen)][is_data]).compact().cleaned()
            )

    def place(self, row: int) -> str:
        return f"line {self.cells.lines(self.is_data.nonzero()[0][row]):,} of {self.source}"


def _named_columns(text: Delimited, wanted: list[Any]) -> Table | None:
    """None where the other columns may matter: for rows of units or totals, repeated headers, and errors."""
    sample = text.sample()
    if not any(map(str.strip, sample.texts)):
        return None
    start = _grid(text, sample)
    top = find_named_header(start.sample, wanted)
    if top is None or start.has_units(top + 1) or _may_end_in_total(text):
        return None
    names = [name or f"column {at + 1}" for at, name in enumerate(start.sample[top])]
    chosen = [index for index, name in enumerate(names) if fold(name) in map(fold, wanted)]
    cells = text.cells(chosen)
    first = int(sample.lines(np.arange(len(sample.widths))).searchsorted(start.lines[top])) + 1
    is_data = cells.widths > 0
    is_data[:first] = False
    if cells.widths[first:].max(initial=0) > len(names):
        return None
    table = NamedColumns(names, chosen, cells, is_data)
    if all(names[index] in table.at(index).values for index in chosen):
        return None
    table.usual_decimal = text.usual_decimal
    table.dropped = {"lines above the header": top, "blank lines": len(is_data) - len(table) - top - 1}
    return table


def _may_end_in_total(text: Delimited) -> bool:
    last_line = text.file.end.rstrip(b'\r\n\t\x1a `"' + text.mark).splitlines()[-1:]
    return is_total(
        cell.decode("ascii", "ignore") for cell in b"".join(last_line).replace(b'"', b"").split(text.mark)
    )
