"""Reading a stored result. Native code trusts codes, offsets and counts, so all of them are checked here."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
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
from basketry.input.label_state import from_json
from basketry.progress import check_resources
from basketry.ragged import Column, Nested, Ragged, code_type, frozen, offsets_of
from basketry.results import arrow
from basketry.results.cells import values_of
from basketry.results.groups import Groups
from basketry.results.itemsets import Itemsets
from basketry.results.origin import ITEM_PARAMETERS, Origin, require_memory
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
            f"{path} is a plain table of results, as data frames write, and lacks the counts that load() "
            "needs. Save a result with its own write(path)."
        )
    if text is None:
        raise InputError(
            f"{path} is Parquet but not a stored result. load() reads what a result's write() saved; "
            "read() takes baskets."
        )
    # Page checksums do not cover the header, but the Arrow schema holds a second copy of it.
    _expect((file.schema_arrow.metadata or {}).get(HEADER_KEY, text) == text, "its header has changed")
    header = json.loads(text)
    version = header["format_version"]
    _expect(_is_whole(version, 1), "its format version is not a whole number")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade basketry."
        )
    table = header["group_table"] if header["table"] == "Groups" else header["table"]
    _expect(table in _STORED_COLUMNS, "it holds an unknown kind of table")
    return header


def _origin_of(header: Mapping[str, Any], catalogue: Catalogue, memory_limit: int | None) -> Origin:
    """`header` is that of the file or of one group."""
    n, parameters = header["n_transactions"], header["parameters"]
    _expect(
        _is_whole(n, 0, core.MAX_BASKETS) and _is_whole(header["min_count"], 0), "a total is out of range"
    )
    counts, codes = header["item_counts"], header.get("item_codes", range(len(catalogue)))
    _expect(
        len(counts) == len(codes)
        and all(_is_whole(count, 0, n) for count in counts)
        and all(_is_whole(code, 0, len(catalogue) - 1) for code in codes),
        "an item's count is wrong",
    )
    for name, value in parameters.items():
        _expect(
            value is None or _is_sound(name, value, len(catalogue)), f"the parameter {name} is out of range"
        )
    # The threads that suited the machine that mined say nothing about this one.
    parameters.pop("threads", None)
    item_counts = np.zeros(len(catalogue), np.uint32)
    item_counts[np.array(codes, np.intp)] = counts
    exact, stats = bool(header["exact"]), dict(header["stats"])
    return Origin(
        catalogue, frozen(item_counts), n, header["min_count"], parameters, exact, stats, None, memory_limit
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
        return values_of(array) if name in added else arrow.column_of(array, encode)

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


def _read(file: pq.ParquetFile, path: str, memory_limit: int | None) -> Any:
    header = _read_header(file, path)
    catalogue, added = Catalogue.from_state(header["catalogue"]), list(header["added_columns"])
    _expect(len(catalogue.code_of) == len(catalogue) <= core.MAX_ITEMS, "a label is listed twice")
    if header["table"] == "Groups":
        return _read_groups(file, header, catalogue, memory_limit)
    origin, table = _origin_of(header, catalogue, memory_limit), header["table"]
    return _result_of(table, _read_columns(file, table, added, origin), added, origin, header["notes"])


def _read_groups(
    file: pq.ParquetFile, header: Mapping[str, Any], catalogue: Catalogue, memory_limit: int | None
) -> Any:
    table, added, groups = header["group_table"], list(header["added_columns"]), header["groups"]
    sizes = [group["n_rows"] for group in groups]
    _expect(sizes and all(_is_whole(size, 0) for size in sizes), "the size of a group is wrong")
    _expect(sum(sizes) == file.metadata.num_rows, "rows are missing")
    require_memory(4 * len(groups) * len(catalogue), memory_limit, "Loading this", "Raise memory_limit.")
    origins = [_origin_of(group, catalogue, memory_limit) for group in groups]
    # Each group's rows are checked against its own counts below.
    most = max(origin.n_transactions for origin in origins)
    loosest = replace(origins[0], n_transactions=most, item_counts=np.full(len(catalogue), most))
    columns, results, by = _read_columns(file, table, added, loosest), {}, from_json(header["by"])
    for group, origin, bounds in zip(groups, origins, pairwise(offsets_of(sizes).tolist()), strict=True):
        key, rows = from_json(group["key"]), slice(*bounds)
        _expect(key not in results, "a group is listed twice")
        _expect(
            not isinstance(by, tuple) or (isinstance(key, tuple) and len(key) == len(by)), "a key is wrong"
        )
        own = {name: c[rows] if isinstance(c, np.ndarray) else c.take(rows) for name, c in columns.items()}
        _check_rows(table, own, origin)
        results[key] = _result_of(table, own, added, origin, group["notes"])
    return Groups(list(by) if isinstance(by, tuple) else by, results)


def _result_of(
    table: str, columns: Mapping[str, Any], added: list[str], origin: Origin, notes: Mapping[str, Any]
) -> Any:
    stored = [columns[name] for name in _STORED_COLUMNS[table]]
    if table == "SequentialPatterns":
        stored[:1] = stored[0].elements, stored[0].offsets
    build: Any = {"Itemsets": Itemsets, "Rules": Rules, "SequentialPatterns": SequentialPatterns}[table]
    result: Table = build(*stored, origin).with_columns(**{name: columns[name] for name in added})
    result = result._noted(**notes)
    _expect(all(_is_whole(value, 0) for value in result._as_mined.values()), "a note is out of range")
    # Other notes and statistics of the wrong shape show up here, not at some later display.
    result.notes()
    return result


def read_result(path: str, memory_limit: int | None) -> Any:
    memory_limit = check_resources(None, memory_limit, None)[1]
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
