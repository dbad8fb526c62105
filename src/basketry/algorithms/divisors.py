"""The arithmetic of the GCD method. Run as a script, it does these jobs for the process that started it.

It imports only the standard library, so a worker starts quickly and never loads the user's main script.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from itertools import compress
from math import gcd
from operator import not_
from queue import SimpleQueue
from typing import Any

Tick = Callable[[], object]


def close(products: Sequence[int], limit: int, tick: Tick) -> set[int]:
    """The GCDs of all non-empty subsets of `products`. It gives up once it has more than `limit`."""
    divisors: set[int] = set()
    # Large products first: a later one that is already a divisor adds nothing.
    for product in sorted(products, reverse=True):
        if product not in divisors:
            divisors |= {gcd(product, divisor) for divisor in divisors}
            divisors.add(product)
            if len(divisors) > limit:
                break
            tick()
    return divisors


def cross(left: Collection[int], right: Collection[int], limit: int, tick: Tick) -> set[int]:
    """The GCD of each pair from the two sides. It gives up once it has more than `limit`."""
    divisors: set[int] = set()
    for value in left:
        divisors |= {gcd(value, other) for other in right}
        if len(divisors) > limit:
            break
        tick()
    return divisors


def weigh(values: Sequence[int], products: Sequence[int], weights: Sequence[int], tick: Tick) -> list[int]:
    """For each value, the total weight of the products that it divides."""
    totals = []
    for value in values:
        totals.append(sum(compress(weights, map(not_, map(value.__rmod__, products)))))
        tick()
    return totals


def _read_jobs(jobs: "SimpleQueue[Any]") -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        # The pipe closes when the parent ends, even if it is killed, and no work should outlive it.
        os._exit(0)


def _serve() -> None:
    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_read_jobs, args=(jobs,), daemon=True).start()
    functions: dict[str, Callable[..., object]] = {"close": close, "cross": cross, "weigh": weigh}
    try:
        while True:
            name, arguments = jobs.get()
            pickle.dump(functions[name](*arguments, lambda: None), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve()
