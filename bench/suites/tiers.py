"""Counting on one thread with a narrower instruction set forced through `BASKETRY_SIMD`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench import miners
from bench.case import Case, Target
from bench.core_cases import core_cases
from bench.datasets import Unavailable

MEANS = {"avx2": 4, "portable": 1.5}


def warm_up_on(tier: str) -> None:
    from basketry._native.core import supported_tiers

    if tier not in supported_tiers():
        raise Unavailable(f"no {tier} on this CPU")
    miners.mine_with_basketry(miners.TINY, "count", 2)


def cases() -> Iterator[Case]:
    for tier, mean in MEANS.items():
        for core in core_cases("count"):
            ours = miners.ours(core.job, environment={"BASKETRY_SIMD": tier})
            ours = replace(ours, warm_up=partial(warm_up_on, tier))
            yield Case(tier, core.name, ours, miners.peers(core.job), Target(mean=mean), core.expected)
