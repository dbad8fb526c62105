from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Baskets, Context, Query
from basketry._native.engine import ItemsetArrays

ALGORITHMS: tuple[str, ...]
HASHES: tuple[str, ...]
MAX_HASH_TABLES: int

class Job:
    def __init__(
        self,
        context: Context,
        baskets: Baskets,
        algorithm: str,
        *,
        columns: NDArray[np.uint32] | None = None,
        infer: bool = False,
        tables: Sequence[tuple[int, str]] = (),
        max_table_size: int = 0,
        z: float = 0.0,
        join_order: NDArray[np.uint32] | None = None,
        audit: bool = False,
        closed_counts: NDArray[np.uint32] | None = None,
        n_baskets: int = 0,
        receive_row: Callable[[str, int, list[int], NDArray[np.uint32], Any], object] | None = None,
        trace: bool = False,
    ) -> None: ...
    def mine(self, query: Query) -> ItemsetArrays: ...
    def count(self, query: Query) -> int: ...
    def stream(self, query: Query, receive: Callable[[ItemsetArrays], object]) -> None: ...

def checkpoint(context: Context, phase: str, work_done: int, work_total: int) -> None: ...
def arguments_of(query: Query) -> dict[str, Any]: ...
