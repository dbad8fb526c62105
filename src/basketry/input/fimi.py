"""FIMI files: a basket on each line, as integers between spaces."""

import re

import numpy as np

from basketry._native.arrays import parse_integers
from basketry.errors import InputError
from basketry.input.files import File
from basketry.input.rows import Rows, code_integers


def read_fimi(file: File) -> Rows:
    text = file.text
    n_comments = 0
    if any(mark in text for mark in "#%@"):
        text, n_comments = re.subn(r"(?m)^[#%@].*", "", text)
    try:
        offsets, integers = parse_integers(text.encode())
    except ValueError as error:
        number = error.args[0]
        line = text.split("\n", number)[number - 1].strip()
        raise InputError(
            f"Line {number:,} of {file.name} is {line!r:.80}, but a FIMI file has only "
            "integers of up to 18 digits between spaces. To read its items as text, pass ",
            {"sep": next((mark for mark in ",;|\t" if mark in line), " ")},
            ".",
        ) from None
    if len(integers) and integers.min() < 0:
        raise InputError(
            f"Line {offsets.searchsorted((integers < 0).argmax(), 'right'):,} of {file.name} has a "
            "negative number. If these are sequences in SPMF format, mine them as sequences."
        )
    if not len(integers):
        raise InputError(f"{file.name} is empty.")
    is_filled = offsets[1:] > offsets[:-1]
    values, codes = code_integers(integers)
    n_blank = len(is_filled) - int(np.count_nonzero(is_filled)) - n_comments
    return Rows(offsets[np.append(True, is_filled)], codes, values, {"blank lines": max(n_blank, 0)})
