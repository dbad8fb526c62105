"""Rules from sharded itemsets. Each shard asks for the counts of the subsets it lacks, then splits."""

from collections.abc import Iterator

import numpy as np
from pyspark.sql import DataFrame

from basketry._native import rules as native_rules
from basketry.job import rule_columns
from basketry.ragged import Ragged
from basketry.spark import counting
from basketry.spark.cluster import Cluster
from basketry.spark.packets import (
    BYTES_PER_CELL,
    ROWS_PER_PACKET,
    Packet,
    by_shard,
    gather,
    packets_of,
    transform,
)
from basketry.spark.rows import distinct, without
from basketry.spark.search import Search
from basketry.spark.vocabulary import catalogue_of_codes

_PURPOSE = "Holding a shard's itemsets"


def _list_lacking(packets: Iterator[Packet], search: Search) -> Iterator[Packet]:
    """A subset is lacking if it has none of the shard's items, or not all of the contained ones."""
    if (gathered := gather(packets, search.share, _PURPOSE)) is None:
        return
    shard, (owned, _) = gathered
    lacking = owned.take(slice(0, 0))
    if shard:
        # Whatever is frequent with several of the shard's items is also frequent with just one of them.
        in_shard = search.in_shard(shard)
        lacking = distinct(without(owned.take(np.flatnonzero(owned.sum_by_row(in_shard) == 1)), in_shard))
    for rank in range(search.n_contained):
        known = Ragged.concatenate([owned, lacking])
        search.share.require(
            2 * (len(known) + len(known.codes)) * BYTES_PER_CELL, "Listing the sides of rules"
        )
        lacking = Ragged.concatenate([lacking, without(known, search.among(rank, rank + 1))])
    yield from packets_of(shard, distinct(lacking.take(np.flatnonzero(lacking.sizes() > 1))))


def _split_shard(packets: Iterator[Packet], search: Search) -> Iterator[Packet]:
    if (gathered := gather(packets, search.share, _PURPOSE)) is None:
        return
    shard, (itemsets, counts) = gathered
    given = itemsets.offsets, itemsets.codes, counts, search.item_counts, search.n_baskets
    splitting = search.query.splitting(catalogue_of_codes(search.n_items))
    columns = rule_columns(native_rules.split(search.share.context(), *given, None, splitting))
    in_shard, is_contained = search.in_shard(shard), search.among(0, search.n_contained)
    for start in range(0, len(columns[2]), ROWS_PER_PACKET):
        sides = [side.take(slice(start, start + ROWS_PER_PACKET)) for side in columns[:2]]
        # The subsets that were asked for give rules too, which are another shard's or nobody's.
        n_own, n_contained = (
            sum(side.sum_by_row(chosen) for side in sides) for chosen in (in_shard, is_contained)
        )
        kept = np.flatnonzero((n_own > 0) & (n_contained == search.n_contained))
        yield from packets_of(
            shard, *(side.take(kept) for side in sides), *(of[start + kept] for of in columns[2:])
        )


def split(cluster: Cluster, search: Search, baskets: DataFrame, itemsets: DataFrame) -> DataFrame:
    """Packets with the columns of `Rules`."""
    itemsets, _ = cluster.compute(itemsets)
    lacking = transform(by_shard(itemsets, search.n_shards), _list_lacking, search)
    counted = counting.count(cluster, search, baskets, lacking, 1)
    return transform(by_shard(itemsets.union(counted), search.n_shards), _split_shard, search)
