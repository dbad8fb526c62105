"""The context of a call: its threads, its memory limit, and how it shows progress."""

import sys
import time
from collections.abc import Callable
from typing import Any, Self, TypeAlias

from basketry._native.core import Context
from basketry.arguments import WrongType, check_integer

Progress: TypeAlias = Callable[[str, float], object] | bool | None

QUIET_SECONDS = 1.0
BAR_WIDTH = 20


class Bar:
    """Appears on a terminal or in a notebook once work has passed a second, and leaves nothing behind."""

    width = 0
    display: Any = None

    def __init__(self, anywhere: bool = False) -> None:
        self.start = time.monotonic()
        self.anywhere = anywhere

    def __call__(self, phase: str, fraction: float) -> None:
        seconds = time.monotonic() - self.start
        if seconds < QUIET_SECONDS:
            return
        filled = "#" * int(fraction * BAR_WIDTH)
        line = f"{phase} [{filled:-<{BAR_WIDTH}}] {fraction:4.0%} {seconds:.0f} s"
        if self.display is not None:
            self.display.update({"text/plain": line}, raw=True)
        elif _in_notebook():
            self.display = sys.modules["IPython"].display.display(
                {"text/plain": line}, raw=True, display_id=True
            )
        elif sys.stderr is not None and (self.anywhere or sys.stderr.isatty()):
            self.width = max(self.width, len(line))
            print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.display is not None:
            self.display.update({"text/plain": ""}, raw=True)
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
        self.width, self.display = 0, None

    def __del__(self) -> None:
        self.clear()


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class CallContext(Context):
    """Leaving its `with` block clears the bar, or tells a callback that the work is done."""

    __slots__ = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if isinstance(self.reporter, Bar):
            self.reporter.clear()
        elif self.reporter is not None and error_type is None:
            self.reporter("done", 1.0)


def check_resources(
    threads: Any, memory_limit: Any, progress: Any
) -> tuple[int | None, int | None, Progress]:
    """The three settings that every native call takes."""
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise WrongType(f"progress must be True, False or a function of (phase, fraction), not {progress!r}.")
    if threads is not None:
        threads = check_integer("threads", threads)
    if memory_limit is not None:
        is_whole = isinstance(memory_limit, float) and memory_limit.is_integer()
        memory_limit = check_integer(
            "memory_limit (in bytes)", int(memory_limit) if is_whole else memory_limit
        )
    return threads, memory_limit, progress


def left_of(memory_limit: int | None, spent: int) -> int | None:
    """The default limit needs no deduction, as it is taken from the memory that is still free."""
    return memory_limit and max(1, memory_limit - spent)


def open_context(threads: int | None, memory_limit: int | None, progress: Progress) -> CallContext:
    """`make_context` for settings that are already checked."""
    if progress is None or progress is True:
        return CallContext(threads, memory_limit, Bar(anywhere=progress is True))
    return CallContext(threads, memory_limit, None if progress is False else progress)


def make_context(threads: Any = None, memory_limit: Any = None, progress: Any = None) -> CallContext:
    return open_context(*check_resources(threads, memory_limit, progress))
