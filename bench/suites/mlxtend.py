"""`basketry.compat.mlxtend` against mlxtend: the same call on the same frame."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

from bench.case import Case, Contender, Target
from bench.datasets import fimi

OURS, THEIRS = "basketry.compat.mlxtend", "mlxtend.frequent_patterns"

MINING = [
    ("apriori", "supermarket", 0.15),
    ("apriori", "mushroom", 0.3),
    ("fpgrowth", "supermarket", 0.15),
    ("fpgrowth", "chess", 0.7),
    ("fpgrowth", "mushroom", 0.2),
    ("fpgrowth", "T10I4D100K", 0.02),
    ("fpmax", "supermarket", 0.15),
    ("fpmax", "chess", 0.6),
    ("hmine", "supermarket", 0.15),
]
RULES = [("supermarket", 0.15, 0.9), ("supermarket", 0.1, 0.1), ("chess", 0.85, 0.8)]


def onehot(name: str) -> Any:
    import pandas as pd

    encoder = import_module(OURS).TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(fimi(name)), columns=list(map(str, encoder.columns_)))


def itemsets(name: str, support: float) -> Any:
    return import_module(OURS).apriori(onehot(name), support, use_colnames=True)


def call(module: str, function: str, frame: Any, **options: Any) -> Any:
    return getattr(import_module(module), function)(frame, **options)


def warm_up(module: str) -> None:
    import pandas as pd

    call(module, "association_rules", call(module, "fpgrowth", pd.DataFrame([[True, True]])))


def both(function: str, load: Any, **options: Any) -> tuple[Contender, list[Contender]]:
    ours, theirs = (
        Contender(name, partial(call, module, function, **options), load, partial(warm_up, module))
        for name, module in (("basketry", OURS), ("mlxtend", THEIRS))
    )
    return ours, [theirs]


def encode(module: str, baskets: Any) -> Any:
    return import_module(module).TransactionEncoder().fit_transform(baskets)


def cases() -> Iterator[Case]:
    target = Target(ratio=10)
    for function, name, support in MINING:
        pair = both(function, partial(onehot, name), min_support=support, use_colnames=True)
        yield Case("mlxtend calls", f"{function} {name} {support}", *pair, target)
    for name, support, confidence in RULES:
        pair = both("association_rules", partial(itemsets, name, support), min_threshold=confidence)
        yield Case("mlxtend calls", f"association_rules {name} {support} {confidence}", *pair, target)
    for name in ("connect", "T10I4D100K"):
        ours, theirs = (
            Contender(
                label,
                partial(encode, module),
                partial(fimi, name),
                partial(encode, module, [[1]]),
                answer=lambda cells: [*cells.shape, int(cells.sum())],
            )
            for label, module in (("basketry", OURS), ("mlxtend", "mlxtend.preprocessing"))
        )
        yield Case("mlxtend calls", f"TransactionEncoder {name}", ours, [theirs], target)
