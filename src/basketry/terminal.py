"""Users' text made safe to print."""

import re

# Control characters, line separators, lone surrogates, and the marks that reorder text.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """`text` on one line, with anything that a terminal would obey written as an escape such as `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found.group())[1:-1], str(text))
