"""Shapes of data and chains of calls that first-time users reach for."""

import io

import openpyxl
import pandas as pd
import pytest

import basketry as bk

LINES = pd.DataFrame({"shop": list("AAB"), "order": [1, 1, 2], "item": ["tea", "jam", "tea"]})
BASKETS = [("jam", "tea"), ("tea",)]


def test_an_option_may_name_a_level_of_the_index():
    assert list(bk.Transactions(LINES.set_index(["shop", "order"]), basket="order", item="item")) == BASKETS
    assert list(bk.Transactions(LINES.set_index("order")["item"], basket="Order", item="item")) == BASKETS


@pytest.mark.parametrize("dtype", ["string", "category"])
def test_cells_may_be_pandas_arrays(dtype):
    assert list(bk.Transactions(LINES.astype({"item": dtype}).groupby("order")["item"].unique())) == BASKETS


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("['tea', \"baker's, dozen\"]", ("baker's, dozen", "tea")),
        ('["caf\\u00e9","\\ud83c\\udf75"]', ("café", "🍵")),
        ("['jam' 'tea']", ("jam", "tea")),
        ("{green tea,jam}", ("green tea", "jam")),
        ("[1, 2]", ("1", "2")),
        ("[]", ()),
        ("set()", ()),
    ],
)
def test_a_list_column_saved_as_csv_loses_its_brackets_and_quotes(cell, items):
    text = pd.DataFrame({"order": [1, 2], "items": [cell, "['x']"]}).to_csv(index=False)
    assert list(bk.read(io.StringIO(text), item="items", item_sep=",")) == [items, ("x",)]
    with pytest.raises(bk.InputError, match='item="items", item_sep=","'):
        bk.read(io.StringIO(text))


def test_true_and_false_in_a_spreadsheets_language():
    assert list(bk.read(io.StringIO("jam;tea\nWAHR;WAHR\nFALSCH;WAHR\n"))) == BASKETS


def test_sequences_are_not_taken_for_baskets():
    with pytest.raises(bk.InputError, match="mine_sequences"):
        bk.mine_itemsets(bk.Sequences([[["a"], ["b"]]]), min_count=1)
    with pytest.raises(bk.InputError, match="read_sequences"):
        bk.read(io.StringIO("1 -1 2 3 -1 -2\n2 -1 -2\n"))


def test_selecting_itemsets_does_not_weaken_the_correction_for_their_rules():
    itemsets = bk.mine_itemsets([list("abcd")] * 30 + [["e"]] * 30, min_count=2)
    pairs = itemsets[itemsets["size"] == 2]
    assert pairs.rules().significant().notes()[-1] == itemsets.rules().significant().notes()[-1]


def test_measures_may_come_as_a_list():
    rules = bk.mine_rules(BASKETS, min_count=1).with_measures(["kappa", "phi"], "cosine")
    assert rules.columns[-3:] == ("kappa", "phi", "cosine")


def test_an_item_that_misses_one_basket_is_not_said_to_be_in_all():
    assert "(over 99.9%)" in bk.mine_itemsets([["a"]] * 3000 + [[]], min_support=1).notes()[-1]


def test_groups_explain_themselves(tmp_path):
    groups = bk.mine_rules(LINES, basket="order", item="item", by="shop", min_count=1)
    assert groups.map(len) == {"A": 2, "B": 0}
    assert repr(groups.map(len)) == "{'A': 2, 'B': 0}"
    with pytest.raises(KeyError, match="Did you mean 'A'"):
        groups["a"]
    groups.to_pandas().to_parquet(tmp_path / "all.parquet")
    with pytest.raises(bk.InputError, match="plain table"):
        bk.load(tmp_path / "all.parquet")


def test_baskets_that_start_in_the_second_column():
    text = ",jam,tea\n,tea,\n,tea,jam\n,jam,\n"
    assert list(bk.read(io.StringIO(text))) == [*BASKETS, ("jam", "tea"), ("jam",)]


def test_transactions_made_from_transactions_keep_their_columns():
    table = bk.Transactions(LINES, layout="table")
    assert bk.Transactions(table).catalogue == table.catalogue


def test_an_empty_result_blames_the_choice_that_emptied_it():
    itemsets = bk.mine_itemsets(BASKETS, min_count=1)
    assert "from the 2 chosen itemsets" in itemsets[itemsets["size"] == 1].rules().notes()[-1]
    assert "antecedent=[]" in bk.mine_rules(BASKETS, min_count=1, antecedent=[]).notes()[-1]


def test_recommendations_have_columns():
    found = bk.mine_rules(BASKETS, min_count=1).recommend([["jam"], [], ["tea"]])
    assert [found[name].tolist() for name in ("basket", "item", "antecedent")] == [
        [0, 2],
        ["tea", "jam"],
        [("jam",), ("tea",)],
    ]
    with pytest.raises(KeyError, match="Did you mean 'item'"):
        found["items"]


def test_mistakes_after_mining_say_what_to_pass():
    rules = bk.mine_rules(BASKETS, min_count=1)
    with pytest.raises(bk.InputError, match="options to Transactions or read"):
        rules.evaluate(LINES, target="tea")
    with pytest.raises(bk.InputError, match="binary file"):
        rules.write(io.StringIO())


def test_rows_may_spell_a_column_differently():
    table = {"steel": ["hard", "soft"] * 2, "finish": ["fine", "rough"] * 2}
    rules = bk.mine_rules(table, layout="table", min_count=2)
    offers = rules.recommend([{"steel": "hard"}, {"Steel": "soft"}, {"STEEL ": "hard"}])
    assert [found[0].item for found in offers] == ["finish=fine", "finish=rough", "finish=fine"]
    with pytest.raises(bk.InputError, match="'steel' is given twice"):
        rules.recommend([{"steel": "hard", "Steel": "soft"}])


@pytest.mark.parametrize("measure", ["fishers_p", "implication_index"])
def test_rank_knows_where_lower_is_better(measure):
    rules = bk.mine_rules(list(map(list, ["ab", "ab", "ab", "ac", "c", "cd", "bd"])), min_count=1)
    ranked = rules.rank([measure])
    assert ranked[measure][0] == rules[measure].min() < rules[measure].max()
    assert list(ranked) == list(rules.rank([measure], cost=[measure]))


@pytest.mark.filterwarnings("error::basketry.InputWarning")
def test_an_excluded_placeholder_draws_no_warning(tmp_path):
    path = tmp_path / "lines.csv"
    path.write_text("shop,order,item\nA,1,tea\nA,1,NONE\nA,2,tea\n")
    options = {"basket": "order", "item": "item", "min_count": 1}
    assert len(bk.mine_itemsets(path, excluding="NONE", **options)) == 1
    assert len(bk.mine_itemsets(path, excluding=["NONE"], by="shop", **options)["A"]) == 1
    with pytest.warns(bk.InputWarning, match="NONE"):
        bk.mine_itemsets(path, excluding="tea", **options)


def test_columns_of_items_read_as_labels():
    itemsets = bk.mine_itemsets([["tea", "jam"]], min_count=1)
    rules = itemsets.rules()
    assert list(itemsets.items) == [row.items for row in itemsets]
    assert (rules.antecedent[-1], rules.consequent[:1]) == (rules[-1].antecedent, [rules[0].consequent])
    assert repr(rules.antecedent) == repr([rule.antecedent for rule in rules])


def test_a_lone_surrogate_is_escaped_in_a_sheet(tmp_path):
    bk.mine_itemsets([["a\udc80"]], min_count=1).write(tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == "{a\\udc80}"
