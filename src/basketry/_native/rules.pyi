from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Baskets, Context, Query, RuleQuery
from basketry.errors import InputError

Lists: TypeAlias = tuple[NDArray[np.int64], NDArray[Any]]
RuleArrays: TypeAlias = tuple[Lists, Lists, NDArray[np.int64], NDArray[np.uint32], NDArray[np.uint32]]

class MissingCounts(InputError): ...

def mine(context: Context, baskets: Baskets, query: Query, rule_query: RuleQuery) -> RuleArrays: ...
def split(
    context: Context,
    offsets: NDArray[np.int64],
    codes: NDArray[Any],
    counts: NDArray[np.int64],
    item_counts: NDArray[Any],
    n_transactions: int,
    baskets: Baskets | None,
    rule_query: RuleQuery,
    answered: Query | None = None,
) -> RuleArrays: ...
def count_given(
    context: Context, baskets: Baskets, offsets: NDArray[np.int64], codes: NDArray[Any]
) -> NDArray[np.int64]: ...
