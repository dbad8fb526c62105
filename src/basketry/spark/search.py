"""What every task knows of a job."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import core
from basketry.job import Job
from basketry.query import Query, itemset_query
from basketry.ragged import Ragged
from basketry.spark.cluster import Share
from basketry.spark.vocabulary import catalogue_of_codes
from basketry.transactions import Transactions


def local_job(rows: Ragged, n_items: int, query: Query, share: Share) -> Job:
    """For a query in codes. The baskets count against the task's memory."""
    baskets = core.Baskets(share.context(), rows.offsets, rows.codes, n_items)
    held = rows.offsets.nbytes + rows.codes.nbytes + sum(array.nbytes for array in baskets.lists())
    return Job(Transactions.from_encoded(baskets, catalogue_of_codes(n_items)), query, share.settings(), held)


@dataclass(frozen=True)
class Search:
    """Usable items have ranks: those that every itemset must contain, then the rest, commonest first.

    Shard s has the ranks from `bounds[s]` up to `bounds[s + 1]`, and owns the itemsets that end in them.
    The first shard has all the contained items.
    """

    query: Query  # in codes
    share: Share
    n_baskets: int
    item_counts: NDArray[np.int64]
    item_of_rank: NDArray[np.intp]
    n_contained: int
    bounds: tuple[int, ...] = ()

    @classmethod
    def start(cls, query: Query, share: Share, n_baskets: int, item_counts: NDArray[np.int64]) -> "Search":
        """With no shards yet, and no ranks if there can be no result."""
        usable = item_counts >= query.threshold(n_baskets)
        if query.kind == "frequent":  # The other kinds are judged among all items.
            usable[np.array(query.excluding or (), np.intp)] = False
        if query.antecedent is not None and query.consequent is not None:
            usable &= np.isin(np.arange(len(usable)), np.array([*query.antecedent, *query.consequent]))
        lone_items = [side[0] for side in (query.antecedent, query.consequent) if side and len(side) == 1]
        contained = np.unique(np.array([*(query.containing or ()), *lone_items], np.intp))
        is_possible = usable[contained].all() and len(contained) <= (query.max_size or len(contained))
        usable[contained] = False
        others = np.flatnonzero(usable)
        ranked = np.concatenate([contained, others[np.argsort(-item_counts[others], kind="stable")]])
        return cls(
            query, share, n_baskets, item_counts, ranked if is_possible else ranked[:0], len(contained)
        )

    @property
    def n_items(self) -> int:
        return len(self.item_counts)

    @property
    def n_shards(self) -> int:
        return len(self.bounds) - 1

    @property
    def min_count(self) -> int:
        return self.query.threshold(self.n_baskets)

    @property
    def for_rules(self) -> bool:
        return self.query.min_confidence is not None

    @property
    def needs_whole_baskets(self) -> bool:
        """Whether an itemset is closed or maximal also depends on items that are rarer than its own."""
        return self.query.kind != "frequent"

    @property
    def min_size(self) -> int:
        return 1 if self.for_rules else self.query.min_size

    @property
    def contained(self) -> list[int]:
        return self.item_of_rank[: self.n_contained].tolist()

    @cached_property
    def rank_of_item(self) -> NDArray[np.int32]:
        ranks = np.full(self.n_items, -1, np.int32)
        ranks[self.item_of_rank] = np.arange(len(self.item_of_rank))
        return ranks

    @cached_property
    def shard_of_rank(self) -> NDArray[Any]:
        shards = np.arange(self.n_shards, dtype=np.min_scalar_type(self.n_shards))
        return np.repeat(shards, np.diff(self.bounds))

    def among(self, first_rank: int, end_rank: int) -> NDArray[np.bool_]:
        """By item, whether its rank is in this range."""
        return (self.rank_of_item >= first_rank) & (self.rank_of_item < end_rank)

    def in_shard(self, shard: int) -> NDArray[np.bool_]:
        return self.among(*self.bounds[shard : shard + 2])

    def last_ranks(self, itemsets: Ragged) -> NDArray[np.int32]:
        return np.maximum.reduceat(self.rank_of_item[itemsets.codes], itemsets.offsets[:-1])

    def ranked(self, baskets: Ragged) -> Ragged:
        """The baskets that hold the contained items, as ascending ranks."""
        if self.n_contained:
            n_held = baskets.sum_by_row(self.among(0, self.n_contained))
            baskets = baskets.take(np.flatnonzero(n_held == self.n_contained))
        keys = np.repeat(np.arange(len(baskets)) << 32, baskets.sizes())
        keys |= self.rank_of_item[baskets.codes]
        keys.sort()
        return Ragged(baskets.offsets, keys.astype(np.int32))

    def job(self, baskets: Ragged, min_count: int, shard: int | None = None) -> Job:
        """A search for itemsets, which may pass over those that `shard` does not own."""
        query = self.query
        # What outranks an itemset here does so overall, even if it is another shard's and counted short.
        # That fails for a maximal one, which may be maximal only here.
        top_k = None if self.for_rules or query.kind == "maximal" else query.top_k
        excluded: list[Any] = [*(query.excluding or ())]
        if shard is not None and self.needs_whole_baskets:
            excluded += self.item_of_rank[self.bounds[shard + 1] :].tolist()
        focus = [] if shard is None or top_k else np.flatnonzero(self.in_shard(shard)).tolist()
        job = local_job(baskets, self.n_items, itemset_query(min_count=min_count, top_k=top_k), self.share)
        sizes = self.min_size, query.max_size
        job.selection = core.Query(min_count, query.kind, *sizes, self.contained, excluded, focus)
        return job

    def scaled_count(self, n_baskets: int) -> int:
        """The least count that is as large a share of `n_baskets` as the threshold is of all."""
        return max(1, -(-self.min_count * n_baskets // self.n_baskets))
