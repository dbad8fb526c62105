"""Peak resident memory above the input lists, on the core cases with over a million results."""

import sys
from collections.abc import Iterator

from bench import miners
from bench.case import Case, Target
from bench.core_cases import core_cases


def cases() -> Iterator[Case]:
    if sys.platform != "linux":  # The peak is read from /proc.
        return
    for core in core_cases("frequent", "closed", "maximal", "rules_single"):
        job = core.job
        if core.expected[0] > 1_000_000:
            name, peers = f"{job.task} {core.name}", miners.best_of_pyfim(job)
            yield Case(
                "peak memory", name, miners.ours(job), peers, Target(ratio=3), core.expected, metric="bytes"
            )
