"""The quick way to a few named columns of a large, regular CSV file. Anything irregular is left to Grid."""

import re
from itertools import chain, islice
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
from basketry.input.names import clean_all, fold
from basketry.input.numbers import is_number
from basketry.input.table import Table

_CELLS = pa.dictionary(pa.int32(), pa.binary())
_BLOCK_BYTES = 1 << 20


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
    """Cuts up the bytes and decodes just the distinct cells: decoding it all costs as much again."""
    is_ascii_based = file.encoding is None and b"\0" not in file.view[:SAMPLE_BYTES].tobytes()
    data, encoding = (file.view, None) if is_ascii_based else (memoryview(file.utf8), "utf-8")
    start = file.part(data[:SAMPLE_BYTES].tobytes().rpartition(b"\n")[0], encoding)
    sep = separator(start)
    sample = sample_rows(start, sep)
    top = find_named_header(sample, wanted)
    if top is None or sep == " " or not sep.isascii() or start.utf8[:4].lower() == b"sep=":
        return None
    last_line = str(data[-SAMPLE_BYTES:], "ascii", "ignore").rstrip(f"\r\n {sep}").rpartition("\n")[2]
    may_have_units = sum(any(map(is_number, row)) for row in sample[top + 1 : top + 3]) == 1
    if is_total(last_line.replace('"', "").split(sep)) or may_have_units:
        return None
    names = clean_all(sample[top])
    chosen = [index for index, name in enumerate(names) if fold(name) in map(fold, wanted)]
    columns = _read_columns(data, sep, top + 1, len(names), chosen)
    if columns is None:
        return None
    cells = b"\n".join(chain([b"-"], *(column.values for column in columns)))
    texts = file.part(cells, encoding).text
    if re.search(r'\n +"', texts):  # pyarrow knows a quote only right after the separator
        return None
    labels = iter(clean_all(texts.split("\n")[1:]))
    columns = [column.relabel(islice(labels, len(column.values))) for column in columns]
    if all(names[index] in column.values for index, column in zip(chosen, columns, strict=True)):
        return None  # the header recurs
    table = LargeTable(names, dict(zip(chosen, columns, strict=True)), top)
    table.usual_decimal = usual_decimal(sep)
    return table


def _read_columns(
    data: memoryview, sep: str, n_above: int, width: int, chosen: list[int]
) -> list[Column] | None:
    keys = [str(index) for index in chosen]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                skip_rows=n_above, column_names=[*map(str, range(width))], block_size=_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(include_columns=keys, column_types=dict.fromkeys(keys, _CELLS)),
        )
    except pa.ArrowInvalid:
        return None
    if len(cells) != _count_lines(data) - n_above:  # a quoted cell spans lines
        return None
    columns = [arrow_column(cells[key]) for key in keys]
    return None if any(b"\r" in b"".join(column.values) for column in columns) else columns


def _count_lines(data: memoryview) -> int:
    """Several times faster than `bytes.count`."""
    array, step = np.frombuffer(data, np.uint8), 1 << 18
    n_ends = sum(np.count_nonzero(array[at : at + step] == ord("\n")) for at in range(0, len(array), step))
    return int(n_ends) + (data[-1] != ord("\n"))
