"""Counts given itemsets in all baskets: mappers count in their blocks, and reducers sum."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from basketry._native import core
from basketry._native.rules import count_given
from basketry.spark.cluster import Cluster
from basketry.spark.packets import Batches, Packet, pack, packets_of, produce, transform, unpack
from basketry.spark.search import Search

# Spark keeps one partition of candidates in memory while the blocks go by.
CANDIDATE_BYTES_PER_TASK = 16 << 20
TASKS_PER_SLOT = 2


def _count_pairs(batches: Batches, search: Search) -> Iterator[Packet]:
    """Each row pairs a block with a packet of candidates. A packet of counts goes out with `rows` at zero."""
    totals: dict[tuple[int, int], NDArray[np.int64]] = {}
    context, loaded = search.share.context(), None
    for batch in batches:
        for block, shard, part, payload in zip(*batch.columns, strict=True):
            if loaded is None or not block.equals(loaded):
                (rows,), loaded = unpack(block.as_py()), block
                baskets = core.Baskets(context, rows.offsets, rows.codes, search.n_items)
            (candidates,), key = unpack(payload.as_py()), (shard.as_py(), part.as_py())
            totals[key] = totals.get(key, 0) + count_given(
                context, baskets, candidates.offsets, candidates.codes
            )
    for key, counts in totals.items():
        yield Packet(*key, 0, pack(counts))


def _add_up(packets: Iterator[Packet], least: int) -> Iterator[Packet]:
    for (shard, _), run in groupby(packets, lambda packet: (packet.shard, packet.part)):
        columns = (packet.columns()[0] for packet in run)
        candidates = next(columns)
        counts = sum(columns, np.zeros(len(candidates), np.int64))
        kept = np.flatnonzero(counts >= least)
        yield from packets_of(shard, candidates.take(kept), counts[kept])


def count(
    cluster: Cluster, search: Search, baskets: DataFrame, candidates: DataFrame, least: int
) -> DataFrame:
    """Packets of the candidates that reach `least`, with their counts, in the shards that they came in.

    Counts meet their candidates by shard and part, so a task that runs again must make the same packets.
    """
    candidates, totals = cluster.compute(candidates)
    if not totals.packets:
        return candidates
    blocks = baskets.select(sql.col("payload").alias("block")).coalesce(TASKS_PER_SLOT * cluster.slots)
    n_slices = totals.bytes // CANDIDATE_BYTES_PER_TASK + 1
    slices = candidates.coalesce(1) if n_slices == 1 else candidates.repartition(n_slices, "shard", "part")
    # The hint rules out a broadcast, which would pass through the driver.
    pairs = blocks.crossJoin(slices.select("shard", "part", "payload").hint("shuffle_replicate_nl"))
    tallies = produce(pairs, _count_pairs, search).union(candidates)
    tallies = tallies.repartition(min(totals.packets, cluster.slots), "shard", "part")
    return transform(tallies.sortWithinPartitions("shard", "part", sql.desc("rows")), _add_up, least)
