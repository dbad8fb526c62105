"""Puts the rows of a table in time order. Times are compared as numbers or dates, never as text."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from basketry.errors import InputError
from basketry.input.column import Codes, translate
from basketry.input.numbers import NO_NUMBER, is_number, require_numbers
from basketry.input.rows import as_list
from basketry.input.table import Table
from basketry.sequences.dates import ORDERS, DateReader, Moment

_NO_TIME = NO_NUMBER | {"nat", ""}
_NANOSECONDS = re.compile(r"[.,]\d{7}")
_INTEGER = re.compile(r"[-+]?\d{1,30}")

# Dates that look like numbers but need not sort as numbers do.
_DAY, _MONTH, _YEAR = r"(?P<day>0?[1-9]|[12]\d|3[01])", r"(?P<month>0?[1-9]|1[0-2])", r"(?P<year>(19|20)\d\d)"
_DISGUISED_DATES = {
    "%d%m%Y": re.compile(rf"{_DAY}(?=\d{{6}}$){_MONTH}{_YEAR}"),
    "%m%d%Y": re.compile(rf"{_MONTH}(?=\d{{6}}$){_DAY}{_YEAR}"),
    "%d%m%y": re.compile(rf"(?=\d{{6}}$){_DAY}{_MONTH}(?P<year>\d\d)"),
    "%m%d%y": re.compile(rf"(?=\d{{6}}$){_MONTH}{_DAY}(?P<year>\d\d)"),
    "%m.%Y": re.compile(rf"{_MONTH}\.{_YEAR}"),
    "%Y.%m": re.compile(rf"{_YEAR}\.(?P<month>[1-9]|1[0-2])"),
}
_YEAR_FIRST = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?")


def time_ranks(table: Table, names: Any, time_format: str | None) -> tuple[Codes, int]:
    """Each row's rank by the named columns, -1 where one is missing, and the number of ranks."""
    if time_format is not None and time_format not in (*ORDERS, "number") and "%" not in str(time_format):
        raise InputError(
            {"time_format": time_format},
            f" is unknown. Give {', '.join(map(repr, ORDERS))}, 'number', "
            "or a strptime format such as '%d-%m-%Y'.",
        )
    first, *others = table.indices(names)
    ranks, n_ranks = TimeColumn(table, first, time_format).ranks()
    for index in others:
        finer, n_finer = TimeColumn(table, index, None if "%" in str(time_format) else time_format).ranks()
        distinct, combined = np.unique(ranks.astype(np.int64) * n_finer + finer, return_inverse=True)
        ranks, n_ranks = np.where((ranks < 0) | (finer < 0), -1, combined).astype(np.int32), len(distinct)
    return ranks, n_ranks


class TimeColumn:
    """Finds a key for each distinct value of a column, by which they can be compared. None is no time."""

    def __init__(self, table: Table, index: int, time_format: str | None) -> None:
        self.table, self.index, self.time_format = table, index, time_format
        self.column = table.at(index)
        self.title = f"column {table.names[index]!r}"

    def ranks(self) -> tuple[Codes, int]:
        values = self.column.values
        if isinstance(values, np.ndarray) and not self._has_pattern():
            self._refuse_disguised_dates(lambda: (str(value).removesuffix(".0") for value in values))
            distinct, ranks = np.unique(values, return_inverse=True)
            return translate(self.column.codes, ranks), len(distinct)
        keys = self._keys(as_list(values))
        rank_of = {
            key: rank for rank, key in enumerate(sorted(dict.fromkeys(k for k in keys if k is not None)))
        }
        ranks = np.array([rank_of.get(key, -1) for key in keys], np.int32)
        return translate(self.column.codes, ranks), len(rank_of)

    def _has_pattern(self) -> bool:
        return "%" in (self.time_format or "")

    def _cell(self, code: int) -> str:
        return f"{as_list(self.column.values)[code]!r:.60} ({self.table.place(self.column.first_row(code))})"

    def _keys(self, values: list[Any]) -> list[Any]:
        if not any(isinstance(value, str | bytes | Real | Decimal) for value in values):
            keys = [_comparable(value) for value in values]
            with suppress(TypeError):
                sorted(keys)
                return keys
        texts = [_as_text(value) for value in values]
        present = [text for text in texts if text is not None]
        if self._has_pattern():
            return [self._by_pattern(code, text, values[code]) for code, text in enumerate(texts)]
        if self.time_format == "number" or all(
            _INTEGER.fullmatch(text) or is_number(text) for text in present
        ):
            self._refuse_disguised_dates(lambda: iter(present))
            if all(map(_INTEGER.fullmatch, present)):
                return [None if text is None else int(text) for text in texts]
            numbers = require_numbers(self.table, self.index).tolist()
            return [number if number == number else None for number in numbers]
        # The commonest spelling has a much faster parser, though one that stops at microseconds.
        if not any(map(_NANOSECONDS.search, present)):
            with suppress(ValueError):
                moments = [text and datetime.fromisoformat(text) for text in texts]
                if len({moment.tzinfo is None for moment in moments if moment}) == 1:
                    return moments
        return self._dates(texts)

    def _refuse_disguised_dates(self, texts: Callable[[], Iterator[str]]) -> None:
        if self.time_format == "number" or all(map(_YEAR_FIRST.fullmatch, texts())):
            return
        fitting = [form for form, pattern in _DISGUISED_DATES.items() if _sorts_otherwise(pattern, texts())]
        if fitting:
            raise InputError(
                f"The times in {self.title}, such as {self._cell(0)}, may be numbers or dates. Pass ",
                *(part for form in fitting for part in ({"time_format": form}, " or ")),
                {"time_format": "number"},
                ".",
            )

    def _by_pattern(self, code: int, text: str | None, value: Any) -> datetime | None:
        pattern = str(self.time_format)
        if text is None or isinstance(value, date):
            return _comparable(value) if isinstance(value, date) else None
        try:
            if text.isdecimal():
                # A spreadsheet drops the zero of 01062014, and strptime would then read 10 June.
                text = text.zfill(len(datetime(2000, 1, 1).strftime(pattern)))
            return _comparable(datetime.strptime(text, pattern))
        except (ValueError, re.error) as error:
            raise InputError(
                f"{self._cell(code)} in {self.title} does not fit ",
                {"time_format": pattern},
                f": {error!s:.200}.",
            ) from None

    def _dates(self, texts: list[str | None]) -> list[Any]:
        """Reads the whole column in the one order of day, month and year that fits all of it."""
        reader = DateReader(self.time_format == "year-first")
        moments = [None if text is None else reader.read(text) for text in texts]
        misfits: dict[str, int] = {}
        first: tuple[int, Moment] | None = None
        for code, moment in enumerate(moments):
            if texts[code] is None:
                continue
            if moment is None:
                self._refuse_unreadable(code, texts)
            first = first or (code, moment)
            if moment.scale != first[1].scale:
                raise InputError(
                    f"{self._cell(first[0])} and {self._cell(code)} in {self.title} cannot be compared. "
                    "Give all times a date or none, and all an offset from UTC or none."
                )
            if len(moment.days) < len(ORDERS):
                misfits = {order: code for order in ORDERS if order not in moment.days} | misfits
        order = self._choose_order(moments, misfits)
        return [None if moment is None else moment.instant(order) for moment in moments]

    def _refuse_unreadable(self, code: int, texts: list[str | None]) -> NoReturn:
        if 2 * sum(is_number(text) for text in texts if text) > len(texts):
            code = next(at for at, text in enumerate(texts) if text and not is_number(text))
        raise InputError(
            f"{self._cell(code)} in {self.title} cannot be read as a time like the others. Correct that "
            "cell, or describe the dates with a strptime format, as in ",
            {"time_format": "%d-%m-%Y %H:%M"},
            ".",
        )

    def _choose_order(self, moments: list[Moment | None], misfits: dict[str, int]) -> str:
        if self.time_format in misfits:
            raise InputError(
                f"{self._cell(misfits[str(self.time_format)])} in {self.title} is not a date with ",
                {"time_format": self.time_format},
                ".",
            )
        orders = (
            [self.time_format] if self.time_format else [order for order in ORDERS if order not in misfits]
        )
        if not orders:
            raise InputError(
                f"The dates in {self.title} are mixed: {self._cell(misfits['day-first'])} cannot be "
                f"day-first, and {self._cell(misfits['month-first'])} cannot be month-first. No ",
                {"time_format": ...},
                " fits both, so correct the cells.",
            )
        for code, moment in enumerate(moments if len(orders) > 1 else ()):
            if moment and len(days := {moment.days[order]: None for order in orders}) > 1:
                readings = " or ".join(date.fromordinal(day).isoformat() for day in days)
                raise InputError(
                    f"The dates in {self.title} are ambiguous: {self._cell(code)} may be {readings}. Pass ",
                    *[part for order in orders for part in (" or ", {"time_format": order})][1:],
                    ".",
                )
        return orders[0]


def _sorts_otherwise(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    """Whether all fit the pattern of a date, and their order as dates is not their order as numbers."""
    pairs = set()
    for text in texts:
        if not (parts := pattern.fullmatch(text)):
            return False
        day = int(parts["year"]), int(parts["month"]), int(parts.groupdict().get("day", 1))
        pairs.add((day, float(text)))
    return any(earlier >= later for (_, earlier), (_, later) in pairwise(sorted(pairs)))


def _comparable(value: Any) -> Any:
    """Dates become times at midnight, and times in one zone compare rightly across a change of clocks."""
    if isinstance(value, datetime):
        return value.astimezone(UTC) if value.tzinfo else value
    return datetime(value.year, value.month, value.day) if isinstance(value, date) else value


def _as_text(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
    return None if len(text) < 5 and text.lower() in _NO_TIME else text
