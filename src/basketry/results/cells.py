"""Columns of users' own values, such as the keys of groups, into Arrow and back without changing any."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def key_array(keys: Sequence[Any]) -> pa.Array:
    """Keys that share no Arrow type become text."""
    try:
        return pa.array(keys)
    except (pa.ArrowException, OverflowError, UnicodeError):
        texts = [None if key is None else str(key).encode(errors="backslashreplace") for key in keys]
        return pa.array(texts, pa.string())


def values_of(array: pa.Array) -> NDArray[Any]:
    """NumPy's own types would turn integers with gaps into floats, and local times into those of UTC."""
    if array.null_count or getattr(array.type, "tz", None):
        return np.fromiter(array.to_pylist(), object, len(array))
    return array.to_numpy(zero_copy_only=False)
