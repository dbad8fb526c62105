"""Arrow tables and whatever exports one: Polars, DuckDB, Parquet."""

from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry.errors import InputError
from basketry.input.column import Column
from basketry.input.rows import Rows, code_integers, without_missing
from basketry.input.table import Table

# Arrow cannot be interrupted within a call, so it gets this many cells at a time.
_CELLS_PER_CALL = 1 << 19


def _pieces(cells: Any) -> list[Any]:
    return [cells.slice(start, _CELLS_PER_CALL) for start in range(0, len(cells), _CELLS_PER_CALL)]


def _joined(parts: list[NDArray[Any]], dtype: Any) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.empty(0, dtype)])


def _bits(buffer: Any, cells: Any) -> NDArray[np.bool_]:
    first, skipped = divmod(cells.offset, 8)
    packed = np.frombuffer(buffer, np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(cells), bitorder="little")[skipped:].view(bool)


def _numbers(cells: Any, null: Any = np.nan) -> NDArray[Any]:
    """From an array of numbers or booleans. Arrow's own `to_numpy` imports pandas, which takes 0.3 s."""
    validity, data = cells.buffers()
    if pa.types.is_boolean(cells.type):
        return _bits(data or b"", cells)
    kind = "f" if pa.types.is_floating(cells.type) else "i" if pa.types.is_signed_integer(cells.type) else "u"
    width = cells.type.bit_width // 8
    if not len(cells):
        return np.empty(0, f"{kind}{width}")
    numbers = np.frombuffer(data, f"{kind}{width}", len(cells), cells.offset * width)
    return np.where(_bits(validity, cells), numbers, null) if cells.null_count else numbers


def _positions(indices: Any) -> NDArray[np.int32]:
    return _numbers(indices, np.int32(-1)).astype(np.int32, copy=False)


def _merged(dictionaries: list[Any]) -> Column:
    cells = pa.chunked_array(dictionaries)
    if pa.types.is_floating(cells.type) or (pa.types.is_integer(cells.type) and not cells.null_count):
        return Column.from_array(np.concatenate([_numbers(part) for part in dictionaries]))
    if pa.types.is_timestamp(cells.type) and cells.type.unit == "ns":
        try:
            cells = cells.cast(pa.timestamp("us", cells.type.tz))
        except pa.ArrowInvalid:  # a datetime would merge times that differ
            cells = cells.cast(pa.string())
    return Column.from_objects(chain.from_iterable(piece.to_pylist() for piece in _pieces(cells)))


def arrow_column(cells: Any) -> Column:
    """From a chunked array."""
    if pa.types.is_nested(cells.type):
        raise TypeError("nested values")
    if isinstance(cells.type, pa.BaseExtensionType):
        return Column.from_objects(cells.to_pylist())
    is_plain = pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)
    if pa.types.is_floating(cells.type) or (is_plain and not cells.null_count):
        return Column.from_array(_joined([_numbers(chunk) for chunk in cells.chunks], np.int64))
    if not pa.types.is_dictionary(cells.type):
        chunks = [chunk for piece in _pieces(cells) for chunk in piece.dictionary_encode().chunks]
    else:
        chunks = cells.chunks
    if not chunks:
        return Column([], np.empty(0, np.int32))
    dictionaries, starts, start = [chunks[0].dictionary], [], 0
    for chunk in chunks:
        if chunk.dictionary.buffers() != dictionaries[-1].buffers() or len(chunk.dictionary) != len(
            dictionaries[-1]
        ):
            start += len(dictionaries[-1])
            dictionaries.append(chunk.dictionary)
        starts.append(start)
    merged = _merged(dictionaries)
    new_codes = np.append(merged.codes, np.int32(-1))
    parts = []
    for chunk, start in zip(chunks, starts, strict=True):
        positions = _positions(chunk.indices)
        parts.append(new_codes[np.where(positions < 0, -1, positions + start) if start else positions])
    return Column(merged.values, _joined(parts, np.int32)).compact()


def is_list_type(kind: Any) -> bool:
    return pa.types.is_nested(kind) and hasattr(kind, "value_type") and not pa.types.is_map(kind)


def arrow_lists(cells: Any) -> Rows:
    """From a chunked array of lists."""
    sizes = _joined([_positions(chunk.value_lengths()) for chunk in cells.chunks], np.int32)
    sources = np.flatnonzero(sizes >= 0) if cells.null_count else None
    offsets = np.zeros(len(cells) - cells.null_count + 1, np.int64)
    np.cumsum(sizes if sources is None else sizes[sources], out=offsets[1:])
    items = pa.chunked_array([chunk.flatten() for chunk in cells.chunks], cells.type.value_type)
    dropped = {"missing baskets": cells.null_count}
    if pa.types.is_integer(items.type) and not items.null_count:
        values, codes = code_integers(*(_numbers(chunk) for chunk in items.chunks))
        rows = Rows(offsets, codes, values, dropped)
    else:
        column = arrow_column(items)
        rows = Rows(*without_missing(offsets, column.codes), column.values, dropped)
    rows.sources = sources
    return rows


class ArrowTable(Table):
    def __init__(self, names: list[Any], columns: Any, n_rows: int) -> None:
        """`columns[index]` is a chunked array."""
        super().__init__(names, n_rows)
        self.columns = columns

    @classmethod
    def from_data(cls, data: Any) -> "ArrowTable":
        if not isinstance(data, pa.Table):
            cells = pa.chunked_array(data if hasattr(data, "__arrow_c_stream__") else [pa.array(data)])
            if not pa.types.is_struct(cells.type):
                return cls([getattr(data, "name", None) or 0], [cells], len(cells))
            return cls([field.name for field in cells.type], cells.flatten(), len(cells))
        return cls(data.column_names, data.columns, len(data))

    def load(self, index: int) -> Column:
        return arrow_column(self.columns[index])

    def holds_lists(self, index: int) -> bool:
        return is_list_type(self.columns[index].type)

    def lists(self, index: int) -> Rows:
        if pa.types.is_nested(self.columns[index].type.value_type):
            raise InputError(
                f"The lists in column {self.names[index]!r} hold nested values, which cannot be items."
            )
        return arrow_lists(self.columns[index])
