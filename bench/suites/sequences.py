"""Sequential patterns from Python lists, against rusket's PrefixSpan and effspm.

The peers take one item per event, so their lists lack the innermost level that ours have. effspm leaves out
patterns of one item, so answers count the longer ones. Data with larger baskets has no peer, and is timed
against our AprioriAll.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from bench.case import Case, Contender, Target
from bench.datasets import cached_lists, data_file

Nested = list[list[Any]]

# The minimum count, and the number of patterns with more than one item.
PUBLIC = {
    "SIGN": (73, 110_297),
    "LEVIATHAN": (59, 166_844),
    "BMS1_spmf": (42, 27_043),
    "FIFA_spmf": (2045, 40_564),
}

# Sequences, items, mean baskets per sequence, mean basket size; and the minimum count.
GENERATED = {
    "many customers": ((200_000, 20_000, 4, 1), 20),
    "long sequences": ((300, 400, 150, 1), 190),
    "larger baskets": ((5_000, 300, 8, 3), 250),
}

RETAIL = {
    "Groceries_dataset.csv": ({"sequence": "Member_number", "time": "Date", "item": "itemDescription"}, 4),
    "online_retail.parquet": (
        {"sequence": "CustomerID", "time": "InvoiceDate", "item": "StockCode", "quantity": "Quantity"},
        87,
    ),
}


def read_lists(path: str, **columns: Any) -> Nested:
    import basketry as bk

    file = data_file(path)
    return cached_lists(
        f"sequences-{file.stem}",
        lambda: [list(map(list, sequence)) for sequence in bk.read_sequences(file, **columns)],
    )


def generate_lists(n_sequences: int, n_items: int, length: int, basket_size: int) -> Nested:
    def make() -> Nested:
        import numpy as np

        from bench import generate

        ends = np.cumsum(np.random.default_rng(0).integers(1, 2 * length, n_sequences)).tolist()
        baskets = generate.zipf(ends[-1], n_items, basket_size).lists()
        return [baskets[start:end] for start, end in pairwise([0, *ends])]

    return cached_lists(f"sequences-{n_sequences}-{n_items}-{length}-{basket_size}", make)


def ours(load: Callable[[], Nested], min_count: int, algorithm: str = "auto") -> Contender:
    def mine(sequences: Nested, count: int = min_count) -> Any:
        import basketry as bk

        return bk.mine_sequences(sequences, min_count=count, algorithm=algorithm, progress=False).to_arrow()

    def answer(table: Any) -> int:
        return sum(sum(map(len, pattern)) > 1 for pattern in table["sequence"].to_pylist())

    name = "basketry" if algorithm == "auto" else f"basketry {algorithm}"
    return Contender(name, mine, load, lambda: mine([[[1], [2]]], 1), answer)


def with_rusket(events: Nested, min_count: int) -> Any:
    import rusket

    return rusket.PrefixSpan(events, min_count).mine()["sequence"]


def with_effspm(miner: str, events: Nested, min_count: int) -> Any:
    import effspm

    return getattr(effspm, miner)(events, minsup=min_count, preproc=True)["patterns"]


def peers(load: Callable[[], Nested], min_count: int) -> list[Contender]:
    def load_events() -> Nested:
        # effspm numbers items from 1.
        return [[item + 1 for (item,) in sequence] for sequence in load()]

    def answer(patterns: Any) -> int:
        return sum(len(pattern) > 1 for pattern in patterns)

    # effspm keeps state between calls, so it is warmed up by its import alone.
    return [
        Contender(
            "rusket",
            partial(with_rusket, min_count=min_count),
            load_events,
            lambda: with_rusket([[1, 2]], 1),
            answer,
        ),
        Contender(
            "effspm BTMiner",
            partial(with_effspm, "BTMiner", min_count=min_count),
            load_events,
            lambda: __import__("effspm"),
            answer,
        ),
    ]


def compared(group: str, name: str, load: Callable[[], Nested], min_count: int, **settings: Any) -> Case:
    others = [ours(load, min_count, "aprioriall")] if settings.get("own_peers") else peers(load, min_count)
    return Case(group, f"{name} {min_count}", ours(load, min_count), others, **settings)


def cases() -> Iterator[Case]:
    for name, (min_count, expected) in PUBLIC.items():
        load = partial(read_lists, f"sequences/{name}.txt")
        yield compared("public", name, load, min_count, target=Target(ratio=3, mean=10), expected=expected)
    for name, (shape, min_count) in GENERATED.items():
        load = partial(generate_lists, *shape)
        if shape[-1] == 1:
            yield compared("generated", name, load, min_count, target=Target(ratio=3))
        else:
            yield compared("baskets", name, load, min_count, own_peers=True)
    for name, (columns, min_count) in RETAIL.items():
        yield compared(
            "baskets", name, partial(read_lists, f"retail/{name}", **columns), min_count, own_peers=True
        )
