"""Frequent itemsets, association rules and sequential patterns."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from basketry.errors import InputError, InputWarning, ResultTooLarge

__version__ = "0.1.0"

__all__ = [
    "Groups",
    "InputError",
    "InputWarning",
    "Itemsets",
    "ResultTooLarge",
    "Rules",
    "Sequences",
    "SequentialPatterns",
    "Transactions",
    "algorithms",
    "compare",
    "count_itemsets",
    "embedding",
    "get_include",
    "iter_itemsets",
    "load",
    "measures",
    "mine_itemsets",
    "mine_rules",
    "mine_sequences",
    "ranking",
    "read",
    "read_sequences",
    "reference",
    "select_features",
]

if TYPE_CHECKING:
    from basketry import algorithms, embedding, measures, ranking, reference
    from basketry.comparison import compare
    from basketry.embedding import get_include
    from basketry.features import select_features
    from basketry.mining import count_itemsets, iter_itemsets, mine_itemsets, mine_rules
    from basketry.results import Itemsets, Rules, SequentialPatterns, load
    from basketry.results.groups import Groups
    from basketry.sequences import Sequences, mine_sequences, read_sequences
    from basketry.transactions import Transactions, read
else:
    # Names load on first use, which keeps `import basketry` quick. The rest of `__all__` are modules.
    _HOMES = {
        "compare": "comparison",
        "get_include": "embedding",
        "select_features": "features",
        "Groups": "results.groups",
        **dict.fromkeys(("count_itemsets", "iter_itemsets", "mine_itemsets", "mine_rules"), "mining"),
        **dict.fromkeys(("Itemsets", "Rules", "SequentialPatterns", "load"), "results"),
        **dict.fromkeys(("Sequences", "mine_sequences", "read_sequences"), "sequences"),
        **dict.fromkeys(("Transactions", "read"), "transactions"),
    }

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'basketry' has no attribute {name!r}")
        module = import_module(f"basketry.{_HOMES.get(name, name)}")
        globals()[name] = getattr(module, name) if name in _HOMES else module
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
