"""Fixed costs: a call on 10 baskets (the mean of 500 calls), and `import basketry` after NumPy."""

import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from bench.case import Case, Contender, Target

BASKETS = [
    ["bread", "butter", "jam"],
    ["bread", "butter"],
    ["beer", "crisps"],
    ["bread", "jam", "milk"],
    ["milk", "cereal"],
    ["bread", "butter", "milk"],
    ["beer", "crisps", "salsa"],
    ["cereal", "milk", "bread"],
    ["tea"],
    ["bread", "butter", "jam", "tea"],
]


def tiny_call(function: str, expected: int) -> Case:
    def call(_: object = None) -> Any:
        import basketry

        return getattr(basketry, function)(BASKETS, min_count=2)

    def size(result: Any) -> int:
        return result if isinstance(result, int) else len(result)

    ours = Contender("basketry", call, warm_up=call, answer=size, calls=500)
    return Case("10 baskets", function, ours, target=Target(seconds=0.0002), expected=expected)


def import_miners(_: object) -> list[str]:
    """Names load on first use, so asking for one is part of the import."""
    import_module("basketry").mine_rules  # noqa: B018
    return [name for name in ("pandas", "pyarrow", "rich", "scipy") if name in sys.modules]


def cases() -> Iterator[Case]:
    yield tiny_call("count_itemsets", 15)
    yield tiny_call("mine_itemsets", 15)
    yield tiny_call("mine_rules", 18)
    ours = Contender("basketry", import_miners, warm_up=lambda: import_module("numpy"), answer=list)
    yield Case("import", "basketry.mine_rules", ours, target=Target(seconds=0.03), expected=[])
