"""Care for labels that were typed by people: letter case, and words that stand for nothing."""

from typing import Any

import numpy as np

from basketry._native import arrays
from basketry.errors import warn
from basketry.input.column import Column
from basketry.input.names import show
from basketry.input.rows import Rows, without_missing

_PLACEHOLDERS = frozenset({"none", "nan", "null", "na", "n/a", "#n/a", "<na>", "?"})


def _replace(rows: Rows, column: Column) -> None:
    rows.values = column.values
    rows.offsets, rows.codes = without_missing(rows.offsets, column.stored)


def clean_labels(rows: Rows) -> None:
    _replace(rows, Column(rows.values, rows.codes).cleaned())


def _spellings(rows: Rows) -> list[list[int]]:
    """The codes of each set of labels that differ only in letter case."""
    by_folded: dict[str, list[int]] = {}
    for code in arrays.occurring(rows.codes, len(rows.values)).nonzero()[0].tolist():
        if isinstance(rows.values[code], str):
            by_folded.setdefault(rows.values[code].casefold(), []).append(code)
    return [codes for codes in by_folded.values() if len(codes) > 1]


def fold_case(rows: Rows) -> None:
    """Merges each set of spellings into its commonest."""
    if isinstance(rows.values, np.ndarray):
        return
    counts, labels = np.bincount(rows.codes, minlength=len(rows.values)), list(rows.values)
    for codes in _spellings(rows):
        commonest = labels[min(codes, key=lambda code: (-counts[code], labels[code]))]
        for code in codes:
            labels[code] = commonest
    _replace(rows, Column(rows.values, rows.codes).relabel(labels))


def warn_of_doubts(rows: Rows) -> None:
    if isinstance(rows.values, np.ndarray):
        return
    if spellings := _spellings(rows):
        named = [" and ".join(f"{rows.values[code]!r:.60}" for code in codes[:4]) for codes in spellings[:5]]
        more = f"; and {len(spellings) - 5:,} more" if len(spellings) > 5 else ""
        warn(
            f"Some labels differ only in letter case and are kept apart: {'; '.join(named)}{more}. Pass ",
            {"fold_case": True},
            " to merge them.",
        )
    used = arrays.occurring(rows.codes, len(rows.values)).tolist()
    found = [
        label
        for label, occurs in zip(rows.values, used, strict=True)
        if occurs and _is_placeholder(label, rows)
    ]
    if found:
        warn(
            f"{show(found)} may stand for no item, but {'is' if len(found) == 1 else 'each is'} read as one. Mine with ",
            {"excluding": found[0] if len(found) == 1 else found[:12]},
            " to leave it out." if len(found) == 1 else " to leave them out.",
        )


def _is_placeholder(label: Any, rows: Rows) -> bool:
    if not isinstance(label, str):
        return False
    if rows.columns:
        # "none" is an everyday value of an attribute.
        value = label.rpartition("=")[2].lower()
        return value in _PLACEHOLDERS and value != "none"
    return label.lower() in _PLACEHOLDERS
