"""A few rows laid out for a terminal or a notebook. Users' text is escaped for each."""

from __future__ import annotations

import html
import math
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Column
from basketry.results import spelling
from basketry.terminal import printable

_GAP = "  "
_NARROWEST = 12
_LONGEST_CELL = 400


class _Cells(NamedTuple):
    name: str
    texts: list[str]
    numeric: bool


def _spell_floats(values: NDArray[Any]) -> list[str]:
    """Enough decimals for three digits of the smallest, the same in every row so that the points line up."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    decimals = max(2 - math.floor(math.log10(sizes.min())), 2) if len(sizes) else 2
    style = f",.{decimals}f" if decimals <= 6 and sizes.max(initial=0) < 1e12 else ".3g"
    return [format(value, style) for value in values.tolist()]


def _cells(name: str, column: Column, labels: Sequence[Any]) -> _Cells:
    if not isinstance(column, np.ndarray):
        texts = spelling.spell_rows(column, labels)
    elif column.dtype.kind in "iuf":
        numbers = (
            _spell_floats(column) if column.dtype.kind == "f" else [f"{value:,}" for value in column.tolist()]
        )
        return _Cells(printable(name), numbers, True)
    else:
        texts = list(map(str, spelling.python_values(column)))
    shortened = [text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "..." for text in texts]
    return _Cells(printable(name), list(map(printable, shortened)), False)


def _width(text: str) -> int:
    """In terminal cells."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _wrap(text: str, width: int) -> list[str]:
    # Wrapping counts characters, so wide ones may need a second try.
    for characters in range(width, 1, -1):
        lines = textwrap.wrap(text, characters, subsequent_indent=" ", break_on_hyphens=False)
        if all(_width(line) <= width for line in lines):
            return lines
    return [text]


def text_table(columns: Mapping[str, Column], labels: Sequence[Any], width: int | None = None) -> str:
    """Text columns wrap to fit `width`; numbers never do."""
    table = [_cells(name, column, labels) for name, column in columns.items()]
    widths = [max(map(_width, [cells.name, *cells.texts])) for cells in table]
    wrapping = [position for position, cells in enumerate(table) if not cells.numeric]
    while width and wrapping and sum(widths) + len(_GAP) * (len(widths) - 1) > width:
        widest = max(wrapping, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
    lines = []
    for row in zip(*([cells.name, *cells.texts] for cells in table), strict=True):
        wrapped = [
            [text] if _width(text) <= room else _wrap(text, room)
            for text, room in zip(row, widths, strict=True)
        ]
        for parts in zip_longest(*wrapped, fillvalue=""):
            padded = []
            for text, room, cells in zip(parts, widths, table, strict=True):
                padding = " " * (room - _width(text))
                padded.append(padding + text if cells.numeric else text + padding)
            lines.append(_GAP.join(padded).rstrip())
    return "\n".join(lines)


def text_page(above: Sequence[str], table: str, below: Sequence[str], width: int | None) -> str:
    def lines(sentences: Sequence[str]) -> list[str]:
        texts = map(printable, sentences)
        return [line for text in texts for line in (_wrap(text, width) if width else [text])]

    return "\n".join([*lines(above), table, *lines(below)])


def _escape(text: str) -> str:
    return html.escape(printable(text))


def html_table(columns: Mapping[str, Column], labels: Sequence[Any]) -> str:
    table = [_cells(name, column, labels) for name, column in columns.items()]

    def row(tag: str, texts: Sequence[str]) -> str:
        sides = ["right" if cells.numeric else "left" for cells in table]
        pairs = zip(sides, map(_escape, texts), strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in pairs)
            + "</tr>"
        )

    body = "".join(row("td", texts) for texts in zip(*(cells.texts for cells in table), strict=True))
    return f"<table><thead>{row('th', [cells.name for cells in table])}</thead><tbody>{body}</tbody></table>"


def html_page(above: Sequence[str], table: str, below: Sequence[str]) -> str:
    top, bottom = ("<br>".join(map(_escape, sentences)) for sentences in (above, below))
    # The classes stop a notebook from typesetting labels between dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{top}</p>{table}<p>{bottom}</p></div>'
