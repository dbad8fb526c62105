"""SPMF files: a sequence on each line, as integers between spaces. -1 ends a basket and -2 the sequence."""

import re

import numpy as np
from numpy.typing import NDArray

from basketry.errors import InputError
from basketry.input.files import File
from basketry.input.fimi import NoInteger, integer_lines
from basketry.input.rows import Rows

SEQUENCE_END = -2

# Comments and metadata, and the time stamps of SPMF's timed variant, whose baskets are in order anyway.
_IGNORED = re.compile(r"^[ \t]*[#%@].*|<\d+>", re.MULTILINE)
_MARKED_LINE = re.compile(r"^[ \t]*(<\d+>[ \t]*)?(\d+[ \t]+)*-[12](\s|$)", re.MULTILINE)


def looks_like_spmf(file: File) -> bool:
    if file.format in ("parquet", "xlsx"):
        return False
    return bool(_MARKED_LINE.search(file.text)) or not _IGNORED.sub("", file.text).strip()


def _complaint(file: File, number: int, rule: str) -> InputError:
    line = file.text.split("\n", number)[number - 1].strip()
    shown = line if len(line) <= 80 else f"{line[:40]} ... {line[-35:]}"
    return InputError(f"Line {number:,} of {file.name} is {shown!r}, but in an SPMF file {rule}.")


def read_spmf(file: File) -> tuple[Rows, NDArray[np.int64]]:
    """The baskets, and where each sequence starts among them."""
    try:
        rows = integer_lines(file, _IGNORED)[0]
    except NoInteger as error:
        raise _complaint(
            file, error.args[0], "there are only integers of up to 18 digits between spaces"
        ) from None
    lines, numbers = rows.offsets, np.take(rows.values, rows.codes)
    if numbers.min() < SEQUENCE_END:
        line = int(lines.searchsorted(numbers.argmin(), "right"))
        raise _complaint(file, line, "the only negative numbers are -1 and -2")

    line_ends = lines[1:][lines[1:] > lines[:-1]] - 1
    sequence_ends = np.flatnonzero(numbers == SEQUENCE_END)
    if not len(sequence_ends):
        sequence_ends = line_ends
    elif len(unfinished := line_ends[numbers[line_ends] != SEQUENCE_END]):
        raise _complaint(file, int(lines.searchsorted(unfinished[0], "right")), "each sequence ends in -2")

    is_item = numbers >= 0
    continues = np.append(is_item[1:], False)
    continues[sequence_ends] = False
    ends_basket = is_item & ~continues
    basket_offsets = np.append(0, np.flatnonzero(ends_basket[is_item]) + 1)
    offsets = np.append(0, np.flatnonzero(ends_basket).searchsorted(sequence_ends, "right"))
    return Rows(basket_offsets, rows.codes[is_item], rows.values), offsets
