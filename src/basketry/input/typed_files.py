"""Files that a library parses: Parquet, JSON Lines and spreadsheets."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from basketry._native.encode import flatten
from basketry.errors import InputError
from basketry.extras import require
from basketry.input.column import Column
from basketry.input.files import File
from basketry.input.grid import SAMPLE_ROWS, Grid
from basketry.input.header import find_named_header
from basketry.input.names import fold, match_name, show
from basketry.input.rows import Rows
from basketry.input.table import ObjectTable, Table

_ROWS_PER_CALL = 1 << 18  # Ctrl-C is noticed between calls


def read_parquet(file: File, wanted: list[Any]) -> Table:
    """All columns, or only the wanted ones if they are all there."""
    import pyarrow as pa
    import pyarrow.parquet

    from basketry.input.arrow import ArrowTable

    try:
        stored = pyarrow.parquet.ParquetFile(pa.BufferReader(file.data))
        names = [name for name in stored.schema_arrow.names if not name.startswith("__index_level_")]
        if wanted and {*map(fold, wanted)} <= {*map(fold, names)}:
            names = [name for name in names if fold(name) in map(fold, wanted)]
        schema = pa.schema([field for field in stored.schema_arrow if field.name in names])
        cells = pa.Table.from_batches(list(stored.iter_batches(_ROWS_PER_CALL, columns=names)), schema)
        cells.validate(full=True)
        return ArrowTable.from_data(cells)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{file.name} cannot be read as Parquet: {error}") from None


def _json_values(file: File) -> Iterator[Any]:
    text, decoder = file.text, json.JSONDecoder()
    skip_space = json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    at = skip_space(text).end()
    while at < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", None) or text.count("\n", 0, at) + 1
            raise InputError(
                f"Line {line:,} of {file.name} is not JSON: {getattr(error, 'msg', error)}."
            ) from None
        yield value
        at = skip_space(text, at).end()


def read_json(file: File) -> Table | Rows:
    """Each value is a basket or a record. One array of them all is read alike."""
    values = list(_json_values(file))
    if (
        len(values) == 1
        and isinstance(values[0], list)
        and values[0]
        and isinstance(values[0][0], list | dict)
    ):
        values = values[0]
    if any(isinstance(value, dict) for value in values):
        return ObjectTable.from_records(values)
    return Rows.from_lists(values)


def read_sheet(file: File, wanted: list[Any]) -> Grid:
    fastexcel = require("fastexcel", "excel")
    try:
        book = fastexcel.read_excel(file.data)
        rows = _rows(book, _choose_sheet(file, book, wanted))
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{file.name} cannot be read as a spreadsheet: {str(error).splitlines()[0]}"
        ) from None
    offsets, codes, texts, _ = flatten(rows, numbered=True)
    return Grid(file, offsets, Column(texts, codes), np.arange(1, len(rows) + 1))


def _rows(book: Any, name: str, n_rows: int | None = None) -> list[Any]:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=n_rows, dtypes="string")
    return list(zip(*(column.to_pylist() for column in sheet.to_arrow().columns), strict=True))


def _choose_sheet(file: File, book: Any, wanted: list[Any]) -> str:
    names = book.sheet_names
    if file.sheet is None:
        starts = {name: _rows(book, name, SAMPLE_ROWS) for name in names} if len(names) > 1 else {}
        filled = [name for name, rows in starts.items() if find_named_header(rows, wanted) is not None]
        filled = filled or [name for name, rows in starts.items() if rows]
        if len(filled) > 1:
            raise InputError(
                f"{file.name} has the sheets {show(filled)}. Choose one, as in ", {"sheet": filled[0]}, "."
            )
        return (filled or names or [""])[0]
    found = None if isinstance(file.sheet, int) else match_name(file.sheet, names)
    if found is None and str(file.sheet).isdecimal() and int(file.sheet) < len(names):
        found = names[int(file.sheet)]
    if found is None:
        raise InputError(f"{file.name} has no sheet {file.sheet!r}. Its sheets are {show(names)}.")
    return found
