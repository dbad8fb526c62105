"""Lists of items to a one-hot array and back."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry._native.render import label_rows
from basketry.input.rows import Rows, as_list

if TYPE_CHECKING or not find_spec("sklearn"):
    _BASES: Any = ()
else:
    # Pipelines and set_output come with these.
    from sklearn.base import BaseEstimator, TransformerMixin

    _BASES = (TransformerMixin, BaseEstimator)


class TransactionEncoder(*_BASES):  # type: ignore[misc]
    """One column for each item, in sorted order."""

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        return self._fit(Rows.from_lists(X))

    def _fit(self, rows: Rows) -> Self:
        self.columns_ = as_list(rows.order_items()[0])
        self.columns_mapping_ = {label: column for column, label in enumerate(self.columns_)}
        return self

    def transform(self, X: Iterable[Any], sparse: bool = False) -> Any:
        """A boolean array, or with `sparse` a CSR matrix. An item that `fit` did not see is a KeyError."""
        return self._transform(Rows.from_lists(X), sparse)

    def _transform(self, rows: Rows, sparse: bool) -> Any:
        if rows.dropped:
            raise ValueError(
                "A basket is None or NaN, so the rows would not line up. Use an empty list for it."
            )
        used, labels = np.flatnonzero(arrays.occurring(rows.codes, len(rows.values))), as_list(rows.values)
        column_of_code = np.zeros(len(labels), np.int32)
        column_of_code[used] = [self.columns_mapping_[labels[code]] for code in used.tolist()]
        columns, shape = column_of_code.take(rows.codes), (len(rows), len(self.columns_))
        if sparse:
            from scipy.sparse import csr_matrix

            matrix = csr_matrix((np.ones(len(columns), bool), columns, rows.offsets), shape)
            matrix.sum_duplicates()
            return matrix
        places = np.repeat(np.arange(shape[0]) * shape[1], np.diff(rows.offsets))
        places += columns
        cells = np.zeros(shape, bool)
        cells.ravel()[places] = True
        return cells

    def fit_transform(self, X: Iterable[Any], sparse: bool = False) -> Any:
        rows = Rows.from_lists(X)
        return self._fit(rows)._transform(rows, sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        cells = array.tocsr() if hasattr(array, "tocsr") else np.asarray(array)
        rows, columns = cells.nonzero()
        offsets = rows.searchsorted(np.arange(cells.shape[0] + 1))
        return list(map(list, label_rows(offsets, columns.astype(np.uint32), tuple(self.columns_))))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        return np.fromiter(self.columns_, object, len(self.columns_))
