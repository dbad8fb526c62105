"""The quick way to a few named columns of a large, regular CSV file. Anything irregular is left to Grid."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from basketry.input.arrow import arrow_column
from basketry.input.column import Column
from basketry.input.delimited import SAMPLE_BYTES, sample_rows, separator, usual_decimal
from basketry.input.files import File
from basketry.input.grid import is_total
from basketry.input.header import find_named_header
from basketry.input.names import clean, fold
from basketry.input.numbers import is_number
from basketry.input.table import Table

_TEXT = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES = 1 << 22


class LargeTable(Table):
    from_file = is_text = True

    def __init__(self, names: list[str], columns: dict[int, Column], top: int) -> None:
        is_blank = np.logical_and.reduce([column.codes < 0 for column in columns.values()])
        self.kept = np.flatnonzero(~is_blank)
        super().__init__(names, len(self.kept))
        self.top = top
        self.dropped = {"lines above the header": top, "blank lines": len(is_blank) - len(self)}
        for index, column in columns.items():
            self.loaded[index] = Column(column.values, column.codes[self.kept]) if is_blank.any() else column

    def place(self, row: int) -> str:
        return f"line {self.top + 2 + self.kept[row]:,} of {self.source}"


def read_large(file: File, wanted: list[Any]) -> Table | None:
    sep, data = separator(file), file.utf8
    sample = sample_rows(file, sep)
    top = find_named_header(sample, wanted)
    if top is None or sep == " " or not sep.isascii() or data[:4].lower() == b"sep=":
        return None
    last_line = data[-SAMPLE_BYTES:].decode(errors="ignore").rstrip(f"\r\n {sep}").rpartition("\n")[2]
    may_have_units = sum(any(map(is_number, row)) for row in sample[top + 1 : top + 3]) == 1
    has_spaced_quotes = re.search(re.escape(sep.encode()) + b' +"', data[:SAMPLE_BYTES])
    if is_total(last_line.replace('"', "").split(sep)) or may_have_units or has_spaced_quotes:
        return None
    names = [clean(name) for name in sample[top]]
    chosen = [str(index) for index, name in enumerate(names) if fold(name) in map(fold, wanted)]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                skip_rows=top + 1, column_names=[*map(str, range(len(names)))], block_size=_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, include_columns=chosen, column_types=dict.fromkeys(chosen, _TEXT)
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(cells) != _count_lines(data) - top - 1:  # a quoted cell spans lines
        return None
    columns = {int(key): arrow_column(cells[key]).cleaned() for key in chosen}
    if all(names[index] in column.values for index, column in columns.items()):  # the header recurs
        return None
    table = LargeTable(names, columns, top)
    table.usual_decimal = usual_decimal(sep)
    return table


def _count_lines(data: bytes) -> int:
    """Several times faster than `bytes.count`."""
    array, step = np.frombuffer(data, np.uint8), 1 << 18
    n_ends = sum(np.count_nonzero(array[at : at + step] == ord("\n")) for at in range(0, len(array), step))
    return int(n_ends) + (not data.endswith(b"\n"))
