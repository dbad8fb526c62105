import csv
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from strategies import TIERS, forced

import basketry as bk

# The rule rows of this table are checked beside the other tests of rule generation.
LINES = (Path(__file__).parents[1] / "bench" / "core_cases.tsv").read_text().splitlines()
ROWS = csv.DictReader((line for line in LINES if not line.startswith("#")), delimiter="\t")
ITEMSET_ROWS = [row for row in ROWS if not row["task"].startswith("rules")]

read = cache(bk.read)


@pytest.mark.parametrize(
    "row", ITEMSET_ROWS, ids=lambda row: f"{row['file']}-{row['task']}-{row['min_count']}"
)
def test_known_answers(data_file, row):
    baskets, min_count = read(data_file(f"fimi/{row['file']}")), int(row["min_count"])
    if row["task"] == "count":
        assert bk.count_itemsets(baskets, min_count=min_count) == int(row["results"])
        return
    found = bk.mine_itemsets(baskets, min_count=min_count, kind=row["task"])
    expected = [int(row[name]) for name in ("results", "sum_of_counts", "sum_of_sizes")]
    assert [len(found), found.count.sum(), len(found.items.codes)] == expected


@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal", "generators"])
@pytest.mark.parametrize(("name", "min_count"), [("chess", 2000), ("retail", 25), ("supermarket", 300)])
def test_output_is_identical_on_every_tier_and_thread_count(data_file, name, min_count, kind):
    baskets, outputs = read(data_file(f"fimi/{name}.dat")), set()
    for threads, tier in enumerate([*TIERS, "auto"], 1):
        with forced(tier):
            found = bk.mine_itemsets(baskets, min_count=min_count, kind=kind, threads=threads)
        outputs.add((found.items.offsets.tobytes(), found.items.codes.tobytes(), found.count.tobytes()))
    assert len(outputs) == 1


def test_supermarket_gives_the_figures_of_weka(data_file):
    baskets = read(data_file("arff/supermarket.arff"))
    sizes = bk.mine_itemsets(baskets, min_count=694).items.sizes()
    assert np.bincount(sizes)[1:].tolist() == [44, 380, 910, 633, 105, 1]
    rules = bk.mine_rules(baskets, min_count=694, min_confidence=0.9)
    assert len(rules) == 16
    best = rules.sort("confidence")[0]
    assert set(best.antecedent) == {"biscuits", "frozen foods", "fruit", "total=high"}
    assert (best.consequent, best.count, best.confidence) == (("bread and cake",), 723, 723 / 788)


@pytest.mark.parametrize("name", sorted({row["file"] for row in ITEMSET_ROWS}))
def test_exploring_finds_all_that_lies_above_the_support_it_reached(data_file, name):
    baskets = read(data_file(f"fimi/{name}"))
    itemsets, rules = bk.mine_itemsets(baskets), bk.mine_rules(baskets)
    assert len(itemsets) == len(rules) == 1000
    above = bk.mine_itemsets(baskets, min_count=itemsets.min_count + 1)
    assert set(above) == set(itemsets[itemsets["count"] > itemsets.min_count])
    above = bk.mine_rules(baskets, min_count=rules.min_count + 1, max_consequent=1)
    assert set(above[above["lift"] > 1]) == set(rules[rules["count"] > rules.min_count])
