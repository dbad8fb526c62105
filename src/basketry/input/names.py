"""Matching the names that users type to files, columns and labels."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

# difflib takes some microseconds for each candidate.
_MOST_COMPARED = 50_000


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().replace("\xa0", " "))


def clean_all(values: list[Any]) -> list[Any]:
    """Values that are not text stay as they are."""
    with suppress(TypeError):
        if "".join(values).isascii():
            return list(map(str.strip, values))
    return [(v.strip() if v.isascii() else clean(v)) if type(v) is str else v for v in values]


def as_text(label: Any) -> str:
    """A label as a text file would give it. A column of integers with gaps arrives as floats."""
    return clean(str(int(label) if isinstance(label, float) and label.is_integer() else label))


def fold(name: Any) -> str:
    return clean(str(name)).casefold()


def is_path(data: Any) -> bool:
    """Whether `data` names a file or is an open one."""
    return isinstance(data, str | os.PathLike) or hasattr(data, "readline")


def several(names: Any) -> list[Any]:
    """None is no name, and a bare name is one."""
    if names is None:
        return []
    return [names] if isinstance(names, str | bytes) or not isinstance(names, Iterable) else list(names)


def match_name(name: Any, names: Collection[Any]) -> Any:
    """The one of `names` that is `name`, or else the only one that differs just in case or outer space."""
    if any(name == other for other in names):
        return name
    wanted = fold(name)
    alike = [other for other in names if fold(other) == wanted]
    return alike[0] if len(alike) == 1 else None


def show(names: Sequence[Any], most: int = 12) -> str:
    listed = ", ".join(f"{name!r:.60}" for name in names[:most])
    return listed if len(names) <= most else f"{listed} and {len(names) - most:,} more"


def suggest(name: Any, names: Sequence[Any]) -> str:
    """A sentence, led by a space, that names the nearest of `names` or else the first few."""
    import difflib

    wanted = fold(name)[:200]
    by_text = {fold(other): other for other in names}
    near = (
        [wanted] if wanted in by_text else difflib.get_close_matches(wanted, list(by_text)[:_MOST_COMPARED])
    )
    near = near or [text for text in by_text if wanted in text][:3]
    if near:
        return f" Did you mean {' or '.join(repr(by_text[text]) for text in near)}?"
    return f" There are {show(names)}." if names else ""
