"""Delimited text: finding the separator and splitting lines into cells."""

import codecs
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry._native.core import Context
from basketry._native.delimited import split_cells
from basketry.errors import InputError, ResultTooLarge
from basketry.input.allowance import allowance, too_large
from basketry.input.column import Column
from basketry.input.files import File
from basketry.ragged import offsets_of

_SEPARATORS = "\t;|,"  # a comma is the likeliest to occur within a cell, so it loses ties
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t !#-~])"?(\r\n?|\n)', re.IGNORECASE)  # as Excel writes it
_FENCE = re.compile(rb"```\w*\r?\n")  # around text that was copied from Markdown
_QUOTED_AFTER_SEPARATOR = re.compile(f'[{_SEPARATORS}]"')  # in a cell, a sign of cutting at the wrong one
_STAND_IN = b"\xff"  # for a separator of several bytes; UTF-8 never has it
_USUALLY = 0.8


class Cells:
    """Row r has `widths[r]` of the `codes`, or one for each of the columns asked for.

    Empty cells at the end of a row count in its width only with `padding`.
    """

    def __init__(
        self, text: "Delimited", end: int, columns: Sequence[int] | None = None, padding: bool = False
    ) -> None:
        file, self.first_line = text.file, text.first_line
        context = Context(*allowance.get())
        with file.open() as stream:
            source = stream.fileno() if file.size_on_disk else file.data
            try:
                split = split_cells(context, source, text.start, end, text.mark[0], columns, padding)
            except InputError as error:
                raise InputError(f"{file.name} cannot be read. {error}") from None
            except ResultTooLarge as error:
                raise too_large(error) from None
        self.widths, self.codes, self._breaks, texts, self.stray_row = split
        if text.mark == _STAND_IN:
            texts = texts.replace(_STAND_IN, text.sep.encode())
        # Only the distinct cells are decoded. The dash keeps the first from passing for a byte-order mark.
        self.texts = file.decode(b"-" + texts)[1:].split("\0")[:-1]
        if len(self.texts) != self.codes.max(initial=-1) + 1:
            raise file.not_text()

    def lines(self, rows: NDArray[Any]) -> NDArray[np.int64]:
        return rows + self._breaks.searchsorted(rows) + self.first_line

    def offsets(self) -> NDArray[np.int64]:
        return offsets_of(self.widths)


class Delimited:
    """The text of `file` from byte `start` to `end`, with the byte `mark` between its cells."""

    def __init__(self, file: File, sep: str | None = None) -> None:
        sep, self.file, self.mark = sep or file.sep, file.ascii_based, b""
        if sep and not sep.isascii():
            self.mark = _STAND_IN
            self.file = file.with_data(file.text.encode(errors="replace").replace(sep.encode(), _STAND_IN))
        declared = self._find_bounds()
        self.sep = sep or declared or _separator(file)
        self.mark = self.mark or self.sep.encode()
        self.usual_decimal = None if self.sep == ";" else "."  # semicolons go with either decimal mark

    def _find_bounds(self) -> str | None:
        """Passes over what programs put around the rows. Returns the separator, if that is declared there."""
        head, tail = self.file.start, self.file.end
        self.start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
        self.end, self.first_line = self.file.size - tail.endswith(b"\x1a"), 1
        if (fence := _FENCE.match(head, self.start)) and tail.rstrip().endswith(b"\n```"):
            self.start, self.first_line = fence.end(), 2
            self.end = self.file.size - len(tail) + tail.rindex(b"```")
        if not (declared := _SEPARATOR_LINE.match(head, self.start)):
            return None
        self.start, self.first_line = declared.end(), self.first_line + 1
        return declared[1].decode()

    def cells(self, columns: Sequence[int] | None = None) -> Cells:
        cells = Cells(self, self.end, columns)
        if cells.stray_row >= 0:
            raise InputError(
                f"Line {cells.lines(np.array(cells.stray_row)):,} of {self.file.name} cannot be split into "
                "cells. Look there for a quote that is never closed."
            )
        return cells

    def sample(self) -> Cells:
        """The whole rows among the first bytes."""
        cells = Cells(self, min(len(self.file.start), self.end), padding=True)
        if len(self.file.start) < self.end and len(cells.widths) > 1:
            cells.widths = cells.widths[:-1]
            cells.codes = cells.codes[: cells.widths.sum()]
        return cells


def _separator(file: File) -> str:
    text = file.ascii_based
    present = [sep for sep in _SEPARATORS if sep.encode() in text.start]
    if file.format == "tsv" and "\t" in present:
        return "\t"
    if len(present) < 2:
        return (present or [sep for sep in reversed(_SEPARATORS) if sep.encode() in text.data] or [","])[0]
    return max(present, key=lambda sep: _fit(Delimited(file, sep).sample()))


def _fit(sample: Cells) -> tuple[float, ...]:
    """Cut at the right mark, quotes pair up and lines are equally wide, or else the same pieces recur."""
    cells = Column(sample.texts, sample.codes).map(str.strip)
    widths = sample.widths[np.diff(arrays.filled(sample.offsets(), cells.codes)[0]) > 0]
    if widths.max(initial=1) == 1:
        return (-1,)
    n_rows, counts = np.bincount(widths), cells.counts()
    if n_rows.argmax() > 1 and n_rows.max() >= _USUALLY * len(widths):
        n_quotes = sum(
            count for cell, count in zip(cells.values, counts.tolist(), strict=True) if '"' in cell
        )
        return 1, n_rows.max() / len(widths), -n_quotes
    n_distinct = np.count_nonzero(counts) + (counts.sum() < widths.sum())
    return 0, not any(map(_QUOTED_AFTER_SEPARATOR.search, cells.values)), -n_distinct / widths.sum()
