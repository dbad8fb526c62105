"""The tables that mining returns."""

import os
from typing import Any

from basketry.results.itemsets import Itemsets
from basketry.results.origin import Origin
from basketry.results.rules import Rules
from basketry.results.sequences import SequentialPatterns
from basketry.results.table import Table

__all__ = ["Itemsets", "Origin", "Rules", "SequentialPatterns", "Table", "load"]


def load(path: str | os.PathLike[str], *, memory_limit: int | None = None) -> Any:
    """Read back the `Itemsets`, `Rules`, `SequentialPatterns` or `Groups` that `write` saved as Parquet."""
    from basketry.results.loading import read_result

    return read_result(os.path.expanduser(path), memory_limit)
