"""The tables that mining returns."""

from basketry.results.itemsets import Itemsets
from basketry.results.origin import Origin
from basketry.results.rules import Rules
from basketry.results.sequences import SequentialPatterns
from basketry.results.table import Table

__all__ = ["Itemsets", "Origin", "Rules", "SequentialPatterns", "Table"]
