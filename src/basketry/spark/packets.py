"""Many baskets, itemsets or rules in one row of a DataFrame, so that Spark does no work for each.

A task that runs out of memory sends a packet with a `problem` rather than fail. That spares the job Spark's
retries, and lets the driver raise `ResultTooLarge` itself.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from basketry.errors import ResultTooLarge
from basketry.ragged import Ragged, offsets_of
from basketry.spark.cluster import Share

ARROW_SCHEMA = pa.schema(
    {
        "shard": pa.int32(),
        "part": pa.int64(),
        "rows": pa.int64(),
        "payload": pa.binary(),
        "problem": pa.string(),
    }
)
SCHEMA = from_arrow_schema(ARROW_SCHEMA)
ROWS_PER_PACKET = 1 << 16
# What a task needs for each row and each item that it holds: the packets, a joined copy and the core's own.
BYTES_PER_CELL = 24

Batches = Iterable[pa.RecordBatch]


def _narrow(numbers: NDArray[Any]) -> NDArray[Any]:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))), copy=False)


def pack(*columns: Ragged | NDArray[Any]) -> bytes:
    """Columns of whole numbers from 0, each in the narrowest type that holds it."""
    payload = io.BytesIO()
    np.save(payload, [isinstance(column, Ragged) for column in columns])
    for column in columns:
        for numbers in (column.sizes(), column.codes) if isinstance(column, Ragged) else (column,):
            np.save(payload, _narrow(numbers))
    return payload.getvalue()


def unpack(payload: bytes) -> list[Any]:
    """Plain columns come back as int64."""
    source = io.BytesIO(payload)
    return [
        Ragged(offsets_of(np.load(source)), np.load(source))
        if is_ragged
        else np.load(source).astype(np.int64)
        for is_ragged in np.load(source)
    ]


class Packet(NamedTuple):
    """`shard` says where it goes, and `part` tells it from the shard's other packets where that matters."""

    shard: int
    part: int
    rows: int
    payload: bytes | None
    problem: str | None = None

    def columns(self) -> list[Any]:
        if self.payload is None:
            raise ResultTooLarge(self.problem)
        return unpack(self.payload)

    def batch(self) -> pa.RecordBatch:
        return pa.record_batch([[value] for value in self], schema=ARROW_SCHEMA)


def packets_of(shard: int, *columns: Ragged | NDArray[Any], first_part: int = 0) -> Iterator[Packet]:
    """Columns of one length, cut into packets."""
    for part, start in enumerate(range(0, len(columns[0]), ROWS_PER_PACKET), first_part):
        rows = slice(start, start + ROWS_PER_PACKET)
        cut = [column.take(rows) if isinstance(column, Ragged) else column[rows] for column in columns]
        yield Packet(shard, part, len(cut[0]), pack(*cut))


def read(batches: Batches) -> Iterator[Packet]:
    for batch in batches:
        for row in range(len(batch)):
            packet = Packet(*(batch[name][row].as_py() for name in Packet._fields))
            if packet.problem is not None:
                raise ResultTooLarge(packet.problem)
            yield packet


def write(packets: Iterable[Packet]) -> Iterator[pa.RecordBatch]:
    try:
        for packet in packets:
            yield packet.batch()
    except ResultTooLarge as error:
        yield Packet(0, 0, 0, None, str(error)).batch()


def produce(frame: DataFrame, task: Callable[..., Iterator[Packet]], *arguments: Any) -> DataFrame:
    """Runs the generator `task(batches, *arguments)` on each partition."""
    return frame.mapInArrow(lambda batches: write(task(batches, *arguments)), SCHEMA)


def transform(packets: DataFrame, task: Callable[..., Iterator[Packet]], *arguments: Any) -> DataFrame:
    """Runs the generator `task(packets, *arguments)` on each partition."""
    return produce(packets, lambda batches: task(read(batches), *arguments))


def by_shard(packets: DataFrame, n_shards: int) -> DataFrame:
    """One partition for each shard. Hashing would put some together and leave other tasks idle."""
    return packets.repartitionById(n_shards, "shard")


def gather(packets: Iterable[Packet], share: Share, purpose: str) -> tuple[int, list[Any]] | None:
    """The shard and the joined columns of a partition's packets, or None if it has none."""
    shard, parts, n_cells, limit = 0, [], 0, share.limit()
    for packet in packets:
        shard, columns = packet.shard, packet.columns()
        parts.append(columns)
        n_cells += packet.rows + len(columns[0].codes)
        if n_cells * BYTES_PER_CELL // 2 > limit:
            share.require(n_cells * BYTES_PER_CELL // 2, purpose)
    if not parts:
        return None
    return shard, [
        Ragged.concatenate(column) if isinstance(column[0], Ragged) else np.concatenate(column)
        for column in zip(*parts, strict=True)
    ]
