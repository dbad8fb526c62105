"""Columns as Arrow arrays that share their memory.

`pyarrow.array` imports pandas where it is installed, so common types are built from buffers instead.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry._native.arrow import NUMBER_FORMATS, Batch
from basketry.errors import InputError
from basketry.ragged import Column, Nested, Ragged, frozen, offsets_of, shortened

if TYPE_CHECKING:
    from basketry.results.origin import Origin

_NUMBER_TYPES = {dtype: pa.from_numpy_dtype(dtype) for dtype in NUMBER_FORMATS}
_DICTIONARIES: WeakKeyDictionary[Origin, pa.Array] = WeakKeyDictionary()


def from_numpy(values: NDArray[Any]) -> pa.Array:
    """For integers and floats."""
    return pa.Array.from_buffers(
        _NUMBER_TYPES[values.dtype], len(values), [None, pa.py_buffer(frozen(values))], 0
    )


def utf8(text: str) -> bytes:
    """Arrow has no lone surrogates, so those are escaped."""
    return text.encode(errors="backslashreplace")


def _from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = list(map(utf8, texts))
    offsets = shortened(offsets_of(list(map(len, encoded))))
    kind = pa.string() if offsets.dtype == np.int32 else pa.large_string()
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(kind, len(texts), buffers, 0)


def from_labels(labels: Sequence[Any]) -> pa.Array:
    types = set(map(type, labels))
    if types <= {str}:
        return _from_texts(labels)
    try:
        if types == {int}:
            return from_numpy(
                np.fromiter(labels, np.int64 if max(labels) < 2**63 else np.uint64, len(labels))
            )
        array = pa.array(labels)
        if not pa.types.is_nested(array.type) and array.to_pylist() == list(labels):
            return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    names = ", ".join(sorted(kind.__name__ for kind in types))
    raise InputError(
        f'The labels ({names}) share no Arrow scalar type. Pass labels="str" to export them as text.'
    )


def dictionary_of(origin: Origin, labels: str | None = None) -> pa.Array:
    """Every label, by code."""
    origin = origin.exported(labels)
    if origin.catalogue.integers is not None:
        return from_numpy(origin.catalogue.integers)
    if origin not in _DICTIONARIES:
        _DICTIONARIES[origin] = from_labels(origin.catalogue.labels)
    return _DICTIONARIES[origin]


def _lists(column: Ragged | Nested, labels: pa.Array | None) -> tuple[Any, Any]:
    if isinstance(column, Nested):
        return shortened(column.offsets), _lists(column.elements, labels)
    return column.short_offsets(), column.codes if labels is None else labels.take(from_numpy(column.codes))


def from_values(name: str, values: NDArray[Any]) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(
            f"The values of the column {name!r} share no Arrow type ({error}). Add it again as text."
        ) from None


def table_of(columns: Mapping[str, Column], dictionary: Any, plain: bool = False) -> pa.Table:
    """`plain` copies each label into place. Otherwise codes index `dictionary`, an Arrow or NumPy array."""
    shared: dict[str, Any] = {}
    converted: list[tuple[int, str, pa.Array]] = []
    for name, column in columns.items():
        if not isinstance(column, np.ndarray):
            shared[name] = _lists(column, dictionary if plain else None)
        elif column.dtype in NUMBER_FORMATS:
            shared[name] = frozen(column)
        else:
            converted.append((len(shared) + len(converted), name, from_values(name, column)))
    table = pa.Table.from_batches([pa.record_batch(Batch(shared, None if plain else dictionary))])
    for position, name, values in converted:
        table = table.add_column(position, name, values)
    return table


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def column_of(array: pa.Array, encode: Callable[[pa.Array], NDArray[Any]]) -> Column:
    """The reverse of `table_of` for one column. `encode` turns the labels of a list column into codes."""
    if not is_list(array.type):
        return array.to_numpy(zero_copy_only=False)
    offsets = array.offsets.to_numpy().astype(np.int64)
    members = array.values[offsets[0] : offsets[-1]]
    offsets -= offsets[0]
    if not is_list(members.type):
        return Ragged(offsets, encode(members))
    elements = column_of(members, encode)
    if not isinstance(elements, Ragged):
        raise ValueError("lists are nested more than two deep")
    return Nested(offsets, elements)
