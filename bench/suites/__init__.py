"""Each module here is a suite: a docstring that says what it times, and `cases()`.

`cases()` yields `bench.case.Case` objects. It is called again in every timed process, so it must be
quick and import nothing heavy: libraries and data belong inside the contenders' functions.
"""

import pkgutil
from importlib import import_module

from bench.case import Case


def names() -> list[str]:
    found = [module.name for module in pkgutil.iter_modules(__path__)]
    return sorted(found, key=lambda name: (name != "core", name))


def description(suite: str) -> str:
    return import_module(f"{__name__}.{suite}").__doc__ or ""


def cases_of(suite: str) -> list[Case]:
    return list(import_module(f"{__name__}.{suite}").cases())
