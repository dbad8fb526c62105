"""From data as users have it: an order table in CSV, and millions of baskets in Arrow.

Online Retail is by Chen, Sain and Guo (2012), through the UCI repository.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bench.case import Case, Contender, Target
from bench.datasets import cached_file, data_file
from bench.generate import Generated, zipf
from bench.miners import TINY, mine_with_basketry, mine_with_pyfim, summary

RETAIL_COUNT = 130
MILLION = 1_000_000
N_ITEMS = 50_000


def retail_csv() -> Path:
    def write(path: Path) -> None:
        import pandas as pd

        pd.read_parquet(source).to_csv(path, index=False)

    source = data_file("retail/online_retail.parquet")
    return cached_file("online_retail.csv", write)


def tiny_csv() -> Path:
    return cached_file("tiny_orders.csv", lambda path: path.write_text("InvoiceNo,StockCode\n1,é\n", "utf-8"))


def retail_with_basketry(path: Path) -> Any:
    import basketry as bk

    with warnings.catch_warnings(action="ignore", category=bk.InputWarning):
        baskets = bk.read(path, basket="InvoiceNo", item="StockCode")
    return mine_with_basketry(baskets, "frequent", RETAIL_COUNT, progress=False)


def retail_with_pandas(path: Path) -> Any:
    import pandas as pd

    baskets = pd.read_csv(path, dtype={"InvoiceNo": str, "StockCode": str}).groupby("InvoiceNo")["StockCode"]
    return mine_with_pyfim(baskets.apply(list).tolist(), "frequent", RETAIL_COUNT, "fpgrowth", "c")


def pyfim_answer(itemsets: Any) -> list[int]:
    return [len(itemsets), sum(count for _, count in itemsets)]


def million_baskets(seed: int) -> Generated:
    """Items are renumbered by popularity, so that the same ones are popular whatever the seed."""
    baskets = zipf(MILLION, N_ITEMS, 10, seed=seed)
    ranks = (-np.bincount(baskets.items, minlength=N_ITEMS)).argsort(kind="stable").argsort()
    return Generated(baskets.offsets, np.random.default_rng(0).permutation(N_ITEMS)[ranks][baskets.items])


def generated(millions: int) -> Any:
    """Held in memory, so that reading it is no part of the job."""
    import pyarrow as pa

    def write(path: Path) -> None:
        with pa.ipc.new_file(path, zipf(1, 1, 1).arrow().schema) as writer:
            for seed in range(millions):
                writer.write_table(million_baskets(seed).arrow())

    with pa.OSFile(str(cached_file(f"zipf_{millions}m.arrow", write))) as stream:
        return pa.ipc.open_file(stream).read_all()


def from_arrow(millions: int) -> Contender:
    return Contender(
        f"{millions} million",
        lambda table: mine_with_basketry(table, "frequent", len(table) // 10_000, progress=False),
        partial(generated, millions),
        lambda: (
            mine_with_basketry(TINY, "frequent", 2),
            mine_with_basketry(zipf(9, 9, 2).arrow(), "count", 2),
        ),
    )


def cases() -> Iterator[Case]:
    yield Case(
        "order table",
        "Online Retail CSV",
        Contender(
            "basketry",
            retail_with_basketry,
            retail_csv,
            lambda: retail_with_basketry(tiny_csv()),
            lambda r: summary(r)[:2],
        ),
        [
            Contender(
                "pandas + PyFIM",
                retail_with_pandas,
                retail_csv,
                lambda: retail_with_pandas(tiny_csv()),
                pyfim_answer,
            )
        ],
        Target(ratio=8),
        expected=[7538, 1527057],
    )
    metrics: tuple[Literal["seconds", "bytes"], ...] = ("seconds", "bytes")
    for metric in metrics:
        yield Case(
            f"scaling, {metric}",
            "10 million baskets",
            from_arrow(10),
            [from_arrow(1)],
            Target(cost=12),
            same_answer=False,
            own_peers=True,
            metric=metric,
            time_limit=300,
        )
