"""CSV and JSON Lines. Each label is spelled once, and the rows are put together natively."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from basketry._native.render import Field, LineWriter, Words
from basketry.ragged import Column, Nested, Ragged
from basketry.results import spelling

# A spreadsheet runs a cell that starts with one of these, even a quoted one.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _encode(texts: Iterable[str]) -> list[bytes]:
    return [text.encode(errors="backslashreplace") for text in texts]


class Csv:
    """`list_marks` open, close and part the lists of a cell, and `cell_marks` surround them all."""

    list_marks = (spelling.OPEN, spelling.CLOSE, spelling.THEN)
    comma = spelling.COMMA
    line_end = "\n"

    def __init__(self, separator: str) -> None:
        self.separator = separator

    def header(self, names: Iterable[str]) -> str:
        return self.separator.join(map(self.value, names)) + self.line_end

    def before(self, position: int, name: str) -> str:
        return self.separator if position else ""

    def cell_marks(self, nested: bool) -> tuple[str, str]:
        return '"', '"'

    def label(self, label: Any) -> str:
        return spelling.spell_label(label).replace('"', '""')

    def value(self, value: Any) -> str:
        text = "" if spelling.is_missing(value) else str(value)
        if text.startswith(_FORMULA_STARTS) and not isinstance(value, Number):
            text = "'" + text
        return spelling.quoted(text) if any(mark in text for mark in '",;\t\r\n') else text


class JsonLines:
    list_marks = ("[", "]", ",")
    comma = ","
    line_end = "}\n"

    def __init__(self) -> None:
        import json  # Here, as it would slow the start of every command that writes CSV.

        self._encode = json.JSONEncoder(ensure_ascii=False, default=str).encode

    def header(self, names: Iterable[str]) -> str:
        return ""

    def before(self, position: int, name: str) -> str:
        return f"{',' if position else '{'}{self.value(name)}:"

    def cell_marks(self, nested: bool) -> tuple[str, str]:
        return ("[", "]") if nested else ("", "")

    def label(self, label: Any) -> str:
        return self.value(label)

    def value(self, value: Any) -> str:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and not math.isfinite(value):
            return "null"
        return self._encode(value)


Style = Csv | JsonLines


def _plain_field(values: NDArray[Any], before: str, after: str, style: Style) -> Field:
    if values.dtype == np.float64 or (values.dtype.kind in "iu" and values.dtype != np.uint64):
        numbers = np.ascontiguousarray(values, np.float64 if values.dtype.kind == "f" else np.int64)
        return Field(numbers, _encode([before, after]))
    words = Words(_encode(map(style.value, spelling.python_values(values))))
    one_each = np.arange(len(values) + 1, dtype=np.int64), np.arange(len(values), dtype=np.uint32)
    return Field(one_each, _encode([before, after, "", "", ""]), words)


def _list_field(column: Ragged | Nested, before: str, after: str, style: Style, words: Words) -> Field:
    arrays = (column.offsets, column.codes)
    nested = (column.offsets, column.elements.offsets, column.codes) if isinstance(column, Nested) else None
    start, end = style.cell_marks(nested is not None)
    marks = _encode([before + start, end + after, *style.list_marks])
    return Field(nested or arrays, marks, words, len(style.comma))


def write(
    batches: Iterable[Mapping[str, Column]], labels: Sequence[Any], file: BinaryIO, style: Style
) -> None:
    words = Words(_encode(style.label(label) + style.comma for label in labels))
    writer = LineWriter(file.write, isinstance(style, JsonLines))
    for number, columns in enumerate(batches):
        if number == 0:
            file.write(*_encode([style.header(columns)]))
        fields = []
        for position, (name, column) in enumerate(columns.items()):
            before = style.before(position, name)
            after = style.line_end if position + 1 == len(columns) else ""
            if isinstance(column, np.ndarray):
                fields.append(_plain_field(column, before, after, style))
            else:
                fields.append(_list_field(column, before, after, style, words))
        writer.write_rows(fields)
