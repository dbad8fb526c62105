"""Contenders for the mining tasks, all starting from the same Python lists.

The tasks are `count`, `frequent`, `closed`, `maximal`, `rules` (all splits) and `rules_single` (one-item
consequents). The answer to `count` is an integer; to the others, [results, sum of counts, sum of sizes].
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from bench.case import Contender, Target
from bench.datasets import Baskets

TARGETS = {
    "count": Target(ratio=3, mean=8),
    "frequent": Target(ratio=4, mean=15),
    "closed": Target(ratio=3, mean=10),
    "maximal": Target(ratio=2, mean=6),
    "rules_single": Target(ratio=5, mean=20),
}
CONFIDENCE = 0.8
TINY = [[1, 2, 3], [1, 2], [2, 3], [1, 3], [1, 2, 3]]


@dataclass(frozen=True)
class Job:
    task: str
    min_count: int
    load: Callable[[], Baskets]

    def contender(
        self, name: str, mine: Callable[[Any, int], Any], answer: Callable[[Any], Any], **settings: Any
    ) -> Contender:
        return Contender(
            name,
            lambda baskets: mine(baskets, self.min_count),
            self.load,
            lambda: mine(TINY, 2),
            answer,
            **settings,
        )


def mine_with_basketry(data: Any, task: str, min_count: int, **options: Any) -> Any:
    import basketry as bk

    if task == "count":
        return bk.count_itemsets(data, min_count=min_count, **options)
    if task.startswith("rules"):
        options |= {"min_confidence": CONFIDENCE, "max_consequent": 1 if task == "rules_single" else None}
        return bk.mine_rules(data, min_count=min_count, **options).to_arrow()
    return bk.mine_itemsets(data, min_count=min_count, kind=task, **options).to_arrow()


def summary(result: Any) -> Any:
    """The answer in one of our counts or Arrow tables."""
    if isinstance(result, int):
        return result
    sides = [result[name] for name in ("items", "antecedent", "consequent") if name in result.column_names]
    counts = sum(chunk.sum().as_py() or 0 for chunk in result["count"].chunks)
    return [len(result), counts, sum(len(chunk.flatten()) for side in sides for chunk in side.chunks)]


def ours(
    job: Job, name: str = "basketry", options: dict[str, Any] | None = None, **settings: Any
) -> Contender:
    """Our side, with `options` for the mining call. By default, counting has one thread and the rest all."""
    chosen = {"threads": 1 if job.task == "count" else None, "progress": False} | (options or {})
    return job.contender(
        name,
        lambda data, min_count: mine_with_basketry(data, job.task, min_count, **chosen),
        summary,
        **settings,
    )


def mine_with_pyfim(baskets: Any, task: str, min_count: int, method: str, algo: str | None = None) -> Any:
    import fim

    by_task: dict[str, dict[str, Any]] = {
        "count": {"report": "#"},
        "frequent": {},
        "closed": {"target": "c"},
        "maximal": {"target": "m"},
        "rules_single": {"target": "r", "conf": 100 * CONFIDENCE, "mode": "o", "zmin": 2},
    }
    options = by_task[task] | ({"algo": algo} if algo else {})
    return getattr(fim, method)(baskets, supp=-min_count, **options)


def pyfim_summary(result: Any, task: str, baskets: Baskets) -> Any:
    if task == "rules_single":
        return [len(result), sum(rule[2] for rule in result), sum(len(rule[1]) + 1 for rule in result)]
    # PyFIM leaves out the itemset of the items that are in every basket.
    universal = set(baskets[0]).intersection(*baskets)
    if task == "count":
        return int(sum(dict(result).values())) + 2 ** len(universal) - 1
    if universal and (task != "maximal" or not result):
        result = [*result, (universal, len(baskets))]
    return [len(result), sum(count for _, count in result), sum(len(items) for items, _ in result)]


def pyfim(job: Job, method: str, algo: str | None = None, **settings: Any) -> Contender:
    return job.contender(
        f"PyFIM {method}",
        lambda baskets, min_count: mine_with_pyfim(baskets, job.task, min_count, method, algo),
        lambda result: pyfim_summary(result, job.task, job.load()),
        **settings,
    )


def _sparse_matrix(baskets: Baskets) -> Any:
    import numpy as np
    from scipy.sparse import csr_matrix

    offsets = np.cumsum([0, *map(len, baskets)])
    items = np.fromiter(chain.from_iterable(baskets), np.int32, offsets[-1])
    matrix = csr_matrix((np.ones(len(items), bool), items, offsets))
    matrix.sum_duplicates()
    return matrix


def _frame_contender(job: Job, name: str, mine: Callable[[Any, float], Any], **settings: Any) -> Contender:
    """For peers that take a fraction and return a frame. Half a count less keeps results on the threshold."""

    def answer(frame: Any) -> list[int]:
        counts = (frame["support"] * len(job.load())).round()
        sets = frame["itemsets"]
        sizes = sets.map(len) if sets.dtype == object else sets.list.len()
        return [len(frame), int(counts.sum()), int(sizes.sum())]

    return job.contender(
        name,
        lambda baskets, min_count: mine(_sparse_matrix(baskets), (min_count - 0.5) / len(baskets)),
        answer,
        **settings,
    )


def rusket(job: Job, method: str, **settings: Any) -> Contender:
    def mine(matrix: Any, support: float) -> Any:
        import rusket

        return rusket.mine(matrix, support, use_colnames=False, method=method)

    return _frame_contender(job, f"rusket {method}", mine, **settings)


def mlxtend(job: Job, **settings: Any) -> Contender:
    def mine(matrix: Any, support: float) -> Any:
        import pandas as pd
        from mlxtend.frequent_patterns import fpgrowth

        return fpgrowth(pd.DataFrame.sparse.from_spmatrix(matrix), support)

    return _frame_contender(job, "mlxtend fpgrowth", mine, **settings)


def best_of_pyfim(job: Job, **settings: Any) -> list[Contender]:
    return [pyfim(job, "fpgrowth", "c", **settings), pyfim(job, "eclat", **settings)]


def peers(job: Job, **settings: Any) -> list[Contender]:
    """Every peer that can do the job on integer items."""
    others = [rusket(job, "eclat", **settings), rusket(job, "fpgrowth", **settings), mlxtend(job, **settings)]
    return best_of_pyfim(job, **settings) + (others if job.task == "frequent" else [])
