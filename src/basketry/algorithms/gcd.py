"""Mining by prime products (Gawwad, Ahmed and Fayek 2017).

Each frequent item is a prime and each basket a product, so containment is divisibility and intersection is
the greatest common divisor. The common divisors are the closed itemsets, and the core derives the rest.
"""

from __future__ import annotations

import math
import sys
import time
from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from basketry._native import classic, core
from basketry.algorithms import divisors
from basketry.algorithms.processes import Processes
from basketry.algorithms.search import Search
from basketry.errors import MethodLimit
from basketry.ragged import Ragged

if TYPE_CHECKING:
    from basketry.algorithms.methods import GCD
    from basketry.algorithms.tracing import Trace

# Arithmetic on longer products could not be interrupted promptly.
MAX_BASKET_SIZE = 5_000

# Fewer products are done sooner than a process starts.
_PRODUCTS_PER_PARTITION = 200
_BASKETS_PER_BATCH = 2048
# A set's slots at their sparsest, and the copy that is sent between processes.
_SET_BYTES_PER_VALUE = 100


def first_primes(n: int) -> list[int]:
    bound = 13 if n < 6 else int(n * (math.log(n) + math.log(math.log(n))))
    is_prime = np.ones(bound + 1, bool)
    is_prime[:2] = False
    for factor in range(2, math.isqrt(bound) + 1):
        if is_prime[factor]:
            is_prime[factor * factor :: factor] = False
    return np.flatnonzero(is_prime)[:n].tolist()


def _too_large(reason: str, setting: str | None = None) -> MethodLimit:
    also = f", raise {setting}" if setting else ""
    return MethodLimit(f"{reason} You can raise min_support or min_count{also}, or use algorithm='auto'.")


class DivisorSearch(Search):
    method: GCD
    _closed: tuple[core.Baskets, Any]
    _closed_from = math.inf

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._phase, self._phase_start = "", 0.0
        self._seconds: dict[str, float] = {}
        self._figures: dict[str, Any] = {}
        self._peak_memory = 0

    def stats(self, context: core.Context) -> dict[str, Any]:
        stats = super().stats(context)
        peak_memory = max(stats["peak_memory"], self._peak_memory)
        return (
            stats | self._figures | {"seconds": self._seconds | stats["seconds"], "peak_memory": peak_memory}
        )

    def _job(
        self, context: core.Context, baskets: core.Baskets, query: core.Query, trace: Trace
    ) -> classic.Job:
        min_count = classic.arguments_of(query)["min_count"]
        # The closed sets at one threshold include those at any higher one.
        if min_count < self._closed_from or self.method.trace:
            self._context = context
            self._closed, self._closed_from = self._find_closed(baskets, min_count, trace), min_count
        closed, counts = self._closed
        return classic.Job(context, closed, "from-closed", closed_counts=counts, n_baskets=len(baskets))

    def _enter(self, phase: str) -> None:
        now = time.perf_counter()
        if self._phase:
            self._seconds[self._phase] = self._seconds.get(self._phase, 0) + now - self._phase_start
        self._phase, self._phase_start = phase, now

    def _report(self, done: int, total: int) -> None:
        classic.checkpoint(self._context, self._phase, done, total)

    def _find_closed(self, baskets: core.Baskets, min_count: int, trace: Trace) -> tuple[core.Baskets, Any]:
        self._enter("encode")
        self._budget = self.memory_limit or core.default_memory_limit()
        item_counts = baskets.item_counts().astype(np.int64)
        items = np.argsort(-item_counts, kind="stable")[: np.count_nonzero(item_counts >= min_count)].tolist()
        item_of_prime = dict(zip(first_primes(len(items)), items, strict=True))
        products = self._encode(baskets, item_of_prime)
        count_of = self._count_divisors(products)

        self._enter("factor")
        values = [value for value, count in count_of.items() if count >= min_count]
        values.sort(key=lambda value: (-count_of[value], value))
        closed = Ragged.from_rows((self._factor(value, item_of_prime) for value in values), len(item_counts))
        if self.method.trace:
            for prime, item in item_of_prime.items():
                trace.add("primes", item=trace.labelled([item])[0], prime=prime)
            for product, weight in products.items():
                trace.add("products", product=product, weight=weight)
            for value, count in count_of.items():
                labels = trace.labelled(sorted(self._factor(value, item_of_prime)))
                trace.add("divisors", len(labels), divisor=value, items=labels, count=count)
        self._figures["closed"] = len(values)
        self._enter("")
        counts = np.array([count_of[value] for value in values], np.uint32)
        return core.Baskets(self._context, closed.offsets, closed.codes, len(item_counts)), counts

    def _encode(self, baskets: core.Baskets, item_of_prime: dict[int, int]) -> Counter[int]:
        """The distinct products above 1, each with the number of its baskets."""
        prime_of_item = np.ones(len(baskets.item_counts()), np.int64)
        prime_of_item[list(item_of_prime.values())] = list(item_of_prime)
        rows = Ragged(*baskets.lists())
        products: Counter[int] = Counter()
        for first in range(0, len(rows), _BASKETS_PER_BATCH):
            batch = rows.take(slice(first, first + _BASKETS_PER_BATCH))
            primes = prime_of_item[batch.codes]
            ends = np.concatenate([[0], np.cumsum(primes > 1)])[batch.offsets]
            if np.diff(ends).max() > MAX_BASKET_SIZE:
                raise _too_large(f"'gcd' takes at most {MAX_BASKET_SIZE:,} frequent items in a basket.")
            factors = primes[primes > 1].tolist()
            products.update(math.prod(factors[start:end]) for start, end in pairwise(ends.tolist()))
            # Every product is a divisor too.
            self._check_size(len(products) - 1, self.method.max_divisors)
            self._report(first, len(rows))
        del products[1]
        return products

    def _check_size(self, n_divisors: int, limit: int) -> None:
        if n_divisors > limit:
            setting = "max_divisors" if limit == self.method.max_divisors else "memory_limit"
            raise _too_large(
                f"'gcd' found over {limit:,} common divisors, the most that {setting} allows.", setting
            )

    def _count_divisors(self, products: Counter[int]) -> dict[int, int]:
        threads = self.threads or core.default_threads()
        wanted = self.method.partitions or min(threads, len(products) // _PRODUCTS_PER_PARTITION)
        n_partitions = max(1, min(wanted, len(products)))
        n_processes = min(threads, n_partitions)
        value_bytes = sum(map(sys.getsizeof, products)) // max(len(products), 1) + _SET_BYTES_PER_VALUE
        n_copies = 1 if n_partitions == 1 else n_partitions + n_processes
        limit = min(self.method.max_divisors, int(self._budget) // (value_bytes * n_copies))

        distinct = list(products)
        with Processes(n_processes, self._report) as processes:
            self._enter("divisors")
            jobs = [(distinct[first::n_partitions], limit) for first in range(n_partitions)]
            parts = processes.map(divisors.close, jobs)
            sizes = list(map(len, parts))
            self._check_size(max(sizes), limit)
            self._enter("merge")
            found = parts.pop()
            for part in parts:
                # Two values that share a partition have their GCD in it already.
                left, right = list(found - part), list(part - found)
                found |= part
                self._check_size(len(found), limit)
                jobs_of_pairs = [(left[first::n_processes], right, limit) for first in range(n_processes)]
                found.update(*processes.map(divisors.cross, jobs_of_pairs))
                self._check_size(len(found), limit)
            self._enter("count")
            values, weights = sorted(found - {1}), list(products.values())
            shares = [values[first::n_processes] for first in range(n_processes)]
            totals = processes.map(divisors.weigh, [(share, distinct, weights) for share in shares])

        counts = [0] * len(values)
        for first, total in enumerate(totals):
            counts[first::n_processes] = total
        self._peak_memory = max(self._peak_memory, value_bytes * (sum(sizes[:-1]) + len(found)))
        self._figures = {"products": len(products), "divisors": len(values), "partition_divisors": sizes}
        self._figures["processes"] = n_processes
        return dict(zip(values, counts, strict=True))

    def _factor(self, value: int, item_of_prime: dict[int, int]) -> list[int]:
        self._report(0, 0)
        items = []
        for prime, item in item_of_prime.items():
            if value in item_of_prime:
                break
            if value % prime == 0:
                items.append(item)
                value //= prime
        return [*items, item_of_prime[value]]
