from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Baskets, Context, Query

ItemsetArrays: TypeAlias = tuple[NDArray[np.int64], NDArray[Any], NDArray[np.int64]]

def mine(context: Context, baskets: Baskets, query: Query) -> ItemsetArrays: ...
def count(context: Context, baskets: Baskets, query: Query) -> int: ...
def stream(
    context: Context, baskets: Baskets, query: Query, receive: Callable[[ItemsetArrays], object]
) -> None: ...
