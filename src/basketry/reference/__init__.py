"""The mining functions again, in plain sets and integers, straight from the definitions.

They are slow, and meant for checking and for reading. Each returns a list of named tuples equal to those
that the real result yields, so `set(bk.mine_rules(...)) == set(reference.mine_rules(...))`. Itemsets and
rules come in the order of `top_k`. `algorithm`, `threads`, `memory_limit` and `progress` have no effect.
"""

from basketry.reference.itemsets import Itemset, count_itemsets, iter_itemsets, mine_itemsets
from basketry.reference.rules import Rule, mine_rules
from basketry.reference.sequences import SequentialPattern, mine_sequences

__all__ = [
    "Itemset",
    "Rule",
    "SequentialPattern",
    "count_itemsets",
    "iter_itemsets",
    "mine_itemsets",
    "mine_rules",
    "mine_sequences",
]
