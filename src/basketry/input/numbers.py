"""Numbers from cells, as people and spreadsheets write them."""

import math
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.errors import InputError
from basketry.input.rows import as_list
from basketry.input.table import Table

NO_NUMBER = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "<na>"})

_FULL_WIDTH = {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789+-.,"}
_UNITS = str.maketrans(
    {"−": "-", **_FULL_WIDTH, **dict.fromkeys("\xa0\u202f’'", " "), **dict.fromkeys("$€£¥₹%")}
)
_PLAIN = re.compile(r"[-+0-9.eE]*")
_NEGATIVE = re.compile(r"\((.*)\)|(.*)-")
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?"
        r"|inf|infinity)",
        re.ASCII | re.IGNORECASE,
    )
    for mark, group in (".,", ",.")
}


def parse(text: str, mark: str = ".") -> float | None:
    """The number in `text` given its decimal mark, NaN for the likes of NA, and None for anything else."""
    if not _FORMS[mark].fullmatch(text):
        if text.strip().lower() in NO_NUMBER:
            return math.nan
        text = text.translate(_UNITS).strip()
        if negative := _NEGATIVE.fullmatch(text):
            text = "-" + (negative[1] or negative[2] or "").strip()
        if not _FORMS[mark].fullmatch(text):
            return None
    return float(text.replace(" ", "").replace("," if mark == "." else ".", "").replace(",", "."))


def is_number(text: str) -> bool:
    return any(number is not None and number == number for number in (parse(text, "."), parse(text, ",")))


def _as_number(value: Any, mark: str) -> float | None:
    if isinstance(value, str):
        return parse(value, mark)
    return float(Decimal(value)) if isinstance(value, int | float | Decimal) else None


def read_numbers(table: Table, index: int, sign_only: bool = False) -> list[float | None]:
    """Each distinct value of a column as a number, or None. One decimal mark holds for the whole column."""
    values = as_list(table.at(index).values)
    if (table.decimal or table.usual_decimal) == ".":
        with suppress(TypeError, ValueError):
            if _PLAIN.fullmatch("".join(values)):
                return list(map(float, values))
    readings = [[_as_number(value, table.decimal or ".") for value in values]]
    if table.decimal or not any(
        isinstance(value, str) and ("," in value or "." in value) for value in values
    ):
        return readings[0]
    readings.append([_as_number(value, ",") for value in values])
    point, comma = readings
    if point.count(None) != comma.count(None):
        return min(readings, key=lambda reading: reading.count(None))
    if not sign_only and None not in point:
        for code, value in enumerate(values):
            is_usual = table.usual_decimal == "." and "," not in str(value)
            if point[code] != comma[code] and point[code] == point[code] and not is_usual:
                raise InputError(
                    f"{value!r} in column {table.names[index]!r}, "
                    f"{table.place(table.at(index).first_row(code))}, "
                    f"may be {show_number(point[code] or 0)} or {show_number(comma[code] or 0)}. Pass ",
                    {"decimal": "."},
                    " or ",
                    {"decimal": ","},
                    ".",
                )
    return point


def not_a_number(table: Table, index: int, code: int) -> str:
    column = table.at(index)
    return (
        f"Column {table.names[index]!r} should hold numbers, but {table.place(column.first_row(code))} "
        f"has {column.values[code]!r:.60}."
    )


def require_numbers(table: Table, index: int, sign_only: bool = False) -> NDArray[np.float64]:
    """Each distinct value of a column as a number."""
    values = table.at(index).values
    if isinstance(values, np.ndarray):
        return values.astype(np.float64)
    numbers = read_numbers(table, index, sign_only)
    if None in numbers:
        raise InputError(not_a_number(table, index, numbers.index(None)) + " Correct that cell or empty it.")
    return np.array(numbers, np.float64)


def show_number(number: float) -> str:
    """The shortest text that reads back as `number`, with no fraction if it is whole."""
    return repr(number + 0).removesuffix(".0")
