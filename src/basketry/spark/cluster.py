"""What a job may use of the cluster: a task's share of an executor, and the cache."""

import os
import sys
from typing import Any, NamedTuple, Self

from pyspark import StorageLevel, TaskContext
from pyspark.sql import DataFrame

from basketry._native import core
from basketry.errors import InputError, ResultTooLarge
from basketry.job import Settings
from basketry.results.origin import require_memory


class Share(NamedTuple):
    """Made on the driver. Its methods run in a task, which alone sees the executor's machine."""

    executor_cores: int | None
    executor_bytes: int | None
    memory_limit: int | None

    def threads(self) -> int:
        task = TaskContext.get()
        return task.cpus() if task else 1

    def limit(self) -> int:
        if self.memory_limit is not None:
            return self.memory_limit
        n_tasks = max(1, (self.executor_cores or core.default_threads()) // self.threads())
        free = core.default_memory_limit()
        # Where Spark caps each worker's address space, what is free is already one task's part.
        is_capped = int(os.environ.get("PYSPARK_EXECUTOR_MEMORY_MB", -1)) > 0
        return max(1, free if is_capped else min(free, self.executor_bytes or free) // n_tasks)

    def context(self) -> core.Context:
        return core.Context(self.threads(), self.limit())

    def settings(self) -> Settings:
        return Settings(None, self.threads(), self.limit(), False)

    def require(self, n_bytes: float, purpose: str) -> None:
        require_memory(n_bytes, self.limit(), purpose, "Give each task more memory.")


def share_of(context: Any, memory_limit: int | None) -> Share:
    if context.master.partition("[")[0] == "local":
        return Share(context.defaultParallelism, None, memory_limit)
    cores = context.getConf().get("spark.executor.cores", "0")
    return Share(int(cores) or None, context._jsc.sc().executorMemory() << 20, memory_limit)


class Totals(NamedTuple):
    packets: int
    rows: int
    bytes: int


class Cluster:
    """One call's use of Spark. Leaving its `with` block frees all that was cached but the result."""

    def __init__(self, frame: DataFrame, memory_limit: int | None) -> None:
        if not hasattr(frame, "_jdf"):
            raise InputError("basketry.spark needs a classic Spark session, and this one uses Spark Connect.")
        self.session: Any = frame.sparkSession
        context: Any = self.session.sparkContext
        if context.master.startswith("local") and "PYSPARK_PYTHON" not in os.environ:
            # Spark would take python3 from the PATH, which need not be the one that has basketry.
            context.pythonExec = sys.executable
        self.share = share_of(context, memory_limit)
        task_cpus = float(context.getConf().get("spark.task.cpus", "1"))
        self.slots = max(1, int(context.defaultParallelism / task_cpus))
        self._cached: list[Any] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for rows in self._cached:
            rows.unpersist(False)

    def cache(self, frame: Any) -> DataFrame:
        """Unlike a cached DataFrame, a cached RDD is freed once nothing refers to it. Unlike a local
        checkpoint, it is computed again if an executor is lost."""
        level = self.session.sparkContext._getJavaStorageLevel(StorageLevel.MEMORY_AND_DISK_DESER)
        rows = frame._jdf.rdd().persist(level)
        self._cached.append(rows)
        return DataFrame(self.session._jsparkSession.createDataFrame(rows, frame._jdf.schema()), self.session)

    def compute(self, packets: DataFrame) -> tuple[DataFrame, Totals]:
        """Caches packets now, and raises the problem that a task reported."""
        packets = self.cache(packets)
        figures = packets.selectExpr("rows", "length(payload) AS bytes", "problem").collect()
        _raise_problem(figures)
        return packets, Totals(
            len(figures), sum(row.rows for row in figures), sum(row.bytes for row in figures)
        )

    def deliver(self, packets: DataFrame) -> DataFrame:
        """As `compute`, for packets that outlive the call. There may be too many to list on the driver."""
        packets = self.cache(packets)
        _raise_problem(packets.select("problem").dropna().collect())
        self._cached.pop()
        return packets


def _raise_problem(rows: list[Any]) -> None:
    for row in rows:
        if row.problem is not None:
            raise ResultTooLarge(row.problem)
