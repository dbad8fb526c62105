"""How long Ctrl-C can take: the longest stretch of a call, its way out included, that heeds no signal."""

import io
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from bench.case import Case, Contender, Target
from bench.generate import zipf

TICK = 0.002
PATIENCE = 2.0  # A call that is still running is interrupted for real.


def worst_wait(call: Callable[[], object]) -> float:
    moments = [time.perf_counter()]

    def heed(*_: object) -> None:
        moments.append(time.perf_counter())
        if moments[-1] > moments[0] + PATIENCE:
            signal.signal(signal.SIGPROF, signal.SIG_IGN)
            raise KeyboardInterrupt

    signal.signal(signal.SIGPROF, heed)
    signal.setitimer(signal.ITIMER_PROF, TICK, TICK)
    kept = []  # Freeing the result is no part of the call.
    with suppress(KeyboardInterrupt), warnings.catch_warnings(action="ignore"):
        kept.append(call())
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
    moments.append(time.perf_counter())
    signal.setitimer(signal.ITIMER_PROF, 0)
    return max(later - earlier for earlier, later in pairwise(moments))


def prepared(source: str, call: Callable[[Any, Any], object]) -> Callable[[], object]:
    import basketry as bk

    def sparse() -> Any:
        return zipf(500_000, 50_000, 10).arrow()

    def lists() -> Any:
        return sparse().column(0).to_pylist()

    def dense() -> Any:
        return bk.Transactions(np.random.default_rng(1).random((20_000, 60)) < 0.6)

    def sequences() -> Any:
        return bk.Sequences(np.random.default_rng(1).integers(0, 30, (20_000, 12, 3)).tolist())

    sources: dict[str, Callable[[], Any]] = {
        "lists": lists,
        "text": lambda: "\n".join(",".join(map(str, basket)) for basket in lists()).encode(),
        "sparse": lambda: bk.Transactions(sparse()),
        "dense": dense,
        "sequences": sequences,
        "rules": lambda: bk.mine_rules(dense(), min_count=1, max_size=4, max_consequent=1),
    }
    return partial(call, bk, sources[source]())


CALLS: dict[str, tuple[str, Callable[[Any, Any], object]]] = {
    "convert lists": ("lists", lambda bk, data: bk.Transactions(data)),
    "read CSV": ("text", lambda bk, data: bk.read(io.BytesIO(data), layout="baskets", header=False)),
    "read FIMI": ("text", lambda bk, data: bk.read(io.BytesIO(data.replace(b",", b" ")), format="fimi")),
    "sparse search": ("sparse", lambda bk, data: bk.mine_itemsets(data, min_count=3)),
    "dense search": ("dense", lambda bk, data: bk.count_itemsets(data, min_count=20)),
    "closed": ("dense", lambda bk, data: bk.mine_itemsets(data, min_count=20, kind="closed")),
    "collect": ("dense", lambda bk, _: bk.mine_itemsets([range(25)], min_count=1)),
    "rules": ("dense", lambda bk, data: bk.mine_rules(data, min_count=1, max_size=4)),
    "top-k": ("dense", lambda bk, data: bk.mine_rules(data, top_k=1_000_000)),
    "apriori": ("sparse", lambda bk, data: bk.mine_itemsets(data, min_count=30, algorithm="apriori")),
    "fpgrowth": ("sparse", lambda bk, data: bk.mine_itemsets(data, min_count=30, algorithm="fpgrowth")),
    "sequences": ("sequences", lambda bk, data: bk.mine_sequences(data, min_count=50)),
    "prune": ("rules", lambda _, rules: rules.non_redundant().best_per_itemset()),
    "significant": ("rules", lambda _, rules: rules.significant()),
    "sort": ("rules", lambda _, rules: rules.sort("lift")),
    "rank": ("rules", lambda _, rules: rules.rank(["support", "confidence", "lift"])),
    "recommend": ("rules", lambda _, rules: rules.recommend([range(30)] * 2000)),
    "write CSV": ("rules", lambda _, rules: rules.write(io.BytesIO(), format="csv")),
    "write Parquet": ("rules", lambda _, rules: rules.write(io.BytesIO(), format="parquet")),
}


def cases() -> Iterator[Case]:
    for name, (source, call) in CALLS.items():
        ours = Contender(
            "basketry", worst_wait, partial(prepared, source, call), answer=bool, own_seconds=True
        )
        yield Case("Ctrl-C", name, ours, target=Target(seconds=0.2), expected=True)
