"""Care for labels that were typed by people: letter case, and words that stand for nothing."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import arrays
from basketry.errors import warn
from basketry.input.allowance import excluded
from basketry.input.column import Column
from basketry.input.names import show
from basketry.input.rows import Rows, without_missing

_PLACEHOLDERS = frozenset({"none", "nan", "null", "na", "n/a", "#n/a", "<na>", "?"})


def _replace(rows: Rows, column: Column) -> None:
    rows.values, rows.used = column.values, None
    rows.offsets, rows.codes = without_missing(rows.offsets, column.stored)


def clean_labels(rows: Rows) -> None:
    _replace(rows, Column(rows.values, rows.codes).cleaned())


def _spellings(labels: list[Any]) -> list[list[int]]:
    """The positions of each set of labels that differ only in letter case."""
    folded = Column.from_objects([label.casefold() if type(label) is str else None for label in labels])
    by_folded: dict[int, list[int]] = {}
    rows, codes = folded.only(folded.counts() > 1).filled()
    for row, code in zip(rows.tolist(), codes.tolist(), strict=True):
        by_folded.setdefault(code, []).append(row)
    return list(by_folded.values())


def commonest_spellings(labels: list[Any], counts: NDArray[Any]) -> list[Any]:
    chosen = list(labels)
    for alike in _spellings(labels):
        commonest = min((-counts[at], labels[at]) for at in alike)[1]
        for at in alike:
            chosen[at] = commonest
    return chosen


def fold_case(rows: Rows) -> None:
    rows.folds_case = True
    if isinstance(rows.values, list):
        counts = np.bincount(rows.codes, minlength=len(rows.values))
        _replace(rows, Column(rows.values, rows.codes).relabel(commonest_spellings(rows.values, counts)))


def warn_of_doubts(rows: Rows) -> None:
    if isinstance(rows.values, np.ndarray):
        return
    labels = list(compress(rows.values, arrays.occurring(rows.codes, len(rows.values)).tolist()))
    if spellings := _spellings(labels):
        named = "; ".join(" and ".join(f"{labels[at]!r:.60}" for at in alike[:4]) for alike in spellings[:5])
        more = f"; and {len(spellings) - 5:,} more" if len(spellings) > 5 else ""
        warn(
            f"Some labels differ only in letter case and are kept apart: {named}{more}. Pass ",
            {"fold_case": True},
            " to merge them.",
        )
    if found := [label for label in labels if _is_placeholder(label, rows) and label not in excluded.get()]:
        is_one = len(found) == 1
        warn(
            f"{show(found)} may mean that there is no item. Mine with ",
            {"excluding": found[0] if is_one else found[:12]},
            f" to leave {'it' if is_one else 'them'} out.",
        )


def _is_placeholder(label: Any, rows: Rows) -> bool:
    if not isinstance(label, str):
        return False
    if rows.columns:
        # "none" is an everyday value of an attribute.
        value = label.rpartition("=")[2].lower()
        return value in _PLACEHOLDERS and value != "none"
    return label.lower() in _PLACEHOLDERS
