"""The published methods against PyFIM's versions of them, and three claims from their papers.

Frequent itemsets from Python lists to an Arrow table, on all threads. `apriori` is held against PyFIM's
Apriori, and both trees against its FP-growth with simple nodes. In a `claim` group the ratio is the time of
the method said to be slower over that of the method said to be faster, so a claim holds where the ratio is
above 1. Claims run on one thread from prepared `Transactions`, without count inference, and have no target.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from bench import miners
from bench.case import Case, Contender, Target
from bench.core_cases import core_cases
from bench.datasets import fimi

PEERS = {
    "apriori": ("apriori", None, Target(ratio=3)),
    "fpgrowth": ("fpgrowth", "s", Target(ratio=1)),
    "ctpro": ("fpgrowth", "s", Target(ratio=1)),
}

# The method said to be faster, and the one that it is said to beat.
CLAIMS = [("ctpro", "rehash"), ("apriori-trim", "apriori"), ("apriori-regression", "apriori-trim")]
CLAIM_DATA = [
    ("supermarket", 694),
    ("supermarket", 231),
    ("mushroom", 1219),
    ("connect", 57_423),
    ("retail", 44),
    ("T10I4D100K", 100),
]
# At the usual count, the transaction lists would take over 10 GB.
REACHABLE = {("rehash", "connect"): 64_180}


def prepared(data: str) -> Any:
    import basketry as bk

    return bk.Transactions(fimi(data))


def method_alone(name: str, data: str, min_count: int) -> Contender:
    from basketry.algorithms import Apriori, AprioriTrim

    as_published = {method.name: method(infer=False) for method in (Apriori, AprioriTrim)}
    job = miners.Job("frequent", min_count, partial(prepared, data))
    return miners.ours(job, name, {"algorithm": as_published.get(name, name), "threads": 1})


def cases() -> Iterator[Case]:
    for algorithm, (function, variant, target) in PEERS.items():
        for core in core_cases("frequent"):
            ours = miners.ours(core.job, options={"algorithm": algorithm})
            peer = miners.pyfim(core.job, function, variant)
            yield Case(algorithm, core.name, ours, [peer], target, core.expected)

    for faster, slower in CLAIMS:
        for data, usual_count in CLAIM_DATA:
            min_count = REACHABLE.get((slower, data), usual_count)
            yield Case(
                f"claim: {faster} beats {slower}",
                f"{data} {min_count}",
                method_alone(faster, data, min_count),
                [method_alone(slower, data, min_count)],
                same_answer=faster != "apriori-regression",
                own_peers=True,
            )
