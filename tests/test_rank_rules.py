"""`Rules.rank`, its price lists and experts' files."""

import pickle

import numpy as np
import pandas as pd
import pytest
from strategies import parse_baskets
from worked import about, example

import basketry as bk
from basketry.ranking import entropy_weights, topsis

CRITERIA = ["support", "confidence", "lift"]
PRICES = {"bread": 2.5, "jam": 3.25, "tea": 4.0}
AGREEING = [[1, 2, 4], [1 / 2, 1, 2], [1 / 4, 1 / 2, 1]]
CIRCULAR = [[1, 9, 1 / 9], [1 / 9, 1, 9], [9, 1 / 9, 1]]


@pytest.fixture(scope="module")
def rules():
    baskets = [["bread", "jam"]] * 4 + [["bread", "jam", "tea"]] * 2 + [["tea", "bread"], ["tea"], ["salt"]]
    return bk.mine_rules(baskets, min_count=2)


def test_rows_come_best_first_with_their_closeness(rules):
    rules = rules.with_columns(effort=np.arange(len(rules)) % 5 + 1)
    names = ["confidence", "kappa", "effort"]
    matrix = np.column_stack([rules[name] for name in names])
    closeness = topsis(matrix, [2, 1, 1], cost=[2], alpha=0.3, normalize="vector")
    weights = {"effort": 1, "confidence": 2, "kappa": 1}
    ranked = rules.rank(names, weights, alpha=0.3, cost="effort", normalize="vector")
    order = np.argsort(-closeness, kind="stable")
    assert [rule[:2] for rule in ranked] == [rules[row][:2] for row in order]
    assert ranked["closeness"] == about(closeness[order])
    assert list(ranked["rank"]) == list(range(1, len(rules) + 1))
    assert list(ranked.weights.entropy.values()) == about(
        entropy_weights(matrix, cost=[2], normalize="vector")
    )
    assert ranked.weights.subjective == about({"confidence": 0.5, "kappa": 0.25, "effort": 0.25})
    assert ranked.best(1)[0] == ranked[0]
    assert "effort (cost)" in ranked.to_text()


@pytest.mark.parametrize("how", ["max", "minmax", "sum", "vector"])
def test_worked_ranking_from_own_columns(rules, how):
    data, expected = example("ranking")
    columns = dict(zip("abcd", np.transpose(data["matrix"]), strict=True))
    table = rules.head(6).with_columns(number=range(1, 7), **columns)
    ranked = table.rank(list(columns), data["subjective_weights"], normalize=how)
    assert list(ranked["number"]) == expected[how]["order"]
    assert list(ranked.weights.values()) == about(expected[how]["weights"])


def test_worked_money_criteria():
    data, expected = example("ranking")
    given = data["criteria_example"]
    rules = bk.mine_rules(given["database"]["transactions"], min_count=2)
    ranked = rules.filter(antecedent=[2], consequent=[5]).rank(
        item_values=given["value"], item_profits=given["profit"]
    )
    assert list(ranked.weights) == data["criteria"]
    assert {name: ranked[name][0] for name in data["criteria"]} == expected["criteria_of_rule_2_to_5"]


def test_one_rule_no_rules_and_infinite_measures(rules):
    assert rules.head(1).rank()[0][-2:] == (0.5, 1)
    empty = bk.mine_rules(parse_baskets("a b c"), min_support=0.9).rank(item_values={})
    assert len(empty) == 0
    assert empty.columns[-3:] == ("itemset_value", "closeness", "rank")
    ranked = rules.rank("conviction")
    assert np.isinf(ranked["conviction"][0])
    assert list(ranked["conviction"]) == sorted(rules["conviction"], reverse=True)


def test_experts_left_out_are_shown_and_stored(rules, tmp_path):
    ranked = rules.rank(CRITERIA, experts={"sales": AGREEING, "stock": CIRCULAR}, alpha=1).head(3)
    ranked.write(tmp_path / "ranked.parquet")
    for copy in (ranked, bk.load(tmp_path / "ranked.parquet"), pickle.loads(pickle.dumps(ranked))):
        assert list(copy.weights.values()) == about([4 / 7, 2 / 7, 1 / 7])
        assert [expert.name for expert in copy.weights.excluded_experts] == ["stock"]
        assert "Left out stock as inconsistent" in copy.to_text()
    assert pickle.loads(pickle.dumps(ranked.weights)).experts == ranked.weights.experts
    assert rules.weights is None


@pytest.mark.parametrize(
    "text",
    [
        "1,2,4\n1/2,1,2\n1/4,0.5,1\n",
        "support,confidence,lift\n1,2,4\n1/2,1,2\n1/4,1/2,1\n",
        "Lift;Support;Confidence\r\n1;0,25;0,5\r\n4;1;2\r\n2;0,5;1\r\n",
        ",lift,confidence,support\nlift,1,1/2,1/4\nconfidence,2,1,1/2\nsupport,4,2,1\n",
        "criterion,support,confidence,lift\nlift,,,1\nsupport,1,2,4\nconfidence,,1,2\n",
    ],
)
def test_an_experts_file_may_name_the_criteria_in_any_order(rules, tmp_path, text):
    (tmp_path / "expert.csv").write_text(text)
    assert list(rules.rank(experts=tmp_path / "expert.csv", alpha=1).weights.values()) == about(
        [4 / 7, 2 / 7, 1 / 7]
    )


def test_every_form_of_experts(rules):
    frame = pd.DataFrame(AGREEING, CRITERIA, CRITERIA).iloc[[1, 2, 0], [1, 2, 0]]
    for experts in (
        AGREEING,
        [AGREEING],
        np.array([AGREEING] * 2),
        frame,
        [frame, AGREEING],
        pd.DataFrame(AGREEING),
    ):
        assert list(rules.rank(experts=experts, alpha=1).weights.values()) == about([4 / 7, 2 / 7, 1 / 7])


@pytest.mark.parametrize(
    "text",
    [
        "item,amount\nbread,2.5\njam,3.25\ntea,4\n",
        "bread,2.5\njam,3.25\ntea,4\n",
        "Price list\n\nPrice;Product\n2,50 €;Bread \n3,25 €;JAM\n4,00 €;tea\n;salt\n",
        "code,name,unit price,profit\n1,bread,2.5,1\n2,jam,3.25,1\n3,tea,4,1\n3,tea,4,1\n",
    ],
)
def test_price_lists_as_people_save_them(rules, tmp_path, text):
    (tmp_path / "prices.csv").write_text(text, encoding="utf-8")
    assert list(rules.rank(item_values=tmp_path / "prices.csv")) == list(rules.rank(item_values=PRICES))


def test_prices_from_frames(rules):
    frame = pd.DataFrame({"name": PRICES.keys(), "net": PRICES.values(), "gross": 9.0})
    expected = rules.rank(item_profits=PRICES)
    for source in ((frame, "net"), frame[["name", "net"]], pd.Series(PRICES)):
        assert list(rules.rank(item_profits=source)) == list(expected)
    for rule in expected:
        assert rule.cross_selling_profit == about(rule.confidence * sum(map(PRICES.get, rule.consequent)))
    with pytest.raises(bk.InputError, match="unclear which of the columns 'net', 'gross'"):
        rules.rank(item_profits=frame)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"item_values": {"bread": 1, "jam": float("nan")}}, "no number for 'jam', 'tea'"),
        ({"item_values": PRICES | {"tea": "dear"}}, "must give 'tea' a finite number"),
        ({"item_values": pd.Series([1, 2, 3, 4], [*PRICES, "tea"])}, "gives 'tea' several numbers"),
        ({"criteria": ["cross_selling_profit"]}, "needs item_profits="),
        ({"criteria": []}, "at least one criterion"),
        ({"criteria": ["antecedent"]}, "one number in every place"),
        ({"cost": ["size"]}, "'size', which is not among the criteria"),
        ({"criteria": CRITERIA, "weights": {"lift": 1}}, "exactly the criteria"),
        ({"weights": [1, 1, 1], "experts": AGREEING}, "either weights= or experts="),
        ({"criteria": ["lift"], "experts": AGREEING}, "compare 3 criteria, but there are 1"),
    ],
)
def test_mistakes(rules, options, message):
    with pytest.raises(bk.InputError, match=message):
        rules.rank(**options)


def test_missing_and_unknown_criteria(rules):
    with pytest.raises(bk.InputError, match="'margin' is missing"):
        rules.with_columns(margin=np.full(len(rules), np.nan)).rank(["lift", "margin"])
    with pytest.raises(KeyError, match="Did you mean 'lift'"):
        rules.rank(["lifts"])
