"""Frequent itemsets, association rules and sequential patterns."""

from importlib import import_module
from typing import Any

from basketry.errors import InputError, InputWarning, ResultTooLarge

__version__ = "0.1.0"

# Names load on first use, which keeps `import basketry` quick.
_HOMES = {
    "Transactions": "transactions",
    "read": "transactions",
    "mine_itemsets": "mining",
    "count_itemsets": "mining",
    "iter_itemsets": "mining",
    "mine_rules": "mining",
    "Itemsets": "results",
    "Rules": "results",
    "SequentialPatterns": "results",
    "load": "results",
    "Sequences": "sequences",
    "read_sequences": "sequences",
    "mine_sequences": "sequences",
    "compare": "comparison",
    "select_features": "features",
    "get_include": "embedding",
}
_SUBMODULES = ("algorithms", "measures", "ranking", "reference")

__all__ = ["InputError", "InputWarning", "ResultTooLarge"]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"basketry.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'basketry' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"basketry.{_HOMES[name]}"), name)
    return globals()[name]
