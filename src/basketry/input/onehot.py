"""The one-hot layout: one column per item."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry._native.onehot import true_cells
from basketry.errors import InputError
from basketry.input.column import Column, translate
from basketry.input.names import fold
from basketry.input.numbers import NO_NUMBER, read_numbers
from basketry.input.rows import Rows, Values, as_list, without_missing
from basketry.input.table import Table

# Spreadsheets save true and false in the language of their user.
_TRUE = ("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
_FALSE = ("false", "falsch", "faux", "falso", "onwaar")
_BITS = frozenset({"0", "1", "0.0", "1.0", "0,0", "1,0", *_TRUE, *_FALSE})
_WORDS = {
    **dict.fromkeys([*_TRUE, "t", "yes", "y", "x"], True),
    **dict.fromkeys([*_FALSE, "f", "no", "n", *NO_NUMBER], False),
}
_KEY_NAME = re.compile(
    r"(^|[\W_])(t?id|no|nr|number|index)$|^(transaction|basket|order|invoice|unnamed)[\W_\d]*(id|no)?$"
)


def is_bit(value: Any) -> bool:
    return value.lower() in _BITS or value.lower() in NO_NUMBER if isinstance(value, str) else value in (0, 1)


def is_flag(text: str) -> bool:
    return text.lower() in _BITS or text.lower() in _WORDS


def holds_bits(table: Table, index: int) -> bool:
    if table.holds_lists(index):
        return False
    values = table.at(index).values
    if len(values) > 16 or (not table.is_text and any(isinstance(value, str) for value in values)):
        return False
    return all(map(is_bit, as_list(values)))


def is_onehot(table: Table, chosen: Sequence[int]) -> bool:
    cells = table.matrix()
    if cells is None or len(chosen) < len(table.names):
        return all(holds_bits(table, index) for index in chosen)
    return cells.dtype == bool or bool(((cells == 0) | (cells == 1) | (cells != cells)).all())


def presence(table: Table, index: int) -> NDArray[np.bool_]:
    """Whether each distinct value of a column means that the item is there."""
    name, column = table.names[index], table.at(index)
    if isinstance(column.values, np.ndarray):
        return column.values > 0
    present = []
    for code, number in enumerate(read_numbers(table, index, sign_only=True)):
        word = fold(column.values[code])
        if number is None and word not in _WORDS and word != fold(name):
            raise InputError(
                f"Column {name!r} is not one-hot: {table.place(column.first_row(code))} has "
                f"{column.values[code]!r:.60}, where true, false or a number should be. Pass ",
                {"exclude": name},
                " to leave it out, or ",
                {"layout": "table"},
                " to make an item of each value.",
            )
        present.append(_WORDS.get(word, True) if number is None else number > 0)
    return np.array(present, bool)


def _refuse_key_column(table: Table, index: int) -> None:
    name, column = table.names[index], table.at(index)
    if len(table) < 3 or len(column.values) < len(table):
        return
    numbers = np.array(read_numbers(table, index, sign_only=True), np.float64)[column.codes]
    if _KEY_NAME.search(fold(name)) or (len(table) > 5 and (np.diff(numbers) == 1).all()):
        raise InputError(
            f"Column {name!r} of {table.source} seems to number the baskets. Pass ",
            {"exclude": name},
            " to leave it out, or list it in ",
            {"columns": ...},
            " if it is an item.",
        )


def onehot_rows(table: Table, chosen: Sequence[int], check_keys: bool) -> Rows:
    cells = table.matrix()
    is_sparse = cells is not None and not isinstance(cells, np.ndarray)
    if check_keys and not is_sparse:
        for index in [*chosen[:1], *chosen[-1:]]:
            _refuse_key_column(table, index)
    names: Values
    code_of_column: NDArray[Any]
    if isinstance(table.names, range):
        names, code_of_column = np.arange(len(table.names)), np.arange(len(table.names))
    else:
        names, code_of_column = (named := Column.from_objects(table.names)).values, named.codes
    if cells is None:
        found = [table.at(index).only(presence(table, index)).filled()[0] for index in chosen]
        rows = np.concatenate([np.empty(0, np.int32), *found])
        columns = np.repeat(np.array(chosen, np.int32), [len(part) for part in found])
        offsets, columns = arrays.group(rows, columns, len(table))
    else:
        offsets, columns = _positive_cells(cells)
    is_chosen = np.zeros(len(table.names), bool)
    is_chosen[np.array(chosen, np.intp)] = True
    return Rows(*without_missing(offsets, translate(columns, np.where(is_chosen, code_of_column, -1))), names)


def _positive_cells(cells: Any) -> tuple[NDArray[np.int64], NDArray[Any]]:
    if not isinstance(cells, np.ndarray):
        return without_missing(cells.indptr.astype(np.int64), np.where(cells.data > 0, cells.indices, -1))
    return true_cells(cells if cells.dtype == bool else cells > 0)
