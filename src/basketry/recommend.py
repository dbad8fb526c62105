"""Applying rules to new baskets: recommending items, and testing predictions of one."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.recommend import Recommender
from basketry.arguments import check_integer, check_number
from basketry.errors import InputError
from basketry.evaluation import Scores, scores
from basketry.input.names import match_name
from basketry.progress import make_context
from basketry.ragged import Ragged, offsets_of
from basketry.results.origin import Origin
from basketry.results.recommendations import Recommendations
from basketry.results.selection import order_of
from basketry.transactions import Transactions

_Lists = tuple[NDArray[np.int64], NDArray[Any]]


class RuleIndex:
    """Rules ready for matching. The better score wins, then the higher count, shorter rule, earlier row."""

    def __init__(
        self,
        antecedent: Ragged,
        consequent: Ragged,
        score: Any,
        count: NDArray[np.int64],
        origin: Origin,
        lowest_is_best: bool = False,
    ) -> None:
        if not isinstance(score, np.ndarray) or score.dtype.kind not in "biuf" or np.isnan(score).any():
            raise InputError({"by": ...}, " must name a measure, or a column with a number for every rule.")
        self._antecedent, self._consequent = antecedent, consequent
        self._score, self._count = score.astype(float, copy=False), count
        self._catalogue, self._sign = origin.catalogue, 1 if lowest_is_best else -1
        self._threads, self._memory_limit = origin.limits
        self._kept_rules: dict[int, Any] = {}

    def recommend(self, baskets: Any, k: int, rules: Any, *, threads: int | None = None) -> Recommendations:
        """`rules` is the table that row numbers refer to."""
        k = min(check_integer("k", k), len(self._catalogue))
        encoded, settled = self._encode(baskets)
        with make_context(self._threads if threads is None else threads, self._memory_limit) as context:
            found = self._recommender.recommend(context, encoded, k, settled)
        return Recommendations(*found, self._score, rules, self._kept_rules)

    def evaluate(self, held_out: Any, target: Any, threshold: float) -> Scores:
        """A basket scores as the best rule for `target` that fires on its other items, or else 0."""
        threshold = check_number("threshold", threshold, 0, 1)
        wanted = self._catalogue.codes(target)
        if len(wanted) != 1:
            raise InputError({"target": ...}, f" must be one item, not {target!r}.")
        is_target = np.arange(len(self._catalogue)) == wanted[0]
        rows = np.flatnonzero(self._consequent.sum_by_row(is_target))
        only_target = np.arange(len(self._count) + 1), np.full(len(self._count), wanted[0], np.uint32)
        recommender = self._index(rows, only_target, None)

        baskets = Ragged(*self._encode(held_out)[0])
        n_targets = baskets.sum_by_row(is_target)
        others = offsets_of(baskets.sizes() - n_targets), baskets.codes[baskets.codes != wanted[0]]
        with make_context(self._threads, self._memory_limit) as context:
            offsets, _, firing = recommender.recommend(context, others, 1)
        score = np.zeros(len(baskets))
        score[np.diff(offsets) > 0] = self._score[firing]
        return scores(n_targets > 0, score, threshold)

    @cached_property
    def _recommender(self) -> Recommender:
        groups = None
        if self._catalogue.columns is not None:
            groups = np.empty(len(self._catalogue), np.uint32)
            for codes in self._catalogue.column_codes.values():
                groups[codes] = codes[0]
        return self._index(
            np.arange(len(self._count)), (self._consequent.offsets, self._consequent.codes), groups
        )

    def _index(
        self, rows: NDArray[np.int64], offered: _Lists, groups: NDArray[np.uint32] | None
    ) -> Recommender:
        sizes = self._antecedent.sizes() + self._consequent.sizes()
        # One sort per key, unlike np.lexsort, lets Ctrl-C in between them.
        keys = self._sign * self._score[rows], -self._count[rows], sizes[rows]
        rows = rows[order_of(keys, [False] * len(keys), len(self._catalogue))]
        antecedents = self._antecedent.offsets, self._antecedent.codes
        with make_context(self._threads, self._memory_limit) as context:
            return Recommender(context, antecedents, offered, rows, len(self._catalogue), groups)

    def _as_record(self, row: Any) -> Any:
        """A row of a frame, as `iloc` or `itertuples` gives it, becomes a dict. Anything else stays."""
        if isinstance(row, tuple) and hasattr(row, "_asdict"):
            return row._asdict()
        if getattr(row, "ndim", 0) == 1 and hasattr(row, "to_dict") and row.index.dtype.kind == "O":
            columns = self._catalogue.column_codes
            if any(match_name(name, columns) is not None for name in row.index):
                return row.to_dict()
        return row

    def _encode(self, baskets: Any) -> tuple[_Lists, _Lists | None]:
        """The baskets' codes and, for a table's raw rows, one item of each column that a row gave."""
        if self._catalogue.columns is None or isinstance(baskets, Transactions):
            return self._catalogue.encode(baskets), None
        baskets = self._as_record(baskets)
        if isinstance(baskets, list | tuple | Iterator):
            baskets = list(map(self._as_record, baskets))
        if isinstance(baskets, list | tuple) and not (baskets and isinstance(baskets[0], Mapping)):
            return self._catalogue.encode(baskets), None
        offsets, codes, given = self._catalogue.encode_rows(baskets)
        one_of_column = np.array([codes[0] for codes in self._catalogue.column_codes.values()], np.uint32)
        return (offsets, codes), (offsets_of(given.sum(axis=1)), one_of_column[given.nonzero()[1]])
