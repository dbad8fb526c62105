"""The samples of the manual. `python tests/samples.py PAGE WORD` prints the one that starts with WORD."""

import re
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Sample(NamedTuple):
    language: str
    line: int
    code: str


def samples(page):
    text = page.read_text(encoding="utf-8")
    return [
        Sample(block[1], text.count("\n", 0, block.start(2)), textwrap.dedent(block[2]))
        for block in FENCE.finditer(text)
    ]


if __name__ == "__main__":
    (chosen,) = [sample for sample in samples(Path(sys.argv[1])) if sample.code.startswith(sys.argv[2])]
    print(chosen.code)
