"""Work around rule mining: item constraints, rules from partial tables, and choosing fewer rules.

`rare consequent` compares asking what leads to one rare item with mining every one-item rule. The other
groups have a limit in seconds: per million rules for `non_redundant` and `best_per_itemset`, and in all for
`from closed sets`, which splits a shuffled table so that no subset's count can be assumed.
"""

from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from typing import Any

from bench import miners
from bench.case import Case, Contender, Target
from bench.core_cases import core_cases
from bench.datasets import fimi

SPLITTING: dict[str, Any] = {"min_confidence": miners.CONFIDENCE, "max_consequent": 1, "progress": False}
RARE_CONSEQUENT = {"supermarket": 100, "mushroom": 407, "retail": 4, "T10I4D100K": 5, "kosarak70k": 60}
CLOSED = {"chess": 1279, "supermarket": 139, "retail": 4}


def transactions(load: Callable[[], Any]) -> Any:
    import basketry as bk

    return bk.Transactions(load())


def with_rare_item(name: str, min_count: int) -> tuple[Any, Any]:
    """The data, and the item whose count is nearest to three times the threshold."""
    data = transactions(partial(fimi, name))
    return data, data.items[abs(data.encoded.item_counts().astype(int) - 3 * min_count).argmin()]


def mine(data: Any, min_count: int, **options: Any) -> Any:
    import basketry as bk

    return bk.mine_rules(data, min_count=min_count, **SPLITTING | options)


def warm_up() -> None:
    import basketry as bk

    bk.mine_itemsets(miners.TINY, min_count=2).rules().non_redundant().best_per_itemset()


def rare_consequent(name: str, min_count: int) -> Case:
    load = partial(with_rare_item, name, min_count)

    def to_item(given: tuple[Any, Any]) -> Any:
        return mine(given[0], min_count, consequent=[given[1]], min_confidence=0.01)

    return Case(
        "rare consequent",
        f"{name} {min_count}",
        Contender("basketry", to_item, load, warm_up),
        [Contender("our rules_single", lambda given: mine(given[0], min_count), load, warm_up)],
        Target(ratio=10),
        same_answer=False,
        own_peers=True,
    )


def from_closed_sets(name: str, min_count: int) -> Case:
    def load() -> Any:
        import numpy as np

        import basketry as bk

        closed = bk.mine_itemsets(fimi(name), min_count=min_count, kind="closed", progress=False)
        return closed[np.random.default_rng(0).permutation(len(closed))]

    ours = Contender("basketry", lambda closed: closed.rules(**SPLITTING), load, warm_up)
    return Case("from closed sets", f"{name} {min_count}", ours, target=Target(seconds=3), same_answer=False)


def selections(name: str, job: miners.Job, n_rules: int) -> Iterator[Case]:
    def load() -> Any:
        return mine(transactions(job.load), job.min_count, max_consequent=None)

    for method in ("non_redundant", "best_per_itemset"):
        ours = Contender("basketry", methodcaller(method), load, warm_up, units=n_rules / 1e6)
        yield Case(method, name, ours, target=Target(seconds=1), same_answer=False)


def cases() -> Iterator[Case]:
    for name, min_count in RARE_CONSEQUENT.items():
        yield rare_consequent(name, min_count)
    for name, min_count in CLOSED.items():
        yield from_closed_sets(name, min_count)
    for core in core_cases("rules"):
        yield from selections(core.name, core.job, core.expected[0])
