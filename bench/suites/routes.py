"""One job by every way in: the frequent itemsets of 100,000 generated baskets, at a minimum count of 20.

The peer makes lists by the usual means (pandas `groupby`, `csv.reader`, `to_pylist`) and calls PyFIM. On the
command line both sides are whole processes that print CSV. The target is the worst case allowed for
frequent itemsets.
"""

import csv
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench import miners
from bench.case import Case, Contender, Target
from bench.datasets import Baskets, cached_file, cached_lists
from bench.programs import BASKETRY, csv_rows, output_of

MIN_COUNT = 20
LONG = {"basket": "order", "item": "product"}
PYFIM_SCRIPT = """
import csv, fim, gc, sys
gc.disable()
baskets = [line.split() for line in open(sys.argv[1])]
found = getattr(fim, sys.argv[2])(baskets, supp=-int(sys.argv[3]), algo=sys.argv[4])
writer = csv.writer(sys.stdout)
writer.writerow(["items", "count", "support"])
writer.writerows((" ".join(items), count, count / len(baskets)) for items, count in found)
"""
PYFIM_VARIANTS = {"fpgrowth": "c", "eclat": "a"}


def generated() -> Baskets:
    from bench.generate import quest

    return cached_lists("routes", lambda: quest(100_000, 2_000, 10, seed=1).lists())


def named(baskets: Baskets) -> Baskets:
    return [[f"product {item}" for item in basket] for basket in baskets if basket]


def long_frame(baskets: Baskets) -> Any:
    import pandas as pd

    lines = [(order, item) for order, basket in enumerate(named(baskets)) for item in basket]
    return pd.DataFrame(lines, columns=list(LONG.values()))


def list_column(baskets: Baskets) -> Any:
    import pyarrow as pa

    return pa.table({"items": baskets})


def as_file(name: str, write: Callable[[Baskets, Path], object]) -> Callable[[Baskets], Path]:
    return lambda baskets: cached_file(f"routes-{len(baskets)}-{name}", partial(write, baskets))


def write_lines(baskets: Baskets, path: Path, separator: str) -> None:
    path.write_text("".join(separator.join(map(str, basket)) + "\n" for basket in baskets))


def grouped(frame: Any) -> Baskets:
    return frame.groupby("order", sort=False)["product"].agg(list).tolist()


def read_long(path: Path) -> Baskets:
    import pandas as pd

    return grouped(pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path))


FIMI_FILE = as_file("baskets.dat", partial(write_lines, separator=" "))

# For each route: how its input is made from lists, our options, and how the peer gets lists from it.
ROUTES: dict[str, tuple[Callable[[Baskets], Any], dict[str, Any], Callable[[Any], Baskets]]] = {
    "lists of integers": (list, {}, lambda baskets: baskets),
    "lists of strings": (named, {}, lambda baskets: baskets),
    "Arrow list column": (list_column, {}, lambda table: table["items"].to_pylist()),
    "pandas long frame": (long_frame, LONG, grouped),
    "FIMI file": (FIMI_FILE, {}, lambda path: [line.split() for line in path.open()]),
    "basket-per-line CSV": (
        as_file("baskets.csv", lambda baskets, path: write_lines(named(baskets), path, ",")),
        {},
        lambda path: list(csv.reader(path.open())),
    ),
    "long CSV": (
        as_file("long.csv", lambda baskets, path: long_frame(baskets).to_csv(path, index=False)),
        LONG,
        read_long,
    ),
    "long Parquet": (
        as_file("long.parquet", lambda baskets, path: long_frame(baskets).to_parquet(path)),
        LONG,
        read_long,
    ),
}


def route_case(name: str, target: Target) -> Case:
    make, options, to_lists = ROUTES[name]

    def ours(source: Any) -> Any:
        import basketry as bk

        data = (bk.read if isinstance(source, Path) else bk.Transactions)(source, **options)
        return miners.mine_with_basketry(data, "frequent", MIN_COUNT)

    def pyfim(source: Any, method: str) -> Any:
        return miners.mine_with_pyfim(to_lists(source), "frequent", MIN_COUNT, method, PYFIM_VARIANTS[method])

    def contender(who: str, run: Callable[[Any], Any]) -> Contender:
        return Contender(who, run, lambda: make(generated()), lambda: run(make(miners.TINY * MIN_COUNT)))

    peers = [contender(f"PyFIM {method}", partial(pyfim, method=method)) for method in PYFIM_VARIANTS]
    return Case("frequent", name, contender("basketry", ours), peers, target)


def command_line_case(target: Target) -> Case:
    def program(who: str, before: list[str], after: list[object]) -> Contender:
        return Contender(
            who,
            lambda path: output_of([*before, path, *after]),
            lambda: FIMI_FILE(generated()),
            answer=csv_rows,
        )

    ours = program("basketry", [*BASKETRY, "itemsets"], ["--min-count", MIN_COUNT])
    peers = [
        program(f"PyFIM {method}", [sys.executable, "-c", PYFIM_SCRIPT], [method, MIN_COUNT, algo])
        for method, algo in PYFIM_VARIANTS.items()
    ]
    return Case("frequent", "command line", ours, peers, target)


def cases() -> Iterator[Case]:
    target = Target(ratio=miners.TARGETS["frequent"].ratio)
    yield from (route_case(name, target) for name in ROUTES)
    yield command_line_case(target)
