"""Several algorithms on the same data and thresholds, side by side."""

from __future__ import annotations

import math
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from basketry.algorithms import NAMES, AprioriRegression, Method, resolve
from basketry.arguments import check_integer, check_number
from basketry.errors import InputError, ResultTooLarge
from basketry.mining import mine_itemsets
from basketry.progress import Progress, make_context
from basketry.query import itemset_query, rule_query
from basketry.results.comparison import Comparison, Run
from basketry.transactions import Transactions, as_transactions

if TYPE_CHECKING:
    from basketry.results import Itemsets

Answer = TypeVar("Answer")

_ROWS_PER_FINGERPRINT = 1 << 18


class _OutOfTime(Exception):
    pass


def _listed(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values:
        raise InputError(f"{name} is an empty list.")
    return values


def _fingerprint(itemsets: Itemsets, n_items: int) -> tuple[int, int]:
    """Equal for equal rows in any order, and otherwise all but surely different."""
    keys = np.random.default_rng(0).integers(0, 2**64, n_items, np.uint64)
    total = 0
    for first in range(0, len(itemsets), _ROWS_PER_FINGERPRINT):
        rows = slice(first, first + _ROWS_PER_FINGERPRINT)
        hashes = itemsets.items.take(rows).sum_by_row(keys) + itemsets.count[rows].astype(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        total += int((hashes * hashes).sum())
    return len(itemsets), total % 2**64


class _Trials:
    """Runs calls on one data set within the same limits."""

    def __init__(
        self, data: Transactions, time_limit: float, repeats: int, reporter: Any, resources: dict[str, Any]
    ) -> None:
        self.data, self.time_limit, self.repeats = data, time_limit, repeats
        self.reporter, self.resources = reporter, resources
        self.label, self.fraction = "", 0.0

    def timed(self, call: Callable[..., Answer], repeats: int) -> tuple[Answer | None, float | None, str]:
        """The answer, the least of the times taken, and the status."""
        start, least = 0.0, math.inf

        def watch(phase: str, _: float) -> None:
            if self.reporter:
                self.reporter(self.label, self.fraction)
            if phase != "done" and time.perf_counter() - start > self.time_limit:
                raise _OutOfTime

        answer = None
        try:
            for _ in range(repeats):
                answer, start = None, time.perf_counter()
                answer = call(progress=watch, **self.resources)
                least = min(least, time.perf_counter() - start)
        except _OutOfTime:
            return None, None, "time limit"
        except ResultTooLarge:
            return None, None, "too large"
        return answer, least, "ok"

    def mine(self, method: Method | str, options: dict[str, Any], repeats: int) -> Any:
        return self.timed(
            lambda **limits: mine_itemsets(self.data, algorithm=method, **options, **limits), repeats
        )

    def runs(
        self, blank: Run, method: Method | str, options: dict[str, Any], splits: list[dict[str, Any]]
    ) -> tuple[list[Run], object]:
        """One row for each way to split the itemsets into rules, and the fingerprint of the itemsets."""
        itemsets, seconds, status = self.mine(method, options, self.repeats)
        run = blank._replace(status=status, itemset_seconds=seconds)
        if itemsets is None:
            return [run._replace(min_confidence=split["min_confidence"]) for split in splits], None
        stats = itemsets.stats
        candidates = sum(stats["candidates"]) if "candidates" in stats else None
        run = run._replace(itemsets=len(itemsets), candidates=candidates, peak_memory=stats["peak_memory"])
        if isinstance(method, AprioriRegression):
            audited = self.mine(AprioriRegression(method.z, audit=True), options, 1)[0]
            run = run if audited is None else run._replace(**audited.stats["pruning"])
        runs = [self.with_rules(run, itemsets, split) for split in splits]
        return runs, _fingerprint(itemsets, len(self.data.catalogue))

    def with_rules(self, run: Run, itemsets: Itemsets, split: dict[str, Any]) -> Run:
        if split["min_confidence"] is None:
            return run
        n_rules, seconds, status = self.timed(
            lambda **limits: len(itemsets.rules(**split, **limits)), self.repeats
        )
        return run._replace(
            min_confidence=split["min_confidence"],
            rules=n_rules,
            rule_seconds=seconds,
            status=status if status == "ok" else f"rules: {status}",
        )


def _judged(outcomes: list[tuple[list[Run], object]]) -> list[Run]:
    """Marks the runs at one threshold by whether their itemsets are those of most exact methods."""
    votes = Counter(fingerprint for runs, fingerprint in outcomes if fingerprint and runs[0].exact)
    judged = []
    for runs, fingerprint in outcomes:
        agrees = None
        if fingerprint and votes.total() > runs[0].exact:
            agrees = 2 * votes[fingerprint] > votes.total()
        judged += [run._replace(agrees=agrees) for run in runs]
    return judged


def _label(method: Method | str) -> str:
    return (
        method if isinstance(method, str) else method.name if method == resolve(method.name) else repr(method)
    )


def compare(
    data: Any,
    algorithms: Any = None,
    *,
    min_support: float | Iterable[float] | None = None,
    min_count: int | Iterable[int] | None = None,
    min_confidence: float | Iterable[float] | None = 0.1,
    kind: str | Iterable[str] = "frequent",
    max_size: int | None = None,
    max_consequent: int | None = None,
    time_limit: float | None = 60,
    repeats: int = 1,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
    **layout: Any,
) -> Comparison:
    """Run each algorithm (by default all, and "auto") at every threshold and kind, and tabulate the cost.

    Itemsets and rules are timed apart, as the least of `repeats` runs; `min_confidence=None` skips the rules.
    A run that passes `time_limit` seconds or the memory limit is marked in `status`, and the rest go on.
    `layout` holds the options of `read`.
    """
    chosen = _listed("algorithms", ("auto", *NAMES) if algorithms is None else algorithms)
    methods: list[Method | str] = [
        "auto" if str(each).strip().lower() == "auto" else resolve(each) for each in chosen
    ]
    settings = product(
        _listed("kind", kind), _listed("min_support", min_support), _listed("min_count", min_count)
    )
    queries = [
        itemset_query(support, count, kind=each, max_size=max_size, may_explore=False)
        for each, support, count in settings
    ]
    splits = [
        {"min_confidence": confidence, "max_consequent": max_consequent}
        for confidence in _listed("min_confidence", min_confidence)
    ]
    for split in splits:
        if split["min_confidence"] is not None:
            rule_query(queries[0]._replace(max_size=None), **split)
    seconds = math.inf if time_limit is None else check_number("time_limit", time_limit, 0)
    repeats = check_integer("repeats", repeats)

    runs: list[Run] = []
    with make_context(threads, memory_limit, progress) as context:
        data = as_transactions(data, **layout)
        resources = {"threads": threads, "memory_limit": memory_limit}
        trials = _Trials(data, seconds, repeats, context.reporter, resources)
        # Imports on first use must not be charged to whichever method comes first.
        for method in methods:
            mine_itemsets([[0, 1]], min_count=1, algorithm=getattr(method, "name", method)).rules()
        for query in queries:
            count = query.threshold(len(data))
            support = query.min_support or count / max(len(data), 1)
            options = {"min_count": count, "kind": query.kind, "max_size": max_size}
            outcomes = []
            for method in methods:
                blank = Run(_label(method), query.kind, support, count, exact=getattr(method, "exact", True))
                trials.label = blank.algorithm
                outcomes.append(trials.runs(blank, method, options, splits))
                trials.fraction += 1 / (len(queries) * len(methods))
            runs += _judged(outcomes)
    comparison = Comparison(runs, len(data))
    if not comparison.agree:
        warnings.warn("Exact methods found different itemsets, which is a bug in basketry.", stacklevel=2)
    return comparison
