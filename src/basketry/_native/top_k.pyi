from basketry._native.core import Baskets, Context, Query, RuleQuery
from basketry._native.engine import ItemsetArrays
from basketry._native.rules import RuleArrays

def itemsets(
    context: Context, baskets: Baskets, query: Query, k: int, among: ItemsetArrays | None = None
) -> ItemsetArrays: ...
def rules(
    context: Context,
    baskets: Baskets,
    query: Query,
    rule_query: RuleQuery,
    k: int,
    among: ItemsetArrays | None = None,
    prompt: bool = False,
) -> tuple[RuleArrays, int]: ...
