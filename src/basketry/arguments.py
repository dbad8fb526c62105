"""Checks of single arguments. Each returns the value as a plain Python object or raises InputError."""

import math
from collections.abc import Collection, Hashable, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from basketry.errors import InputError


class WrongType(InputError, TypeError):
    """An argument of the wrong type."""


def check_integer(name: str, value: Any, least: int = 1) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise WrongType(f"{name} must be an integer from {least}, not {value!r}.")
        value = int(value)
    if value < least:
        raise InputError(f"{name} must be at least {least}, not {value}.")
    return value


def check_optional_integer(name: str, value: Any) -> int | None:
    return None if value is None else check_integer(name, value)


def check_number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """A finite number from `least` to `most`."""
    number = value if type(value) is float else _as_float(name, value)
    if not math.isfinite(number):
        raise InputError(f"{name} must be a finite number, not {number}.")
    if not least <= number <= most:
        bounds = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        hint = f" For {number:g}%, pass {number / 100:g}." if most == 1 and 1 < number <= 100 else ""
        raise InputError(f"{name} must be {bounds}, not {value}.{hint}")
    return number


def _as_float(name: str, value: Any) -> float:
    from decimal import Decimal

    if isinstance(value, np.floating):
        # Widening float32(0.56) would give 0.5600000024, which 14 of 25 does not reach.
        return float(str(value))
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        try:
            return float(value)
        except OverflowError:
            return math.inf
    try:
        hint = f" Pass {name}={parse_fraction(value)}." if isinstance(value, str) else ""
    except InputError:
        hint = ""
    raise WrongType(f"{name} must be a number, not {value!r}.{hint}")


def parse_fraction(text: str) -> float:
    """Read "0.009" or "0.9%" as the float nearest to that decimal."""
    from decimal import Decimal

    digits = text.strip()
    try:
        return float(Decimal(digits[:-1]).scaleb(-2) if digits.endswith("%") else Decimal(digits))
    except (ArithmeticError, ValueError):
        raise InputError(f"{text!r} is not a number such as 0.01 or 1%.") from None


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {listed}, not {value!r}.{near_match(value, choices)}")
    return value


def near_match(word: Any, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing."""
    from difflib import get_close_matches

    matches = get_close_matches(str(word).lower(), list(choices), n=1)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def check_options(function: str, options: Iterable[str], readers: Iterable[Any], own: Iterable[str]) -> None:
    """Keeps a misspelling of a function's `own` argument from being taken for an option of reading."""
    known = [name for reader in readers for name in reader.__kwdefaults__]
    for name in options:
        if name not in known:
            raise WrongType(f"{function}() has no argument {name!r}.{near_match(name, [*own, *known])}")


def check_labels(name: str, value: Any) -> tuple[Hashable, ...] | None:
    """Distinct labels in the order given. A string, or anything that cannot be iterated, is one label."""
    if value is None:
        return None
    if isinstance(value, np.ndarray):
        value = value.tolist()
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    try:
        return tuple(dict.fromkeys(value if several else (value,)))
    except TypeError:
        raise WrongType(f"{name} must be an item or a flat list of items, not {value!r}.") from None
