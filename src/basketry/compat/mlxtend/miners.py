"""Itemsets from a one-hot frame. All four names run the tuned engine, since they ask for the same answer."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry._native import frozensets
from basketry._native.onehot import true_cells
from basketry.errors import InputError
from basketry.input.rows import Rows
from basketry.mining import mine_itemsets
from basketry.ragged import Ragged
from basketry.results.origin import require_memory
from basketry.transactions import Transactions

# A frozenset outgrows its built-in table at five members.
_BYTES_PER_SET, _BYTES_PER_MEMBER = 250, 70


def _apriori_order(lists: Ragged) -> NDArray[np.intp]:
    """By size and then by item."""
    sizes, order = lists.sizes(), [np.empty(0, np.intp)]
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        rows = np.flatnonzero(sizes == size)
        starts = lists.offsets[rows]
        order.append(rows[np.lexsort([lists.codes[at:].take(starts) for at in reversed(range(size))])])
    return np.concatenate(order)


def refuse_missing(null_values: bool) -> InputError:
    cause = "null_values=True is not supported for a frame with NaN" if null_values else "NaN is not allowed"
    return InputError(
        f"{cause}. Use df.fillna(False) to count it as absent, or df.dropna() to leave its rows out."
    )


def _baskets(df: Any, null_values: bool) -> Transactions:
    """The items are column numbers. The frame must hold only 0 and 1."""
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
        values = present
    if sparse:
        return Transactions(cells)
    return Transactions.from_rows(Rows(*true_cells(values), np.arange(df.shape[1])))


def _mine(
    df: Any, min_support: float, use_colnames: bool, max_len: int | None, null_values: bool, kind: str
) -> Any:
    if not 0 < min_support <= 1:
        raise ValueError(f"min_support must be a fraction in (0, 1], not {min_support}.")
    if not df.size:
        return pd.DataFrame({"support": np.empty(0), "itemsets": np.empty(0, object)})
    baskets = _baskets(df, null_values)
    found = mine_itemsets(
        baskets, min_support=min_support, kind=kind, max_size=max_len or None, progress=False
    )
    n_bytes = _BYTES_PER_SET * len(found) + _BYTES_PER_MEMBER * len(found.items.codes)
    require_memory(n_bytes, None, "A frozenset for every itemset", "Raise min_support or set max_len.")
    order = _apriori_order(found.items)
    labels = tuple(map(df.columns.tolist().__getitem__, baskets.items)) if use_colnames else baskets.items
    sets = frozensets.from_codes(found.items.offsets, found.items.codes, labels, order)
    return pd.DataFrame({"support": found["support"][order], "itemsets": sets}, copy=False)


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
