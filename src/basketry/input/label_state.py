"""Labels as JSON values. A type that JSON lacks becomes a pair of its name and its content."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from basketry.errors import InputError

# A datetime is also a date, so it comes first.
_TYPES: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, str, float),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "decimal": (Decimal, str, Decimal),
    "datetime": (datetime.datetime, str, datetime.datetime.fromisoformat),
    "date": (datetime.date, str, datetime.date.fromisoformat),
    "time": (datetime.time, str, datetime.time.fromisoformat),
    "timedelta": (
        datetime.timedelta,
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda parts: datetime.timedelta(*parts),
    ),
    "tuple": (tuple, lambda parts: [*map(to_json, parts)], lambda parts: tuple(map(from_json, parts))),
}


def to_json(label: Any) -> Any:
    if label is None or isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label)):
        return label
    for name, (kind, write, _) in _TYPES.items():
        if isinstance(label, kind):
            return [name, write(label)]
    raise InputError(
        f"The label {label!r:.60} cannot be stored. Pass ", {"labels": "str"}, " to store it as text."
    )


def from_json(value: Any) -> Any:
    return _TYPES[value[0]][2](value[1]) if isinstance(value, list) else value
