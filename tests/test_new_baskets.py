"""Baskets, rows and price lists that name items otherwise than the mined data did."""

import io
import pickle

import pandas as pd
import pytest

import basketry as bk

ORDERS = pd.DataFrame(
    {
        "order": [1, 1, 2, 2, 3, 4],
        "sku": ["A1", "B2", "A1", "B2", "C3", "D4"],
        "name": ["tea", "jam", "tea", "jam", "tea", "milk"],
    }
)


def offered(rules, baskets, **options):
    return [[found.item for found in basket] for basket in rules.recommend(baskets, **options)]


@pytest.fixture(params=["mined", "loaded", "pickled"])
def kept(request, tmp_path):
    def keep(rules):
        if request.param == "loaded":
            rules.write(tmp_path / "rules.parquet")
            return bk.load(tmp_path / "rules.parquet")
        return pickle.loads(pickle.dumps(rules)) if request.param == "pickled" else rules

    return keep


def test_numbers_match_the_text_of_a_csv_file_and_the_reverse():
    from_text = bk.mine_rules(
        io.StringIO("o,i\n1,10\n1,20\n2,007\n2,20\n"), basket="o", item="i", min_count=1
    )
    assert offered(from_text, [[10], [10.0], [7], [" 10 "]]) == [["20"], ["20"], [], ["20"]]
    assert from_text.evaluate(bk.Transactions([[10, 20], [30]]), target="20") == (1, 1, 1, 1)
    assert offered(bk.mine_rules([[1, 2]], min_count=1), [["1"]]) == [[2]]


def test_labels_that_are_spelt_alike_stay_apart():
    rules = bk.mine_rules([[1, 2], ["1", 3]], min_count=1)
    assert offered(rules, [[1], ["1"], [" 1"]]) == [[2], [3], []]


def test_letter_case_is_ignored_only_after_fold_case(kept):
    baskets = [["tea", "jam"], ["tea", "jam"], ["Tea"]]
    assert offered(kept(bk.mine_rules(baskets, min_count=2, fold_case=True)), [["TEA"]]) == [["jam"]]
    assert offered(kept(bk.mine_rules(baskets, min_count=2)), [["TEA"], ["Tea"]]) == [[], []]


def test_item_codes_still_name_items_after_label(kept):
    rules = kept(bk.mine_rules(ORDERS, basket="order", item="sku", label="name", min_count=2))
    assert offered(rules, [["A1"], ["jam"]]) == [["jam"], ["tea (A1)"]]
    assert [rule.consequent for rule in rules.filter(antecedent="A1")] == [("jam",)]
    for prices in ({"A1": 2, "B2": 3}, pd.DataFrame({"price": [2, 3], "sku": ["A1", "B2"]})):
        assert rules.rank(["itemset_value"], item_values=prices)["itemset_value"].tolist() == [5, 5]


def test_an_item_is_matched_by_its_code_when_its_name_differs_between_files():
    rules = bk.mine_rules(ORDERS[:4], basket="order", item="sku", label="name", min_count=2)
    both_teas = bk.Transactions(ORDERS.iloc[[0, 4]], basket="order", item="sku", label="name")
    other_tea = bk.Transactions(ORDERS.iloc[[4]], basket="order", item="sku", label="name")
    assert (offered(rules, both_teas), offered(rules, other_tea)) == ([["jam"], []], [[]])


def test_rows_of_a_frame_are_raw_rows_of_a_table():
    jobs = pd.DataFrame({"speed": [100, 100, 200], "finish": ["fine", "fine", "rough"]})
    rules = bk.mine_rules(jobs, layout="table", min_count=1, consequent="finish")
    new = jobs[["speed"]]
    assert offered(rules, new.iloc[2]) == [["finish=rough"]]
    for rows in ([row for _, row in new.iterrows()], new.itertuples()):
        assert offered(rules, rows) == [["finish=fine"], ["finish=fine"], ["finish=rough"]]


@pytest.mark.parametrize("by", ["rank", "fishers_p"])
def test_the_lowest_rank_or_p_is_the_best(by):
    baskets = [["a", "b"]] * 6 + [["a", "c"], ["c"], ["c"], ["d"], ["d"]]
    rules = bk.mine_rules(baskets, min_count=1).rank(["confidence", "lift"])
    assert offered(rules, [["a"]], by=by) == [["b", "c"]]
    assert rules.best_per_itemset(by)[0] == rules[0]
