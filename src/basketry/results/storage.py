"""Writing a result as Parquet with a header in its metadata. docs/storage.md gives the format."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from basketry.errors import InputError
from basketry.ragged import Column
from basketry.results import arrow
from basketry.results.origin import Origin

FORMAT_VERSION = 1
HEADER_KEY = b"basketry"

# Streams come in small batches, and small row groups compress and read badly.
_ROW_GROUP_BYTES = 16 << 20


def _json_value(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def header_of(table: str, origin: Origin, added: list[str], notes: Mapping[str, Any]) -> str:
    if len(origin.catalogue.code_of) < len(origin.catalogue):
        raise InputError(
            "Two labels have the same text, so the result could not be read back. Rename one of them."
        )
    header = {
        "format_version": FORMAT_VERSION,
        "table": table,
        "n_transactions": origin.n_transactions,
        "min_count": origin.min_count,
        "exact": origin.exact,
        "parameters": dict(origin.parameters),
        "stats": dict(origin.stats),
        "catalogue": origin.catalogue.to_state(),
        "item_counts": origin.item_counts,
        "added_columns": added,
        "notes": dict(notes),
    }
    return json.dumps(header, default=_json_value, separators=(",", ":"))


def write(batches: Iterable[Mapping[str, Column]], header: str, origin: Origin, file: BinaryIO) -> None:
    dictionary = arrow.dictionary_of(origin)
    tables = (arrow.table_of(columns, dictionary, plain=True) for columns in batches)
    first = next(tables)
    group_bytes = min(_ROW_GROUP_BYTES, (origin.memory_limit or 2**62) // 4)
    schema = first.schema.with_metadata({HEADER_KEY: header})
    with pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer:
        held: list[pa.Table] = []
        held_bytes = 0
        for table in chain([first], tables):
            if held_bytes >= group_bytes:
                writer.write_table(pa.concat_tables(held))
                held, held_bytes = [], 0
            held.append(table)
            held_bytes += table.nbytes
        writer.write_table(pa.concat_tables(held))
