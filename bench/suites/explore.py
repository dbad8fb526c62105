"""Calls with no threshold, due within a second, and top-k against mining at the threshold that it finds."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from bench.case import Case, Contender, Target
from bench.core_cases import core_cases
from bench.datasets import Baskets, fimi
from bench.miners import TINY

KINDS = ("frequent", "closed", "generators")
K = 10_000
SIXTY_ITEMSETS = {"frequent": 1000, "closed": 1, "generators": 0}


def mine(noun: str, baskets: Any, **options: Any) -> Any:
    import basketry

    return getattr(basketry, f"mine_{noun}")(baskets, **options)


def ours(noun: str, load: Callable[[], Baskets], **options: Any) -> Contender:
    run = partial(mine, noun, **options)
    return Contender("basketry", run, load, partial(run, TINY))


def told_the_threshold(noun: str, load: Callable[[], Baskets]) -> Contender:
    def load_with_threshold() -> tuple[Baskets, int]:
        baskets = load()
        return baskets, mine(noun, baskets, top_k=K).min_count

    def run(given: tuple[Baskets, int]) -> Any:
        return mine(noun, given[0], min_count=given[1]).sort("count").head(K)

    return Contender("told the threshold", run, load_with_threshold, partial(run, (TINY, 2)))


def cases() -> Iterator[Case]:
    loaders = {core.data: partial(fimi, core.data) for core in core_cases("frequent")}
    prompt = Target(seconds=1)
    for noun in ("itemsets", "rules"):
        for kind in KINDS:
            for data, load in loaders.items():
                yield Case(noun, f"{kind} {data}", ours(noun, load, kind=kind), target=prompt, expected=1000)
            sixty = ours(noun, lambda: [list(range(60))], kind=kind)
            expected = SIXTY_ITEMSETS[kind] if noun == "itemsets" else 0
            yield Case(noun, f"{kind} one basket of 60", sixty, target=prompt, expected=expected)
        for data, load in loaders.items():
            peers = [told_the_threshold(noun, load)]
            yield Case(f"top {K} {noun}", data, ours(noun, load, top_k=K), peers, expected=K, own_peers=True)
