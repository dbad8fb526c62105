"""The info, itemsets and rules commands, in this process with their output piped."""

import csv
import io
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

import basketry as bk
from basketry.cli import COMMANDS, info, main

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
BASKETS, ORDERS = EXAMPLES / "baskets.csv", EXAMPLES / "orders.csv"


def invoke(file, line, **settings):
    command, *options = line.split()
    return CliRunner().invoke(main, [command, str(file), *options], catch_exceptions=False, **settings)


def run(file, line, **settings):
    done = invoke(file, line, **settings)
    assert done.exit_code == 0, done.stderr
    return done


def rows(file, line, **settings):
    return list(csv.DictReader(io.StringIO(run(file, line, **settings).stdout)))


def counts(file, line, **settings):
    return {row["items"]: int(row["count"]) for row in rows(file, line, **settings)}


def as_csv(result):
    file = io.BytesIO()
    result.write(file)
    return file.getvalue().decode()


@pytest.fixture
def numbers(tmp_path):
    path = tmp_path / "numbers.dat"
    path.write_text("1 2 39\n1 39\n2 39\n1 2\n")
    return path


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    done = CliRunner().invoke(main, [command, "--help"])
    assert done.exit_code == 0
    assert done.stdout.startswith(f"Usage: basketry {command} ")


def test_info_names_the_forced_tier():
    text = CliRunner().invoke(main, ["info"], env={"BASKETRY_SIMD": "portable"}).stdout
    assert f"basketry {bk.__version__}\ntier: portable" in text
    assert "threads: " in text


def test_info_describes_a_file(numbers):
    lines = [line.split() for line in run(numbers, "info").stdout.splitlines()]
    for expected in ("Baskets: 4", "Items: 3", "75.0% 3 39", "70% 3 3", "50% 2 6", "20% 1 7"):
        assert expected.split() in lines
    assert ["2", "3", "#" * 30] in lines


def test_info_stops_at_a_huge_count(tmp_path):
    (path := tmp_path / "long.dat").write_text(" ".join(map(str, range(60))))
    assert run(path, "info").stdout.endswith(f" {2**60 - 1:,}\n")


def test_info_gives_up_on_a_slow_count(data_file, monkeypatch):
    monkeypatch.setattr(info, "SUPPORTS", [0.0001])
    monkeypatch.setattr(info, "COUNTING_SECONDS", 0)
    assert "not counted" in run(data_file("fimi/accidents10k.dat"), "info").stdout


def test_info_shows_labels_as_text(tmp_path):
    (path := tmp_path / "odd.csv").write_text("a\x1b[31mb,c\nc\n")
    assert "a\\x1b[31mb" in run(path, "info --layout baskets --no-header", color=True).stdout


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("--min-support 0.9%", {"min_support": 0.009}),
        (
            "--min-count 5 --kind closed --min-size 2 --max-size 3",
            {"min_count": 5, "kind": "closed", "min_size": 2, "max_size": 3},
        ),
        (
            "--top-k 7 --containing jam --excluding milk,eggs",
            {"top_k": 7, "containing": "jam", "excluding": ["milk", "eggs"]},
        ),
        (
            "--min-count 40 --algorithm apriori --threads 1 --memory-limit 50MB --no-progress",
            {"min_count": 40, "algorithm": "apriori"},
        ),
    ],
)
def test_itemsets_equal_the_library(line, options):
    expected = bk.mine_itemsets(BASKETS, **options)
    assert len(expected)
    assert run(BASKETS, f"itemsets {line}").stdout == as_csv(expected)
    assert run(BASKETS, f"itemsets {line} --count").stdout == f"{len(expected)}\n"


@pytest.mark.parametrize(
    ("line", "refine"),
    [
        ("--min-confidence 60% --min-lift 5", lambda r: r[(r["confidence"] >= 0.6) & (r["lift"] >= 5)]),
        (
            "--consequent jam --antecedent bread,butter",
            lambda r: r.filter(consequent="jam", antecedent=["bread", "butter"]),
        ),
        ("--non-redundant --best-per-itemset", lambda r: r.non_redundant().best_per_itemset()),
        ("--min-improvement 5% --best-by lift", lambda r: r.non_redundant(0.05).best_per_itemset("lift")),
        ("--significant", lambda r: r.significant()),
        ("--significance-level 1% --adjust bh", lambda r: r.significant(0.01, "bh")),
        (
            "--measures kappa --sort conviction",
            lambda r: r.with_measures("kappa", "conviction").sort("conviction"),
        ),
        ("--sort count,lift --ascending --head 3", lambda r: r.sort(["count", "lift"], False).head(3)),
        ("--head 3", lambda r: r.sort("leverage").head(3)),
        ("--rank support,lift", lambda r: r.rank(["support", "lift"])),
    ],
)
def test_rules_equal_the_library_mined_or_stored(line, refine, tmp_path):
    expected = as_csv(refine(bk.mine_rules(BASKETS, min_count=30))).splitlines()
    assert len(expected) > 1
    run(BASKETS, f"rules --min-count 30 -o {tmp_path}/rules.parquet")
    assert run(tmp_path / "rules.parquet", f"rules {line}").stdout.splitlines() == expected
    assert sorted(run(BASKETS, f"rules --min-count 30 {line}").stdout.splitlines()) == sorted(expected)


def test_streamed_itemsets_are_stored_and_split(tmp_path):
    stored = tmp_path / "sets.parquet"
    done = run(BASKETS, f"itemsets --min-count 30 -o {stored}")
    assert (done.stdout, done.stderr) == ("", f"Wrote {len(bk.load(stored))} rows to {stored}\n")
    direct, split = (run(*call).stdout for call in [(BASKETS, "rules --min-count 30"), (stored, "rules")])
    assert sorted(direct.splitlines()) == sorted(split.splitlines())
    assert "itemsets from 2,000 baskets" in run(stored, "info").stdout
    assert "--kind does not apply" in invoke(stored, "rules --kind closed").stderr


def test_typed_labels_match_integers(numbers):
    assert counts(numbers, "itemsets --min-count 2 --containing 39 --excluding 2") == {
        "{39}": 3,
        "{1, 39}": 2,
    }


def test_standard_input_and_a_header_line():
    text = "Sales\nid;what\n1;tea\n1;jam\n2;tea\n"
    line = "itemsets --min-count 1 --sep ; --header-line 2 --basket id --item what"
    assert counts("-", line, input=text) == {"{tea}": 2, "{jam}": 1, "{jam, tea}": 1}


def test_groups_and_lines_left_out():
    line = "rules --basket order --item product --quantity quantity --by store --consequent jam --head 2"
    assert Counter(row["store"] for row in rows(ORDERS, line)) == {"Harbour": 2, "Old Town": 2, "Station": 2}
    assert run(ORDERS, line).stderr.startswith("Left out: ")


@pytest.mark.parametrize("command", ["itemsets", "rules"])
def test_no_rows_give_a_header_and_the_reason(command):
    done = run(BASKETS, f"{command} --min-support 99%")
    assert len(done.stdout.splitlines()) == 1
    assert "0.99" in done.stderr


def test_exploring_says_so_beside_the_rows():
    assert "explored" in run(BASKETS, "rules").stderr


def test_a_warning_is_one_line():
    done = run("-", "itemsets --min-count 1 --basket id --item what", input="id,what\n1,Tea\n2,tea\n")
    (line,) = done.stderr.splitlines()
    assert line.startswith("Warning: ")
    assert "--fold-case" in line


@pytest.mark.parametrize(
    ("file", "line", "advice"),
    [
        (BASKETS, "itemsets --min-support 5", "--min-count 5"),
        (BASKETS, "itemsets --min-support lots", "1%"),
        (BASKETS, "itemsets --min-support 1% --min-count 3", "--min-support"),
        (BASKETS, "itemsets --min-suport 1%", "--min-support"),
        (BASKETS, "itemsets --containing jamm", "'jam'"),
        (BASKETS, "itemsets --count", "--min-count"),
        (BASKETS, "itemsets --count --head 3", "--count prints one number"),
        (BASKETS, "itemsets --ascending", "--sort"),
        (BASKETS, "rules --sort lfit", "'lift'"),
        (BASKETS, "rules --measures kapa", "'kappa'"),
        (BASKETS, "rules --memory-limit lots", "500MB"),
        (BASKETS, "rules --min-count 1 --memory-limit 2MB", "--memory-limit"),
        (BASKETS, "rules -o rules.doc", ".parquet"),
        (BASKETS, "rules -o nowhere/rules.csv", "folder does not exist"),
        (ORDERS, "rules", "--basket order --item product"),
        ("missing.csv", "rules", "missing.csv"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(file, line, advice):
    done = invoke(file, line)
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: ")
    assert advice in done.stderr


def test_the_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,b\na\n")
    assert invoke(path, f"rules -o {tmp_path}/./data.csv").exit_code == 2
    assert path.read_text() == "a,b\na\n"


def test_supermarket_gives_wekas_rules(data_file):
    path = data_file("arff/supermarket.arff")
    found = rows(path, "rules --min-count 694 --min-confidence 0.9")
    assert len(found) == 16
    (rule,) = (row for row in found if row["antecedent"] == "{biscuits, frozen foods, fruit, total=high}")
    assert (rule["consequent"], rule["count"], float(rule["confidence"])) == (
        "{bread and cake}",
        "723",
        723 / 788,
    )
    sizes = Counter(items.count(",") + 1 for items in counts(path, "itemsets --min-count 694"))
    assert sizes == {1: 44, 2: 380, 3: 910, 4: 633, 5: 105, 6: 1}


def test_a_long_table_gets_its_options_suggested(data_file):
    assert (
        "--basket Transaction --item Item" in invoke(data_file("retail/BreadBasket_DMS.csv"), "rules").stderr
    )


def test_no_advice_to_exclude_what_is_already_excluded(tmp_path):
    file = tmp_path / "orders.csv"
    file.write_text("order,item\n1,tea\n1,NONE\n2,tea\n")
    line = "itemsets --basket order --item item --min-count 1"
    assert "--excluding NONE" in run(file, line).stderr
    assert not run(file, f"{line} --excluding NONE").stderr


def test_stored_itemsets_that_lack_counts_point_to_the_data(tmp_path):
    bk.mine_itemsets([list("abc")], min_count=1, kind="maximal").write(tmp_path / "maximal.parquet")
    done = invoke(tmp_path / "maximal.parquet", "rules")
    assert done.exit_code == 2
    assert "Mine the rules from the data" in done.stderr
