"""Named columns, whatever they come from. Each is converted when it is first asked for."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry._native.numbering import is_missing
from basketry.errors import InputError
from basketry.input.column import Codes, Column
from basketry.input.names import match_name, several, show, suggest
from basketry.input.rows import Rows

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


class Table:
    source = "the data"  # how messages name it
    from_file = False  # labels are cleaned and checked
    is_text = False  # numbers arrive as text
    decimal: str | None = None  # the decimal mark, where the user gave it
    usual_decimal: str | None = "."  # how 1.234 is read when nothing else tells
    implied_layout: str | None = None
    bare_columns: frozenset[int] = frozenset()  # their one item is their name

    def __init__(self, names: Sequence[Any], n_rows: int) -> None:
        self.names, self.n_rows = names, n_rows
        self.dropped: dict[str, int] = {}
        self.loaded: dict[int, Column] = {}

    def __len__(self) -> int:
        return self.n_rows

    def load(self, index: int) -> Column:
        raise NotImplementedError

    def holds_lists(self, index: int) -> bool:
        return False

    def lists(self, index: int) -> Rows:
        raise NotImplementedError

    def matrix(self) -> Any:
        """All cells as one dense or sparse array of numbers, where they are held so."""
        return None

    def place(self, row: int) -> str:
        return f"row {row} of {self.source}"

    @cached_property
    def _positions(self) -> dict[Any, int]:
        """-1 for a name that several columns have."""
        positions: dict[Any, int] = {}
        for position, name in enumerate(self.names):
            positions[name] = -1 if name in positions else position
        return positions

    def index(self, name: Any) -> int:
        """The position of a column, from its name in any letter case or from that position itself."""
        found = (
            name
            if isinstance(name, Hashable) and name in self._positions
            else match_name(name, self._positions)
        )
        if found is not None:
            if self._positions[found] < 0:
                raise InputError(f"Several columns of {self.source} are named {name!r}. Rename all but one.")
            return self._positions[found]
        is_named = all(isinstance(other, str) for other in self.names)
        if is_named and str(name).isdecimal() and int(name) < len(self.names):
            return int(name)
        hint = suggest(name, self.names)
        listed = f" Its columns are {show(self.names, 30)}." if hint.endswith("?") else ""
        raise InputError(f"There is no column {name!r} in {self.source}.{hint}{listed}")

    def indices(self, names: Any) -> list[int]:
        is_one = isinstance(names, tuple) and names in list(self.names)
        return list(dict.fromkeys(map(self.index, [names] if is_one else several(names))))

    def at(self, index: int) -> Column:
        if index not in self.loaded:
            try:
                column = self.load(index)
            except (TypeError, NotImplementedError):
                raise InputError(
                    f"Column {self.names[index]!r} of {self.source} holds lists or other nested values where "
                    "single ones are needed. A column of baskets takes ",
                    {"item": self.names[index]},
                    " alone; to leave a column out, pass ",
                    {"exclude": ...},
                    ".",
                ) from None
            self.loaded[index] = column.cleaned() if self.from_file else column
        return self.loaded[index]

    def column(self, name: Any) -> Column:
        return self.at(self.index(name))

    def numbers(self, name: Any) -> NDArray[np.float64]:
        """A number for each row, NaN where the cell is missing."""
        from basketry.input.numbers import require_numbers

        index = self.index(name)
        return np.append(require_numbers(self, index), np.nan)[self.at(index).codes]

    def keys(self, names: Any, within: Codes | None = None) -> tuple[Codes, int]:
        """Numbers the combinations of values in some columns, and of `within`; -1 where one is missing."""
        columns = [self.at(index) for index in self.indices(names)]
        if not columns:
            raise InputError("The list of key columns is empty.")
        keys = columns[0]
        for codes in [column.codes for column in columns[1:]] + ([] if within is None else [within]):
            pairs, numbered = arrays.number_integers(keys.codes.astype(np.int64) << 32 | codes)
            keys = Column(pairs, numbered).only(pairs >= 0)
        return keys.codes, len(keys.values)


def _is_collection(cell: Any) -> bool:
    """pandas has array types of its own, which `groupby(...).unique()` puts in cells."""
    return isinstance(cell, COLLECTIONS) or getattr(cell, "ndim", 0) == 1


def holds_collections(cells: Iterable[Any]) -> bool:
    first = next((cell for cell in cells if _is_collection(cell) or not is_missing(cell)), None)
    return _is_collection(first)


def rows_of_cells(cells: Any) -> Rows:
    """The baskets in a column of Python collections."""
    rows = Rows.from_lists(cells.tolist() if isinstance(cells, np.ndarray) else cells)
    if rows.dropped:
        rows.sources = np.flatnonzero([_is_collection(cell) or not is_missing(cell) for cell in cells])
    return rows


class ObjectTable(Table):
    """Columns that are Python sequences or NumPy arrays."""

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        self.cells = list(columns.values())
        is_column = [hasattr(cells, "__len__") and not isinstance(cells, str | bytes) for cells in self.cells]
        if not all(is_column) or len({len(cells) for cells in self.cells}) > 1:
            raise InputError(
                "A mapping is read as columns, which must be sequences of one length. "
                "If its values are baskets, pass list(data.values())."
            )
        super().__init__(list(columns), len(self.cells[0]) if self.cells else 0)

    @classmethod
    def from_records(cls, records: Sequence[Any]) -> "ObjectTable":
        """From mappings, named tuples, or sequences whose columns go by position."""
        if all(isinstance(record, Mapping) for record in records):
            names = dict.fromkeys(name for record in records for name in record)
            table = cls({name: [record.get(name) for record in records] for name in names})
            table.n_rows = len(records)
            return table
        if not all(isinstance(record, COLLECTIONS) for record in records) or len(set(map(len, records))) > 1:
            raise InputError("The rows of a table must all be mappings, or all be sequences of one length.")
        table = cls(dict(enumerate(zip(*records, strict=True))))
        table.names = getattr(records[0], "_fields", range(len(records[0])))
        return table

    def load(self, index: int) -> Column:
        cells = self.cells[index]
        return Column.from_array(cells) if isinstance(cells, np.ndarray) else Column.from_objects(cells)

    def holds_lists(self, index: int) -> bool:
        return holds_collections(self.cells[index])

    def lists(self, index: int) -> Rows:
        return rows_of_cells(self.cells[index])


class CellTable(Table):
    """The filled cells of a text file or sheet, in the order of their rows. `lines` has each row's line."""

    from_file = is_text = True

    def __init__(
        self, names: Sequence[Any], lines: NDArray[Any], rows: Codes, positions: Codes, cells: Column
    ) -> None:
        super().__init__(names, len(lines))
        self.lines, self.values = lines, cells.values
        self.starts, self.rows = arrays.group(positions, rows, len(names))
        self.codes = arrays.group(positions, cells.codes, len(names))[1]

    def load(self, index: int) -> Column:
        start, end = self.starts[index : index + 2]
        used, codes = arrays.number_integers(self.codes[start:end].astype(np.int64))
        return Column([self.values[code] for code in used.tolist()], codes, self.rows[start:end], self.n_rows)

    def place(self, row: int) -> str:
        return f"line {self.lines[row]:,} of {self.source}"
