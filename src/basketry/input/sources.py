"""Chooses the reader for a file or for data in memory, and hands its result to the layouts."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry.errors import InputError
from basketry.input import labels
from basketry.input.column import Column
from basketry.input.files import File
from basketry.input.frames import as_table, with_named_levels
from basketry.input.layouts import table_rows
from basketry.input.names import is_path, several
from basketry.input.options import Layout
from basketry.input.rows import Rows, as_list
from basketry.input.table import ObjectTable, Table

_FILE_OPTIONS = ("sep", "encoding", "header", "sheet", "format")


def split_options(data: Any, options: Mapping[str, Any]) -> tuple[Any, Layout]:
    """A File in place of a path, and the options that remain."""
    known = (*Layout._fields, *(_FILE_OPTIONS if is_path(data) else ()))
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in known:
            raise TypeError(f"{name!r} is not an option for this data; there are {', '.join(known)}")
    if is_path(data):
        data = File(data, **{name: given.pop(name) for name in _FILE_OPTIONS if name in given})
    return data, Layout(**given)


def read_table(data: Any, decimal: str | None = None, **file_options: Any) -> Table:
    """The columns of a frame or file."""
    data = File(data, **file_options) if is_path(data) else data
    table = open_data(data, Layout("table"), [])
    if isinstance(table, Rows):
        raise InputError(
            f"{getattr(data, 'name', 'The data')} holds baskets, where named columns are needed."
        )
    table.decimal = decimal
    return table


def open_data(data: Any, layout: Layout, wanted: list[Any], only_wanted: bool = False) -> Table | Rows:
    if isinstance(data, File):
        opened = _open_file(data, layout, wanted, only_wanted)
        if isinstance(opened, Table):
            opened.source, opened.from_file = data.name, True
        elif wanted or layout.layout not in (None, "baskets"):
            raise InputError(
                f"{data.name} has a basket on each line and no columns. Leave out the layout options."
            )
        return opened
    table = as_table(with_named_levels(data, wanted))
    if table is not None:
        return table
    if layout.layout in (None, "baskets") and not wanted:
        return Rows.from_lists(data)
    records = list(data)
    return ObjectTable.from_records(records) if records else ObjectTable(dict.fromkeys(wanted, ()))


def _open_file(file: File, layout: Layout, wanted: list[Any], only_wanted: bool) -> Table | Rows:
    if file.sheet is not None and file.format != "xlsx":
        raise InputError({"sheet": ...}, f" applies to spreadsheets, and {file.name} is not one.")
    if file.format == "fimi":
        from basketry.input.fimi import read_fimi

        return read_fimi(file)
    if file.format == "arff":
        from basketry.input.arff import ArffTable

        return ArffTable(file)
    if file.format in ("csv", "tsv"):
        from basketry.input.csv_files import read_csv

        return read_csv(file, layout, wanted, only_wanted)
    from basketry.input import typed_files
    from basketry.input.header import interpret

    if file.format == "parquet":
        return typed_files.read_parquet(file, wanted if only_wanted else [])
    return (
        typed_files.read_json(file)
        if file.format == "jsonl"
        else interpret(typed_files.read_sheet(file, wanted), layout, wanted)
    )


def _open(data: Any, layout: Layout, by: Any = None) -> tuple[Table | Rows, Layout]:
    layout = layout.settled()
    wanted = [*several(by), *layout.named_columns()]
    only_wanted = layout.item is not None and (layout.basket is not None or layout.item_sep is not None)
    opened = open_data(data, layout, wanted, only_wanted)
    if isinstance(opened, Table) and isinstance(opened.names, range):
        names = several(layout.columns)
        if len(names) == len(opened.names) and all(
            isinstance(name, str) and not name.isdecimal() for name in names
        ):
            opened.names, layout = names, layout._replace(columns=None)
    return opened, layout


def _tidy(rows: Rows, data: Any, layout: Layout) -> Rows:
    if isinstance(data, File):
        labels.clean_labels(rows)
    if layout.fold_case:
        labels.fold_case(rows)
    if isinstance(data, File):
        labels.warn_of_doubts(rows)
    return rows


def rows_of(data: Any, layout: Layout) -> Rows:
    opened, layout = _open(data, layout)
    return _tidy(table_rows(opened, layout) if isinstance(opened, Table) else opened, data, layout)


def grouped_rows(
    data: Any, by: Any, options: Mapping[str, Any]
) -> tuple[Rows, Iterator[tuple[Any, NDArray[Any]]]]:
    """All baskets, and each group's key and members. Rows with no key form a last group, None."""
    if not several(by):
        raise InputError({"by": ...}, " needs at least one column.")
    data, layout = split_options(data, options)
    table, layout = _open(data, layout, by)
    assert isinstance(table, Table)
    columns = [table.at(index) for index in table.indices(by)]
    groups = np.zeros(len(table), np.int32)
    for column in columns:
        distinct, groups = arrays.number_integers(groups.astype(np.int64) << 32 | column.codes + 1)
    rows = _tidy(table_rows(table, layout, by, groups), data, layout)
    sources = np.arange(len(rows)) if rows.sources is None else rows.sources
    offsets, members = arrays.group(groups[sources], np.arange(len(rows), dtype=np.int32), len(distinct))
    present = np.flatnonzero(np.diff(offsets))
    keys = list(
        zip(*(_cells_at(column, sources[members[offsets[present]]]) for column in columns), strict=True)
    )
    try:
        order = sorted(range(len(keys)), key=lambda at: [(part is None, part) for part in keys[at]])
    except TypeError:
        order = list(range(len(keys)))
    is_one = not isinstance(by, list | tuple)
    return rows, (
        (keys[at][0] if is_one else keys[at], members[offsets[present[at]] : offsets[present[at] + 1]])
        for at in order
    )


def _cells_at(column: Column, rows: NDArray[Any]) -> list[Any]:
    values = [*as_list(column.values), None]
    return [values[code] for code in column.codes[rows].tolist()]
