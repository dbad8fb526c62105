"""SON (Savasere, Omiecinski and Navathe 1995): what is frequent overall is frequent in some partition."""

from collections.abc import Iterator, Mapping

from pyspark.sql import DataFrame

from basketry.spark import counting
from basketry.spark.cluster import Cluster
from basketry.spark.packets import BYTES_PER_CELL, Packet, by_shard, gather, packets_of, transform
from basketry.spark.rows import distinct, members_by_key
from basketry.spark.search import Search
from basketry.streaming import batches


def merge_partitions(search: Search, sizes: Mapping[int, int]) -> dict[int, int]:
    """The new number of each partition. At a threshold of 1, every subset of every basket is a candidate."""
    merged, n_full, n_waiting = {}, 0, 0
    for partition, size in sorted(sizes.items()):
        merged[partition] = n_full
        n_waiting += size
        if search.scaled_count(n_waiting) >= 2:
            n_full, n_waiting = n_full + 1, 0
    return {partition: min(number, max(n_full - 1, 0)) for partition, number in merged.items()}


def _renumber(packets: Iterator[Packet], merged: Mapping[int, int]) -> Iterator[Packet]:
    for packet in packets:
        yield packet._replace(shard=merged[packet.shard])


def _mine_partition(packets: Iterator[Packet], search: Search) -> Iterator[Packet]:
    if (gathered := gather(packets, search.share, "Holding a partition's baskets")) is None:
        return
    baskets, n_cells = gathered[1][0], 0
    for found in batches(search.job(baskets, search.scaled_count(len(baskets)))):
        if not len(found):
            continue
        n_cells += len(found) + len(found.items.codes)
        search.share.require(n_cells * BYTES_PER_CELL, "Uniting the candidates of a partition")
        for shard, rows in members_by_key(search.shard_of_rank[search.last_ranks(found.items)]):
            yield from packets_of(shard, found.items.take(rows))


def _unite(packets: Iterator[Packet], search: Search) -> Iterator[Packet]:
    if gathered := gather(packets, search.share, "Uniting the partitions' candidates"):
        shard, (candidates,) = gathered
        yield from packets_of(shard, distinct(candidates))


def mine(cluster: Cluster, search: Search, baskets: DataFrame, sizes: Mapping[int, int]) -> DataFrame:
    merged, partitions = merge_partitions(search, sizes), baskets
    if (n_merged := max(merged.values()) + 1) < len(merged):
        partitions = by_shard(transform(baskets, _renumber, merged), n_merged)
    found, _ = cluster.compute(transform(partitions, _mine_partition, search))
    candidates = transform(by_shard(found, search.n_shards), _unite, search)
    return counting.count(cluster, search, baskets, candidates, search.min_count)
