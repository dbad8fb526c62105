"""What a C or Cython extension needs in order to call libbasketry."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from basketry.transactions import Transactions

__all__ = ["capsule", "extension_options", "get_include", "get_library_dir"]

_PACKAGE = Path(__file__).parent


def get_include() -> str:
    """The folder that holds `basketry.h`."""
    return str(_PACKAGE / "include")


def get_library_dir() -> str:
    """The folder that holds libbasketry, with its CMake package in `cmake/basketry`."""
    return str(_PACKAGE / "lib")


def extension_options(module: str) -> dict[str, Any]:
    """The keywords of a setuptools `Extension`, whose full dotted name is `module`.

    The extension looks for the library in the environment that it is installed in, then where it is now.
    """
    here = "@loader_path" if sys.platform == "darwin" else "$ORIGIN"
    beside = f"{here}/{'../' * module.count('.')}basketry/lib"
    return {
        "include_dirs": [get_include()],
        "library_dirs": [get_library_dir()],
        "libraries": ["basketry"],
        "runtime_library_dirs": [beside, get_library_dir()],
    }


def capsule(transactions: "Transactions") -> object:
    """A PyCapsule named "bk_transactions" that holds a `const bk_transactions *` and keeps it alive.

    Item code i stands for `transactions.items[i]`.
    """
    return transactions.encoded.capsule()
