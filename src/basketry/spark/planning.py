"""Cuts the ranks into shards of about equal work that each fit a task, judging by a sample of the baskets."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from basketry._native import core, engine
from basketry.ragged import Ragged
from basketry.spark.blocks import Blocks
from basketry.spark.packets import BYTES_PER_CELL, Packet, pack, read, transform
from basketry.spark.search import Search

SAMPLE_CELLS = 200_000
SAMPLE_ITEMSETS = 300_000
# Below this count a sample's itemsets are mostly chance.
LEAST_SAMPLE_COUNT = 4
# Rough costs in nanoseconds. Only their ratios matter.
COST_PER_CELL, COST_PER_ITEMSET, COST_PER_OCCURRENCE = 10, 100, 0.05

Floats = NDArray[np.float64]


def _draw(packets: Iterator[Packet], fraction: float) -> Iterator[Packet]:
    for number, packet in enumerate(packets):
        is_drawn = np.random.default_rng([packet.shard, number]).random(packet.rows) < fraction
        rows = packet.columns()[0].take(np.flatnonzero(is_drawn))
        yield Packet(0, 0, len(rows), pack(rows))


def _search_cost(search: Search, sample: Ragged, fraction: float) -> Floats:
    """By rank. The sample is mined up to the largest size that keeps its itemsets few."""
    context, n_ranks = core.Context(1), len(search.item_of_rank)
    baskets = core.Baskets(context, sample.offsets, sample.codes, search.n_items)
    least = search.min_count if fraction == 1 else max(LEAST_SAMPLE_COUNT, search.scaled_count(len(sample)))

    def up_to(size: int) -> core.Query:
        return core.Query(least, max_size=size, containing=search.contained)

    size, n_found, n_next = search.n_contained + 1, 0, 0
    while size < (search.query.max_size or n_ranks):
        n_next = engine.count(context, baskets, up_to(size + 1))
        if n_next > SAMPLE_ITEMSETS or n_next == n_found:
            break
        size, n_found = size + 1, n_next
    offsets, codes, counts = engine.mine(context, baskets, up_to(size))
    if not len(counts):
        return np.zeros(n_ranks)
    costs = (COST_PER_ITEMSET + COST_PER_OCCURRENCE * counts / fraction) * max(1, n_next / len(counts))
    return np.bincount(search.last_ranks(Ragged(offsets, codes)), costs, n_ranks).astype(np.float64)


def _projected_cells(search: Search, sample: Ragged, fraction: float) -> Floats:
    """By rank, the size of the baskets that hold the item, each cut off after it if possible."""
    ranked, n_ranks = search.ranked(sample), len(search.item_of_rank)
    places = np.arange(len(ranked.codes)) - np.repeat(ranked.offsets[:-1], ranked.sizes())
    if search.needs_whole_baskets:
        places = np.repeat(ranked.sizes() - 1, ranked.sizes())
    # An item's count is known, so the sample gives only the mean length. A rare item may not be in it.
    usual = 1 + ranked.sizes().sum() / max(len(ranked), 1)
    seen = np.bincount(ranked.codes, minlength=n_ranks)
    lengths = np.where(seen, np.bincount(ranked.codes, places + 2, n_ranks) / np.maximum(seen, 1), usual)
    n_holding: NDArray[Any] = search.item_counts[search.item_of_rank]
    if search.n_contained:
        n_holding = np.minimum(n_holding, (seen + 1) / fraction)
    return np.multiply(lengths, n_holding, dtype=np.float64)


def _equal_parts(costs: Floats, n_parts: int) -> set[int]:
    """Where parts start. Each aims at an even share of what is left, whatever the earlier ones took."""
    before = np.append(0, costs.cumsum())
    middles, starts = before[:-1] + costs / 2, [0]
    for n_left in range(min(n_parts, len(costs)), 1, -1):
        done = before[starts[-1]]
        end = int(middles.searchsorted(done + (before[-1] - done) / n_left))
        starts.append(min(max(end, starts[-1] + 1), len(costs)))
    return set(starts)


def _fitting_parts(cells: Floats, most_cells: float) -> set[int]:
    before, starts = np.append(0, cells.cumsum()), [0]
    while starts[-1] < len(cells):
        end = int(before.searchsorted(before[starts[-1]] + most_cells, "right")) - 1
        starts.append(max(end, starts[-1] + 1))
    return set(starts)


def plan(search: Search, blocks: Blocks, baskets: DataFrame, n_shards: int) -> tuple[Search, int]:
    """The search with its shards, and how many of the first it takes to cover those too large for a task."""
    fraction = min(1, SAMPLE_CELLS / blocks.n_cells)
    drawn = read(transform(baskets, _draw, fraction).toArrow().to_batches())
    sample = Ragged.concatenate([packet.columns()[0] for packet in drawn])
    cells = _projected_cells(search, sample, fraction)
    starts = _equal_parts(COST_PER_CELL * cells + _search_cost(search, sample, fraction), n_shards)
    most_cells, n_heavy = blocks.task_limit / BYTES_PER_CELL, 0
    if blocks.n_cells > most_cells:
        n_heavy = int(np.flatnonzero(cells > most_cells).max(initial=-1)) + 1
        starts |= _fitting_parts(cells, most_cells)
    bounds = sorted({0, len(cells)} | {start for start in starts if start >= search.n_contained})
    return replace(search, bounds=tuple(bounds)), int(np.searchsorted(bounds, n_heavy))
