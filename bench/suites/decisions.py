"""Ranking a million rules against pymcdm, recommending from 100,000 rules, and a report on a million."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from bench import generate
from bench.case import Case, Contender, Target
from bench.datasets import SCRATCH, Baskets, cached_file, cached_lists, fimi

N_RULES = 100_000
N_BASKETS = 100_000

# The baskets, and a count at which they give more than N_RULES rules.
SHOPS: dict[str, tuple[Callable[[], Baskets], int]] = {
    "retail": (partial(fimi, "retail"), 12),
    "supermarket": (partial(fimi, "supermarket"), 300),
    "kosarak70k": (partial(fimi, "kosarak70k"), 120),
    "quest": (lambda: cached_lists("quest-shop", lambda: generate.quest(100_000, 2000, 10).lists()), 30),
}


def criteria(n_rows: int = 1_000_000) -> Any:
    return np.random.default_rng(0).lognormal(0, [1, 0.3, 0.6, 0.8], (n_rows, 4))


def our_topsis(matrix: Any) -> Any:
    from basketry.ranking import topsis

    return topsis(matrix)


def pymcdm_topsis(matrix: Any) -> Any:
    """At its fastest: its validation, on by default, takes many times as long as the method."""
    from pymcdm import methods, normalizations, weights

    method = methods.TOPSIS(normalizations.linear_normalization)
    return method(matrix, weights.entropy_weights(matrix), np.ones(4), validation=False)


def ranker(name: str, run: Callable[[Any], Any]) -> Contender:
    def answer(closeness: Any) -> list[float]:
        return [int(closeness.argmax()), int(closeness.argmin()), round(float(closeness.sum()), 4)]

    return Contender(name, run, criteria, warm_up=lambda: run(criteria(10)), answer=answer)


def shop_rules(name: str) -> Any:
    """The commonest rules with one item on the right, already indexed."""
    import basketry as bk

    def write(path: Any) -> None:
        baskets, min_count = SHOPS[name]
        bk.mine_rules(baskets(), min_count=min_count, max_consequent=1).sort("count").head(N_RULES).write(
            path
        )

    rules = bk.load(cached_file(f"{name}-rules.parquet", write))
    rules.recommend([[]])
    return rules


def new_baskets(name: str, n_baskets: int) -> Baskets:
    baskets = SHOPS[name][0]()
    return [baskets[row] for row in np.random.default_rng(0).integers(len(baskets), size=n_baskets).tolist()]


def recommending(name: str) -> Iterator[Case]:
    batch = Contender(
        "basketry",
        lambda loaded: (loaded[0], loaded[0].recommend(loaded[1])),
        lambda: (shop_rules(name), new_baskets(name, N_BASKETS)),
        answer=lambda result: list(map(len, result)),
        units=N_BASKETS,
    )
    yield Case(
        "recommend, per basket", name, batch, target=Target(seconds=5e-6), expected=[N_RULES, N_BASKETS]
    )
    single = Contender(
        "basketry",
        lambda loaded: [loaded[0].recommend([basket])[0] for basket in loaded[1]],
        lambda: (shop_rules(name), new_baskets(name, 2000)),
        units=2000,
    )
    yield Case("recommend, single call", name, single, target=Target(seconds=100e-6), expected=2000)


def million_rules() -> Any:
    import basketry as bk

    return bk.mine_rules(fimi("supermarket"), min_count=200, max_consequent=1).head(1_000_000)


def cases() -> Iterator[Case]:
    ours, peer = ranker("basketry", our_topsis), ranker("pymcdm", pymcdm_topsis)
    yield Case("ranking", "topsis 1,000,000 x 4", ours, [peer], Target(ratio=30))
    whole = Contender(
        "basketry", lambda rules: rules.rank(["support", "confidence", "lift", "cosine"]), million_rules
    )
    yield Case("ranking", "Rules.rank, sorting included", whole, expected=1_000_000)
    for name in SHOPS:
        yield from recommending(name)
    report = Contender(
        "basketry",
        lambda rules: rules.report(SCRATCH / "report.html"),
        million_rules,
        answer=lambda path: "of 1,000,000 rules" in path.read_text("utf-8"),
    )
    yield Case("report", "1,000,000 rules", report, expected=True)
