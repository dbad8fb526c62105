"""The long layout: one row per item, with a key that says which basket it is in."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from basketry._native import arrays
from basketry.errors import InputError
from basketry.input.column import Codes, Column
from basketry.input.labels import commonest_spellings
from basketry.input.names import as_text
from basketry.input.options import Layout
from basketry.input.rows import Rows, as_list
from basketry.input.table import Table


def item_column(table: Table, layout: Layout) -> tuple[Column, dict[str, int]]:
    """The item of each row, missing where the row is left out, and the numbers left out by reason."""
    items = table.column(layout.item)
    dropped = {"lines without an item": int(np.count_nonzero(items.codes < 0))}
    if layout.label is not None:
        if layout.fold_case:
            items = items.relabel(commonest_spellings(as_list(items.values), items.counts()))
        items = items.relabel(_display_names(table, items, layout))
    if layout.quantity is not None:
        from basketry.input.numbers import require_numbers

        index = table.index(layout.quantity)
        is_return = np.append(require_numbers(table, index, sign_only=True) <= 0, False)[
            table.at(index).codes
        ]
        is_return &= items.codes >= 0
        dropped["lines with a quantity of zero or less"] = int(np.count_nonzero(is_return))
        items = Column(items.values, np.where(is_return, np.int32(-1), items.codes))
    return items, dropped


def long_rows(table: Table, layout: Layout, groups: Codes | None = None) -> Rows:
    if table.index(layout.item) in table.indices(layout.basket):
        raise InputError({"basket": ...}, " and ", {"item": ...}, f" both name the column {layout.item!r}.")
    keys, n_keys = table.keys(layout.basket, groups)
    items, dropped = item_column(table, layout)
    codes = items.codes
    dropped["lines without a basket key"] = int(np.count_nonzero(codes[keys < 0] >= 0))
    offsets, grouped = arrays.group(keys, codes, n_keys)
    has_lines = offsets[1:] > offsets[:-1]
    dropped["baskets with no line left"] = n_keys - int(np.count_nonzero(has_lines))
    rows = Rows(offsets[np.append(True, has_lines)], grouped, items.values, dropped)
    if layout.label is not None:
        rows.aliases = _aliases(table.column(layout.item), items)
    if groups is not None:
        sources = np.empty(n_keys + 1, np.int64)
        sources[keys] = np.arange(len(keys))
        rows.sources = sources[:-1][has_lines]
    return rows


def _aliases(given: Column, named: Column) -> dict[str, Any]:
    name_of = np.full(len(given.values), -1, np.int32)
    is_kept = named.codes >= 0
    name_of[given.codes[is_kept]] = named.codes[is_kept]
    names = as_list(named.values)
    pairs = zip(as_list(given.values), name_of.tolist(), strict=True)
    return {as_text(item): names[at] for item, at in pairs if at >= 0}


def _display_names(table: Table, items: Column, layout: Layout) -> list[Any]:
    """A name for each item. Items that would share one are told apart by their codes."""
    codes, label = as_list(items.values), layout.label
    if layout.label_column is None:
        given = label if isinstance(label, Mapping) else label.to_dict()
        by_text = {str(code): name for code, name in given.items()}
        named = Column.from_objects(given.get(code, by_text.get(str(code))) for code in codes)
    else:
        named = _commonest_names(items, table.column(label))
    distinct = as_list(named.values)
    names = [
        str(code) if at < 0 else distinct[at] for code, at in zip(codes, named.codes.tolist(), strict=True)
    ]
    while True:
        numbered = Column.from_objects(names)
        shared = np.flatnonzero(numbered.counts()[numbered.codes] > 1).tolist()
        if not shared:
            return names
        renamed = [f"{names[at]} ({codes[at]})" for at in shared]
        if len(set(renamed)) < len(renamed):
            renamed = [f"{names[at]} ({codes[at]!r})" for at in shared]
        for at, name in zip(shared, renamed, strict=True):
            names[at] = name


def _commonest_names(items: Column, names: Column) -> Column:
    pairs, numbered = arrays.number_integers(items.codes.astype(np.int64) << 32 | names.codes)
    pairs = pairs[np.argsort(-np.bincount(numbered), kind="stable")]
    pairs = pairs[pairs >= 0]
    named_items, first = np.unique(pairs >> 32, return_index=True)
    name_of_item = np.full(len(items.values), -1, np.int32)
    name_of_item[named_items] = pairs[first] & 0xFFFFFFFF
    return Column(names.values, name_of_item)
