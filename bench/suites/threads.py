"""Two threads against one, from Python lists. The target applies where one thread takes over 0.2 s.

The `long` cases have lower minimum counts than the core ones, to keep the search above that time. The `limit`
cases run two separate one-thread searches at once, and so show what the machine's second core can give.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from bench import miners
from bench.case import Case, Target
from bench.core_cases import core_cases
from bench.datasets import Baskets, Unavailable, fimi

LONG_SEARCHES = [
    ("count", "supermarket", 20),
    ("count", "chess", 150),
    ("count", "accidents10k", 120),
    ("count", "T10I4D100K", 2),
    ("closed", "chess", 800),
    ("maximal", "chess", 400),
    ("maximal", "supermarket", 60),
]
# NumPy's BLAS threads spin for a while after import, and would take the second core.
ALONE = {"OPENBLAS_NUM_THREADS": "1"}


def load_on_two_cpus(job: miners.Job) -> Baskets:
    from basketry._native.core import default_threads

    if default_threads() < 2:
        raise Unavailable("one CPU")
    return job.load()


def scaling(group: str, data: str, job: miners.Job) -> Case:
    on_two_cpus = replace(job, load=partial(load_on_two_cpus, job))
    return Case(
        group,
        f"{job.task} {data} {job.min_count}",
        miners.ours(on_two_cpus, options={"threads": 2}, environment=ALONE),
        [miners.ours(job, "one thread", {"threads": 1}, environment=ALONE)],
        Target(ratio=1.8, from_seconds=0.2),
        own_peers=True,
    )


def limit(data: str, job: miners.Job) -> Case:
    alone = miners.ours(job, "one search", {"threads": 1}, environment=ALONE)

    def run_two(baskets: Baskets) -> Any:
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(alone.run, [baskets, baskets]))

    two = replace(alone, run=run_two, load=partial(load_on_two_cpus, job), units=2)
    two = replace(two, name="two searches", answer=lambda results: alone.answer(results[0]))
    return Case("limit", f"{job.task} {data} {job.min_count}", two, [alone], own_peers=True)


def cases() -> Iterator[Case]:
    for core in core_cases("count", "frequent", "closed", "maximal", "rules_single"):
        if core.data in ("supermarket", "chess", "connect", "retail"):
            yield scaling("core", core.data, core.job)
    for task, data, min_count in LONG_SEARCHES:
        yield scaling("long", data, miners.Job(task, min_count, partial(fimi, data)))
    for task, data, min_count in LONG_SEARCHES:
        yield limit(data, miners.Job(task, min_count, partial(fimi, data)))
