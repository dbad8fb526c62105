import codecs
import csv
import datetime
import pickle

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import basketry as bk
from basketry import reference

STORES = {"north": ["ab", "ab", "abc", "c"], "south": ["ac", "ac", "d"], "west": ["a"]}
LINES = [
    {"store": store, "year": 2020 + order % 2, "order": order, "product": item}
    for store, baskets in STORES.items()
    for order, basket in enumerate(baskets)
    for item in basket
]
LONG = {"basket": "order", "item": "product"}


@pytest.fixture
def rules():
    return bk.mine_rules(pd.DataFrame(LINES), by="store", min_support=0.5, **LONG)


@pytest.mark.parametrize("source", ["pandas", "polars", "file"])
@pytest.mark.parametrize("name", ["mine_itemsets", "mine_rules"])
@pytest.mark.parametrize("options", [{"min_support": 0.5}, {"top_k": 2}, {}])
def test_each_group_is_mined_on_its_own(tmp_path, source, name, options):
    data = pl.DataFrame(LINES) if source == "polars" else pd.DataFrame(LINES)
    if source == "file":
        data.to_csv(data := tmp_path / "orders.csv", index=False)
    groups = getattr(bk, name)(data, by="store", **LONG, **options)
    assert list(groups) == list(STORES)
    for store, baskets in STORES.items():
        assert sorted(groups[store]) == sorted(getattr(reference, name)(list(map(list, baskets)), **options))
        assert groups[store].n_transactions == len(baskets)


def test_an_item_may_be_absent_from_some_groups():
    groups = bk.mine_itemsets(pd.DataFrame(LINES), by="store", min_count=1, containing="d", **LONG)
    assert [len(found) for found in groups.values()] == [0, 1, 0]


def test_several_columns_make_tuples():
    options = {"by": ["store", "year"], "min_count": 2, **LONG}
    groups = bk.mine_itemsets(pd.DataFrame(LINES), **options)
    assert {key: sorted(found) for key, found in groups.items()} == {
        key: sorted(found) for key, found in reference.mine_itemsets(pd.DataFrame(LINES), **options).items()
    }
    assert groups.to_arrow().to_pydict()["year"] == [2020] * len(groups["north", 2020]) != []


def test_exports_start_with_the_group(rules, tmp_path):
    columns = ["store", "antecedent", "consequent", "count", "support", "confidence", "lift"]
    stores = ["north", "north", "south", "south"]
    rules.write(tmp_path / "rules.parquet")
    tables = [rules.to_arrow(), pq.read_table(tmp_path / "rules.parquet").select(range(len(columns)))]
    for table in [
        *(table.to_pandas() for table in tables),
        rules.to_pandas(),
        rules.to_polars(),
        pl.DataFrame(rules.to_arrow()),
    ]:
        assert (list(table.columns), list(table["store"])) == (columns, stores)
        assert list(table["support"]) == [0.75, 0.75, 2 / 3, 2 / 3]
    assert rules.write(tmp_path / "rules.csv") == 4
    with open(tmp_path / "rules.csv", encoding="utf-8-sig") as file:
        assert [row["store"] for row in csv.DictReader(file)] == stores


def test_a_group_column_named_like_a_measure_is_kept_apart():
    frame = pd.DataFrame(LINES).rename(columns={"store": "count"})
    names = bk.mine_rules(frame, by="count", **LONG).to_arrow().column_names
    assert names[::3] == ["by_count", "count", "lift"]


def test_map_and_pickle(rules):
    best = pickle.loads(pickle.dumps(rules.map(lambda found: found.head(1))))
    assert [len(found) for found in best.values()] == [1, 1, 0]


def test_keys_are_displayed_as_text():
    frame = pd.DataFrame(LINES).replace({"north": "<b>\x1b[2J"})
    groups = bk.mine_rules(frame, by="store", min_support=0.5, **LONG)
    assert "store=<b>\\x1b[2J" in repr(groups)
    assert "store=&lt;b&gt;" in groups._repr_html_()


def test_the_memory_limit_covers_all_groups_together():
    def mine(n_groups):
        frame = pl.DataFrame({"store": range(n_groups), "items": [list(range(15))] * n_groups})
        return bk.mine_itemsets(
            frame, by="store", item="items", min_count=1, memory_limit=8 * 10**6, threads=1
        )

    assert len(mine(2)) == 2
    with pytest.raises(bk.ResultTooLarge):
        mine(20)


def test_groups_need_their_columns():
    with pytest.raises(bk.InputError, match="shop"):
        bk.mine_rules(pd.DataFrame(LINES), by="shop", **LONG)
    with pytest.raises(bk.InputError, match="frame or file"):
        bk.mine_rules(bk.Transactions([[1, 2]]), by="store")


def keyed(*keys):
    lines = {"store": [key for key in keys for _ in "ab"], "product": list("ab") * len(keys)}
    return bk.mine_rules(lines | {"order": [1] * 2 * len(keys)}, by="store", max_size=2, min_count=1, **LONG)


LOCAL_MIDNIGHT = datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))


@pytest.mark.parametrize("key", [2**60 + 1, 1.5, LOCAL_MIDNIGHT, "Zürich"], ids=str)
def test_keys_are_exported_as_they_are_beside_a_missing_one(key, tmp_path):
    groups = keyed(key, None)
    groups.write(path := tmp_path / "rules.csv")
    with open(path, encoding="utf-8-sig") as file:
        assert [row["store"] for row in csv.DictReader(file)] == [str(key)] * 2 + [""] * 2
    assert path.read_bytes().startswith(codecs.BOM_UTF8) == (key == "Zürich")
    assert groups.to_pandas()["store"].tolist()[:2] == [key] * 2


def test_keys_that_arrow_cannot_hold_become_text():
    assert keyed(1, "a\udc80").to_arrow()["store"].to_pylist() == ["1", "1", "a\\udc80", "a\\udc80"]


def test_an_empty_group_does_not_decide_the_type_of_a_column(rules, tmp_path):
    named = rules.map(lambda found: found.with_columns(name=[rule.consequent[0] for rule in found]))
    named.write(tmp_path / "rules.parquet")
    assert bk.load(tmp_path / "rules.parquet").map(list) == named.map(list)
    assert rules.map(lambda found: found.with_columns(n=[1] * len(found))).to_pandas()["n"].dtype == int
    with pytest.raises(bk.InputError, match="same columns"):
        bk.Groups("store", {"north": named["north"], "south": rules["south"]}).to_arrow()
