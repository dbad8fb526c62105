import csv
import io
import random

import pytest
from click.testing import CliRunner
from worked import example

import basketry as bk
from basketry import algorithms, comparison
from basketry.cli import main

CASES = example("cases20")[0]["transactions"]


@pytest.fixture
def cases_file(tmp_path):
    path = tmp_path / "cases.dat"
    path.write_text("".join(" ".join(map(str, case)) + "\n" for case in CASES))
    return str(path)


def dense(n_baskets, n_items):
    generator = random.Random(2)
    shares = [generator.uniform(0.3, 0.7) for _ in range(n_items)]
    return [
        [item for item, share in enumerate(shares) if generator.random() < share] for _ in range(n_baskets)
    ]


def test_every_algorithm_by_default():
    table = bk.compare(CASES, min_support=0.1, min_confidence=0.6)
    assert list(table["algorithm"]) == ["auto", *algorithms.NAMES]
    assert {(run.status, run.min_count, run.itemsets, run.rules, run.agrees) for run in table} == {
        ("ok", 2, 23, 18, True)
    }
    assert all(run.itemset_seconds > 0 and run.rule_seconds > 0 and run.peak_memory > 0 for run in table)
    assert {run.algorithm: run.candidates for run in table}["apriori"] == 9 + 28 + 5
    assert "apriori-regression is approximate" in repr(table)
    assert "apriori-regression is approximate" in table._repr_html_()


def test_every_combination_is_run():
    options = {"min_count": [2, 3], "min_confidence": [0.6, 0.9], "kind": ["closed", "maximal"]}
    table = bk.compare(CASES, ["ctpro", algorithms.PCY(buckets=7)], **options)
    assert len(set(table)) == 16
    assert set(table["algorithm"]) == {"ctpro", "PCY(buckets=7)"}
    for run in table:
        assert run.rules == len(bk.mine_rules(CASES, **{name: getattr(run, name) for name in options}))
    assert table.to_arrow().to_pylist() == [run._asdict() for run in table]


def test_the_options_of_reading_are_taken():
    lines = {"order": [1, 1, 2], "product": ["tea", "jam", "tea"]}
    assert bk.compare(lines, "auto", basket="order", item="product", min_count=1)[0].itemsets == 3


def test_the_regression_is_scored():
    exact, run = bk.compare(
        dense(400, 14), ["apriori", algorithms.AprioriRegression(0)], min_count=40, min_confidence=None
    )
    assert (exact.accuracy, exact.agrees, exact.rules) == (None, None, None)
    assert run.itemsets < exact.itemsets and run.agrees is False and not run.exact
    assert all(0.5 < score < 1 for score in (run.accuracy, run.sensitivity, run.specificity, run.auc))


def test_runs_past_a_limit_are_marked_and_the_rest_go_on():
    slow, quick = bk.compare(dense(5000, 40), "dhp", min_count=[10, 5000], time_limit=0.5)
    assert (slow.status, slow.itemsets, quick.status) == ("time limit", None, "ok")
    table = bk.compare([range(60)], ["auto", "apriori"], min_count=1, kind="closed", min_confidence=None)
    assert [(run.status, run.itemsets) for run in table] == [("ok", 1), ("too large", None)]


def test_a_disagreement_is_reported(monkeypatch, cases_file):
    def faulty(data, algorithm, **options):
        found = bk.mine_itemsets(data, algorithm=algorithm, **options)
        if algorithm != algorithms.Rehash():
            return found
        return bk.Itemsets(found.items, found.count[::-1], found.origin)

    monkeypatch.setattr(comparison, "mine_itemsets", faulty)
    with pytest.warns(UserWarning, match="different itemsets"):
        table = bk.compare(CASES, ["auto", "ctpro", "rehash"], min_count=2, min_confidence=None)
    assert [run.agrees for run in table] == [True, True, False]
    result = CliRunner().invoke(main, ["compare", cases_file, "--min-count", "2", "--min-confidence", "none"])
    assert result.exit_code == 1
    assert "DISAGREE: rehash" in result.stderr


def test_command_prints_csv(cases_file):
    options = "--algorithms ctpro,rehash,apriori-regression --min-support 20%,0.1 --min-confidence 60%"
    result = CliRunner().invoke(main, ["compare", cases_file, *options.split()])
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [(row["min_count"], row["itemsets"]) for row in rows] == [("4", "11")] * 3 + [("2", "23")] * 3
    assert rows[-1]["rules"] == "18"
    assert (rows[0]["candidates"], rows[1]["candidates"].isdigit()) == ("", True)
    assert "approximate" in result.stderr


@pytest.mark.parametrize(
    ("name", "mark"),
    [("t.csv", b"algorithm,kind"), ("t.html", b'"name":"ctpro"'), ("t.png", b"PNG"), ("t.SVG", b"<svg")],
)
def test_command_writes_tables_and_plots(cases_file, tmp_path, name, mark):
    arguments = ["compare", cases_file, "--algorithms=ctpro", "--min-count=2,4", f"-o{tmp_path / name}"]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert mark in (tmp_path / name).read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--min-support"),
        ("--min-support 20%,5", "--min-count 5"),
        ("--min-count two", "not a whole number"),
        ("--min-count 2 --algorithms ctpro,eclat", "not 'eclat'"),
        ("--min-count 2 --min-confidence 60", "--min-confidence"),
        ("--min-count 2 -o table.docx", ".png"),
    ],
)
def test_mistakes(cases_file, options, message):
    result = CliRunner().invoke(main, ["compare", cases_file, *options.split()])
    assert result.exit_code == 2
    assert message in result.stderr
