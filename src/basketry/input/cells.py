"""Cells of text that each hold a whole basket."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

from basketry.input.names import clean

_PRINTED_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|\((.*)\)|set\(\)", re.DOTALL)
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""


def are_printed_lists(cells: Any) -> bool:
    """Whether all are like ['tea', 'jam'] or {tea,jam}, as frames and databases save a list in a CSV file."""
    return len(cells) > 0 and all(isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell) for cell in cells)


def split_cells(cells: Any, separator: str) -> Iterator[list[str]]:
    if not are_printed_lists(cells):
        return ([*map(clean, str(cell).split(separator))] for cell in cells)
    mark = re.escape(separator)
    member = re.compile(rf"\s*({QUOTED})(?=\s|{mark}|$)|{mark}|((?:(?!{mark}).)+)", re.DOTALL)
    return (
        [clean(_unquoted(quoted) if quoted else bare) for quoted, bare in member.findall(cell[1:-1])]
        if cell != "set()"
        else []
        for cell in cells
    )


def _unquoted(text: str) -> str:
    if "\\" not in text:
        return text[1:-1]
    try:
        with warnings.catch_warnings(action="error"):
            # JSON writes a character past U+FFFF as two escapes.
            return str(ast.literal_eval(text)).encode("utf-16", "surrogatepass").decode("utf-16")
    except (SyntaxError, ValueError):
        return text[1:-1]
