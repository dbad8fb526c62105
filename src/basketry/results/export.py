"""Writing results, whole or batch by batch, to a path or a binary file."""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from basketry.atomic import atomic_write
from basketry.errors import InputError
from basketry.extras import require
from basketry.ragged import Column

if TYPE_CHECKING:
    import pyarrow as pa

    from basketry.results.table import Table

Target = str | os.PathLike[str] | BinaryIO

FORMATS = {
    "csv": "csv",
    "tsv": "tsv",
    "parquet": "parquet",
    "pq": "parquet",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "xlsx": "xlsx",
}


def format_of(target: Target, format: str | None = None) -> str:
    """The format named, or else a path's extension, or else CSV. Raises if it cannot be written."""
    if format is None:
        format = os.path.splitext(target)[1] if isinstance(target, str | os.PathLike) else "csv"
    found = FORMATS.get(format.lower().removeprefix("."))
    if found is None:
        problem = f"Cannot write the format {format!r}" if format else f"{str(target)!r} has no extension"
        raise InputError(f"{problem}. Use .csv, .tsv, .parquet, .jsonl or .xlsx.")
    if found == "xlsx":
        require("xlsxwriter", "excel")
    return found


def _opened(target: Target) -> AbstractContextManager[BinaryIO]:
    if isinstance(target, io.TextIOBase):
        raise InputError('write() takes a path or a binary file: open(path, "wb") or sys.stdout.buffer.')
    return atomic_write(target) if isinstance(target, str | os.PathLike) else nullcontext(target)


def check_exportable(labels: Sequence[Any]) -> None:
    """Raises unless the labels share a scalar type. Otherwise two could read alike, as 1 and "1" do."""
    if set(map(type, labels)) not in ({str}, {int}, set()):
        from basketry.results.arrow import from_labels

        from_labels(labels)


def _is_ascii(labels: Sequence[Any], own: Mapping[str, NDArray[Any]]) -> bool:
    cells = chain(labels, own, *(column for column in own.values() if column.dtype == object))
    return all(map(str.isascii, map(str, cells)))


def _write_text(
    batches: Iterable[Mapping[str, Column]],
    labels: Sequence[Any],
    own: Mapping[str, NDArray[Any]],
    target: Target,
    format: str,
) -> None:
    """`own` has the columns in which there may be users' text besides the labels."""
    with _opened(target) as file:
        if format == "xlsx":
            from basketry.results import sheets

            sheets.write(batches, labels, file)
            return
        from basketry.results import lines

        if format != "jsonl" and file is not target and not _is_ascii(labels, own):
            file.write(codecs.BOM_UTF8)  # Without it, Excel garbles the text.
        style = lines.JsonLines() if format == "jsonl" else lines.Csv("," if format == "csv" else "\t")
        lines.write(batches, labels, file, style)


def write(
    batches: Iterable[Table], target: Target, format: str | None = None, labels: str | None = None
) -> int:
    """Write the batches of one result, of which there is at least one, and return the number of rows.

    A path is replaced atomically. Memory stays bounded however many rows there are.
    """
    format = format_of(target, format)
    batches = iter(batches)
    first = next(batches, None)
    if first is None:
        raise ValueError("There are no batches to write; an empty result is one batch of no rows.")
    origin = first.origin.exported(labels)
    check_exportable(origin.catalogue.labels)
    n_rows = 0

    def pieces() -> Iterator[Mapping[str, Column]]:
        nonlocal n_rows
        for batch in chain([first], batches):
            if batch.columns != first.columns or not (
                batch.origin.catalogue is first.origin.catalogue
                or batch.origin.catalogue == first.origin.catalogue
            ):
                raise ValueError("Batches written together must have the same columns and items.")
            n_rows += len(batch)
            for piece in batch._pieces():
                yield piece._columns() | (dict(piece._counts) if format == "parquet" else {})

    if format == "parquet":
        from basketry.results import storage

        header = storage.header_of(type(first).__name__, origin, list(first._added), first._notes)
        with _opened(target) as file:
            storage.write(pieces(), header, origin, first._added, file)
    else:
        _write_text(pieces(), origin.catalogue.labels, first._added, target, format)
    return n_rows


def write_table(table: pa.Table, target: Target, format: str | None = None, header: str | None = None) -> int:
    """`write` for any Arrow table whose list columns hold labels. Only `header` makes it a stored result."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from basketry.results import storage
    from basketry.results.arrow import column_of, is_list
    from basketry.results.cells import values_of

    format = format_of(target, format)
    if format == "parquet":
        with _opened(target) as file:
            if header is None:
                pq.write_table(table, file)
            else:
                storage.write_table(table, header, file)
        return table.num_rows
    labels: list[Any] = []

    def encode(members: pa.Array) -> NDArray[np.uint32]:
        coded = members if pa.types.is_dictionary(members.type) else members.dictionary_encode("encode")
        codes = coded.indices.to_numpy().astype(np.uint32) + np.uint32(len(labels))
        labels.extend(coded.dictionary.to_pylist())
        return codes

    arrays = {name: table[name].combine_chunks() for name in table.column_names}
    own = {name: values_of(array) for name, array in arrays.items() if not is_list(array.type)}
    columns = {name: own[name] if name in own else column_of(arrays[name], encode) for name in arrays}
    _write_text([columns], labels, own, target, format)
    return table.num_rows
