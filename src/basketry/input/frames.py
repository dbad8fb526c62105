"""Data in memory as a Table. pandas and SciPy are recognised without being imported."""

import sys
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from basketry._native.core import MAX_BASKETS, MAX_ITEMS
from basketry.errors import InputError
from basketry.input.column import Column
from basketry.input.names import fold, match_name
from basketry.input.rows import Rows
from basketry.input.table import ObjectTable, Table, holds_collections, rows_of_cells


class PandasTable(Table):
    """pandas' own Arrow export refuses sparse and mixed columns, adds the index and renames columns."""

    def __init__(self, frame: Any) -> None:
        super().__init__(frame.columns.tolist(), len(frame))
        self.frame, self.dtypes = frame, frame.dtypes.tolist()

    def _cells(self, index: int) -> Any:
        return self.frame.iloc[:, index]

    def load(self, index: int) -> Column:
        cells = self._cells(index)
        if isinstance(cells.dtype, sys.modules["pandas"].SparseDtype):
            stored = Column.from_array(cells.array.sp_values)
            return stored.spread(
                cells.array.sp_index.to_int_index().indices, len(self), cells.array.fill_value
            )
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind not in "mM":
            return Column.from_array(cells.to_numpy())
        if getattr(cells.dtype, "storage", None) == "pyarrow":
            from basketry.input.arrow import arrow_column

            return arrow_column(cells.array.__arrow_array__())
        codes, distinct = cells.factorize()
        is_numeric = distinct.dtype.kind in "iuf"
        merged = (
            Column.from_array(distinct.to_numpy()) if is_numeric else Column.from_objects(distinct.tolist())
        )
        return Column(merged.values, codes).recode(merged.values, merged.codes)

    def holds_lists(self, index: int) -> bool:
        may_hold_them = self.dtypes[index].kind == "O" or hasattr(self.dtypes[index], "pyarrow_dtype")
        return may_hold_them and holds_collections(self._cells(index))

    def lists(self, index: int) -> Rows:
        cells = self._cells(index)
        if cells.dtype == object:
            return rows_of_cells(cells.to_numpy())
        from basketry.input.arrow import arrow_lists

        return arrow_lists(cells.array.__arrow_array__())

    def matrix(self) -> Any:
        kinds = set(self.dtypes)
        is_uniform = len(kinds) == 1 and all(
            isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds
        )
        return self.frame.to_numpy() if is_uniform else None


class DenseTable(Table):
    def __init__(self, cells: Any) -> None:
        super().__init__(range(cells.shape[1]), len(cells))
        self.cells = cells

    def load(self, index: int) -> Column:
        return Column.from_array(self.cells[:, index])

    def matrix(self) -> Any:
        return self.cells if self.cells.dtype.kind in "biuf" and not hasattr(self.cells, "mask") else None


class SparseTable(Table):
    implied_layout = "onehot"

    def __init__(self, cells: Any) -> None:
        super().__init__(range(cells.shape[1]), cells.shape[0])
        self.cells = cells.tocsr()
        if not self.cells.has_canonical_format:
            self.cells = self.cells.copy()
            self.cells.sum_duplicates()

    @cached_property
    def _by_column(self) -> Any:
        return self.cells.tocsc()

    def load(self, index: int) -> Column:
        stored = slice(*self._by_column.indptr[index : index + 2])
        rows = self._by_column.indices[stored].astype(np.int32)
        return Column.from_array(self._by_column.data[stored]).spread(
            rows, len(self), self.cells.dtype.type(0)
        )

    def matrix(self) -> Any:
        return self.cells


def _is_a(data: Any, module: str, name: str) -> bool:
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def with_named_levels(data: Any, wanted: list[Any]) -> Any:
    """A level of a pandas index becomes a column if an option names it and no column has its name."""
    if not (wanted and (_is_a(data, "pandas", "DataFrame") or _is_a(data, "pandas", "Series"))):
        return data
    frame = data if data.ndim == 2 else data.to_frame()
    named = set(map(fold, wanted))
    levels = [name for name in frame.index.names if name is not None and fold(name) in named]
    levels = [name for name in levels if match_name(name, frame.columns.tolist()) is None]
    return frame.reset_index(levels) if levels else frame


def as_table(data: Any) -> Table | None:
    """None means that `data` is a plain iterable of rows."""
    if isinstance(data, Table):
        return data
    if _is_a(data, "basketry.sequences.data", "Sequences"):
        raise InputError("These are Sequences. Call mine_sequences, or pass their baskets: data.baskets.")
    if _is_a(data, "pandas", "DataFrame") or _is_a(data, "pandas", "Series"):
        return PandasTable(data if data.ndim == 2 else data.to_frame())
    if _is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        from basketry.input.arrow import ArrowTable

        return ArrowTable.from_data(data)
    if isinstance(data, np.ndarray) or hasattr(data, "tocsr"):
        if data.dtype.names and data.ndim == 1:
            return ObjectTable({name: data[name] for name in data.dtype.names})
        if data.ndim == 1 and data.dtype == object:
            return None
        if data.ndim != 2 or data.dtype.kind in "cV":
            raise InputError(
                f"An array must have a row for each basket; this {data.dtype} one has shape {data.shape}."
            )
        if data.shape[0] > MAX_BASKETS or data.shape[1] > MAX_ITEMS:
            raise InputError(
                f"The array has shape {data.shape}; "
                f"the limits are {MAX_BASKETS:,} rows and {MAX_ITEMS:,} columns."
            )
        if hasattr(data, "tocsr"):
            return SparseTable(data)
        return DenseTable(data if hasattr(data, "mask") else np.asarray(data))
    if isinstance(data, Mapping):
        return ObjectTable(data)
    if isinstance(data, str | bytes) or hasattr(data, "__fspath__") or hasattr(data, "read"):
        raise InputError("Transactions takes data in memory. For a file, call basketry.read(path).")
    if not isinstance(data, Iterable):
        raise InputError(
            f"A {type(data).__name__} cannot be read as baskets. Give a list of lists, a data frame, "
            "an Arrow table, an array or a sparse matrix."
        )
    return None
