"""`basketry.spark.mine_itemsets` against MLlib's FPGrowth on the same cluster of two one-core executors.

Both read the same two Parquet files of generated baskets, run with their default settings, and end by adding
up their DataFrame of itemsets. Starting the cluster and a first job on 2,000 baskets are not timed. Each side
runs once. The target applies where MLlib takes over 30 s.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from bench import cluster
from bench.case import Case, Contender, Target
from bench.datasets import Unavailable, cached_file

N_BASKETS, N_ITEMS, MEAN_SIZE, MIN_SUPPORT = 70_000, 1000, 10, 0.0005
WARM_UP_BASKETS, WARM_UP_SUPPORT = 2000, 0.005


@cache
def session() -> Any:
    if missing := cluster.what_is_missing():
        raise Unavailable(missing)
    return cluster.start()


def baskets_file(n_baskets: int) -> Path:
    """A folder with a file for each executor."""

    def write(path: Path) -> None:
        import pyarrow.parquet as pq

        from bench.generate import quest

        baskets = quest(n_baskets, N_ITEMS, MEAN_SIZE).arrow()
        path.mkdir()
        pq.write_table(baskets[: n_baskets // 2], path / "0.parquet")
        pq.write_table(baskets[n_baskets // 2 :], path / "1.parquet")

    return cached_file(f"spark-{n_baskets}-{N_ITEMS}-{MEAN_SIZE}.parquet", write)


def totals(itemsets: Any, count: str) -> list[int]:
    return list(itemsets.selectExpr("count(*)", f"sum({count})", "sum(size(items))").first())


def run_basketry(path: Path, min_support: float = MIN_SUPPORT) -> list[int]:
    from basketry.spark import mine_itemsets

    return totals(mine_itemsets(session().read.parquet(str(path)), min_support=min_support), "count")


def run_mllib(path: Path, min_support: float = MIN_SUPPORT) -> list[int]:
    from pyspark.ml.fpm import FPGrowth

    baskets = session().read.parquet(str(path))
    model = FPGrowth(minSupport=min_support).fit(baskets)
    return totals(model.freqItemsets, "freq")


def contender(name: str, run: Callable[..., list[int]]) -> Contender:
    def warm_up() -> None:
        session()
        run(baskets_file(WARM_UP_BASKETS), WARM_UP_SUPPORT)

    return Contender(name, run, partial(baskets_file, N_BASKETS), warm_up, answer=list)


def cases() -> Iterator[Case]:
    ours, mllib = contender("basketry", run_basketry), contender("MLlib FPGrowth", run_mllib)
    name = f"{N_BASKETS:,} baskets at {MIN_SUPPORT:.2%}"
    yield Case("frequent", name, ours, [mllib], Target(5, from_seconds=30), time_limit=120, most_repeats=1)
