"""The first pass: baskets are read once into cached blocks, each with its own labels and their counts."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark import TaskContext
from pyspark.sql import DataFrame, types
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import to_arrow_type

from basketry._native import core
from basketry.errors import InputError
from basketry.input.rows import without_missing
from basketry.ragged import Ragged
from basketry.spark.cluster import Cluster, Share
from basketry.spark.packets import Batches, Packet, pack, produce, unpack
from basketry.spark.rows import positions_in, rows_of

MOST_CELLS_PER_BLOCK = 1 << 21
# Projecting a block takes several 8-byte arrays as long as it is, and this leaves them room.
BYTES_PER_BLOCK_CELL = 128
_FIGURES = ("shard", "rows", "cells", "limit")


def _runs(batches: Batches, most_cells: int) -> Iterator[pa.Array]:
    waiting, n_cells = [], 0
    for batch in batches:
        waiting.append(batch["items"])
        n_cells += len(batch) + len(waiting[-1].values)
        if n_cells >= most_cells:
            yield pa.concat_arrays(waiting)
            waiting, n_cells = [], 0
    if n_cells:
        yield pa.concat_arrays(waiting)


def _make_blocks(batches: Batches, share: Share) -> Iterator[pa.RecordBatch]:
    task, limit = TaskContext.get(), share.limit()
    assert task is not None
    for lists in _runs(batches, min(MOST_CELLS_PER_BLOCK, limit // BYTES_PER_BLOCK_CELL + 1)):
        members = lists.flatten().dictionary_encode()
        rows, labels = rows_of(lists, members.indices.fill_null(-1).to_numpy()), members.dictionary
        baskets = core.Baskets(core.Context(share.threads()), rows.offsets, rows.codes, len(labels))
        rows = Ragged(*baskets.lists())
        figures = task.partitionId(), len(rows), len(rows) + len(rows.codes), limit
        yield pa.record_batch(
            {name: [figure] for name, figure in zip(_FIGURES, figures, strict=True)}
            | {
                "label": pa.ListArray.from_arrays([0, len(labels)], labels),
                "count": pa.ListArray.from_arrays([0, len(labels)], baskets.item_counts().astype(np.int64)),
                "payload": [pack(rows)],
            }
        )


def _encode(batches: Batches, labels: pa.Array, is_kept: NDArray[np.bool_]) -> Iterator[Packet]:
    kept_code = np.append(np.where(is_kept, np.arange(len(labels)), -1), -1).astype(np.int32)
    for batch in batches:
        for at in range(len(batch)):
            (rows,) = unpack(batch["payload"][at].as_py())
            codes = kept_code[positions_in(batch["label"][at].values, labels)][rows.codes]
            rows = Ragged(*without_missing(rows.offsets, codes))
            yield Packet(batch["shard"][at].as_py(), 0, len(rows), pack(rows))


class Blocks:
    """`task_limit` is the least memory that a task was seen to have."""

    def __init__(self, cluster: Cluster, baskets: DataFrame) -> None:
        array: Any = baskets.schema["items"].dataType
        self.label_type: types.DataType = array.elementType
        schema = types.StructType([types.StructField(name, types.LongType()) for name in _FIGURES])
        schema.add("label", types.ArrayType(self.label_type)).add("count", types.ArrayType(types.LongType()))
        schema.add("payload", types.BinaryType())
        share = cluster.share
        blocks = baskets.select("items").mapInArrow(lambda batches: _make_blocks(batches, share), schema)
        self._frame = cluster.cache(blocks)
        figures = self._frame.select(*_FIGURES).collect()
        self.partition_sizes: dict[int, int] = {}
        for partition, n_rows, _, _ in figures:
            self.partition_sizes[partition] = self.partition_sizes.get(partition, 0) + n_rows
        self.n_baskets = sum(self.partition_sizes.values())
        self.n_cells: int = sum(block.cells for block in figures)
        self.task_limit: int = min((block.limit for block in figures), default=1)
        if self.n_baskets > core.MAX_BASKETS:
            raise InputError(f"There are {self.n_baskets:,} baskets, and the limit is {core.MAX_BASKETS:,}.")

    def count_items(self, least: int, named: list[Hashable]) -> pa.Table:
        """The `label` and `count` of each item that reaches `least` or is named."""
        counts = self._frame.select(sql.inline(sql.arrays_zip("label", "count")))
        counts = counts.groupBy("label").agg(sql.sum("count").alias("count"))
        if not named:
            return counts.where(sql.col("count") >= least).toArrow()
        kind, possible = to_arrow_type(self.label_type), []
        for label in named:
            with suppress(pa.ArrowException, TypeError, OverflowError):  # It will be reported as unknown.
                possible.append(pa.scalar(label, kind).as_py())

        def choose(batches: Batches) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                is_named = pc.is_in(batch["label"], pa.array(possible, batch["label"].type))
                yield batch.filter(pc.or_(is_named, pc.greater_equal(batch["count"], least)))

        return counts.mapInArrow(choose, counts.schema).toArrow()

    def encoded(self, labels: pa.Array, is_kept: NDArray[np.bool_]) -> DataFrame:
        """Packets of baskets as positions in `labels`. Their shard is the partition that they came from."""
        return produce(self._frame.select("shard", "label", "payload"), _encode, labels, is_kept)
