"""A miner's threads, memory limit and exclusions also hold while its data is converted.

Every reader ends in the same few native steps, so the settings reach those this way and not through each
reader's options.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from basketry.errors import ResultTooLarge

Converted = TypeVar("Converted")

allowance: ContextVar[tuple[int | None, int | None]] = ContextVar("threads_and_memory", default=(None, None))
excluded: ContextVar[Collection[Any]] = ContextVar("excluded", default=())


@contextmanager
def excluding_later(labels: Collection[Any] | None) -> Iterator[None]:
    """Reading does not advise the user to exclude these labels."""
    token = excluded.set(labels or ())
    try:
        yield
    finally:
        excluded.reset(token)


def convert_within(
    threads: int | None,
    memory_limit: int | None,
    excluding: Collection[Any] | None,
    convert: Callable[..., Converted],
    /,
    *arguments: Any,
    **options: Any,
) -> Converted:
    token = allowance.set((threads, memory_limit))
    try:
        if not excluding:
            return convert(*arguments, **options)
        with excluding_later(excluding):
            return convert(*arguments, **options)
    finally:
        allowance.reset(token)


def too_large(error: ResultTooLarge) -> ResultTooLarge:
    """A native step's error, without its advice on mining."""
    return ResultTooLarge(
        f"{str(error).partition('. ')[0]}. The baskets themselves do not fit: "
        "pass fewer, or give them to a miner with a higher memory_limit."
    )
