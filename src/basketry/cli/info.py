"""`basketry info`"""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

import basketry
from basketry._native import core
from basketry.cli import options, sources
from basketry.cli.options import Given
from basketry.terminal import printable

if TYPE_CHECKING:
    from basketry.transactions import Transactions

SUPPORTS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002, 0.0001)
# Counts grow so fast that the next support after this many is of no use, and slow to count.
ENOUGH_ITEMSETS = 100_000
COUNTING_SECONDS = 1.0
LISTED = 10
BAR_WIDTH = 30


def installation() -> Iterator[str]:
    yield f"basketry {basketry.__version__}"
    yield f"tier: {core.active_tier()} (this CPU runs {', '.join(core.supported_tiers())})"
    yield f"threads: {core.default_threads()}"
    yield f"memory limit: {core.default_memory_limit() / 1e9:.1f} GB"


def sizes(data: Transactions) -> Iterator[str]:
    counts = data.size_counts()
    smallest, largest = min(counts), max(counts)
    mean = sum(size * n for size, n in counts.items()) / len(data)
    yield f"Basket sizes: {smallest:,} to {largest:,}, mean {mean:,.1f}"
    # Equal steps suit a narrow range. A long tail is better seen in doubling ones.
    step = (largest - smallest) // LISTED + 1
    starts = list(range(smallest, largest + 1, step))
    if largest > 5 * mean and step > 1:
        starts = [smallest, *(2**power for power in range(largest.bit_length()) if 2**power > smallest)]
    ranges = [range(start, end) for start, end in zip(starts, [*starts[1:], largest + 1], strict=True)]
    totals = [sum(n for size, n in counts.items() if size in span) for span in ranges]
    for span, total in zip(ranges, totals, strict=True):
        name = f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0])
        yield f"  {name:>11} {total:>11,}  {'#' * round(BAR_WIDTH * total / max(totals))}".rstrip()


def commonest(data: Transactions) -> Iterator[str]:
    yield "Commonest items"
    for label, count in data.item_counts(LISTED).items():
        yield f"  {count / len(data):>11.1%} {count:>11,}  {printable(label)}"


def bin_edges(data: Transactions) -> Iterator[str]:
    yield "Bin edges"
    for column, edges in data.bins.items():
        yield f"  {printable(column)}: {', '.join(f'{edge:g}' for edge in edges)}"


def itemset_counts(data: Transactions, limits: Given) -> Iterator[str]:
    from basketry.query import count_for_support

    deadline = time.monotonic() + COUNTING_SECONDS

    def watch_clock(phase: str, fraction: float) -> None:
        if fraction < 1 and time.monotonic() > deadline:
            raise TimeoutError

    yield "Frequent itemsets"
    yield f"  {'support':>11} {'count':>11}  itemsets"
    highest, previous = max(data.item_counts(1).values()), 0
    for support in SUPPORTS:
        min_count = count_for_support(support, len(data))
        if min_count > highest or min_count == previous:
            continue
        previous, start = min_count, f"  {support * 100:>10g}% {min_count:>11,}"
        try:
            found = basketry.count_itemsets(data, min_count=min_count, progress=watch_clock, **limits)
        except (TimeoutError, MemoryError):
            yield f"{start}  not counted: too slow for a quick look"
            return
        yield f"{start}  {found:,}" if found < 10**24 else f"{start}  about 2^{found.bit_length()}"
        if found > ENOUGH_ITEMSETS:
            return


def description(data: Transactions, limits: Given) -> Iterator[Iterator[str]]:
    left_out = [f"Left out: {count:,} {reason}" for reason, count in data.dropped.items()]
    yield iter([f"Baskets: {len(data):,}", f"Items: {len(data.items):,}", *left_out])
    if data.items:
        yield sizes(data)
        yield commonest(data)
        if data.bins:
            yield bin_edges(data)
        yield itemset_counts(data, limits)


@click.command("info")
@click.argument("file", required=False, type=options.INPUT_PATH)
@options.reading
@options.group("limits", **options.LIMITS)
def command(file: str | None, reading: Given, limits: Given) -> None:
    """Describe the data in FILE, and how many itemsets a few supports would give.

    With no file, show only the version, the instruction set in use and the number of threads.
    """
    sections = [installation()]
    if file and sources.is_stored(file):
        sections.append(iter([repr(basketry.load(file))]))
    elif file:
        sections += description(basketry.read(file, **reading), limits)
    for position, section in enumerate(sections):
        click.echo("\n" * bool(position) + "\n".join(section))
