"""Delimited text: finding the separator and splitting lines into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from basketry.errors import InputError
from basketry.input.files import File
from basketry.input.grid import Grid

SAMPLE_BYTES = 1 << 16

_SEPARATORS = "\t;|,"  # a comma is the likeliest to occur within a cell, so it loses ties
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[\r\n]', re.IGNORECASE)  # as Excel writes it
_USUALLY = 0.8


def _reader(data: bytes, sep: str, strict: bool = False) -> Any:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore")
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def sample_rows(file: File, sep: str) -> list[list[str]]:
    rows = list(_reader(file.utf8[:SAMPLE_BYTES], sep))
    return rows[:-1] if len(file.utf8) > SAMPLE_BYTES and len(rows) > 1 else rows


def usual_decimal(sep: str) -> str | None:
    """Semicolons go with either decimal mark."""
    return None if sep == ";" else "."


def separator(file: File) -> str:
    if file.sep is not None:
        return file.sep
    if declared := _SEPARATOR_LINE.match(file.utf8):
        return declared[1].decode()
    start = file.utf8[:SAMPLE_BYTES]
    present = [sep for sep in _SEPARATORS if sep.encode() in start]
    if file.format == "tsv" and "\t" in present:
        return "\t"
    if len(present) < 2:
        return (present or [sep for sep in reversed(_SEPARATORS) if sep.encode() in file.utf8] or [","])[0]
    return max(present, key=lambda sep: _fit(sample_rows(file, sep)))


def _fit(sample: list[list[str]]) -> tuple[float, ...]:
    """Cut at the right mark, quotes pair up and lines are equally wide, or else the same pieces recur."""
    rows = [row for row in sample if any(map(str.strip, row))]
    cells = [cell.strip() for row in rows for cell in row]
    if len(cells) == len(rows):
        return (-1,)
    width, n_alike = Counter(map(len, rows)).most_common(1)[0]
    if width > 1 and n_alike >= _USUALLY * len(rows):
        return 1, n_alike / len(rows), -sum('"' in cell for cell in cells)
    return 0, -len(set(cells)) / len(cells)


def read_grid(file: File) -> Grid:
    sep, lines = separator(file), []

    def rows(strict: bool) -> Iterator[list[str]]:
        reader = _reader(file.utf8, sep, strict)
        if _SEPARATOR_LINE.match(file.utf8):
            next(reader)
        line = reader.line_num + 1
        try:
            for row in reader:
                lines.append(line)
                line = reader.line_num + 1
                yield row
        except csv.Error as error:
            raise InputError(
                f"Line {line:,} of {file.name} cannot be split into cells ({error}). Look there for a quote "
                "that is never closed."
            ) from None

    grid = Grid(file, rows(strict=False), lines)
    if grid.has_line_breaks:
        # A stray quote swallows the lines after it, which only the strict reader notices.
        for _ in rows(strict=True):
            pass
    grid.usual_decimal = usual_decimal(sep)
    return grid
