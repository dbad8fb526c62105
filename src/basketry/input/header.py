"""Finds a grid's header, or that it has none. Where a line could be either, the user is asked."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from basketry._native import arrays
from basketry.errors import InputError
from basketry.input.grid import SAMPLE_ROWS, Grid
from basketry.input.names import fold, show
from basketry.input.numbers import is_number
from basketry.input.onehot import is_bit, is_flag
from basketry.input.options import Layout
from basketry.input.rows import Rows
from basketry.input.table import Table

_MOST_TITLES = 20
_ENOUGH_KEYS = 5
_CELLS_PER_LOOK = 1 << 16
# Wording that no item has. "Sales report" is left to the user, since "annual report" may be on sale.
_CAPTION = re.compile(
    r"^(transactions|items?|item\(s\)|itemsets?|products|purchases)$|:$"
    r"|\b(report|exported|generated|printed|created)\b.*\d+[-./]\d\d?[-./]\d\d",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"# \D")  # unlike "# 10 envelope"


def find_named_header(sample: Sequence[Sequence[str]], wanted: Sequence[Any]) -> int | None:
    """The first row that has all the wanted names, unless they could be positions."""
    names = set(map(fold, wanted))
    if all(name.isdecimal() for name in names):
        return None
    return next((at for at, row in enumerate(sample[:SAMPLE_ROWS]) if names <= set(map(fold, row))), None)


def interpret(grid: Grid, layout: Layout, wanted: Sequence[Any]) -> Table | Rows:
    """`wanted` has the columns that the options name."""
    header, kind = grid.file.header, layout.layout
    is_baskets = kind == "baskets" and layout.item is None and layout.item_sep is None
    top: int | None
    if header is None or header is True:
        top, has_header = find_named_header(grid.sample, wanted), True
        if top is not None and (is_baskets or kind is None) and not grid.is_lone(top):
            top = None  # a basket that holds an item of that name
    elif header is False:
        top, has_header = 0, False
    else:
        top, has_header = _row_on_line(grid, header), True
    if top is None and is_baskets:
        top = _below_titles(grid)
        has_header = bool(header) or _baskets_have_header(grid, top)
    elif kind is None and not header and (top is None or not has_header):
        first = _below_titles(grid) if header is None else 0
        if _are_baskets(grid, first):
            top, has_header, is_baskets = first, False, True
        elif header is None and _are_baskets_below_lone_rows(grid, first):
            raise _unclear_start(grid, first, layout="baskets")
    if top is None:
        top = _first_full_row(grid)
        has_header = bool(header) or _is_header(grid, top, kind, wanted)
    if is_baskets and not wanted:
        return grid.baskets(top + has_header)
    table = grid.table(top, has_header, is_ragged=is_baskets)
    table.implied_layout = "baskets" if is_baskets else None
    return table


def _unclear(grid: Grid, row: int, **options: Any) -> InputError:
    line = int(grid.lines[row])
    return InputError(
        f"Line {line:,} of {grid.file.name} may be a header or data: {show(grid.row(row), 8)}. Pass ",
        {**options, "header": line if row else True},
        " or ",
        {**options, "header": False},
        ".",
    )


def _unclear_start(grid: Grid, first: int, **options: Any) -> InputError:
    """For the rows from `first` that share nothing with the baskets. Titles above them stay left out."""
    last = max(first, _below_lone_rows(grid, first) - 1)
    start, end = int(grid.lines[first]), int(grid.lines[last])
    place = f"Line {start:,}" if first == last else f"Lines {start:,} to {end:,}"
    cells = [cell for row in grid.sample[first : last + 1] for cell in row if cell]
    return InputError(
        f"{place} of {grid.file.name} may be a title, a header or data: {show(cells, 8)}. Pass ",
        {**options, "header": end if last else True},
        f" if the baskets start below line {end:,}, or ",
        {**options, "header": int(grid.lines[first - 1]) if first else False},
        f" if they start on line {start:,}.",
    )


def _row_on_line(grid: Grid, line: int) -> int:
    row = int(grid.lines.searchsorted(line))
    if row == len(grid) or grid.lines[row] != line:
        raise InputError(f"Line {line:,} of {grid.file.name} is empty, so it cannot be the header.")
    return row


def _first_full_row(grid: Grid) -> int:
    """Titles stop short of the table's last columns."""
    extents = grid.extents[:SAMPLE_ROWS]
    usual = max(np.sort(extents)[len(extents) // 2], min(2, extents.max()))
    n_filled = np.diff(grid.offsets[: len(extents) + 1])
    return int(((extents >= usual) | ((n_filled > 2) & (2 * n_filled > usual))).argmax())


def _below_lone_rows(grid: Grid, first: int) -> int:
    last = min(first + _MOST_TITLES, len(grid) - 1)
    return next((row for row in range(first, last) if not grid.is_lone(row)), max(first, last))


def _below_titles(grid: Grid) -> int:
    """Above baskets, a title is a # comment, or shares nothing with them and shows what it is.

    It does so by its wording, by a numbered header below it, or by a blank line where the baskets have none.
    Else it may be a rare basket.
    """
    first = 0
    is_set_off = np.diff(grid.lines[:SAMPLE_ROWS]) > 1
    for row, cells in enumerate(grid.sample[: min(len(is_set_off), _MOST_TITLES)]):
        if _COMMENT.match(cells[0]) and row == first:
            first = row + 1
            continue
        if not grid.is_lone(row) or _is_numbered(grid, row):
            break
        if grid.file.header and not grid.is_lone(row + 1) and not _is_numbered(grid, row + 1):
            break  # the header that was promised
        is_short = sum(map(bool, cells)) <= 2
        if not is_short and grid.extents[row] >= grid.extents[row + 1 :].max():
            break
        if (
            (is_set_off[row] and not is_set_off[_below_lone_rows(grid, row) :].any())
            or (is_short and _is_caption(grid, row))
            or (is_short and grid.is_lone(row + 1) and _is_numbered(grid, row + 1))
        ):
            first = row + 1
    return first


def _is_caption(grid: Grid, row: int) -> bool:
    """Whether the row is worded as a title is, and the items are not."""
    if not _CAPTION.search(next(filter(None, grid.sample[row]))):
        return False
    below = grid.sample[_below_lone_rows(grid, row) :]
    return not any(_CAPTION.search(cell) for cells in below for cell in cells)


def _holds_bits(grid: Grid, first: int) -> bool:
    used = arrays.occurring(grid.codes[grid.offsets[first] :], len(grid.values)).nonzero()[0]
    return 0 < len(used) <= 16 and all(is_bit(grid.values[code]) for code in used.tolist())


def _is_numbered(grid: Grid, row: int) -> bool:
    """Such as Item 1, Item 2, Item 3 across the whole width."""
    names = [name for name in grid.row(row) if name]
    start = re.fullmatch(r"(\D*)([01])", names[0])
    if not start or len(names) < 2 or grid.extents[row] < grid.extents.max():
        return False
    return names == [f"{start[1]}{int(start[2]) + at}" for at in range(len(names))]


def _recurs_in_other_columns(grid: Grid, row: int) -> bool:
    own = grid.span(row)
    position_of = np.full(len(grid.values), -1, np.int32)
    position_of[grid.codes[own]] = grid.positions[own]
    for start in range(own.stop, len(grid.codes), _CELLS_PER_LOOK):
        later = slice(start, start + _CELLS_PER_LOOK)
        expected = position_of[grid.codes[later]]
        if ((expected >= 0) & (expected != grid.positions[later])).any():
            return True
    return False


def _are_baskets(grid: Grid, first: int) -> bool:
    """Whether the rows from `first` on vary in length and that row's values recur in other columns."""
    extents, rows = grid.extents[first:], grid.sample[first:]
    if len(extents) < 2 or extents.min() == extents.max() or _holds_bits(grid, _first_full_row(grid) + 1):
        return False
    # Records have gaps, and the same answer in several columns.
    margin = int(grid.positions[grid.offsets[first] :].min())
    if 2 * sum(len(set(row) - {""}) < len(row) - margin for row in rows) > len(rows) > 2:
        return False
    if not _recurs_in_other_columns(grid, first):
        return False
    if extents[0] == extents.max() and np.mean(grid.value_counts[grid.codes[grid.span(first)]] > 1) < 0.5:
        return False
    if _is_numbered(grid, first) and rows[0][0] == "0":
        raise _unclear(grid, first, layout="baskets")
    if _starts_with_keys(grid, first):
        raise InputError(
            f"The first column of {grid.file.name} seems to number the baskets. Pass ",
            {"layout": "baskets", "exclude": 0},
            " to leave it out, or ",
            {"layout": "baskets"},
            " if it holds items.",
        )
    return True


def _are_baskets_below_lone_rows(grid: Grid, first: int) -> bool:
    end = _below_lone_rows(grid, first)
    return end > first and any(_are_baskets(grid, row) for row in sorted({first + 1, end}))


def _starts_with_keys(grid: Grid, first: int) -> bool:
    """Whether each row starts differently: with a number, or with a name that occurs nowhere else."""
    starts = grid.codes[grid.offsets[first:-1]]
    if len(starts) > len(grid.values) or np.bincount(starts).max() > 1:
        return False
    are_names = len(starts) >= _ENOUGH_KEYS and grid.value_counts[starts].max() == 1
    return are_names or all(row[0][-1:].isdecimal() for row in grid.sample[first:])


def _baskets_have_header(grid: Grid, first: int) -> bool:
    if len(grid) == first + 1:
        return False
    if not grid.is_lone(first):
        if _is_numbered(grid, first) and grid.sample[first][0] == "0":
            raise _unclear(grid, first)
        return False
    if _is_numbered(grid, first):
        return True
    # In a file where hardly anything recurs, a short first line is no stranger than the others.
    if grid.extents[first] < grid.extents.max() and grid.is_lone(first + 1) and grid.is_lone(len(grid) - 1):
        rows = range(first, len(grid.sample))
        if 2 * sum(map(grid.is_lone, rows)) >= len(rows):
            return False
    raise _unclear_start(grid, first)


def _is_header(grid: Grid, top: int, kind: str | None, wanted: Sequence[Any]) -> bool:
    cells = {at: name for at, name in enumerate(grid.sample[top]) if name}
    if kind in (None, "onehot") and _holds_bits(grid, top + 1):
        if grid.sample[top] == ["0", "1"]:
            raise _unclear(grid, top)
        return not all(map(is_bit, cells.values()))
    below = {pair for row in grid.sample[top + 1 :] for pair in enumerate(row)}
    is_like_data = 2 * sum(pair in below or is_number(pair[1]) for pair in cells.items()) >= len(cells)
    heads_numbers = any(not is_number(cells[at]) for at in grid.numeric_columns(top + 1) if at in cells)
    if wanted and all(str(name).isdecimal() for name in wanted):
        if is_like_data == heads_numbers or _is_numbered(grid, top):
            raise _unclear(grid, top)
        return heads_numbers
    names_items = kind == "onehot" and not all(is_number(name) or is_flag(name) for name in cells.values())
    if is_like_data and not (heads_numbers or names_items or wanted) and kind is not None:
        raise _unclear(grid, top)
    return True
