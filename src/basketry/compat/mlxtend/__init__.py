"""The frequent-pattern functions of mlxtend 0.25, with its signatures and frames. They need pandas."""

from typing import TYPE_CHECKING, Any

from basketry.compat.mlxtend.miners import apriori, fpgrowth, fpmax, hmine
from basketry.compat.mlxtend.rules import association_rules

if TYPE_CHECKING:
    from basketry.compat.mlxtend.encoder import TransactionEncoder

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]


def __getattr__(name: str) -> Any:
    # The encoder loads scikit-learn where that is installed, which is slow.
    if name != "TransactionEncoder":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from basketry.compat.mlxtend.encoder import TransactionEncoder

    return TransactionEncoder
