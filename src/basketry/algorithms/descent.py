"""`top_k` for methods that need a threshold: run at falling thresholds until there are enough results."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import classic, core
from basketry.ragged import Ragged

if TYPE_CHECKING:
    from basketry._native.engine import ItemsetArrays
    from basketry.algorithms.search import Search

ResultCounts = Callable[["ItemsetArrays"], NDArray[Any]]
"""The counts of the results, such as rules, that some itemsets give."""

_FIRST_STEP = 1 / 64
# With so many itemsets and still too few results, going on size by size would only repeat the work.
_FRUITLESS_ITEMSETS = 100_000


def _thresholds(ceiling: int, floor: int) -> Iterator[int]:
    """Small steps at first, since on dense data the itemsets multiply within a few percent of the top."""
    threshold, step = ceiling, max(1, int(ceiling * _FIRST_STEP))
    while threshold > floor:
        yield threshold
        threshold, step = max(threshold - step, threshold // 2), 2 * step
    yield floor


def _by_size(
    search: Search,
    mine: Callable[..., ItemsetArrays],
    wanted: dict[str, Any],
    k: int,
    counts_of: ResultCounts,
) -> tuple[list[ItemsetArrays], bool]:
    """Mines one size at a time, and says whether that gave `k` results.

    Ties go to the smaller itemset, so once there are `k` a larger one must beat the last of them. That keeps
    countless ties from being listed.
    """
    parts, best = [], np.empty(0, np.int64)
    threshold, max_size, n_contained = wanted["min_count"], wanted["max_size"], len(wanted["containing"])
    # A closed set may be long without any shorter one being closed.
    all_at_once = wanted["kind"] == "closed"
    for size in count(max(wanted["min_size"], n_contained)):
        largest = max_size if all_at_once else min(size, max_size or size)
        parts.append(mine(min_count=threshold, min_size=min(size, largest or size), max_size=largest))
        best = np.concatenate([best, counts_of(parts[-1])])
        if len(best) >= k:
            best = np.partition(best, -k)[-k:]
            threshold = int(best[0]) + 1
        frequent = search.latest["frequent"]
        if largest == max_size or len(frequent) + n_contained < size:
            break
        all_at_once = len(best) < k and sum(frequent) > _FRUITLESS_ITEMSETS + 10 * k
    return parts, len(best) >= k


def mine_enough(
    search: Search,
    context: core.Context,
    baskets: core.Baskets,
    query: core.Query,
    k: int,
    result_counts: ResultCounts | None,
) -> ItemsetArrays:
    wanted = classic.arguments_of(query)
    if wanted["kind"] == "maximal":
        return search.mine(context, baskets, query)

    def mine(**changes: Any) -> ItemsetArrays:
        return search.mine(context, baskets, core.Query(**wanted | changes))

    counts = baskets.item_counts()
    ceiling = counts[wanted["containing"]].min() if len(wanted["containing"]) else counts.max(initial=0)
    counts_of = result_counts or (lambda itemsets: itemsets[2])
    for threshold in _thresholds(int(ceiling), wanted["min_count"]):
        parts, enough = _by_size(search, mine, wanted | {"min_count": threshold}, k, counts_of)
        if enough:
            break
    items = Ragged.concatenate([Ragged(offsets, codes) for offsets, codes, _ in parts])
    return items.offsets, items.codes, np.concatenate([part[2] for part in parts])
