"""Both tutorials on public data: Online Retail (Chen, Sain and Guo) and turning trials (Pereira)."""

import pandas as pd
import pytest

import basketry as bk


@pytest.mark.filterwarnings("ignore::basketry.InputWarning")
def test_profitable_rules_in_online_retail(data_file, tmp_path):
    path = data_file("retail/online_retail.parquet")
    orders = bk.read(path, basket="InvoiceNo", item="StockCode", quantity="Quantity")
    rules = (
        bk.mine_rules(orders, min_support=0.01, min_confidence=0.3, max_consequent=1)
        .significant()
        .non_redundant()
    )
    lines = pd.read_parquet(path, columns=["InvoiceNo", "StockCode", "Quantity", "UnitPrice"]).query(
        "Quantity > 0"
    )
    prices = lines.groupby("StockCode", observed=True)["UnitPrice"].median()
    prices.to_frame("price").assign(profit=0.3 * prices).to_csv(tmp_path / "products.csv")

    weights = {"support": 1, "confidence": 1, "itemset_value": 1, "cross_selling_profit": 3}
    ranked = rules.rank(weights=weights, item_values=tmp_path / "products.csv", item_profits=0.3 * prices)
    best = ranked.best_per_itemset(by="closeness").sort("closeness").head(10)
    assert len({frozenset(rule.antecedent + rule.consequent) for rule in best}) == 10
    assert best["cross_selling_profit"].min() > ranked["cross_selling_profit"].mean()

    top = best[0]
    invoices = [
        set(lines["InvoiceNo"][lines["StockCode"] == code]) for code in top.antecedent + top.consequent
    ]
    confidence = len(set.intersection(*invoices)) / len(set.intersection(*invoices[:-1]))
    assert top.cross_selling_profit == pytest.approx(confidence * 0.3 * prices[top.consequent[0]])
    assert top.itemset_value == pytest.approx(prices[[*top.antecedent, *top.consequent]].sum())
    (offers,) = ranked.recommend([top.antecedent], k=3, by="closeness")
    assert offers[0].rule == top
    assert "Ranked with the weights" in ranked.report(tmp_path / "rules.html").read_text("utf-8")


def test_fine_surface_in_turning_trials(data_file):
    table = pd.read_csv(data_file("tables/aisi12l14_turning.csv")).sample(frac=1, random_state=0)
    past, held_out = table[:1800], table[1800:]
    bins, fine = {"Ra": [0, 2.5, 100]}, "Ra=[0, 2.5)"
    not_conditions = ["Number", "Replicate", "Rz", "Rq", "Rt", "Sm"]
    conditions = bk.select_features(past, target="Ra", exclude=not_conditions, bins=bins)
    assert conditions

    trials = bk.Transactions(past, layout="table", columns=[*conditions, "Ra"], bins=bins)
    rules = bk.mine_rules(trials, min_count=10, min_confidence=0.6, antecedent=conditions, consequent="Ra")
    recipe = rules.filter(consequent=fine).non_redundant().rank(["confidence", "support"], [9, 1], alpha=1)[0]
    job = dict(item.split("=") for item in recipe.antecedent)
    alike = past[(past[list(job)].astype(str).replace(r"\.0$", "", regex=True) == pd.Series(job)).all(axis=1)]
    assert recipe.confidence == pytest.approx((alike["Ra"] < 2.5).mean())
    assert [found.item for found in rules.recommend(alike.drop(columns="Ra").head(1)[list(job)])[0]] == [fine]
    assert rules.evaluate(held_out, target=fine).auc > 0.7
