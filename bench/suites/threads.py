"""Two threads against one, from Python lists. The target applies where one thread takes over 0.2 s.

The `long` cases have lower minimum counts than the core ones, to keep the search above that time.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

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


def cases() -> Iterator[Case]:
    for core in core_cases("count", "frequent", "closed", "maximal", "rules_single"):
        if core.data in ("supermarket", "chess", "connect", "retail"):
            yield scaling("core", core.data, core.job)
    for task, data, min_count in LONG_SEARCHES:
        yield scaling("long", data, miners.Job(task, min_count, partial(fimi, data)))
