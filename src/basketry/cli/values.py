"""Typed text to Python values: shares, sizes, lists, bins and item labels."""

import re
from collections.abc import Collection, Hashable, Iterable
from typing import Any


def fraction(text: str) -> float:
    from basketry.arguments import parse_fraction

    return parse_fraction(str(text))


def byte_size(text: str) -> int:
    """Read `500000`, `500MB`, `2G` or `1.5GiB`."""
    from decimal import Decimal

    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", text.strip().lower())
    if not match:
        raise ValueError(f"{text!r} is not a size such as 500MB or 2GiB")
    number, prefix, binary = match.groups()
    return int(Decimal(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))


def separator(text: str) -> str:
    """A tab is hard to type, so it has names."""
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)


def comma_list(text: str) -> list[str]:
    """Split at commas. Double quotes protect a name that holds one."""
    import csv

    return [part.strip() for part in next(csv.reader([text], skipinitialspace=True), []) if part.strip()]


def names(texts: Iterable[str]) -> list[str]:
    """The names given to an option that may be repeated, take a comma list, or both."""
    return [name for text in texts for name in comma_list(text)]


def bins(texts: Collection[str]) -> int | dict[str, Any]:
    """Read a lone count, or `COLUMN=4`, `COLUMN=width:4`, `COLUMN=0,10,50` and `COLUMN=none`."""
    by_column: dict[str, Any] = {}
    for text in texts:
        column, _, choice = text.rpartition("=")
        try:
            if not column and len(texts) == 1:
                return int(text)
            if not column:
                raise ValueError(text)
            by_column[column] = _binning(choice.strip().lower())
        except ValueError:
            raise ValueError(
                f"cannot read {text!r}: give one count for all columns, or for each column "
                "COLUMN=4, COLUMN=width:4, COLUMN=0,10,50 or COLUMN=none"
            ) from None
    return by_column


def _binning(choice: str) -> Any:
    if choice == "none":
        return None
    if choice.startswith("width:"):
        return ("width", int(choice.removeprefix("width:")))
    return [float(edge) for edge in choice.split(",")] if "," in choice else int(choice)


def labels(texts: Iterable[str], known: Iterable[Hashable]) -> list[Hashable]:
    """Find typed labels among `known`, so that `39` is the integer item 39.

    Text that is no label is read as a comma list. What is still unknown passes through, for the
    library to refuse with its near matches.
    """
    by_text = {str(label): label for label in known}
    parts = [part for text in texts for part in ([text] if text in by_text else comma_list(text) or [text])]
    return [by_text.get(part, part) for part in parts]
