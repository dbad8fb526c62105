from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def label_rows(offsets: NDArray[np.int64], codes: NDArray[Any], labels: tuple[Any, ...]) -> list[Any]: ...

class Words:
    def __init__(self, words: list[bytes]) -> None: ...

class Field:
    def __init__(
        self,
        values: NDArray[Any] | tuple[NDArray[Any], ...],
        marks: list[bytes],
        words: Words | None = None,
        trim: int = 0,
    ) -> None: ...

class LineWriter:
    def __init__(self, write: Callable[[bytes], object], json: bool) -> None: ...
    def write_rows(self, fields: list[Field]) -> None: ...
