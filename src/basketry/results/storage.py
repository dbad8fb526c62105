"""Writing a result as Parquet with a header in its metadata. docs/storage.md gives the format."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from basketry.errors import InputError
from basketry.input.label_state import to_json
from basketry.ragged import Column
from basketry.results import arrow
from basketry.results.origin import Origin
from basketry.results.table import Table

FORMAT_VERSION = 1
HEADER_KEY = b"basketry"
_PARQUET_OPTIONS: dict[str, Any] = {"compression": "zstd", "write_page_checksum": True}

# Streams come in small batches, and small row groups compress and read badly.
_ROW_GROUP_BYTES = 16 << 20


def _json_value(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def header_of(table: str, origin: Origin, added: list[str], notes: Mapping[str, Any]) -> str:
    return _as_json(_shared(table, origin, added) | _own(origin, notes) | {"item_counts": origin.item_counts})


def header_of_groups(by: Any, results: Mapping[Any, Table], labels: str | None) -> str:
    first = next(iter(results.values()))
    groups = []
    for key, result in results.items():
        origin = result.origin
        if origin.catalogue is not first.origin.catalogue and origin.catalogue != first.origin.catalogue:
            raise InputError("Groups that are stored together must come from the same data.")
        present = np.flatnonzero(origin.item_counts)
        counts = {"item_codes": present, "item_counts": origin.item_counts[present]}
        groups.append({"key": _key_state(key), "n_rows": len(result)} | _own(origin, result._notes) | counts)
    return _as_json(
        _shared("Groups", first.origin.exported(labels), list(first._added))
        | {
            "group_table": type(first).__name__,
            "by": _key_state(tuple(by) if isinstance(by, list) else by),
            "groups": groups,
        }
    )


def _key_state(key: Any) -> Any:
    if isinstance(key, tuple):
        return ["tuple", list(map(_key_state, key))]
    try:
        return to_json(key)
    except InputError:
        return str(key)


def _shared(table: str, origin: Origin, added: list[str]) -> dict[str, Any]:
    labels = origin.catalogue.labels
    if len({arrow.utf8(label) if type(label) is str else label for label in labels}) < len(labels):
        raise InputError(
            "Two labels have the same text, so the result could not be read back. Rename one of them."
        )
    return {
        "format_version": FORMAT_VERSION,
        "table": table,
        "catalogue": origin.catalogue.to_state(),
        "added_columns": added,
    }


def _own(origin: Origin, notes: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "n_transactions": origin.n_transactions,
        "min_count": origin.min_count,
        "exact": origin.exact,
        "parameters": dict(origin.parameters),
        "stats": dict(origin.stats),
        "notes": dict(notes),
    }


def _as_json(header: Mapping[str, Any]) -> str:
    return json.dumps(header, default=_json_value, separators=(",", ":"))


def write_table(table: pa.Table, header: str, file: BinaryIO) -> None:
    pq.write_table(table.replace_schema_metadata({HEADER_KEY: header}), file, **_PARQUET_OPTIONS)


def write(
    batches: Iterable[Mapping[str, Column]],
    header: str,
    origin: Origin,
    added: Mapping[str, NDArray[Any]],
    file: BinaryIO,
) -> None:
    """The `added` columns give their types, since one batch of them might hold only None."""
    dictionary = arrow.dictionary_of(origin)
    tables = (arrow.table_of(columns, dictionary, plain=True) for columns in batches)
    first = next(tables)
    group_bytes = min(_ROW_GROUP_BYTES, (origin.memory_limit or 2**62) // 4)
    types = {name: arrow.from_values(name, own).type for name, own in added.items() if own.dtype == object}
    fields = [field.with_type(types.get(field.name, field.type)) for field in first.schema]
    schema = pa.schema(fields, {HEADER_KEY: header})
    with pq.ParquetWriter(file, schema, **_PARQUET_OPTIONS) as writer:
        held: list[pa.Table] = []
        held_bytes = 0
        for table in chain([first], tables):
            if held_bytes >= group_bytes:
                writer.write_table(pa.concat_tables(held))
                held, held_bytes = [], 0
            held.append(table if table.schema == schema else table.cast(schema))
            held_bytes += table.nbytes
        writer.write_table(pa.concat_tables(held))
