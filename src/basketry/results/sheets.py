"""Excel workbooks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np

from basketry.errors import InputError
from basketry.extras import require
from basketry.ragged import Column
from basketry.results import spelling

MAX_ROWS = 2**20 - 1
MAX_COLUMNS = 2**14
MAX_CHARACTERS = 2**15 - 1
# Excel keeps 15 digits of a number.
_MAX_INTEGER = 10**15

_REMEDY = "Write CSV or Parquet instead"


def _put(sheet: Any, row: int, position: int, value: Any) -> None:
    """Only typed calls, since the general one turns text into formulas and links."""
    if spelling.is_missing(value):
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, position, value)
    elif (
        math.isfinite(value)
        if isinstance(value, float)
        else isinstance(value, int) and abs(value) < _MAX_INTEGER
    ):
        sheet.write_number(row, position, value)
    elif len(text := str(value).encode(errors="backslashreplace").decode()) > MAX_CHARACTERS:
        raise InputError(
            f"A cell holds {MAX_CHARACTERS:,} characters and row {row} needs {len(text):,}. {_REMEDY}."
        )
    elif text.startswith("<r>"):
        # XlsxWriter would take the whole for markup of its own.
        sheet.write_rich_string(row, position, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, position, text)


def write(batches: Iterable[Mapping[str, Column]], labels: Sequence[Any], file: BinaryIO) -> None:
    xlsxwriter = require("xlsxwriter", "excel")
    # Holding the rows costs little, and finds out before the slow part whether they fit.
    held, n_rows = [], 0
    for columns in batches:
        held.append(columns)
        n_rows += len(next(iter(columns.values())))
        if n_rows > MAX_ROWS or len(columns) > MAX_COLUMNS:
            raise InputError(
                f"A sheet holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns and this result has more. "
                f"{_REMEDY}, or keep fewer rows."
            )
    with TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, n_rows, len(held[0]) - 1)
        try:
            for position, (name, column) in enumerate(held[0].items()):
                sheet.set_column(position, position, 14 if isinstance(column, np.ndarray) else 44)
                _put(sheet, 0, position, name)
            rows = (row for columns in held for row in zip(*_cells(columns, labels), strict=True))
            for number, row in enumerate(rows, 1):
                for position, value in enumerate(row):
                    _put(sheet, number, position, value)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()


def _cells(columns: Mapping[str, Column], labels: Sequence[Any]) -> list[list[Any]]:
    return [
        spelling.python_values(column)
        if isinstance(column, np.ndarray)
        else spelling.spell_rows(column, labels)
        for column in columns.values()
    ]
