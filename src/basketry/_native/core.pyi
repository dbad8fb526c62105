from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

KINDS: tuple[str, ...]
TIERS: tuple[str, ...]
STRATEGIES: tuple[str, ...]
MAX_BASKETS: int
MAX_ITEMS: int
MAX_BASKET_SIZE: int
NO_ITEM: int

def supported_tiers() -> list[str]: ...
def active_tier() -> str: ...
def default_threads() -> int: ...
def default_memory_limit() -> int: ...

class Context:
    reporter: Callable[[str, float], object] | None
    def __init__(
        self,
        threads: int | None = None,
        memory_limit: int | None = None,
        reporter: Callable[[str, float], object] | None = None,
    ) -> None: ...
    def cancel(self) -> None: ...
    def stats(self) -> dict[str, Any]: ...

class Baskets:
    def __init__(
        self,
        context: Context,
        offsets: NDArray[np.int64],
        codes: NDArray[Any],
        n_items: int,
        item_of_code: NDArray[np.uint32] | None = None,
    ) -> None: ...
    def __len__(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    def lists(self) -> tuple[NDArray[np.int64], NDArray[np.uint32]]: ...
    def item_counts(self) -> NDArray[np.uint32]: ...
    def capsule(self) -> object: ...

class Query:
    def __init__(
        self,
        min_count: int,
        kind: str = "frequent",
        min_size: int = 1,
        max_size: int | None = None,
        containing: Sequence[int] = (),
        excluding: Sequence[int] = (),
        focus: Sequence[int] = (),
    ) -> None: ...

class RuleQuery:
    def __init__(
        self,
        min_confidence: float,
        min_lift: float | None = None,
        max_consequent: int | None = None,
        sides: NDArray[np.uint8] | None = None,
    ) -> None: ...
