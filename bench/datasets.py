"""Public data sets, and a cache that spares every timed process from parsing or generating its input."""

import marshal
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SCRATCH = ROOT / "build" / "bench"

Baskets = list[list[Any]]


class Unavailable(Exception):
    """Data, a program or hardware that a contender needs is absent, so it is skipped."""


def data_file(name: str) -> Path:
    """A public data set, such as `fimi/chess.dat`."""
    path = ROOT / os.environ.get("BASKETRY_DATA", "../shared/data") / name
    if not path.exists():
        raise Unavailable(f"no {name}; set BASKETRY_DATA")
    return path


def cached_file(name: str, write: Callable[[Path], object]) -> Path:
    """A scratch file, which `write` makes the first time."""
    path = SCRATCH / "inputs" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{os.getpid()}-{name}")
        write(draft)
        draft.replace(path)
    return path


def cached_lists(name: str, make: Callable[[], Baskets]) -> Baskets:
    path = cached_file(f"{name}.marshal", lambda draft: draft.write_bytes(marshal.dumps(make())))
    return marshal.loads(path.read_bytes())


def fimi(name: str) -> Baskets:
    """The baskets of `fimi/NAME.dat` as lists of integers."""
    path = data_file(f"fimi/{name}.dat")
    return cached_lists(name, lambda: [list(map(int, line.split())) for line in path.open() if line.strip()])
