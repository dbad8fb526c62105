"""Count distribution (Agrawal and Shafer 1996): Apriori, with one pass over all partitions for each size."""

from collections.abc import Iterator
from functools import reduce
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from basketry.ragged import offsets_of
from basketry.spark import counting
from basketry.spark.cluster import Cluster
from basketry.spark.packets import ROWS_PER_PACKET, Packet, gather, packets_of, produce, transform
from basketry.spark.rows import members_by_key, rows_of_matrix, sort_keys
from basketry.spark.search import Search

Level = NDArray[Any]
"""Itemsets of one size, each a row of ascending ranks."""


def _extend(level: Level, n_contained: int, n_ranks: int) -> Iterator[Level]:
    """Joins rows that differ in their last rank alone, and keeps those whose other subsets are in `level`."""
    if level.shape[1] == n_contained:
        others = np.arange(n_contained, n_ranks)
        yield np.column_stack([level.repeat(len(others), axis=0), others])
        return
    level = level[np.argsort(sort_keys(level))]
    keys, rows = sort_keys(level), np.arange(len(level))
    family = np.append(0, (level[1:, :-1] != level[:-1, :-1]).any(axis=1).cumsum())
    first_join = offsets_of(family.searchsorted(family, "right") - rows - 1)
    for start in range(0, first_join[-1], ROWS_PER_PACKET):
        joins = np.arange(start, min(start + ROWS_PER_PACKET, first_join[-1]))
        left = first_join.searchsorted(joins, "right") - 1
        joined = np.column_stack([level[left], level[left + 1 + joins - first_join[left], -1]])
        for position in range(n_contained, level.shape[1] - 1):
            subsets = sort_keys(np.delete(joined, position, axis=1))
            joined = joined[keys.take(keys.searchsorted(subsets), mode="clip") == subsets]
        yield joined


def _as_packets(levels: Iterator[Level], search: Search) -> Iterator[Packet]:
    parts = count()
    for level in levels:
        for shard, rows in members_by_key(search.shard_of_rank[level[:, -1]]):
            for packet in packets_of(shard, rows_of_matrix(np.sort(search.item_of_rank[level[rows]]))):
                yield packet._replace(part=next(parts))


def _first_candidates(_: object, search: Search, n_ranks: int) -> Iterator[Packet]:
    root = np.arange(search.n_contained)[np.newaxis]
    yield from _as_packets(iter([root]) if search.n_contained else _extend(root, 0, n_ranks), search)


def _next_candidates(packets: Iterator[Packet], search: Search, n_ranks: int) -> Iterator[Packet]:
    if gathered := gather(packets, search.share, "Holding the itemsets of one size"):
        itemsets = gathered[1][0]
        level = np.sort(search.rank_of_item[itemsets.codes].reshape(len(itemsets), -1))
        yield from _as_packets(_extend(level, search.n_contained, n_ranks), search)


def mine(cluster: Cluster, search: Search, baskets: DataFrame, n_shards: int) -> DataFrame:
    """Packets of the itemsets that the first `n_shards` own, with their counts."""
    n_ranks, wanted = search.bounds[n_shards], [baskets.limit(0)]
    candidates = produce(cluster.session.range(1, numPartitions=1), _first_candidates, search, n_ranks)
    for size in range(max(1, search.n_contained), (search.query.max_size or n_ranks) + 1):
        level, totals = cluster.compute(
            counting.count(cluster, search, baskets, candidates, search.min_count)
        )
        if not totals.rows:
            break
        if size >= search.min_size:
            wanted.append(level)
        candidates = transform(level.coalesce(1), _next_candidates, search, n_ranks)
    return reduce(lambda earlier, level: earlier.union(level), wanted).coalesce(cluster.slots)
