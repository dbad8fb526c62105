"""Dates and times of day as people and spreadsheets write them.

General date parsers settle 01/02/2024 value by value. Here a value keeps all its readings, so that the
whole column can decide, or else the user.
"""

import re
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

# Where each order has the year, the month and the day.
ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}

_MONTHS = (
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_FILLERS = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|of|de|at|the)\b|(?<=\d)(?:st|nd|rd|th|er|t)\b|[年月日]"
)
_TOKENS = re.compile(r"[0-9]+|[^\W\d_]+")
_CLOCK = re.compile(
    r"(?:(?<![\d:])|(?<=\d{4}:))(?P<hour>\d\d?)(?=:\d\d|\s*[ap]\.?m\b)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?P<zone>(?:z|utc|msk|(?!oct|sept|sat|at)[a-z]{1,3}t)\b)?"
    r"\s*(?:(?P<sign>[-+])(?P<offset_hours>\d\d?):?(?P<offset_minutes>\d\d)?(?![\d/.-]))?"
)
_QUARTER = re.compile(
    r"(?P<year>\d{4})\W*q(?P<quarter>[1-4])|q(?P<quarter_first>[1-4])\W*(?P<year_last>\d{4})"
)
_SECOND = 10**9
_DAY = 86_400 * _SECOND

Days = dict[str, int]


class Moment(NamedTuple):
    days: Days  # the date's ordinal in each order that fits it
    nanoseconds: int  # from its midnight
    scale: tuple[bool, str | None]  # whether there is a date, and the zone; only moments on one scale compare

    def instant(self, order: str) -> int:
        return self.days[order] * _DAY + self.nanoseconds


class DateReader:
    """Reads the values of one column, each distinct date once."""

    def __init__(self, year_first: bool = False) -> None:
        """Beside a month's name, two digits of a year come after the day unless `year_first`."""
        self._days = cache(lambda text: _read_days(text, year_first))

    def read(self, text: str) -> Moment | None:
        text = text.lower()
        clock = _CLOCK.search(text) if len(text) < 100 else None
        rest = f"{text[: clock.start()]} {text[clock.end() :]}".strip() if clock else text
        days = self._days(rest) if rest else dict.fromkeys(ORDERS, 1)
        nanoseconds = _read_clock(clock) if clock else 0
        if not days or nanoseconds is None:
            return None
        zone = clock and ("utc" if clock["sign"] or clock["zone"] in ("z", "gmt") else clock["zone"])
        return Moment(days, nanoseconds, (bool(rest), zone or None))


def _read_clock(clock: re.Match[str]) -> int | None:
    hour, minute, second, fraction, half, _, sign, offset_hours, offset_minutes = clock.groups("")
    hours, minutes, seconds = int(hour), int(minute or 0), int(second or 0)
    if minutes > 59 or seconds > 60 or (half and hours > 12):
        return None
    if half:
        hours = hours % 12 + 12 * (half == "p")
    if sign:
        minutes -= int(f"{sign}1") * (60 * int(offset_hours) + int(offset_minutes or 0))
    return (3600 * hours + 60 * minutes + seconds) * _SECOND + int(fraction[:9].ljust(9, "0"))


def _month(word: str) -> str | None:
    numbers = [
        str(number)
        for number, names in enumerate(_MONTHS, 1)
        if any(name.startswith(word) for name in names.split())
    ]
    return numbers[0] if len(numbers) == 1 and len(word) >= 3 else None


def _ordinal(year: str, month: str | None, day: str) -> int | None:
    if month is None or len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    # As in POSIX, two digits are a year from 1969 to 2068.
    century = 0 if len(year) == 4 else 1900 if year >= "69" else 2000
    with suppress(ValueError):
        return date(century + int(year), int(month), int(day)).toordinal()
    return None


def _plain_day(text: str, tokens: list[str], year_first: bool) -> int | None:
    """The ordinal of a date that has only one reading."""
    with suppress(ValueError):
        return date.fromisoformat(text.upper().removesuffix("T")).toordinal()
    if quarter := _QUARTER.fullmatch(text):
        month = 3 * int(quarter["quarter"] or quarter["quarter_first"]) - 2
        return _ordinal(quarter["year"] or quarter["year_last"], str(month), "1")
    words = [token for token in tokens if not token.isdigit()]
    numbers = [token for token in tokens if token.isdigit()]
    if len(words) > 1 or len(tokens) not in (2, 3):
        return None
    if len(numbers[-1]) == 4 or not (len(numbers[0]) == 4 or year_first):
        numbers.reverse()
    if len(tokens) == 2:
        return (
            _ordinal(numbers[0], _month(words[0]) if words else numbers[1], "1")
            if len(numbers[0]) == 4
            else None
        )
    if words:
        return _ordinal(numbers[0], _month(words[0]), numbers[1])
    return _ordinal(*tokens) if len(tokens[0]) == 4 else None


def _read_days(text: str, year_first: bool) -> Days:
    tokens = _TOKENS.findall(_FILLERS.sub(" ", text)) if len(text) < 100 else []
    if plain := _plain_day(text, tokens, year_first):
        return dict.fromkeys(ORDERS, plain)
    if len(tokens) != 3 or not all(token.isdigit() for token in tokens):
        return {}
    readings = {order: _ordinal(*(tokens[at] for at in places)) for order, places in ORDERS.items()}
    return {order: day for order, day in readings.items() if day}
