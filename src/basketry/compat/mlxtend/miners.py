"""Itemsets from a one-hot frame. All four names run the tuned engine, since they ask for the same answer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry._native.render import label_rows
from basketry.errors import InputError
from basketry.mining import mine_itemsets
from basketry.ragged import Ragged
from basketry.results.origin import require_memory
from basketry.transactions import Transactions

# A frozenset outgrows its built-in table at five members.
_BYTES_PER_SET, _BYTES_PER_MEMBER = 250, 70


def rows_by_size(lists: Ragged) -> Iterator[tuple[NDArray[np.intp], NDArray[Any]]]:
    """For each size from the smallest, the rows of that size and a matrix of their codes."""
    sizes = lists.sizes()
    for size in np.flatnonzero(np.bincount(sizes)):
        rows = np.flatnonzero(sizes == size)
        yield rows, lists.codes[lists.offsets[rows, None] + np.arange(size)]


def frozensets(lists: Ragged, labels: tuple[Any, ...]) -> NDArray[Any]:
    return np.fromiter(label_rows(lists.offsets, lists.codes, labels, True), object, len(lists))


def refuse_missing(null_values: bool) -> InputError:
    cause = "null_values=True is not supported for a frame with NaN" if null_values else "NaN is not allowed"
    return InputError(
        f"{cause}. Use df.fillna(False) to count it as absent, or df.dropna() to leave its rows out."
    )


def _cells(df: Any, null_values: bool) -> Any:
    """A dense or sparse matrix of the frame, checked to hold only 0 and 1."""
    types = set(df.dtypes)
    sparse = bool(types) and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in types)
    cells = df.sparse.to_coo() if sparse else df.to_numpy()
    values = cells.data if sparse else cells
    if values.dtype != bool:
        if pd.isna(values).any():
            raise refuse_missing(null_values)
        present = values == 1
        if (other := ~present & (values != 0)).any():
            raise InputError(
                f"A one-hot frame holds True, False, 0 and 1, but this one has {values[other][0]}."
            )
        return cells if sparse else present
    return cells


def _mine(
    df: Any, min_support: float, use_colnames: bool, max_len: int | None, null_values: bool, kind: str
) -> Any:
    if not 0 < min_support <= 1:
        raise ValueError(f"min_support must be a fraction in (0, 1], not {min_support}.")
    if not df.size:
        return pd.DataFrame({"support": np.empty(0), "itemsets": np.empty(0, object)})
    baskets = Transactions(_cells(df, null_values), layout="onehot")
    found = mine_itemsets(
        baskets, min_support=min_support, kind=kind, max_size=max_len or None, progress=False
    )
    n_bytes = _BYTES_PER_SET * len(found) + _BYTES_PER_MEMBER * len(found.items.codes)
    require_memory(n_bytes, None, "A frozenset for every itemset", "Raise min_support or set max_len.")
    by_size = [rows[np.lexsort(codes.T[::-1])] for rows, codes in rows_by_size(found.items)]
    order = np.concatenate([np.empty(0, np.intp), *by_size])
    labels = tuple(map(df.columns.tolist().__getitem__, baskets.items)) if use_colnames else baskets.items
    columns = {"support": found["support"][order], "itemsets": frozensets(found.items.take(order), labels)}
    return pd.DataFrame(columns, copy=False)


def apriori(
    df: Any,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> Any:
    """Frequent itemsets as a frame of `support` and `itemsets`. The last three arguments have no effect."""
    return _mine(df, min_support, use_colnames, max_len, False, "frequent")


def fpgrowth(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The same frame as `apriori`."""
    return _mine(df, min_support, use_colnames, max_len, null_values, "frequent")


def fpmax(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The maximal itemsets. `max_len` selects among them."""
    return _mine(df, min_support, use_colnames, max_len, null_values, "maximal")


def hmine(
    df: Any,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The same frame as `apriori`."""
    return _mine(df, min_support, use_colnames, max_len, False, "frequent")
