import datetime
import json
import random
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tables

import basketry as bk
from basketry.catalogue import Catalogue

VERSION_1 = Path(__file__).parent / "fixtures" / "rules_version_1.parquet"
BINNED = Catalogue(
    ["feed=1", "feed=2", "speed=[1, 2)", "speed=[2, 3]"], ["feed"] * 2 + ["speed"] * 2, {"speed": [1, 2, 3]}
)
DAYS = [datetime.date(2024, 1, day) for day in range(1, 5)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.parquet"


def rewrite(path, header=None, **columns):
    """Saves the rule bread, jam -> milk with some of its header or cells replaced."""
    tables.rules(rows=[(0, 1, 2)])[3:4].write(path)
    table = pq.read_table(path)
    changed = json.loads(table.schema.metadata[b"basketry"]) | (header or {})
    table = pa.table(table.to_pydict() | {name: [cell] for name, cell in columns.items()})
    pq.write_table(table.replace_schema_metadata({"basketry": json.dumps(changed)}), path)


@pytest.mark.parametrize("make", tables.EVERY_KIND)
@pytest.mark.parametrize("labels", [tables.GROCERIES, (9, 3, -1, 5), np.arange(4), BINNED, DAYS], ids=type)
@pytest.mark.parametrize("n_rows", [0, 3])
def test_a_result_comes_back_whole(make, labels, n_rows, path):
    mined = make(
        labels, exact=False, stats={"seconds": {"search": 0.5}}, parameters={"top_k": 9, "excluding": [1]}
    )
    table = mined.sort("count")[:3].with_columns(margin=[0.5, np.inf, 2], who=["a", None, "c"])[:n_rows]
    table.write(path)
    loaded = bk.load(path)
    assert (type(loaded), list(loaded), repr(loaded)) == (type(table), list(table), repr(table))
    for name in ("n_transactions", "min_count", "exact", "stats", "parameters", "columns"):
        assert getattr(loaded, name) == getattr(table, name)
    assert loaded.origin.catalogue == table.origin.catalogue
    assert loaded.origin.item_counts.tolist() == [6, 4, 4, 4]


def test_integers_with_gaps_are_not_rounded(path):
    tables.sequences().with_columns(account=[2**60 + 1, None, 2, 3]).write(path)
    assert bk.load(path)["account"].tolist() == [2**60 + 1, None, 2, 3]


def test_a_bad_memory_limit_is_not_blamed_on_the_file():
    with pytest.raises(bk.InputError, match=r"^memory_limit"):
        bk.load(VERSION_1, memory_limit="1GB")


def test_many_rows_come_back(path):
    table = tables.sequences()[np.arange(150_000) % 4]
    table.write(path)
    assert bk.load(path).to_arrow().equals(table.to_arrow())


def test_a_file_of_version_1_still_loads():
    rules = bk.load(VERSION_1)
    assert list(rules) == [
        (("speed=[1, 2)",), ("feed=1",), 3, 0.375, 0.75, 1.0, 0.0),
        (("feed=1",), ("speed=[1, 2)",), 3, 0.375, 0.5, 1.0, 0.0),
    ]
    assert rules.columns[-1] == "kappa"
    assert rules["antecedent_count"].tolist() == [4, 6]
    assert (rules.n_transactions, rules.parameters) == (8, {"min_count": 1})
    assert rules.origin.catalogue == BINNED


def test_unknown_metadata_and_columns_are_ignored(path):
    rewrite(path, {"comment": "from a later release"}, extra=1)
    assert list(bk.load(path)) == [(("bread", "jam"), ("milk",), 2, 0.25, 0.5, 1.0)]


def test_foreign_and_newer_files_are_explained(path):
    path.write_text("items,count\n")
    with pytest.raises(bk.InputError, match="is not Parquet"):
        bk.load(path)
    pq.write_table(pa.table({"count": [1]}), path)
    with pytest.raises(bk.InputError, match="not a stored result"):
        bk.load(path)
    rewrite(path, {"format_version": 2})
    with pytest.raises(bk.InputError, match=r"format version 2.*Upgrade"):
        bk.load(path)


@pytest.mark.parametrize(
    "change",
    [
        {"antecedent": ["jam", "bread"]},
        {"antecedent": ["jam", "jam"]},
        {"antecedent": ["cake"]},
        {"antecedent": ["bread", None]},
        {"antecedent": []},
        {"antecedent": None},
        {"antecedent": "bread"},
        {"antecedent": [["bread"]]},
        {"consequent": ["jam"]},
        {"count": 0},
        {"count": 5},
        {"count": 1.5},
        {"antecedent_count": 1},
        {"antecedent_count": 7},
        {"consequent_count": 2**32 + 4},
        {"header": {"n_transactions": 3}},
        {"header": {"n_transactions": 2**40}},
        {"header": {"item_counts": [6]}},
        {"header": {"table": "Itemsets"}},
        {"header": {"table": "Other"}},
        {"header": {"catalogue": {}}},
        {"header": {"added_columns": ["absent"]}},
        {"header": {"parameters": {"containing": [4]}}},
        {"header": {"parameters": {"max_size": "3"}}},
        {"header": {"notes": {"significance": 1}}},
        {"header": {"notes": {"n_mined": 1}}},
    ],
    ids=str,
)
def test_impossible_contents_are_refused(change, path):
    rewrite(path, **change)
    with pytest.raises(bk.InputError, match=r"result\.parquet is damaged"):
        bk.load(path)


def test_damaged_bytes_never_give_other_rows(path):
    table = tables.rules()
    table.write(path)
    whole, chance = path.read_bytes(), random.Random(1)
    for size in range(0, len(whole), 211):
        path.write_bytes(whole[:size])
        with pytest.raises(bk.InputError):
            bk.load(path)
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        path.write_bytes(damaged)
        try:
            loaded = bk.load(path)
        except (bk.InputError, bk.ResultTooLarge):
            continue
        assert list(loaded) == list(table)


def test_loaded_itemsets_give_rules(path):
    bk.mine_itemsets([["tea", "jam"], ["tea", "jam"], ["tea"]], min_support=0.5).write(path)
    rules = bk.load(path).rules(min_confidence=0.6)
    assert {rule[:2]: rule.confidence for rule in rules} == {
        (("jam",), ("tea",)): 1,
        (("tea",), ("jam",)): 2 / 3,
    }


def test_ranked_rules_keep_their_weights(path):
    ranked = tables.rules().rank(["support", "lift"], weights=[3, 1]).head(5)
    ranked.write(path)
    loaded = bk.load(path)
    assert (list(loaded), loaded.weights) == (list(ranked), ranked.weights)
    assert set(ranked.weights.describe()) <= set(loaded.notes())


def test_a_changed_digit_in_the_header_is_noticed(path):
    bk.mine_itemsets([["tea"]] * 4, min_count=1).write(path)
    path.write_bytes(path.read_bytes().replace(b'"n_transactions":4', b'"n_transactions":5'))
    with pytest.raises(bk.InputError, match="header has changed"):
        bk.load(path)


def test_a_lone_surrogate_beside_its_escape_is_refused(tmp_path):
    with pytest.raises(bk.InputError, match="same text"):
        bk.mine_itemsets([["a\udc80", "a\\udc80"]], min_count=1).write(tmp_path / "out.parquet")
    assert not list(tmp_path.iterdir())


def test_an_added_column_may_be_empty_for_a_whole_piece(tmp_path, monkeypatch):
    monkeypatch.setattr("basketry.results.columns._ROWS_PER_PIECE", 1)
    notes = [None, "new", None]
    found = bk.mine_itemsets([["tea", "jam"]], min_count=1).with_columns(note=notes)
    found.write(tmp_path / "out.parquet")
    assert bk.load(tmp_path / "out.parquet")["note"].tolist() == notes
