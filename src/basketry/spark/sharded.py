"""Parallel FP-growth's division of work (Li et al. 2008), with the tuned engine searching each shard."""

from collections.abc import Iterator

import numpy as np
from pyspark.sql import DataFrame

from basketry.ragged import Ragged, code_type, offsets_of
from basketry.spark.packets import Packet, by_shard, gather, pack, packets_of, transform
from basketry.spark.rows import members_by_key
from basketry.spark.search import Search
from basketry.streaming import batches


def _project(packets: Iterator[Packet], search: Search, first_shard: int) -> Iterator[Packet]:
    """A shard gets each basket that holds one of its items, if possible cut off after the last such."""
    for packet in packets:
        ranked = search.ranked(packet.columns()[0])
        codes = search.item_of_rank.astype(code_type(search.n_items))[ranked.codes]
        shards, sizes = search.shard_of_rank[ranked.codes], ranked.sizes()
        is_last = np.ones(len(shards), bool)
        is_last[:-1] = shards[:-1] != shards[1:]
        is_last[ranked.offsets[1:][sizes > 0] - 1] = True
        lasts = np.flatnonzero(is_last & (shards >= first_shard))
        starts = np.repeat(ranked.offsets[:-1], sizes)[lasts]
        ends = np.repeat(ranked.offsets[1:], sizes)[lasts] if search.needs_whole_baskets else lasts + 1
        for shard, chosen in members_by_key(shards[lasts]):
            lengths = ends[chosen] - starts[chosen]
            offsets = offsets_of(lengths)
            members = np.repeat(starts[chosen] - offsets[:-1], lengths) + np.arange(offsets[-1])
            yield Packet(shard, 0, len(chosen), pack(Ragged(offsets, codes[members])))


def _mine_shard(packets: Iterator[Packet], search: Search) -> Iterator[Packet]:
    if (gathered := gather(packets, search.share, "Holding a shard's baskets")) is None:
        return
    shard, (baskets,) = gathered
    in_shard = search.in_shard(shard)
    for found in batches(search.job(baskets, search.min_count, shard)):
        owned = np.flatnonzero(found.items.sum_by_row(in_shard))
        items = found.items if len(owned) == len(found) else found.items.take(owned)
        yield from packets_of(shard, items, found.count[owned])


def mine(search: Search, baskets: DataFrame, first_shard: int = 0) -> DataFrame:
    """Packets of the itemsets that the shards from `first_shard` own, with their counts."""
    projected = transform(baskets, _project, search, first_shard)
    return transform(by_shard(projected, search.n_shards), _mine_shard, search)
