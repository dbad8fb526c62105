"""Seeded damage to files gives a sound result or a clear error. BASKETRY_DAMAGED_FILES scales the tests.

Delimited text, ARFF and JSON Lines get the same treatment in test_input_files.py.
"""

import io
import json
import os
import re
from random import Random

import pyarrow.parquet as pq
import pytest

import basketry as bk
from basketry.results.storage import HEADER_KEY

N_CASES = int(os.environ.get("BASKETRY_DAMAGED_FILES", 100))
PIECES = ["", *" \t\n-07#x\0é", "\r\n", "-1", " -2", "9" * 18, "9" * 19, "<1>"]
ODD_VALUES = [None, True, -1, 0, 1, 2**31, 2**70, 0.5, float("nan"), "", "x", [], [0], [[]], {}, {"x": 1}]
BASKETS = [["tea", "jam"], ["tea", "jam", "milk"], ["tea"], ["milk", "jam"]]

pytestmark = pytest.mark.filterwarnings("ignore::basketry.InputWarning")


def damaged_texts(text):
    chance = Random(0)
    for _ in range(5 * N_CASES):
        letters = list(text)
        for _ in range(chance.randint(1, 4)):
            at = chance.randint(0, len(letters))
            letters[at : at + chance.choice([0, 0, 1, 3, 99])] = chance.choice(PIECES)
        yield "".join(letters)


def lines_of_integers(text):
    return [list(map(int, line.split())) for line in re.sub(r"(?m)^[ \t]*#.*|<\d+>", "", text).split("\n")]


def test_damaged_fimi_is_read_as_written_or_refused():
    n_read = 0
    for text in damaged_texts("1 2 30\n2 400\n\n5000000 1 1\n"):
        try:
            baskets = bk.read(io.BytesIO(text.encode()), format="fimi", encoding="utf-8")
        except bk.InputError:
            continue
        lines = lines_of_integers(text.replace("\r", "\n"))
        assert list(baskets) == [tuple(sorted(set(line))) for line in lines if line], text
        n_read += 1
    assert n_read


def test_damaged_spmf_keeps_every_item_or_is_refused():
    n_read = 0
    for text in damaged_texts("1 2 -1 30 -1 -2\n<0> 2 -1 <1> 400 1 -1 -2\n# note\n5 -1 -2\n"):
        try:
            sequences = bk.read_sequences(io.BytesIO(text.encode()), format="spmf", encoding="utf-8")
        except bk.InputError:
            continue
        written = {item for line in lines_of_integers(text.replace("\r", "\n")) for item in line if item >= 0}
        assert {item for sequence in sequences for basket in sequence for item in basket} == written, text
        assert len(bk.mine_sequences(sequences, min_count=1, max_size=1)) == len(written)
        n_read += 1
    assert n_read


def damage(value, chance):
    """A copy of JSON data with one part, at any depth, replaced or left out."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.15:
        return chance.choice(ODD_VALUES)
    value = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = damage(value[key], chance)
    return value


RESULTS = {
    "itemsets": lambda: bk.mine_itemsets(BASKETS, min_count=1, max_size=3),
    "rules": lambda: (
        bk.mine_rules([*BASKETS, ["x", "y"]] * 30, min_support=0.2).significant().rank(["support", "lift"])
    ),
    "binned": lambda: bk.mine_rules({"x": range(30), "y": [0, 1, 2] * 10}, layout="table", min_count=1),
    "patterns": lambda: bk.mine_sequences([BASKETS[:2], BASKETS[1:]], min_count=2),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_stored_result_with_a_damaged_header_is_usable_or_refused(name, tmp_path):
    RESULTS[name]().write(path := tmp_path / "result.parquet")
    table, header = pq.read_table(path), json.loads(pq.read_metadata(path).metadata[HEADER_KEY])
    chance, n_loaded = Random(0), 0
    for _ in range(N_CASES):
        pq.write_table(table.replace_schema_metadata({HEADER_KEY: json.dumps(damage(header, chance))}), path)
        try:
            loaded = bk.load(path)
            assert len(list(loaded)) == len(table)
            assert repr(loaded)
            if isinstance(loaded, bk.Itemsets):
                loaded.rules()
            elif isinstance(loaded, bk.Rules):
                loaded.non_redundant().significant().recommend([[]])
        except bk.InputError:
            continue
        n_loaded += 1
    assert n_loaded
