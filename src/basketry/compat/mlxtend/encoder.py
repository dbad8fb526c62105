"""Lists of items to a one-hot array and back."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays, core
from basketry._native.onehot import set_cells
from basketry._native.render import label_rows
from basketry.input.rows import Rows, as_list

if TYPE_CHECKING or not find_spec("sklearn"):
    _BASES: Any = ()
else:
    # Pipelines and set_output come with these.
    from sklearn.base import BaseEstimator, TransformerMixin

    _BASES = (TransformerMixin, BaseEstimator)

_CELLS_PER_TASK = 1 << 22


def _dense(rows: Rows, column_of_code: NDArray[np.uint32], shape: tuple[int, int]) -> NDArray[np.bool_]:
    """Threads share the main cost, which is the system clearing each page when it is first touched."""
    cells, step = np.zeros(shape, bool), max(1, _CELLS_PER_TASK // max(shape[1], 1))

    def fill(first: int) -> None:
        set_cells(
            cells[first : first + step], rows.offsets[first : first + step + 1], rows.codes, column_of_code
        )

    if len(rows) <= step:
        fill(0)
    else:
        with ThreadPoolExecutor(core.default_threads()) as pool:
            list(pool.map(fill, range(0, len(rows), step)))
    return cells


class TransactionEncoder(*_BASES):  # type: ignore[misc]
    """One column for each item, in sorted order."""

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        self._fit(Rows.from_lists(X))
        return self

    def _fit(self, rows: Rows) -> NDArray[np.uint32]:
        """Returns the column of each code."""
        labels, column_of_code = rows.order_items()
        self.columns_ = as_list(labels)
        self.columns_mapping_ = {label: column for column, label in enumerate(self.columns_)}
        return column_of_code

    def transform(self, X: Iterable[Any], sparse: bool = False) -> Any:
        """A boolean array, or with `sparse` a CSR matrix. An item that `fit` did not see is a KeyError."""
        rows = Rows.from_lists(X)
        used, labels = np.flatnonzero(arrays.occurring(rows.codes, len(rows.values))), as_list(rows.values)
        column_of_code = np.zeros(len(labels), np.uint32)
        column_of_code[used] = [self.columns_mapping_[labels[code]] for code in used.tolist()]
        return self._matrix(rows, column_of_code, sparse)

    def _matrix(self, rows: Rows, column_of_code: NDArray[np.uint32], sparse: bool) -> Any:
        if rows.dropped:
            raise ValueError(
                "A basket is None or NaN, so the rows would not line up. Use an empty list for it."
            )
        shape = len(rows), len(self.columns_)
        if not sparse:
            return _dense(rows, column_of_code, shape)
        from scipy.sparse import csr_matrix

        matrix = csr_matrix((np.ones(len(rows.codes), bool), column_of_code[rows.codes], rows.offsets), shape)
        matrix.sum_duplicates()
        return matrix

    def fit_transform(self, X: Iterable[Any], sparse: bool = False) -> Any:
        rows = Rows.from_lists(X)
        return self._matrix(rows, self._fit(rows), sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        cells = array.tocsr() if hasattr(array, "tocsr") else np.asarray(array)
        rows, columns = cells.nonzero()
        offsets = rows.searchsorted(np.arange(cells.shape[0] + 1))
        return list(map(list, label_rows(offsets, columns.astype(np.uint32), tuple(self.columns_))))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        return np.fromiter(self.columns_, object, len(self.columns_))
