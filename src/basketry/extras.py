"""Optional dependencies."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports `module`, or says how to install the extra that provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        if (error.name or package).partition(".")[0] != package:
            raise
        raise ModuleNotFoundError(
            f'This needs {package}. Install it with: pip install "basketry[{extra}]"', name=package
        ) from None
