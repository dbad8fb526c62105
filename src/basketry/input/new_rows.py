"""New baskets and table rows as codes of a catalogue that already exists."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.encode import look_up
from basketry.catalogue import Catalogue
from basketry.errors import InputError
from basketry.input.binning import binned
from basketry.input.column import Column, translate
from basketry.input.files import File
from basketry.input.frames import as_table
from basketry.input.layouts import join_columns
from basketry.input.names import fold, is_path, match_name, show
from basketry.input.numbers import read_numbers, require_numbers, show_number
from basketry.input.onehot import is_flag, presence
from basketry.input.options import Layout
from basketry.input.rows import Rows, as_list, without_missing
from basketry.input.sources import read_table, rows_of
from basketry.input.table import Table
from basketry.transactions import Transactions

Encoded = tuple[NDArray[np.int64], NDArray[np.uint32]]


def _known(catalogue: Catalogue, rows: Rows) -> Encoded:
    find = catalogue.find if catalogue.columns is None else catalogue.code_of.get
    return _recoded(rows, map(find, as_list(rows.values)))


def _recoded(rows: Rows, found: Iterable[int | None]) -> Encoded:
    new_codes = np.array([-1 if code is None else code for code in found], np.int32)
    offsets, codes = without_missing(rows.offsets, translate(rows.codes, new_codes))
    return offsets, codes.view(np.uint32)


def encode_new(catalogue: Catalogue, data: Any) -> Encoded:
    if isinstance(data, Transactions):
        for name, edges in data.catalogue.bins.items():
            if name in catalogue.column_codes and catalogue.bins.get(name) != edges:
                raise InputError(
                    f"Column {name!r} was binned with other edges than the mined data's. Pass the raw "
                    "rows, or read them with ",
                    {"bins": {name: list(catalogue.bins[name]) if name in catalogue.bins else None}},
                    ".",
                )
        return _recoded(Rows(*data.encoded.lists(), []), catalogue.find_all(data.catalogue))
    table = None if is_path(data) or isinstance(data, Mapping) else as_table(data)
    if table is None and not is_path(data) and not isinstance(data, Mapping):
        rest: Iterator[Any] = iter(data)
        first = list(islice(rest, 1))
        if not (first and isinstance(first[0], Mapping)):
            return look_up(chain(first, rest), catalogue.code_of, catalogue.find)
        data = [*first, *rest]
    data = data if table is None else table
    if catalogue.columns is not None and not (table and len(table.names) == 1 and table.holds_lists(0)):
        return encode_table_rows(catalogue, data)[:2]
    try:
        rows = rows_of(File(data) if is_path(data) else data, Layout())
    except InputError as error:
        if not error.options:
            raise
        where = "\nGive such options to Transactions or read, and pass what it returns."
        raise InputError(*error.parts, where) from None
    return _known(catalogue, rows)


def encode_table_rows(
    catalogue: Catalogue, data: Any
) -> tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.bool_]]:
    if isinstance(data, Mapping) and not any(_is_column(cells) for cells in data.values()):
        data = [data]
    table = read_table(data)
    given = np.zeros((len(table), len(catalogue.column_codes)), bool)
    columns = []
    position_of = {name: position for position, name in enumerate(catalogue.column_codes)}
    # Rows that spell a name differently arrive as several columns.
    for index, spelling in enumerate(table.names):
        if (name := match_name(spelling, position_of)) is None:
            continue
        is_filled, is_given = table.at(index).codes >= 0, given[:, position_of[name]]
        if (twice := is_filled & is_given).any():
            raise InputError(
                f"Column {name!r} is given twice in {table.place(int(twice.argmax()))}, "
                f"the second time as {spelling!r}. Keep one."
            )
        is_given |= is_filled
        columns.append(_items(catalogue, table, index, name))
    if table.names and not columns:
        raise InputError(
            f"None of the columns {show(table.names)} was in the mined table, "
            f"which has {show([*catalogue.column_codes])}."
        )
    return *_known(catalogue, join_columns(columns, len(table))), given


def _is_column(cells: Any) -> bool:
    return isinstance(cells, Iterable) and not isinstance(cells, str | bytes)


def _items(catalogue: Catalogue, table: Table, index: int, name: Any) -> Column:
    column = table.at(index)
    if name in catalogue.bins:
        return binned(name, column, require_numbers(table, index), catalogue.bins[name])
    labels = [catalogue.labels[code] for code in catalogue.column_codes[name]]
    values = as_list(column.values)
    if labels == [name]:
        is_flagged = all(not isinstance(value, str) or is_flag(value) for value in values)
        return (column.only(presence(table, index)) if is_flagged else column).map(lambda _: name)
    by_folded = {fold(label): label for label in labels}
    found = []
    for value, number in zip(values, read_numbers(table, index), strict=True):
        label = f"{name}={value}"
        as_number = None if number is None else by_folded.get(fold(f"{name}={show_number(number)}"))
        found.append(
            label if label in catalogue.code_of else by_folded.get(fold(f"{name}={fold(value)}"), as_number)
        )
    return column.relabel(found)
