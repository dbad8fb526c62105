"""Runs a piece of Python in a process of its own, where it may be capped, measured or killed."""

import os
import subprocess
import sys
import textwrap

import pytest

needs_real_memory = pytest.mark.skipif(
    sys.platform != "linux" or "asan" in os.environ.get("LD_PRELOAD", ""),
    reason="needs Linux's memory figures, undisturbed by a sanitizer",
)

PRELUDE = """
import itertools, os, resource, signal, sys
import numpy as np
import basketry as bk

def memory(field):
    return 1024 * int(open("/proc/self/status").read().split(field + ":")[1].split()[0])
"""


def run_python(program, *arguments, status=0):
    """What the program prints. It must end with `status` and leave standard error empty."""
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (status, ""), f"{done.returncode}: {done.stderr}"
    return done.stdout
