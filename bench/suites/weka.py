"""`basketry rules supermarket.arff --min-count 694 --min-confidence 0.9` against Weka, as whole processes.

Weka's Apriori runs with its default settings, which lower the support in steps to 694 baskets and print
the best 10 of the same 16 rules. It comes from Debian's `weka` package, or from the jar named by `WEKA_JAR`.
"""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.case import Case, Contender, Target
from bench.datasets import Unavailable, data_file
from bench.programs import BASKETRY, csv_rows, output_of


def run_basketry(path: Path) -> bytes:
    return output_of([*BASKETRY, "rules", path, "--min-count", 694, "--min-confidence", 0.9])


def run_weka(path: Path, *options: object) -> bytes:
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not jar.exists():
        raise Unavailable("not installed: apt-get install weka")
    return output_of(["java", "-cp", jar, "weka.associations.Apriori", "-t", path, *options])


def all_weka_rules(default_output: bytes) -> int:
    """Asks again, untimed, for every rule at the support where the default run stopped."""
    support = re.findall(rb"Minimum support: ([\d.]+)", default_output)[0].decode()
    return run_weka(data_file("arff/supermarket.arff"), "-N", 1000, "-M", support).count(b"==>")


def cases() -> Iterator[Case]:
    load = partial(data_file, "arff/supermarket.arff")
    ours = Contender("basketry", run_basketry, load, answer=csv_rows)
    weka = Contender("Weka", run_weka, load, answer=all_weka_rules)
    yield Case("whole process", "supermarket.arff", ours, [weka], Target(ratio=8), expected=16)
