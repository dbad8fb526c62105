"""FIMI files: a basket on each line, as integers between spaces."""

import re

import numpy as np

from basketry.errors import InputError
from basketry.input.column import Column
from basketry.input.delimited import Cells, Delimited
from basketry.input.files import File
from basketry.input.rows import Rows, without_missing

_COMMENT = re.compile(r"^[#%@].*", re.MULTILINE)
_INTEGER = r"-?[0-9]{1,18}+"


class NoInteger(ValueError):
    """Its argument is the number of the line."""


def _words(file: File) -> tuple[Cells, int | None]:
    """With the code of the first that is no integer."""
    text = Delimited(file, " ")
    cells = Cells(text, text.end)
    if re.fullmatch(f"(?:{_INTEGER}\0)*+", "\0".join([*cells.texts, ""])):
        return cells, None
    return cells, next(code for code, word in enumerate(cells.texts) if not re.fullmatch(_INTEGER, word))


def integer_lines(file: File, ignored: re.Pattern[str]) -> tuple[Rows, int]:
    """A row for each line, and the number of matches of `ignored` that were cut out."""
    (cells, wrong), n_ignored = _words(file), 0
    if wrong is not None:
        text, n_ignored = ignored.subn("", file.text)
        text = text.replace("\t", " ").replace('"', "'")
        cells, wrong = _words(file.with_data(text.encode(errors="replace")))
    offsets, codes = without_missing(cells.offsets(), cells.codes)
    if not len(codes):
        raise InputError(f"{file.name} is empty.")
    if wrong is not None:
        raise NoInteger(int(offsets.searchsorted((codes == wrong).argmax(), "right")))
    integers = Column.from_array(np.array(cells.texts, np.int64))
    if len(integers.values) < len(cells.texts):  # such as 7 and 07
        codes = integers.codes[codes]
    return Rows(offsets, codes, integers.values), n_ignored


def read_fimi(file: File) -> Rows:
    try:
        lines, n_comments = integer_lines(file, _COMMENT)
    except NoInteger as error:
        number = error.args[0]
        line = file.text.split("\n", number)[number - 1].strip()
        raise InputError(
            f"Line {number:,} of {file.name} is {line!r:.80}, but a FIMI file has only "
            "integers of up to 18 digits between spaces. To read its items as text, pass ",
            {"sep": next((mark for mark in ",;|\t" if mark in line), " ")},
            ".",
        ) from None
    offsets, is_negative = lines.offsets, np.less(lines.values, 0)
    if is_negative.any():
        raise InputError(
            f"Line {offsets.searchsorted(is_negative[lines.codes].argmax(), 'right'):,} of {file.name} has a "
            "negative number. If these are sequences in SPMF format, mine them as sequences."
        )
    is_filled = offsets[1:] > offsets[:-1]
    n_blank = max(len(is_filled) - int(np.count_nonzero(is_filled)) - n_comments, 0)
    return Rows(offsets[np.append(True, is_filled)], lines.codes, lines.values, {"blank lines": n_blank})
