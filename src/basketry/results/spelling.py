"""How lists of labels are written as text, in files and on screen alike: `{tea, "nuts, salted"}`."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Nested, Ragged

OPEN, CLOSE, COMMA, THEN = "{", "}", ", ", " -> "

_NEEDS_QUOTES = re.compile(r'[,{}\r\n]|^["=\s]|\s$|^$')


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def spell_label(label: object) -> str:
    """The label's own text, quoted as in CSV where it could be misread inside a list."""
    text = str(label)
    return quoted(text) if _NEEDS_QUOTES.search(text) else text


def spell_rows(column: Ragged | Nested, labels: Sequence[Any]) -> list[str]:
    def spell(items: tuple[Any, ...]) -> str:
        return OPEN + COMMA.join(map(spell_label, items)) + CLOSE

    if isinstance(column, Nested):
        return [THEN.join(map(spell, elements)) for elements in column.tuples(labels)]
    return [spell(items) for items in column.tuples(labels)]


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def python_values(values: NDArray[Any]) -> list[Any]:
    # NumPy turns times finer than a microsecond into bare integers.
    if values.dtype.kind in "mM" and np.datetime_data(values.dtype)[0] == "ns":
        values = values.astype(f"{values.dtype.kind}8[us]")
    return values.tolist()
