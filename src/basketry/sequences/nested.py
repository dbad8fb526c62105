"""Sequences given as collections of baskets."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.numbering import is_missing
from basketry._native.sequences import basket_offsets
from basketry.errors import InputError
from basketry.input.rows import Rows

COLUMNS = dict.fromkeys(["sequence", "time", "item"], ...)


def nested_rows(data: Iterable[Any]) -> tuple[Rows, NDArray[np.int64]]:
    """The baskets, and where each sequence starts among them."""
    given = data if type(data) is list else list(data)
    offsets = basket_offsets(given)
    if offsets is not None:
        try:
            rows = Rows.from_lists(given, int(offsets[-1]))
            if len(rows) == offsets[-1]:
                return rows, offsets
        except InputError:
            _without_missing(given)  # Names the sequence, if it can.
            raise
    sequences, dropped = _without_missing(given)
    offsets = np.cumsum([0, *map(len, sequences)], dtype=np.int64)
    rows = Rows.from_lists(sequences, int(offsets[-1]))
    rows.dropped |= {reason: count for reason, count in dropped.items() if count}
    return rows, offsets


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _is_absent(value: Any) -> bool:
    return not isinstance(value, Iterable) and is_missing(value)


def _without_missing(given: list[Any]) -> tuple[list[list[Any]], dict[str, int]]:
    sequences, n_missing = [], 0
    for position, sequence in enumerate(given):
        if _is_absent(sequence):
            continue
        if not _is_collection(sequence) or isinstance(sequence, Set):
            raise InputError(
                f"Sequence {position} is the {type(sequence).__name__} {sequence!r:.60}, not a list of "
                "baskets in time order. Give a list such as [[['tea'], ['jam', 'bread']]], or a table with ",
                COLUMNS,
                ".",
            )
        baskets = list(sequence)
        sequences.append([basket for basket in baskets if not _is_absent(basket)])
        n_missing += len(baskets) - len(sequences[-1])
        for basket in sequences[-1]:
            if not _is_collection(basket):
                raise InputError(
                    f"Sequence {position} holds the {type(basket).__name__} {basket!r:.60} where a basket "
                    "of items belongs. If each event is one item, pass [[[item] for item in events] for "
                    "events in data]."
                )
    return sequences, {"missing sequences": len(given) - len(sequences), "missing baskets": n_missing}
