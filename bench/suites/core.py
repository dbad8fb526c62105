"""Public data from Python lists of integers to an Arrow table, against the fastest peer.

Case names give the data set and the minimum count. `count` runs on one thread and the other tasks on all.
Rules have confidence 0.8; `rules_single` has one-item consequents. No peer makes every split, so `rules`
compares our time per rule with our own for `rules_single`.
"""

from collections.abc import Iterator

from bench import miners
from bench.case import Case, Target
from bench.core_cases import core_cases


def cases() -> Iterator[Case]:
    for core in core_cases(*miners.TARGETS):
        job = core.job
        yield Case(
            job.task, core.name, miners.ours(job), miners.peers(job), miners.TARGETS[job.task], core.expected
        )

    for every, single in zip(core_cases("rules"), core_cases("rules_single"), strict=True):
        yield Case(
            "rules",
            every.name,
            miners.ours(every.job, units=every.expected[0]),
            [miners.ours(single.job, "our rules_single", units=single.expected[0])],
            Target(cost=1.5),
            every.expected,
            same_answer=False,
            own_peers=True,
        )
