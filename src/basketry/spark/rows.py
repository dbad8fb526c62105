"""Operations on rows of codes that the strategies share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from basketry.input.rows import without_missing
from basketry.ragged import Ragged, offsets_of


def positions_in(labels: pa.Array, known: pa.Array) -> NDArray[np.int32]:
    """-1 for a label that is not known."""
    return pc.index_in(labels, known).fill_null(-1).to_numpy()


def rows_of(lists: pa.Array, codes: NDArray[Any]) -> Ragged:
    """The lists with `codes` for their members, leaving out those below zero."""
    return Ragged(*without_missing(offsets_of(lists.value_lengths().to_numpy()), codes))


def without(rows: Ragged, is_dropped: NDArray[np.bool_]) -> Ragged:
    return Ragged(
        *without_missing(rows.offsets, np.where(is_dropped[rows.codes], -1, rows.codes.astype(np.int32)))
    )


def rows_of_matrix(matrix: NDArray[Any]) -> Ragged:
    return Ragged(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def sort_keys(matrix: NDArray[Any]) -> NDArray[np.bytes_]:
    """One value for each row, which compare as the rows do."""
    return np.ascontiguousarray(matrix, ">u4").view(f"S{4 * matrix.shape[1]}").ravel()


def distinct(rows: Ragged) -> Ragged:
    """Each row that is not empty, once. Their order owes nothing to the order in which they arrived."""
    sizes, parts = rows.sizes(), [rows.take(slice(0, 0))]
    for size in np.unique(sizes[sizes > 0]).tolist():
        matrix = rows.take(np.flatnonzero(sizes == size)).codes.reshape(-1, size)
        parts.append(rows_of_matrix(matrix[np.unique(sort_keys(matrix), return_index=True)[1]]))
    return Ragged.concatenate(parts)


def members_by_key(keys: NDArray[Any]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each key that occurs, with its positions."""
    order = np.argsort(keys, kind="stable")
    ends = offsets_of(np.bincount(keys))
    for key in np.flatnonzero(np.diff(ends)).tolist():
        yield key, order[ends[key] : ends[key + 1]]
