"""The cells of a text file or sheet, and which of its lines are titles, the header and data."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np

from basketry._native import arrays, encode
from basketry.errors import InputError
from basketry.input.column import Column
from basketry.input.files import File
from basketry.input.names import fold, show
from basketry.input.numbers import is_number
from basketry.input.onehot import is_bit, is_flag
from basketry.input.options import Layout
from basketry.input.rows import Rows, take_rows
from basketry.input.table import CellTable, Table

_SAMPLE_ROWS = 200


def find_named_header(sample: Sequence[Sequence[str]], wanted: Sequence[Any]) -> int | None:
    """The first row that has all the wanted names."""
    names = {fold(name) for name in wanted}
    if not names or all(name.isdecimal() for name in names):
        return None
    return next((at for at, row in enumerate(sample[:_SAMPLE_ROWS]) if names <= set(map(fold, row))), None)


class Grid:
    """Cell i is in row `rows[i]` at `positions[i]` and holds `values[codes[i]]`. Empty cells and rows are gone."""

    usual_decimal: str | None = "."

    def __init__(self, file: File, rows: Iterable[Sequence[Any]], lines: Sequence[int]) -> None:
        """`lines` has each row's line by the time that `rows` is used up."""
        offsets, codes, texts, _ = encode.flatten(rows, keep_missing=True)
        self.file = file
        self.has_line_breaks = any("\n" in text for text in texts or ())
        cells = Column(texts or [], codes.view(np.int32)).cleaned()
        self.values = cells.values
        self.codes, rows_of_cells, self.positions = Rows(offsets, cells.codes, cells.values).filled_cells()
        is_filled = arrays.occurring(rows_of_cells, len(offsets) - 1)
        self.rows = (is_filled.cumsum(dtype=np.int32) - 1)[rows_of_cells]
        self.lines = np.array(lines, np.int64)[is_filled]
        self.n_blank = len(is_filled) - len(self.lines)
        self.offsets = self.rows.searchsorted(np.arange(len(self.lines) + 1, dtype=np.int32))
        self.extents = self.positions[self.offsets[1:] - 1] + 1
        self.sample = [self._row(row) for row in range(min(len(self.lines), _SAMPLE_ROWS))]

    def _row(self, row: int) -> list[str]:
        cells, span = [""] * self.extents[row], slice(self.offsets[row], self.offsets[row + 1])
        for position, code in zip(self.positions[span].tolist(), self.codes[span].tolist(), strict=True):
            cells[position] = self.values[code]
        return cells

    def read(self, layout: Layout, wanted: Sequence[Any]) -> Table | Rows:
        """`wanted` has the columns that the options name."""
        header, kind = self.file.header, layout.layout
        may_be_baskets = kind in (None, "baskets") and layout.item is None and layout.item_sep is None
        if not self.sample:
            if may_be_baskets and not wanted:
                return Rows.from_lists([])
            raise InputError(f"{self.file.name} is empty.")
        top: int | None
        if header is False:
            top = None
        elif header is not None and header is not True:
            top = int(self.lines.searchsorted(header))
            if top == len(self.lines) or self.lines[top] != header:
                raise InputError(f"Line {header:,} of {self.file.name} is empty, so it cannot be the header.")
        elif (named := find_named_header(self.sample, wanted)) is not None:
            top = named
        elif kind == "baskets" and may_be_baskets:
            top = 0 if header or self._baskets_have_header() else None
        elif header is None and kind is None and self._is_certainly_baskets():
            top, kind = None, "baskets"
        else:
            top = self._first_full_row()
            if header is None and not self._is_header(top, layout, wanted):
                return self._table(top, has_header=False)
        if kind is None and may_be_baskets and header is not None and self._is_ragged(top):
            kind = "baskets"
        if kind == "baskets" and may_be_baskets and not wanted:
            return self._baskets(0 if top is None else top + 1)
        table = self._table(top or 0, top is not None, is_ragged=kind == "baskets" and may_be_baskets)
        table.implied_layout = kind
        return table

    def _first_full_row(self) -> int:
        """Titles stop short of the table's last columns."""
        extents = self.extents[:_SAMPLE_ROWS]
        usual = max(np.sort(extents)[len(extents) // 2], min(2, extents.max()))
        n_filled = np.diff(self.offsets[: len(extents) + 1])
        is_full = (extents >= usual) | ((n_filled > 2) & (2 * n_filled > usual))
        return int(is_full.argmax())

    def _holds_bits(self, first: int) -> bool:
        used = arrays.occurring(self.codes[self.offsets[first] :], len(self.values)).nonzero()[0]
        return len(used) <= 16 and all(is_bit(self.values[code]) for code in used.tolist())

    def _is_ragged(self, top: int | None) -> bool:
        """Whether the rows vary in length without gaps, and share values between columns, as baskets do."""
        first = 0 if top is None else top + 1
        extents, start = self.extents[first:], self.offsets[first]
        if not len(extents) or extents.min() == extents.max() or self._holds_bits(first):
            return False
        if top is None and self.file.header is False:
            return True
        position_of = np.zeros(len(self.values), np.int32)
        position_of[self.codes[start:]] = self.positions[start:]
        moved = np.unique(self.codes[start:][position_of[self.codes[start:]] != self.positions[start:]])
        has_words = any(
            not is_number(self.values[code]) and not is_flag(self.values[code]) for code in moved[:100]
        )
        return has_words and top is not None and self._is_numbered(top)

    def _recurrence(self) -> tuple[int, int]:
        """How many of the first row's values occur in later rows, and how many do so in another column."""
        end = self.offsets[1]
        position_of = np.full(len(self.values), -1, np.int32)
        position_of[self.codes[:end]] = self.positions[:end]
        later = np.flatnonzero(position_of[self.codes[end:]] >= 0) + end
        moved = later[position_of[self.codes[later]] != self.positions[later]]
        return tuple(
            int(arrays.occurring(self.codes[cells], len(self.values)).sum()) for cells in (later, moved)
        )  # type: ignore[return-value]

    def _is_numbered(self, row: int) -> bool:
        """Such as Item 1, Item 2, Item 3 across the whole width."""
        names = [name for name in self._row(row) if name]
        numbers = [re.fullmatch(r"(\D*)(\d{1,6})", name) for name in names]
        if self.extents[row] < self.extents.max() or len(names) < 2 or not all(numbers):
            return False
        found = [(match[1], int(match[2])) for match in numbers if match]
        return found[0][1] <= 1 and all(
            pair == (found[0][0], n) for pair, n in zip(found, count(found[0][1]))
        )

    def _is_certainly_baskets(self) -> bool:
        if self.extents.min() == self.extents.max() or self._holds_bits(self._first_full_row() + 1):
            return False
        n_recurring, n_moved = self._recurrence()
        is_narrow = self.extents[0] < self.extents.max()
        has_gaps = 2 * np.count_nonzero(np.diff(self.offsets) < self.extents) > len(self.extents)
        if has_gaps or not n_moved or not (is_narrow or 2 * n_recurring >= self.offsets[1]):
            return False
        if self._is_numbered(0) and self.sample[0][0] == "0":
            raise self._unclear_header(0)
        starts = self.codes[self.offsets[:-1]]
        if len(starts) >= 10 and (np.bincount(self.codes)[starts] == 1).all():
            raise InputError(
                f"The first column of {self.file.name} seems to number the baskets. Pass ",
                {"layout": "baskets", "exclude": 0},
                " to leave it out, or ",
                {"layout": "baskets"},
                " if it holds items.",
            )
        return True

    def _baskets_have_header(self) -> bool:
        n_recurring, _ = self._recurrence()
        if self._is_numbered(0) and not n_recurring and len(self.lines) > 1:
            return True
        is_narrow = 1 < self.extents[0] < self.extents.max()
        if n_recurring or is_narrow or len(self.lines) == 1:
            return False
        raise self._unclear_header(0)

    def _is_header(self, top: int, layout: Layout, wanted: Sequence[Any]) -> bool:
        first, below = self.sample[top], self.sample[top + 1 :]
        filled = [(position, name) for position, name in enumerate(first) if name]
        if layout.layout in (None, "onehot") and self._holds_bits(top + 1):
            if first == ["0", "1"]:
                raise self._unclear_header(top)
            return not all(is_bit(name) for _, name in filled)
        columns = {at: {row[at] for row in below if at < len(row)} - {""} for at, _ in filled}
        is_data = 2 * sum(name in columns[at] or is_number(name) for at, name in filled) >= len(filled)
        if wanted and all(str(name).isdecimal() for name in wanted):
            heads_numbers = any(
                columns[at] and all(map(is_number, columns[at])) and not is_number(name)
                for at, name in filled
            )
            if is_data == heads_numbers or self._is_numbered(top):
                raise self._unclear_header(top)
            return heads_numbers
        names_flags = layout.layout == "onehot" and not all(
            is_number(name) or is_flag(name) for _, name in filled
        )
        if is_data and not names_flags and not wanted and layout.layout is not None:
            raise self._unclear_header(top)
        return True

    def _unclear_header(self, top: int) -> InputError:
        return InputError(
            f"Line {self.lines[top]:,} of {self.file.name} may be a header or data: {show(self.sample[top], 8)}. Pass ",
            {"header": True},
            " or ",
            {"header": False},
            ".",
        )

    def _baskets(self, first: int) -> Rows:
        offsets, codes = self.offsets[first:], self.codes[self.offsets[first] :]
        return Rows(offsets - offsets[0], codes, self.values, {"blank lines": self.n_blank})

    def _repeats_of(self, top: int) -> Any:
        header = self.codes[self.offsets[top] : self.offsets[top + 1]]
        alike = np.flatnonzero(
            (self.codes[self.offsets[:-1]] == header[0]) & (np.diff(self.offsets) == len(header))
        )
        alike = alike[alike > top]
        return alike[
            (take_rows(self.offsets, self.codes, alike)[1].reshape(-1, len(header)) == header).all(axis=1)
        ]

    def _table(self, top: int, has_header: bool, is_ragged: bool = False) -> Table:
        is_data = np.arange(len(self.lines)) >= top + has_header
        names: Sequence[Any] = range(self.extents[top:].max())
        repeats = []
        if has_header:
            header = self._row(top)
            too_wide = np.flatnonzero(is_data & (self.extents > len(header)))
            if len(too_wide) and not is_ragged:
                raise self._too_wide(top, too_wide[0])
            names = [
                name or f"column {at + 1}"
                for at, name in enumerate(header + [""] * (len(names) - len(header)))
            ]
            if not all(map(is_number, header)):
                repeats = self._repeats_of(top)
                is_data[repeats] = False
        kept = is_data[self.rows]
        positions = self.positions[kept]
        if has_header and not header[0] and self._is_index(self.codes[kept][positions == 0], is_data.sum()):
            names, positions = names[1:], positions - 1
        rows = (is_data.cumsum(dtype=np.int32) - 1)[self.rows[kept]]
        table = CellTable(names, self.lines[is_data], rows, positions, Column(self.values, self.codes[kept]))
        table.source, table.usual_decimal = self.file.name, self.usual_decimal
        table.dropped = {
            "lines above the header": top,
            "blank lines": self.n_blank,
            "repeated headers": len(repeats),
        }
        return table

    @staticmethod
    def _is_index(codes: Any, n_rows: int) -> bool:
        """pandas and R write row names in a first column that has no name."""
        return len(codes) == n_rows == len(np.unique(codes))

    def _too_wide(self, top: int, row: int) -> InputError:
        return InputError(
            f"Line {self.lines[row]:,} of {self.file.name} has {self.extents[row]} cells, but the header on line "
            f"{self.lines[top]:,} has {self.extents[top]}: {show(self._row(top), 8)}. Quote any cell that holds the "
            "separator. If each line is a basket, pass ",
            {"layout": "baskets", "header": False},
            "; if the header is elsewhere, give its line in ",
            {"header": ...},
            ".",
        )
