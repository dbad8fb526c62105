import datetime
import json

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import basketry as bk
from basketry.cli import main

DAY = datetime.date(2024, 5, 1)
LINES = {
    "shop": ["A", "A", "A", "B", None, None],
    "day": [DAY] * 6,
    "order": [1, 1, 2, 3, 4, 4],
    "item": ["tea", "jam", "tea", "pie", "pie", "tea"],
}


def mined(miner=bk.mine_rules, by="shop"):
    return miner(LINES, basket="order", item="item", by=by, min_count=1)


def facts(result):
    return type(result), list(result), result.parameters, result.notes(), result.origin.item_counts.tolist()


@pytest.mark.parametrize("by", ["shop", ["shop"], ["shop", "day"]])
@pytest.mark.parametrize("miner", [bk.mine_itemsets, bk.mine_rules])
def test_groups_come_back_whole(miner, by, tmp_path):
    groups = mined(miner, by).map(lambda result: result.sort("count").with_columns(n=result["size"]))
    groups.write(tmp_path / "all.parquet")
    loaded = bk.load(tmp_path / "all.parquet")
    assert (type(loaded), loaded.by, list(loaded)) == (bk.Groups, by, list(groups))
    assert loaded.map(facts) == groups.map(facts)


@pytest.mark.parametrize(("name", "value"), [("n_rows", 1), ("item_codes", [0, 9]), ("key", "B")])
def test_a_damaged_group_is_refused(name, value, tmp_path):
    mined().write(path := tmp_path / "all.parquet")
    table = pq.read_table(path)
    header = json.loads(table.schema.metadata[b"basketry"])
    header["groups"][0][name] = value
    pq.write_table(table.replace_schema_metadata({"basketry": json.dumps(header)}), path)
    with pytest.raises(bk.InputError, match="damaged"):
        bk.load(path)


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["rules"], 0, 'A,"{jam}","{tea}"'),
        (["info"], 0, "shop=A"),
        (["recommend", "--given", "tea"], 2, "each group"),
    ],
)
def test_commands_meet_stored_groups(words, status, text, tmp_path):
    mined().write(path := tmp_path / "all.parquet")
    done = CliRunner().invoke(main, [*words, str(path)])
    assert (done.exit_code, text in done.output) == (status, True)
