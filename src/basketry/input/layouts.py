"""From a table to rows of items, in whichever layout the options or the table make certain."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from basketry._native import arrays
from basketry.errors import InputError
from basketry.input.cells import split_cells
from basketry.input.column import Codes, Column
from basketry.input.names import several
from basketry.input.options import Layout
from basketry.input.rows import Rows, as_list, take_rows
from basketry.input.table import Table


def table_rows(table: Table, layout: Layout, by: Any = None, groups: Codes | None = None) -> Rows:
    """`by` names the columns that `groups` comes from, which give no items."""
    table.decimal = layout.decimal or table.decimal
    rows = _long_rows(table, layout, groups) if layout.layout == "long" else _wide_rows(table, layout, by)
    rows.dropped = {reason: count for reason, count in table.dropped.items() if count} | rows.dropped
    return rows


def _unclear(table: Table, lead: str | None = None) -> InputError:
    from basketry.input.advice import unclear_layout

    return unclear_layout(table, lead)


def _long_rows(table: Table, layout: Layout, groups: Codes | None) -> Rows:
    from basketry.input.long import long_rows

    if layout.basket is None or layout.item is None:
        raise _unclear(
            table, f"To read {table.source} as a long table, name both its basket and its item column."
        )
    return long_rows(table, layout, groups)


def _wide_rows(table: Table, layout: Layout, by: Any) -> Rows:
    from basketry.input.onehot import is_onehot, onehot_rows

    chosen: Sequence[int] = range(len(table.names))
    if layout.item is not None or layout.columns is not None:
        chosen = table.indices(layout.columns) if layout.item is None else [table.index(layout.item)]
    if excluded := {*table.indices(layout.exclude), *table.indices(by)}:
        chosen = [index for index in chosen if index not in excluded]
    kind = layout.layout or table.implied_layout
    if kind is None and len(chosen) == 1 and table.holds_lists(chosen[0]):
        kind = "baskets"
    if kind == "table":
        return _attribute_rows(table, chosen, layout.bins)
    if kind == "baskets":
        return _basket_rows(table, chosen, layout)
    if kind is None and not is_onehot(table, chosen):
        raise _unclear(table)
    return onehot_rows(table, chosen, check_keys=kind is not None and layout.columns is None)


def join_columns(columns: Sequence[Column], n_rows: int) -> Rows:
    """Each row's filled cells. Equal values in different columns are one item."""
    numbered = Column.from_objects(value for column in columns for value in as_list(column.values))
    all_rows, all_codes, first = [np.empty(0, np.int32)], [np.empty(0, np.int32)], 0
    for column in columns:
        rows, codes = column.filled()
        all_rows.append(rows)
        all_codes.append(numbered.codes[first:][codes])
        first += len(column.values)
    return Rows(*arrays.group(np.concatenate(all_rows), np.concatenate(all_codes), n_rows), numbered.values)


def _basket_rows(table: Table, chosen: Sequence[int], layout: Layout) -> Rows:
    if len(chosen) == 1 and table.holds_lists(chosen[0]):
        return table.lists(chosen[0])
    if layout.item_sep is not None and len(chosen) == 1:
        column = table.at(chosen[0])
        split = Rows.from_lists(split_cells(column.values, layout.item_sep))
        sources, codes = column.filled()
        dropped = {"missing baskets": len(table) - len(sources)}
        rows = Rows(*take_rows(split.offsets, split.codes, codes), split.values, dropped)
        rows.sources = sources
        return rows
    if layout.item_sep is not None:
        raise _unclear(table, f"Name the column of {table.source} whose cells are to be split into items.")
    if layout.item is not None:
        raise _unclear(
            table, f"Column {layout.item!r} holds no lists, so something must say what a basket is."
        )
    return join_columns([table.at(index) for index in chosen], len(table))


def _attribute_rows(table: Table, chosen: Sequence[int], bins: Any) -> Rows:
    from basketry.input import binning

    if not (bins is None or isinstance(bins, Mapping) or binning.is_count(bins)):
        raise InputError(
            {"bins": ...}, f" takes a count from 1 to {binning.MOST_BINS:,} or a mapping by column."
        )
    specs = {table.index(name): bins[name] for name in several(bins)} if isinstance(bins, Mapping) else {}
    count = bins if binning.is_count(bins) else binning.DEFAULT_BINS
    if len({table.names[index] for index in chosen}) < len(chosen):
        table.indices([table.names[index] for index in chosen])  # names the repeated one
    made = {
        table.names[index]: binning.column_items(table, index, specs.get(index, binning.DEFAULT), count)
        for index in chosen
    }
    rows = join_columns([column for column, _ in made.values()], len(table))
    rows.columns = {label: name for name, (column, _) in made.items() for label in column.values}
    rows.bins = {name: edges for name, (_, edges) in made.items() if edges}
    return rows
