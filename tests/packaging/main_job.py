"""An installed package goes from the given order table to ranked rules, in Python and in a shell."""

import subprocess
import sys
import tempfile
from pathlib import Path

import basketry as bk

orders, package = sys.argv[1], Path(bk.__file__).parent
assert package.is_relative_to(sys.prefix)
for name in ("py.typed", "_native/core.pyi", "libbasketry.pxd", "include/basketry.h"):
    assert (package / name).is_file(), name

baskets = bk.read(orders, basket="order", item="product", quantity="quantity")
settings = {"min_support": 0.02, "min_confidence": 0.5}
rules = bk.mine_rules(baskets, **settings)
assert len(rules) > 10
assert {row[:3] for row in rules} == {row[:3] for row in bk.reference.mine_rules(baskets, **settings)}

best = rules.non_redundant().best_per_itemset().significant().rank(["support", "confidence", "lift"])
with tempfile.TemporaryDirectory() as folder:
    best.write(path := Path(folder) / "best.parquet")
    assert list(bk.load(path)) == list(best)

options = "--basket order --item product --quantity quantity --min-support 2% --min-confidence 50%"
printed = subprocess.check_output([Path(sys.prefix) / "bin" / "basketry", "rules", orders, *options.split()])
assert len(printed.splitlines()) == 1 + len(rules)
print(f"{len(rules)} rules on Python {sys.version.split()[0]}")
