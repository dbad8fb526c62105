"""One timed run. The runner starts this as a process and reads one JSON object from its output."""

import gc
import json
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench import suites
from bench.case import Contender
from bench.datasets import Unavailable


def resident_bytes(field: str) -> int:
    """A figure of /proc/self/status, or 0 on a system without it."""
    with suppress(OSError):
        return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])
    return 0


def measure(contender: Contender, time_limit: float, check: bool) -> dict[str, Any]:
    gc.disable()
    contender.warm_up()
    data = contender.load()
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # Forget the peak reached while loading.
    before = resident_bytes("VmRSS")

    # Left unhandled, the alarm ends the process even inside a peer's C code.
    signal.setitimer(signal.ITIMER_REAL, time_limit)
    start = time.perf_counter()
    for _ in range(contender.calls):
        result = contender.run(data)
    seconds = result if contender.own_seconds else (time.perf_counter() - start) / contender.calls
    signal.setitimer(signal.ITIMER_REAL, 0)

    figures = {"seconds": seconds, "bytes": resident_bytes("VmHWM") - before}
    KEPT.append((data, result))
    return figures | {"answer": contender.answer(result) if check else None}


# Freeing millions of a peer's objects takes as long as making them, and nobody is waiting for it.
KEPT: list[object] = []


def main() -> None:
    request = json.loads(sys.argv[1])
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Some peers print.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (request["memory_limit"],) * 2)
    case = next(case for case in suites.cases_of(request["suite"]) if case.key == request["case"])
    try:
        outcome = measure(case.contenders[request["contender"]], request["time_limit"], request["check"])
    except Unavailable as reason:
        outcome = {"problem": str(reason), "unavailable": True}
    with report:
        json.dump(outcome, report, default=lambda value: value.tolist())
    os._exit(0)


if __name__ == "__main__":
    main()
