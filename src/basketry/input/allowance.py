"""A miner's threads and memory limit also hold while its data is converted.

Every reader ends in the same two native steps, so the settings reach those this way and not through each
reader's options.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

Converted = TypeVar("Converted")

allowance: ContextVar[tuple[int | None, int | None]] = ContextVar("threads_and_memory", default=(None, None))


def convert_within(
    threads: int | None,
    memory_limit: int | None,
    convert: Callable[..., Converted],
    /,
    *arguments: Any,
    **options: Any,
) -> Converted:
    token = allowance.set((threads, memory_limit))
    try:
        return convert(*arguments, **options)
    finally:
        allowance.reset(token)
