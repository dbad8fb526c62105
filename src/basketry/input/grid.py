"""The cells of a text file or sheet, before it is known which lines are titles, the header and data."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry.errors import InputError
from basketry.input.column import Column
from basketry.input.files import File
from basketry.input.names import fold, show
from basketry.input.numbers import is_number, parse
from basketry.input.rows import Rows, as_list, row_of_each, take_rows
from basketry.input.table import CellTable, Table

SAMPLE_ROWS = 200


def is_total(cells: Iterable[str]) -> bool:
    """Whether a row starts as the sum under a spreadsheet's table does."""
    return fold(next(filter(str.strip, cells), "")).rstrip(":") in ("total", "totals", "grand total", "sum")


class Grid:
    """Row r has the cells from `offsets[r]` on. Cell i is at `positions[i]` and holds `values[codes[i]]`.

    Empty cells and rows are left out. A row's extent is its width up to its last filled cell.
    """

    usual_decimal: str | None = "."

    def __init__(self, file: File, offsets: NDArray[np.int64], cells: Column, lines: NDArray[Any]) -> None:
        self.file, cells = file, cells.cleaned()
        self.values = as_list(cells.values)
        offsets, self.codes, self.positions = arrays.filled(offsets, cells.codes)
        if not len(self.codes):
            raise InputError(f"{file.name} is empty.")
        is_filled = offsets[1:] > offsets[:-1]
        self.offsets, self.lines = offsets[np.append(True, is_filled)], lines[is_filled]
        self.n_blank = len(is_filled) - len(self)
        self.extents = self.positions[self.offsets[1:] - 1] + 1
        self.value_counts = np.bincount(self.codes)
        self.sample = [self.row(row) for row in range(min(len(self), SAMPLE_ROWS))]

    def __len__(self) -> int:
        return len(self.lines)

    def span(self, row: int) -> slice:
        return slice(self.offsets[row], self.offsets[row + 1])

    def row(self, row: int) -> list[str]:
        cells, span = [""] * self.extents[row], self.span(row)
        for position, code in zip(self.positions[span].tolist(), self.codes[span].tolist(), strict=True):
            cells[position] = self.values[code]
        return cells

    def is_lone(self, row: int) -> bool:
        """Whether none of the row's values occurs in another row."""
        codes, counts = np.unique(self.codes[self.span(row)], return_counts=True)
        return bool((self.value_counts[codes] == counts).all())

    def numeric_columns(self, first: int) -> list[int]:
        """Where the sampled rows from `first` on have numbers alone."""
        is_numeric: dict[int, bool] = {}
        for row in self.sample[first:]:
            for at, cell in enumerate(row):
                if cell and is_numeric.get(at, True):
                    is_numeric[at] = is_number(cell)
        return [at for at in is_numeric if is_numeric[at]]

    def baskets(self, first: int) -> Rows:
        offsets, codes = self.offsets[first:], self.codes[self.offsets[first] :]
        dropped = {"lines above the baskets": first, "blank lines": self.n_blank}
        return Rows(offsets - offsets[0], codes, self.values, dropped)

    def table(self, top: int, has_header: bool, is_ragged: bool = False) -> Table:
        """The rows from `top` on. Only ragged ones may be wider than the header."""
        is_data = np.arange(len(self)) >= top + has_header
        names: Sequence[Any] = range(self.extents[top:].max())
        dropped = {"lines above the header": top, "blank lines": self.n_blank}
        header = self.row(top)
        if has_header:
            for reason, rows in self._not_data(top).items():
                is_data[rows], dropped[reason] = False, len(rows)
            too_wide = np.flatnonzero(is_data & (self.extents > len(header)))
            if len(too_wide) and not is_ragged:
                raise self._too_wide(top, too_wide[0])
            names = [header[at] if at < len(header) and header[at] else f"column {at + 1}" for at in names]
        rows = row_of_each(self.offsets)
        kept = is_data[rows]
        codes, positions = self.codes[kept], self.positions[kept]
        # pandas and R write row names in a first column that has no name.
        if has_header and not header[0] and len(np.unique(codes[positions == 0])) == is_data.sum():
            names, positions = names[1:], positions - 1
        rows = (is_data.cumsum(dtype=np.int32) - 1)[rows[kept]]
        table = CellTable(names, self.lines[is_data], rows, positions, Column(self.values, codes))
        table.source, table.usual_decimal, table.dropped = self.file.name, self.usual_decimal, dropped
        return table

    def _not_data(self, top: int) -> dict[str, Any]:
        last = len(self) - 1
        starts = self.codes[self.offsets[:-1]]
        has_total = last > top + 1 and is_total(self.row(last)) and (starts == starts[last]).sum() == 1
        return {
            "repeated headers": [] if all(map(is_number, self.row(top))) else self._repeats_of(top),
            "rows of units": [top + 1] if self.has_units(top + 1) else [],
            "rows of totals": [last] if has_total else [],
        }

    def has_units(self, row: int) -> bool:
        if row + 3 > len(self.sample) or any(map(is_number, self.sample[row])):
            return False
        cells, numeric = self.sample[row], self.numeric_columns(row + 1)
        filled = [at for at, cell in enumerate(cells) if cell and parse(cell) is None]
        if not filled and set(cells) <= {"-", ""} and self.is_lone(row):
            return True
        return bool(filled) and set(filled) <= set(numeric)

    def _repeats_of(self, top: int) -> NDArray[Any]:
        header = self.codes[self.span(top)]
        is_alike = (self.codes[self.offsets[:-1]] == header[0]) & (np.diff(self.offsets) == len(header))
        alike = np.flatnonzero(is_alike[top + 1 :]) + top + 1
        cells = take_rows(self.offsets, self.codes, alike)[1].reshape(-1, len(header))
        return alike[(cells == header).all(axis=1)]

    def _too_wide(self, top: int, row: int) -> InputError:
        return InputError(
            f"Line {self.lines[row]:,} of {self.file.name} has {self.extents[row]} cells, but the header on "
            f"line {self.lines[top]:,} has {self.extents[top]}: {show(self.row(top), 8)}. Quote any cell "
            "that holds the separator. If each line is a basket, pass ",
            {"layout": "baskets", "header": False},
            "; if the header is elsewhere, give its line in ",
            {"header": ...},
            ".",
        )
