"""`by=`: a group that fits one task is mined there, as it would be locally."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
from pyspark.sql import DataFrame, types
from pyspark.sql import functions as sql

from basketry.query import Query
from basketry.spark.blocks import Blocks
from basketry.spark.cluster import Cluster, Share
from basketry.spark.packets import BYTES_PER_CELL, SCHEMA, Batches, Packet, gather, pack, packets_of, write
from basketry.spark.rows import positions_in, rows_of
from basketry.spark.search import local_job
from basketry.streaming import batches as stream

TASKS_PER_SLOT = 2
CELLS_PER_TASK = 1 << 25


def large_groups(cluster: Cluster, baskets: DataFrame, blocks: Blocks) -> DataFrame | None:
    """The `group` of each that is too large for a task, or None if all the baskets together are not."""
    most_cells = blocks.task_limit // BYTES_PER_CELL
    if blocks.n_cells <= most_cells:
        return None
    sizes = baskets.groupBy("group").agg(sql.sum(sql.size("items") + 1).alias("cells"))
    return cluster.cache(sizes.where(sql.col("cells") > most_cells).select("group"))


def _encode(batches: Batches, labels: pa.Array, sizes: list[int]) -> Iterator[Packet]:
    for batch in batches:
        sizes.append(len(batch))
        lists = batch["items"]
        yield Packet(0, 0, len(lists), pack(rows_of(lists, positions_in(lists.flatten(), labels))))


def _mine_group(baskets: Iterator[Packet], n_items: int, query: Query, share: Share) -> Iterator[Packet]:
    gathered = gather(baskets, share, "Holding a group's baskets")
    assert gathered is not None
    job = local_job(gathered[1][0], n_items, query, share)
    if query.min_confidence is None:
        for found in stream(job):
            yield from packets_of(0, found.items, found.count)
        return
    with job:
        rules = job.rules()
    counts = rules.count, rules.antecedent_count, rules.consequent_count
    yield from packets_of(0, rules.antecedent, rules.consequent, *counts)


def mine_each(
    cluster: Cluster, baskets: DataFrame, n_cells: int, labels: pa.Array, query: Query
) -> DataFrame:
    """Packets of results, with the further columns `n_baskets` and `group`."""
    share = cluster.share

    # Spark reads these annotations to choose the form that does not load a whole group first.
    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        first = next(batches)
        sizes: list[int] = []
        for batch in write(
            _mine_group(_encode(chain([first], batches), labels, sizes), len(labels), query, share)
        ):
            yield batch.append_column("n_baskets", [sum(sizes)]).append_column("group", first["group"][:1])

    added = types.StructField("n_baskets", types.LongType()), baskets.schema["group"]
    # Left alone, Spark would put groups that are small to store, but slow to mine, into one task.
    n_tasks = max(TASKS_PER_SLOT * cluster.slots, n_cells // CELLS_PER_TASK)
    return (
        baskets.repartition(n_tasks, "group")
        .groupBy("group")
        .applyInArrow(task, types.StructType([*SCHEMA, *added]))
    )
