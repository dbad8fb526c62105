"""Reading a stored result. Native code trusts codes, offsets and counts, so all of them are checked here."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from basketry import measures
from basketry._native import core
from basketry.catalogue import Catalogue
from basketry.errors import InputError, ResultTooLarge
from basketry.ragged import Column, Nested, Ragged, code_type, frozen, offsets_of
from basketry.results import arrow
from basketry.results.itemsets import Itemsets
from basketry.results.origin import ITEM_PARAMETERS, Origin
from basketry.results.rules import Rules
from basketry.results.sequences import SequentialPatterns
from basketry.results.storage import FORMAT_VERSION, HEADER_KEY
from basketry.results.table import Table

_STORED_COLUMNS = {
    "Itemsets": ["items", "count"],
    "Rules": ["antecedent", "consequent", "count", "antecedent_count", "consequent_count"],
    "SequentialPatterns": ["sequence", "count"],
}
_WHOLE_PARAMETERS = ("min_count", "top_k", "min_size", "max_size", "max_consequent", "threads")
_REAL_PARAMETERS = ("min_support", "min_confidence", "min_lift")


def _expect(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def _is_whole(value: Any, least: int, most: float = np.inf) -> bool:
    return type(value) is int and least <= value <= most


def _is_sound(parameter: str, value: Any, n_items: int) -> bool:
    if parameter in ITEM_PARAMETERS:
        return all(_is_whole(code, 0, n_items - 1) for code in value)
    if parameter in _WHOLE_PARAMETERS:
        return _is_whole(value, 0)
    return parameter not in _REAL_PARAMETERS or type(value) in (int, float)


def _read_header(file: pq.ParquetFile, path: str) -> dict[str, Any]:
    text = (file.metadata.metadata or {}).get(HEADER_KEY)
    if text is None and {"count", "support"} <= set(file.schema_arrow.names):
        raise InputError(
            f"{path} is a plain table of results, as groups and data frames write, and lacks the counts that "
            "load() needs. To load a group later, write its own result: groups[key].write(path)."
        )
    if text is None:
        raise InputError(
            f"{path} is Parquet but not a stored result. load() reads what a result's write() saved; "
            "read() takes baskets."
        )
    header = json.loads(text)
    version = header["format_version"]
    _expect(_is_whole(version, 1), "its format version is not a whole number")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade basketry."
        )
    _expect(header["table"] in _STORED_COLUMNS, "it holds an unknown kind of table")
    return header


def _origin_of(header: Mapping[str, Any], memory_limit: int | None) -> Origin:
    catalogue, n, parameters = (
        Catalogue.from_state(header["catalogue"]),
        header["n_transactions"],
        header["parameters"],
    )
    _expect(len(catalogue.code_of) == len(catalogue) <= core.MAX_ITEMS, "a label is listed twice")
    _expect(
        _is_whole(n, 0, core.MAX_BASKETS) and _is_whole(header["min_count"], 0), "a total is out of range"
    )
    counts = header["item_counts"]
    _expect(
        len(counts) == len(catalogue) and all(_is_whole(c, 0, n) for c in counts), "an item's count is wrong"
    )
    for name, value in parameters.items():
        _expect(
            value is None or _is_sound(name, value, len(catalogue)), f"the parameter {name} is out of range"
        )
    # The threads that suited the machine that mined say nothing about this one.
    parameters.pop("threads", None)
    item_counts = frozen(np.array(counts, np.uint32))
    exact, stats = bool(header["exact"]), dict(header["stats"])
    return Origin(
        catalogue, item_counts, n, header["min_count"], parameters, exact, stats, None, memory_limit
    )


def _row_keys(lists: Ragged, n_items: int) -> NDArray[np.int64]:
    """A number for each item of each row, which ascend if the codes of every row do."""
    return np.repeat(np.arange(len(lists)) * n_items, lists.sizes()) + lists.codes


def _check_lists(column: Column, nested: bool, n_items: int) -> NDArray[np.int64]:
    if isinstance(column, np.ndarray) or isinstance(column, Nested) != nested:
        raise ValueError("a column of items has the wrong type")
    lists = column.elements if isinstance(column, Nested) else column
    for offsets in (column.offsets, lists.offsets):
        sizes = np.diff(offsets)
        _expect(
            ((sizes >= 1) & (sizes <= core.MAX_BASKET_SIZE)).all(), "a list of items is empty or too long"
        )
    keys = _row_keys(lists, n_items)
    _expect((keys[1:] > keys[:-1]).all(), "a list of items is out of order or has one twice")
    return keys


def _check_rows(table: str, columns: Mapping[str, Any], origin: Origin) -> None:
    n, n_items, count = origin.n_transactions, len(origin.catalogue), columns["count"]
    _expect(count.dtype.kind in "iu" and ((count >= 1) & (count <= n)).all(), "a count is out of range")
    names = [name for name in _STORED_COLUMNS[table] if not name.endswith("count")]
    keys = [_check_lists(columns[name], name == "sequence", n_items) for name in names]
    for name in names:
        items = columns[name].flattened()
        _expect(
            (np.repeat(count, items.sizes()) <= origin.item_counts[items.codes]).all(), "a count is too high"
        )
    if table == "Rules":
        left, right = keys
        _expect(
            (left.take(np.searchsorted(left, right), mode="clip") != right).all(), "an item is on both sides"
        )
        sides = columns["antecedent_count"], columns["consequent_count"]
        _expect(measures.possible(n, count, *sides), "the counts of a rule contradict each other")


def _concatenate(parts: list[Any]) -> Any:
    if isinstance(parts[0], Nested):
        sizes = np.concatenate([np.diff(part.offsets) for part in parts])
        return Nested(offsets_of(sizes), Ragged.concatenate([part.elements for part in parts]))
    return Ragged.concatenate(parts) if isinstance(parts[0], Ragged) else frozen(np.concatenate(parts))


def _read_columns(file: pq.ParquetFile, table: str, added: list[str], origin: Origin) -> dict[str, Any]:
    names, dictionary = [*_STORED_COLUMNS[table], *added], arrow.dictionary_of(origin)
    _expect(
        len(set(names)) == len(names) and set(names) <= set(file.schema_arrow.names), "a column is missing"
    )
    kind = code_type(len(dictionary))

    def encode(labels: pa.Array) -> NDArray[Any]:
        codes = pc.index_in(labels, dictionary.cast(labels.type)) if len(labels) else pa.nulls(0, pa.int32())
        _expect(not codes.null_count, "a row has an item that is not in the catalogue")
        return codes.to_numpy().astype(kind)

    def convert(name: str, array: pa.Array) -> Column:
        return array.to_numpy(zero_copy_only=False) if name in added else arrow.column_of(array, encode)

    groups = [file.metadata.row_group(index) for index in range(file.metadata.num_row_groups)]
    n_codes = sum(group.column(i).num_values for group in groups for i in range(2 if table == "Rules" else 1))
    origin.require_memory(
        2 * (8 * len(names) * file.metadata.num_rows + kind.itemsize * n_codes), "Loading this"
    )
    parts = []
    for batch in file.iter_batches(columns=names):
        batch.validate(full=True)
        _expect(not any(batch[name].null_count for name in _STORED_COLUMNS[table]), "a cell is empty")
        parts.append({name: convert(name, batch[name]) for name in names})
        _check_rows(table, parts[-1], origin)
    _expect(sum(len(part["count"]) for part in parts) == file.metadata.num_rows, "rows are missing")
    if not parts:
        parts.append({name: convert(name, pa.nulls(0, file.schema_arrow.field(name).type)) for name in names})
    return {name: _concatenate([part[name] for part in parts]) for name in names}


def _read(file: pq.ParquetFile, path: str, memory_limit: int | None) -> Table:
    header = _read_header(file, path)
    origin, table, added = _origin_of(header, memory_limit), header["table"], list(header["added_columns"])
    columns = _read_columns(file, table, added, origin)
    stored = [columns[name] for name in _STORED_COLUMNS[table]]
    if table == "SequentialPatterns":
        stored[:1] = stored[0].elements, stored[0].offsets
    build: Any = {"Itemsets": Itemsets, "Rules": Rules, "SequentialPatterns": SequentialPatterns}[table]
    result: Table = build(*stored, origin).with_columns(**{name: columns[name] for name in added})
    result = result._noted(**header["notes"])
    _expect(all(_is_whole(value, 0) for value in result._as_mined.values()), "a note is out of range")
    # Other notes and statistics of the wrong shape show up here, not at some later display.
    result.notes()
    return result


def read_result(path: str, memory_limit: int | None) -> Table:
    with open(path, "rb") as source:
        if source.read(4) != b"PAR1":
            raise InputError(
                f"{path} is not Parquet. load() reads a result that was written to a .parquet file."
            )
        try:
            return _read(pq.ParquetFile(source, page_checksum_verification=True), path, memory_limit)
        except (InputError, ResultTooLarge):
            raise
        except (
            pa.ArrowException,
            OSError,
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            RecursionError,
        ) as error:
            if isinstance(error, MemoryError):
                raise
            cause = (
                f"its header lacks {error}" if isinstance(error, KeyError) else str(error).strip().rstrip(".")
            )
            raise InputError(f"{path} is damaged or cut short: {cause}. Write the result again.") from error
