"""The exceptions and warnings that basketry raises."""

from collections.abc import Callable, Mapping
from typing import Any


def _as_keyword(name: str, value: Any) -> str:
    import json

    if value is ...:
        return f"{name}="
    is_text = isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value))
    return f"{name}={json.dumps(value, ensure_ascii=False) if is_text else repr(value)}"


def _as_flag(name: str, value: Any) -> str:
    import shlex

    flag = "header-line" if name == "header" and not isinstance(value, bool) else name.replace("_", "-")
    if value is ... or isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    values = value if isinstance(value, list) else [value]
    if isinstance(value, Mapping):
        values = [f"{key}={','.join(map(str, part or ['none']))}" for key, part in value.items()]
    return " ".join(f"--{flag} " + shlex.quote(str(one).replace("\t", "\\t")) for one in values)


class _Advice(Exception):
    """A message made of text and of mappings of options to pass. A value of ... names just the option."""

    def __init__(self, *parts: str | Mapping[str, Any]) -> None:
        self.parts = parts
        super().__init__(self._spell(_as_keyword, ", "))

    def _spell(self, spell: Callable[[str, Any], str], between: str) -> str:
        return "".join(
            between.join(spell(*option) for option in part.items())
            if isinstance(part, Mapping)
            else str(part)
            for part in self.parts
        )

    @property
    def options(self) -> dict[str, Any]:
        """The first options that the message suggests."""
        return next((dict(part) for part in self.parts if isinstance(part, Mapping)), {})

    def for_command_line(self) -> str:
        """The message with `--item Item` in place of `item="Item"`."""
        return self._spell(_as_flag, " ")


class InputError(_Advice, ValueError):
    """The data cannot be used as given. The message names the place and the remedy."""


class ResultTooLarge(MemoryError):
    """The job would pass the memory limit. The message says what to change."""


class MethodLimit(ResultTooLarge):
    """A limit of one algorithm, which the usual ways to get a smaller result do not lift."""


class InputWarning(_Advice, UserWarning):
    """The data was read, but something in it looks unintended."""


def warn(*parts: str | Mapping[str, Any]) -> None:
    """Issues an InputWarning that points at the user's own line of code."""
    import sys
    import warnings

    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "basketry":
        frame, level = frame.f_back, level + 1
    warnings.warn(InputWarning(*parts), stacklevel=level)
