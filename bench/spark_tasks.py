"""Shuffle volume and task balance on Spark, from its event log. Run `python -m bench.spark_tasks`."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from bench import cluster
from bench.suites.spark import MIN_SUPPORT, N_BASKETS, WARM_UP_BASKETS, WARM_UP_SUPPORT, baskets_file

# Count distribution counts every pair of frequent items, so the strategies are compared at a higher support.
RUNS = [
    ("sharded", 4, MIN_SUPPORT),
    ("sharded", 16, MIN_SUPPORT),
    ("sharded", 4, 0.005),
    ("son", 4, 0.005),
    ("count-distribution", 4, 0.005),
]


def run_all(log_folder: str) -> None:
    from basketry.spark import mine_itemsets

    log = {"enabled": "true", "dir": log_folder, "compress": "false", "rolling.enabled": "false"}
    session = cluster.start({f"spark.eventLog.{name}": value for name, value in log.items()})
    mine_itemsets(session.read.parquet(str(baskets_file(WARM_UP_BASKETS))), min_support=WARM_UP_SUPPORT)
    baskets = session.read.parquet(str(baskets_file(N_BASKETS)))
    for number, (strategy, shards, min_support) in enumerate(RUNS):
        session.sparkContext.setLocalProperty("run", str(number))
        mine_itemsets(baskets, min_support=min_support, strategy=strategy, shards=shards)
    session.stop()


def tasks_by_run(log: Path) -> dict[str | None, dict[int, list[Any]]]:
    """The metrics of each run's tasks, by stage."""
    run_of_stage = {}
    tasks: dict[str | None, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for event in map(json.loads, log.read_text(encoding="utf-8").splitlines()):
        if event["Event"] == "SparkListenerStageSubmitted":
            run_of_stage[event["Stage Info"]["Stage ID"]] = event["Properties"].get("run")
        elif event["Event"] == "SparkListenerTaskEnd":
            tasks[run_of_stage[event["Stage ID"]]][event["Stage ID"]].append(event["Task Metrics"])
    return tasks


def main() -> None:
    with TemporaryDirectory() as folder:
        run_all(folder)
        tasks = tasks_by_run(next(Path(folder).glob("app-*")))
    print("| Strategy | Shards | Support | Shuffled | Per basket | Longest task over the mean |")
    print("|---" * 6 + "|")
    for number, (strategy, shards, min_support) in enumerate(RUNS):
        stages = list(tasks[str(number)].values())
        written = sum(
            task["Shuffle Write Metrics"]["Shuffle Bytes Written"] for stage in stages for task in stage
        )
        times = [[task["Executor Run Time"] for task in stage] for stage in stages]
        # Only the search has a task for each shard. For the other strategies, take the costliest stage.
        search = max((stage for stage in times if strategy != "sharded" or len(stage) == shards), key=sum)
        print(
            f"| {strategy} | {shards} | {min_support:.2%} | {written / 1e6:.1f} MB "
            f"| {written / N_BASKETS:.1f} bytes | {max(search) / mean(search):.2f} |"
        )


if __name__ == "__main__":
    main()
