"""Delimited text: finding the separator and splitting lines into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from basketry.errors import InputError
from basketry.input.files import File
from basketry.input.grid import Grid, find_named_header
from basketry.input.names import clean, fold
from basketry.input.table import Table

_SEPARATORS = "\t;|,"  # a comma is the likeliest to occur within a cell, so it loses ties
_SAMPLE_BYTES = 1 << 16
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # as Excel writes it
_ARROW_FROM_BYTES = 1 << 20  # below this, importing pyarrow takes longer than it saves


def _reader(text: str, sep: str, strict: bool = False) -> Any:
    text = _SEPARATOR_LINE.sub("\n", text, 1) if _SEPARATOR_LINE.match(text) else text
    return csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True, strict=strict)


def _sample(file: File, sep: str) -> list[list[str]]:
    rows = list(_reader(file.head(_SAMPLE_BYTES), sep))
    return rows[:-1] if len(file.utf8) > _SAMPLE_BYTES and len(rows) > 1 else rows


def _separator(file: File) -> str:
    start = file.head(_SAMPLE_BYTES)
    if file.sep is not None or (declared := _SEPARATOR_LINE.match(start)):
        return file.sep or declared[1]  # type: ignore[index]
    if file.format == "tsv" and "\t" in start:
        return "\t"
    scores = {}
    for sep in filter(start.__contains__, _SEPARATORS):
        rows = [row for row in _sample(file, sep) if any(map(str.strip, row))]
        cells = [cell.strip() for row in rows for cell in row]
        if len(cells) > len(rows):
            width, n_alike = Counter(map(len, rows)).most_common(1)[0]
            # Cut at the right mark, lines are equally wide, or else the same pieces keep coming back.
            evenness = n_alike / len(rows) if width > 1 else 0
            whole = not any(cell.endswith('"') for cell in cells)
            scores[sep] = (
                evenness if evenness >= 0.8 else 0,
                whole,
                0 if evenness >= 0.8 else -len(set(cells)) / len(cells),
            )
    return max(scores, key=scores.__getitem__, default="\t" if file.format == "tsv" else ",")


def read_grid(file: File) -> Grid:
    sep, lines = _separator(file), []

    def rows(strict: bool) -> Iterator[list[str]]:
        reader, line = _reader(file.text, sep, strict), 1
        try:
            for row in reader:
                lines.append(line)
                line = reader.line_num + 1
                yield row
        except csv.Error as error:
            raise InputError(
                f"Line {line:,} of {file.name} cannot be split into cells ({error}). Look there for a quote that is "
                "never closed."
            ) from None

    grid = Grid(file, rows(strict=False), lines)
    if grid.has_line_breaks:
        # A stray quote swallows the lines after it, which only the strict reader notices.
        for _ in rows(strict=True):
            pass
    grid.usual_decimal = None if sep == ";" else "."
    return grid


def read_large(file: File, wanted: list[Any]) -> Table | None:
    """Only the wanted columns, with pyarrow. None means that the file is small or irregular, and needs a Grid."""
    if len(file.utf8) < _ARROW_FROM_BYTES or file.header not in (None, True):
        return None
    import pyarrow as pa
    import pyarrow.csv

    from basketry.input.arrow import ArrowTable

    sep = _separator(file)
    sample = _sample(file, sep)
    top = find_named_header(sample, wanted)
    if (
        top is None
        or sep == " "
        or not sep.isascii()
        or re.search(f'(?m)(^|{re.escape(sep)}) +"', file.head(_SAMPLE_BYTES))
    ):
        return None
    names = [clean(name) for name in sample[top]]
    chosen = [index for index, name in enumerate(names) if fold(name) in map(fold, wanted)]
    keys = [str(index) for index in chosen]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(file.utf8),
            pyarrow.csv.ReadOptions(skip_rows=top + 1, column_names=[*map(str, range(len(names)))]),
            pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                include_columns=keys,
                column_types=dict.fromkeys(keys, pa.dictionary(pa.int32(), pa.string())),
            ),
        )
    except pa.ArrowInvalid:
        return None
    n_lines = _count_lines(file.utf8)
    if len(cells) != n_lines - top - 1:
        return None

    class LargeTable(ArrowTable):
        source, from_file, is_text, usual_decimal = file.name, True, True, None if sep == ";" else "."

        def place(self, row: int) -> str:
            return f"line {top + row + 2:,} of {self.source}"

    table = LargeTable(names, dict(zip(chosen, cells.columns, strict=True)), len(cells))
    columns = [table.at(index) for index in chosen]
    has_blank_lines = np.logical_and.reduce([column.codes < 0 for column in columns]).any()
    repeats_header = all(names[index] in column.values for index, column in zip(chosen, columns, strict=True))
    return None if has_blank_lines or repeats_header else table


def _count_lines(data: bytes) -> int:
    array = np.frombuffer(data, np.uint8)
    steps = range(0, len(array), 1 << 18)
    return sum(int(np.count_nonzero(array[at : at + steps.step] == 10)) for at in steps) + (data[-1] != 10)
