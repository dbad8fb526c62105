"""Ranking, recommending and reporting from the command line."""

import csv
import io
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import basketry as bk
from basketry.cli import main

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@pytest.fixture(autouse=True)
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "products.csv", tmp_path)
    rules = bk.mine_rules([["bread", "jam"]] * 3 + [["bread", "tea"], ["tea"]], min_count=1)
    rules.write("rules.parquet")
    return rules


def run(line, status=0, **settings):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False, **settings)
    assert done.exit_code == status, done.stderr
    return done


def cells(done, *names):
    return [tuple(row[name] for name in names) for row in csv.DictReader(io.StringIO(done.stdout))]


def test_rank_options_match_the_method(rules):
    done = run(
        "rules rules.parquet --rank lift,itemset_value --weights itemset_value=3,lift=1 --alpha 80% "
        "--cost lift --normalize sum --item-values products.csv:profit"
    )
    options = {"alpha": 0.8, "cost": "lift", "normalize": "sum", "item_values": ("products.csv", "profit")}
    expected = rules.rank(["lift", "itemset_value"], [1, 3], **options)
    assert [float(value) for (value,) in cells(done, "closeness")] == list(expected["closeness"])
    assert expected.weights.describe()[0] in done.stderr


def test_an_inconsistent_expert_is_named():
    Path("a.csv").write_text("1,2,4\n1/2,1,2\n1/4,1/2,1\n")
    Path("b.csv").write_text("1,9,1/9\n1/9,1,9\n9,1/9,1\n")
    done = run("rules rules.parquet --experts a.csv --experts b.csv --alpha 1")
    assert "support 0.571" in done.stderr
    assert "Left out b.csv as inconsistent" in done.stderr


def test_typed_and_piped_baskets():
    done = run("recommend rules.parquet --given bread,jamm --given tea -k 1")
    assert cells(done, "basket", "item", "score") == [("0", "jam", "0.75"), ("1", "bread", "0.5")]
    assert "'jamm'. Did you mean 'jam'?" in done.stderr
    assert (
        run("recommend rules.parquet -k 1 --layout baskets --no-header", input="bread\ntea\n").stdout
        == done.stdout
    )


def test_a_long_table_keeps_its_keys_and_finds_integer_items():
    bk.mine_rules([[1, 39]] * 2, min_count=1).write("numbers.parquet")
    Path("new.csv").write_text("order,code\nB7,39\nA2,1\nC1,1\nC1,39\n")
    done = run("recommend numbers.parquet new.csv --basket order --item code")
    assert sorted(cells(done, "basket", "item")) == [("A2", "39"), ("B7", "1")]


def test_raw_values_of_a_table():
    table = {"speed": range(12), "finish": ["rough"] * 4 + ["fine"] * 8}
    bk.mine_rules(bk.Transactions(table, layout="table"), min_count=2).write("jobs.parquet")
    Path("new.csv").write_text("job;Speed\nx;0,5\ny;10,5\n")
    expected = [("finish=rough",), ("finish=fine",)]
    assert cells(run("recommend jobs.parquet new.csv"), "item") == expected
    assert cells(run("recommend jobs.parquet --given speed=0.5 --given Speed=10.5"), "item") == expected
    assert "Did you mean 'speed'" in run("recommend jobs.parquet --given sped=1", status=2).stderr


def test_report():
    assert "on 4 rules to report.html" in run("report rules.parquet --rank lift --max-rules 3").stderr
    page = Path("report.html").read_text("utf-8")
    assert "<h1>Rules in rules.parquet</h1>" in page
    assert "The first 3 of 4 rules" in page


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules rules.parquet --rank itemset_value", "needs --item-values"),
        ("rules rules.parquet --weights lift=1,2", "NAME=WEIGHT once for each"),
        ("rules rules.parquet --item-values nowhere.csv", "no file 'nowhere.csv'"),
        ("rules rules.parquet --item-values products.csv -o products.csv", "would be lost"),
        ("recommend products.csv --given tea", "holds no stored rules"),
        ("recommend rules.parquet products.csv --given tea", "either a file"),
        ("recommend rules.parquet --basket tea", "--given bread,jam"),
        ("recommend rules.parquet --given tea -o rules.parquet", "would be lost"),
        ("report rules.parquet -o products.csv", "should end in .html"),
    ],
)
def test_mistakes(line, message):
    assert message in run(line, status=2).stderr
