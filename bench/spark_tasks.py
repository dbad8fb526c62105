"""Shuffle volume and task balance on Spark. Run `python -m bench.spark_tasks`."""

import time
from collections.abc import Iterator
from statistics import mean
from typing import Any
from unittest.mock import patch

from bench import cluster, generate
from bench.suites.spark import baskets_file

# Count distribution counts every pair of frequent items, so the strategies are compared at a higher support.
RUNS = [
    ("sparse", 0.0005, "sharded", 4),
    ("sparse", 0.0005, "sharded", 16),
    ("sparse", 0.005, "sharded", 4),
    ("sparse", 0.005, "son", 4),
    ("sparse", 0.005, "count-distribution", 4),
    ("dense", 0.05, "sharded", 4),
    ("dense", 0.05, "sharded", 16),
]


def bytes_shuffled(session: Any) -> int:
    """So far, by Spark's own count."""
    context = session.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(False)
    return sum(executors.apply(at).totalShuffleWrite() for at in range(executors.size()))


def measure(baskets: Any, **options: Any) -> tuple[int, list[float]]:
    """The bytes shuffled, and the CPU time of each shard's search. Spark's own timers miss Python's."""
    from basketry.spark import mine_itemsets, sharded

    session, mine_shard = baskets.sparkSession, sharded._mine_shard
    seconds = [session.sparkContext.accumulator(0.0) for _ in range(options["shards"])]

    def timed(*arguments: Any) -> Iterator[Any]:
        from pyspark import TaskContext

        start, task = time.process_time(), TaskContext.get()
        assert task is not None
        yield from mine_shard(*arguments)
        seconds[task.partitionId()].add(time.process_time() - start)

    before = bytes_shuffled(session)
    with patch.object(sharded, "_mine_shard", timed):
        mine_itemsets(baskets, **options)
    return bytes_shuffled(session) - before, [each.value for each in seconds]


def main() -> None:
    session = cluster.start({"spark.ui.liveUpdate.period": "0"})
    data = {
        "sparse": session.read.parquet(str(baskets_file(1_000_000))),
        "dense": session.createDataFrame(generate.table(100_000, 24).arrow()),
    }
    print("| Data | Support | Strategy | Shards | Bytes shuffled per basket | Longest search over the mean |")
    print("|---" * 6 + "|")
    for name, min_support, strategy, shards in RUNS:
        shuffled, seconds = measure(data[name], min_support=min_support, strategy=strategy, shards=shards)
        volume = f"{shuffled / data[name].count():.1f}"
        balance = f"{max(seconds) / mean(seconds):.2f}" if any(seconds) else ""
        print(f"| {name} | {min_support:.2%} | {strategy} | {shards} | {volume} | {balance} |", flush=True)
    session.stop()


if __name__ == "__main__":
    main()
