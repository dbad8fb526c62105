"""Contenders that are whole processes, start-up included."""

import subprocess
import sys
from collections.abc import Sequence

BASKETRY = [sys.executable, "-m", "basketry"]


def output_of(command: Sequence[object]) -> bytes:
    done = subprocess.run([str(word) for word in command], capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode(errors="replace"))
    return done.stdout


def csv_rows(output: bytes) -> int:
    return output.count(b"\n") - 1
