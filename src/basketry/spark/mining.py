"""The functions that mine a Spark DataFrame."""

from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from basketry.arguments import WrongType, check_choice, check_optional_integer
from basketry.errors import InputError, ResultTooLarge
from basketry.input.options import Layout
from basketry.job import with_advice
from basketry.progress import check_resources
from basketry.query import Query, check_threshold, itemset_query, rule_query
from basketry.spark import groups, levels, sharded, son, splitting
from basketry.spark.blocks import Blocks
from basketry.spark.cluster import Cluster
from basketry.spark.frames import baskets_of
from basketry.spark.output import rows_of_results
from basketry.spark.planning import plan
from basketry.spark.search import Search
from basketry.spark.vocabulary import Vocabulary, named_items

STRATEGIES = ("auto", "sharded", "son", "count-distribution")
# More shards than slots make up for errors in the estimate of their work, but each adds to the shuffle.
SHARDS_PER_SLOT = 2


class _Run(NamedTuple):
    """A query in codes, and how to run it."""

    cluster: Cluster
    vocabulary: Vocabulary
    query: Query
    strategy: str
    shards: int | None

    def whole(self, blocks: Blocks, counts: pa.Table) -> DataFrame:
        """Packets of results, with the further column `n_baskets`."""
        cluster = self.cluster
        search = Search.start(self.query, cluster.share, blocks.n_baskets, self.vocabulary.by_code(counts))
        baskets = blocks.encoded(self.vocabulary.labels, search.rank_of_item >= 0)
        found = baskets.limit(0)
        if len(search.item_of_rank):
            baskets = cluster.cache(baskets)
            search, n_heavy = plan(search, blocks, baskets, self.shards or SHARDS_PER_SLOT * cluster.slots)
            found = self._itemsets(search, blocks, baskets, n_heavy)
            if search.for_rules:
                found = splitting.split(cluster, search, baskets, found)
        return found.withColumn("n_baskets", sql.lit(blocks.n_baskets).cast("long"))

    def _itemsets(self, search: Search, blocks: Blocks, baskets: DataFrame, n_heavy: int) -> DataFrame:
        if self.strategy == "son":
            return son.mine(self.cluster, search, baskets, blocks.partition_sizes)
        n_counted = {"auto": n_heavy, "sharded": 0, "count-distribution": search.n_shards}[self.strategy]
        if not n_counted:
            return sharded.mine(search, baskets)
        counted = levels.mine(self.cluster, search, baskets, n_counted)
        return (
            counted
            if n_counted == search.n_shards
            else counted.union(sharded.mine(search, baskets, n_counted))
        )

    def by_group(self, baskets: DataFrame, blocks: Blocks) -> DataFrame:
        """A group too large for a task gets the whole cluster."""
        large = groups.large_groups(self.cluster, baskets, blocks)
        small = baskets if large is None else baskets.join(sql.broadcast(large), "group", "anti")
        found = groups.mine_each(self.cluster, small, blocks.n_cells, self.vocabulary.labels, self.query)
        keys = pa.table({}) if large is None else large.toArrow()
        for at in range(len(keys)):
            key = sql.broadcast(
                self.cluster.session.createDataFrame(keys.take([at]), baskets.select("group").schema)
            )
            own = Blocks(self.cluster, baskets.join(key, "group", "semi"))
            counts = own.count_items(self.query.threshold(own.n_baskets), [])
            found = found.union(self.whole(own, counts).crossJoin(key))
        return found


def _needs_shards(query: Query) -> bool:
    """The other strategies find every frequent itemset, which is what these queries are meant to avoid."""
    return query.kind != "frequent" or (query.top_k is not None and query.min_confidence is None)


def _choose_strategy(strategy: Any, query: Query) -> str:
    if not _needs_shards(query):
        return check_choice("strategy", strategy, STRATEGIES)
    if check_choice("strategy", strategy, STRATEGIES) not in ("auto", "sharded"):
        asked = {"top_k": query.top_k} if query.kind == "frequent" else {"kind": query.kind}
        raise InputError(asked, " needs ", {"strategy": "auto"}, " or ", {"strategy": "sharded"}, ".")
    return "sharded"


def _local_only(what: str, kind: str) -> InputError:
    return InputError(
        f"On Spark, {what} cannot have ",
        {"kind": kind},
        ". If the baskets fit one machine, pass data.toArrow() to the function of that name in basketry.",
    )


def _ways_to_need_less(query: Query, strategy: str) -> list[str]:
    changes = ["raise shards"] if strategy in ("auto", "sharded") else ['use strategy="sharded"']
    if strategy == "sharded" and not _needs_shards(query):
        changes.insert(0, 'use strategy="auto"')
    changes.append("raise min_count" if query.min_support is None else "raise min_support")
    if query.min_confidence is not None:
        changes.append("raise min_confidence")
    return [*changes, "lower max_size" if query.max_size else "set max_size"]


def _mine(
    frame: Any, layout: Layout, by: Any, query: Query, strategy: Any, shards: Any, limit: Any
) -> DataFrame:
    strategy, shards = _choose_strategy(strategy, query), check_optional_integer("shards", shards)
    limit = check_resources(None, limit, None)[1]
    if not isinstance(frame, DataFrame):
        raise WrongType(
            f"basketry.spark takes a Spark DataFrame, not a {type(frame).__module__}.{type(frame).__name__}. "
            "For data on one machine, call the function of the same name in basketry."
        )
    with Cluster(frame, limit) as cluster:
        baskets, keys = baskets_of(frame, layout, by)
        blocks = Blocks(cluster, baskets)
        # The threshold for one basket is the lowest that any group can have.
        counts = blocks.count_items(query.threshold(1 if keys else blocks.n_baskets), named_items(query))
        vocabulary = Vocabulary(counts)
        run = _Run(cluster, vocabulary, vocabulary.in_codes(query), strategy, shards)
        try:
            found = cluster.deliver(run.by_group(baskets, blocks) if keys else run.whole(blocks, counts))
        except ResultTooLarge as error:
            raise with_advice(error, _ways_to_need_less(query, strategy)) from None
    return rows_of_results(found, vocabulary.labels, blocks.label_type, query, keys)


def mine_itemsets(
    data: DataFrame,
    *,
    item: Any = None,
    basket: Any = None,
    quantity: Any = None,
    by: Any = None,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    kind: str = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    strategy: str = "auto",
    shards: int | None = None,
    memory_limit: int | None = None,
) -> DataFrame:
    """The itemsets, as a DataFrame with the columns `items`, `count` and `support`.

    The search runs during the call, and its result stays on the executors. It needs a threshold or
    `top_k`. The arguments not listed here are those of `basketry.mine_itemsets`.

    Args:
        item: A column of arrays, by default the only one. With `basket`, a column of items.
        basket: The column or columns that say which basket a row is in.
        quantity: With `basket`, a column of numbers. Rows at or below zero are left out.
        by: A column or columns. Each group is mined on its own, and these columns come first in the result.
        kind: "frequent", "closed" or "maximal".
        strategy: "auto", "sharded", "son" or "count-distribution". All give the same rows.
        shards: How many parts to divide the items into. By default two for each task that can run at once.
        memory_limit: Bytes for each task, by default its share of the executor.
    """
    query = itemset_query(
        min_support, min_count, top_k, kind, min_size, max_size, containing, excluding, False
    )
    if query.kind == "generators":
        raise _local_only("itemsets", kind)
    return _mine(
        data, Layout(basket=basket, item=item, quantity=quantity), by, query, strategy, shards, memory_limit
    )


def mine_rules(
    data: DataFrame,
    *,
    item: Any = None,
    basket: Any = None,
    quantity: Any = None,
    by: Any = None,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    min_confidence: float = 0.1,
    min_lift: float | None = None,
    kind: str = "frequent",
    max_size: int | None = None,
    max_consequent: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    antecedent: Any = None,
    consequent: Any = None,
    strategy: str = "auto",
    shards: int | None = None,
    memory_limit: int | None = None,
) -> DataFrame:
    """The rules, as a DataFrame of `antecedent`, `consequent`, `count`, `support`, `confidence` and `lift`.

    The arguments are those of `mine_itemsets` here and of `basketry.mine_rules`. It needs a threshold, even
    with `top_k`, and `kind` can only be "frequent".
    """
    check_threshold(min_support, min_count)
    itemsets = itemset_query(min_support, min_count, top_k, kind, 1, max_size, containing, excluding)
    if itemsets.kind != "frequent":
        raise _local_only("rules", kind)
    query = rule_query(itemsets, min_confidence, min_lift, max_consequent, antecedent, consequent)
    return _mine(
        data, Layout(basket=basket, item=item, quantity=quantity), by, query, strategy, shards, memory_limit
    )
