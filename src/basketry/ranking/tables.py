"""The small files and frames that a ranking takes."""

from collections.abc import Sequence
from typing import Any

from basketry.errors import InputError
from basketry.input.names import fold, match_name, show
from basketry.input.rows import as_list
from basketry.input.sources import read_table
from basketry.input.table import Table


def read_small_table(source: Any) -> Table:
    """These tables never have numbers for names, so a first line that may be data is data."""
    try:
        return read_table(source)
    except InputError as error:
        if error.options != {"header": True}:
            raise
        return read_table(source, header=False)


def cells_of(table: Table, index: int) -> list[Any]:
    column = table.at(index)
    values = [*as_list(column.values), None]
    return [values[code] for code in column.codes.tolist()]


def read_comparisons(source: Any, criteria: Sequence[str]) -> list[list[Any]]:
    """One expert's matrix in the order of `criteria`, which its header may name in any order."""
    table = read_small_table(source)
    if table.from_file and all(match_name(name, table.names) is None for name in criteria):
        # A first line of fractions looks like a header.
        table = table if len(table) == len(criteria) else read_table(source, header=False)
    size, is_named = len(criteria), not isinstance(table.names, range)
    if len(table) != size or len(table.names) not in (size, size + is_named):
        raise InputError(
            f"{table.source} has {len(table)} rows and {len(table.names)} columns of comparisons, "
            f"but there are {size} criteria: {show(criteria)}."
        )
    has_row_names = len(table.names) > size
    if not is_named or list(table.names) == list(range(size)):
        columns = rows = list(range(size))
    else:
        columns = [table.index(name) for name in criteria]
        rows = [sorted(columns).index(column) for column in columns]
    if has_row_names:
        row_names = list(map(fold, cells_of(table, min(set(range(size + 1)) - set(columns)))))
        if missing := [name for name in criteria if match_name(name, row_names) is None]:
            raise InputError(f"{table.source} has no row named {show(missing)}.")
        rows = [row_names.index(fold(name)) for name in criteria]
    cells = [cells_of(table, column) for column in columns]
    return [[column[row] for column in cells] for row in rows]
