"""The examples of papers and textbooks, read from the traces of the real code."""

import math
import re
from collections import defaultdict

import pytest
from worked import example

import basketry as bk
from basketry import algorithms

CASES = example("cases20")[0]["transactions"]


def key(items):
    return " ".join(map(str, items))


def counts(itemsets):
    return {key(row.items): row.count for row in itemsets}


def items_in(table, size):
    return sorted(list(row["items"]) for row in table if len(row["items"]) == size)


def rule_rows(rules):
    return sorted(
        (list(r.antecedent), list(r.consequent), r.count, round(r.confidence, 6), round(r.lift, 6))
        for r in rules
    )


def expected_rule_rows(rules):
    return sorted(tuple(rule.values()) for rule in rules)


@pytest.mark.parametrize("name", algorithms.NAMES)
def test_twenty_cases(name):
    expected = example("cases20")[1]
    options = {"min_support": 0.1, "algorithm": name}
    itemsets = bk.mine_itemsets(CASES, **options)
    assert counts(itemsets) == expected["frequent"]
    assert itemsets.stats["frequent"] == [8, 11, 4]
    assert rule_rows(bk.mine_rules(CASES, min_confidence=0.6, **options)) == expected_rule_rows(
        expected["rules"]
    )
    for kind, n_rules in (("closed", 17), ("maximal", 11)):
        assert set(counts(bk.mine_itemsets(CASES, kind=kind, **options))) == set(map(key, expected[kind]))
        assert len(bk.mine_rules(CASES, min_confidence=0.6, kind=kind, **options)) == n_rules


def test_compressed_trees():
    expected = example("ctpro")[1]
    stats = bk.mine_itemsets(CASES, min_count=2, algorithm=algorithms.CTPRO(trace=True)).stats
    tables, trees = defaultdict(dict), defaultdict(dict)
    for row in stats["trace"]["item_tables"]:
        tables[row["tree"]][str(row["item"])] = row["count"]
    for node in stats["trace"]["nodes"]:
        ids = [list(tables[node["tree"]]).index(str(item)) + 1 for item in node["path"]]
        trees[node["tree"]][key(ids)] = node["counts"]
    assert stats["tree_nodes"] == 20
    assert trees[None] == expected["global_tree"]
    projections = {
        str(item): {"local_table": tables[item], "local_tree": trees[item]} for item in range(1, 9)
    }
    assert projections == expected["projections"]


def test_fp_tree_has_a_node_for_each_distinct_prefix():
    stats = bk.mine_itemsets(CASES, min_count=2, algorithm=algorithms.FPGrowth(trace=True)).stats
    nodes = {node["path"]: node["counts"] for node in stats["trace"]["nodes"] if node["tree"] is None}
    assert stats["tree_nodes"] == len(nodes) == example("ctpro")[1]["fp_tree_nodes_without_root"]
    assert nodes == {path: [sum(tuple(case[: len(path)]) == path for case in CASES)] for path in nodes}


def test_rehashing():
    stats = bk.mine_itemsets(CASES, min_count=2, algorithm=algorithms.Rehash(trace=True)).stats
    trace = stats["trace"]
    assert stats["table_sizes"] == [[19], [19, 39, 79], [79]]
    assert stats["collisions"] == [[0], [5, 2, 0], [0]]
    for level in example("rehash")[1]["levels"]:
        for tried in level["tried"]:
            collisions = {
                str(row["address"]): sorted(map(list, row["itemsets"]))
                for row in trace["collisions"]
                if (len(row["itemsets"][0]), row["table_size"]) == (level["k"], tried["size"])
            }
            assert collisions == tried["collisions"]
        last_address = {row["items"]: row["address"] for row in trace["addresses"]}
        slots = {
            key(row["items"]): {
                "address": last_address[row["items"]],
                "tids": [n + 1 for n in row["baskets"]],
            }
            for row in trace["transaction_lists"]
            if len(row["items"]) == level["k"]
        }
        assert slots == level["slots"]


def test_rehashing_ends_where_decimal_keys_would_be_equal():
    stats = bk.mine_itemsets([list(range(15))], min_count=1, max_size=4, algorithm="rehash").stats
    assert [tries[-1] for tries in stats["collisions"]] == [0, 0, 0, 0]


def test_rehashing_chains_at_its_cap():
    result = bk.mine_itemsets(CASES, min_count=2, algorithm=algorithms.Rehash(max_table_size=40))
    assert (result.stats["table_sizes"][1], result.stats["collisions"][1]) == ([19, 39], [5, 2])
    assert counts(result) == example("cases20")[1]["frequent"]


def test_dhp():
    data, expected = example("dhp")
    result = bk.mine_itemsets(data["transactions"], min_count=2, algorithm=algorithms.DHP(7, trace=True))
    trace = result.stats["trace"]
    assert counts(result) == expected["frequent"]
    assert trace["buckets"] == [{"size": each["k"], "counts": each["buckets"]} for each in expected["passes"]]
    for each in expected["passes"]:
        assert items_in(trace["candidates"], each["k"]) == each["candidates"]
        left = [list(row["items"]) for row in trace["transactions"] if row["after_size"] == each["k"]]
        assert left == each["trimmed_database"]
    assert result.stats["transactions_left"] == [2, 0]


@pytest.mark.parametrize("method", [algorithms.PCY, algorithms.Multistage, algorithms.Multihash])
def test_pair_hashing(method):
    data, expected = example("pcy")
    result = bk.mine_itemsets(data["transactions"], min_count=2, algorithm=method(buckets=7, trace=True))
    trace, prefix = result.stats["trace"], "" if method is algorithms.PCY else f"{method.name}_"
    tables = [expected["buckets"], expected[f"{prefix}buckets"]][: 2 if prefix else 1]
    assert [table["counts"] for table in trace["buckets"]] == tables
    assert result.stats["frequent_buckets"] == [sum(count >= 2 for count in table) for table in tables]
    assert items_in(trace["candidates"], 2) == expected[f"{prefix}candidates"]
    assert items_in(trace["candidates"] + trace["filtered"], 2) == expected["apriori_candidates"]
    assert (
        items_in([row for row in trace["candidates"] if row["count"]], 2) == expected["candidates_that_occur"]
    )
    assert counts(result) == expected["frequent"]


def test_trimming_merges_and_drops_transactions():
    baskets = [list(text) for text in ("abc", "abcx", "abd", "d", "cd")]
    stats = bk.mine_itemsets(baskets, min_count=2, algorithm=algorithms.AprioriTrim(trace=True)).stats
    left = [
        (row["after_size"], "".join(row["items"]), row["weight"]) for row in stats["trace"]["transactions"]
    ]
    assert left == [(1, "abc", 2), (1, "abd", 1), (1, "cd", 1), (2, "abc", 2)]


@pytest.mark.parametrize("partitions", [1, 2, 3])
def test_gcd(partitions):
    data, expected = example("gcd")
    method = algorithms.GCD(partitions, trace=True)
    options = {"kind": "closed", "algorithm": method, "threads": 2}
    result = bk.mine_itemsets(data["transactions"], min_count=2, **options)
    trace = result.stats["trace"]
    assert [row["prime"] for row in trace["primes"]] == data["primes"]
    assert [row["product"] for row in trace["products"]] == expected["products"]
    assert [row["divisor"] for row in trace["divisors"]] == [
        2,
        *expected["pairwise_gcds"],
        *expected["products"],
    ]
    assert result.stats["processes"] == min(partitions, 2)
    assert counts(result) == expected["closed_min_count_2"]
    assert (
        counts(bk.mine_itemsets(data["transactions"], min_count=3, **options))
        == expected["closed_min_count_3"]
    )


@pytest.mark.parametrize("name", ["apriori", "apriori-trim", "apriori-regression", "rehash", "pcy", "dhp"])
def test_values_of_one_column_are_never_joined(name, tmp_path):
    data, expected = example("cutting")
    rows = [
        [material, tool, "low" if speed < 140 else "high", rough]
        for material, tool, speed, rough in data["rows"]
    ]
    (tmp_path / "cutting.csv").write_text("\n".join(map(",".join, [data["columns"], *rows])))
    table = bk.read(tmp_path / "cutting.csv", layout="table")
    options = {"min_count": 3, "algorithm": name}
    for baskets, n_pairs, same_column in ((table, 30, 6), (list(table), 36, 0)):
        result = bk.mine_itemsets(baskets, **options)
        assert counts(result) == expected["frequent"]
        assert result.stats["candidates"][1] + result.stats["filtered"][1] == n_pairs
        assert result.stats["same_column"][1] == same_column
    assert len(bk.mine_rules(table, min_confidence=0.8, **options)) == expected["n_unconstrained_rules"]
    sides = {"antecedent": ["material", "tool", "speed"], "consequent": "roughness"}
    rules = bk.mine_rules(table, min_confidence=0.8, **sides, **options)
    assert rule_rows(rules) == expected_rule_rows(expected["rules"])


@pytest.fixture(scope="module")
def supermarket(data_file):
    path = data_file("arff/supermarket.arff")
    return bk.read(path, exclude=re.findall(r"department\d+", path.read_text()))


@pytest.mark.parametrize(
    "name", [name for name in algorithms.NAMES if name not in ("gcd", "apriori-regression")]
)
def test_supermarket_levels(supermarket, name):
    for min_count, levels in ((694, [41, 347, 855, 617, 105, 1]), (740, [38, 322, 707, 421, 49])):
        assert bk.mine_itemsets(supermarket, min_count=min_count, algorithm=name).stats["frequent"] == levels


@pytest.mark.parametrize(
    ("z", "found", "counted", "skipped"),
    [(0, 1845, 2553, 2532), (1, 1963, 3630, 1699), (2, 1966, 4831, 500), (math.inf, 1966, 5331, 0)],
)
def test_supermarket_regression(supermarket, z, found, counted, skipped):
    result = bk.mine_itemsets(
        supermarket, min_count=694, algorithm=algorithms.AprioriRegression(z, audit=True)
    )
    stats = result.stats
    assert list(stats["fits"][0].values()) == pytest.approx([2, 64.692087, 1.021808, 99.161807], abs=1e-6)
    assert sum(stats["same_column"]) == 1
    assert (len(result), sum(stats["candidates"][1:]) + 1, sum(stats["filtered"])) == (
        found,
        counted,
        skipped,
    )
    assert (stats["pruning"]["sensitivity"] == 1) == (found == 1966)
    assert (stats["pruning"]["specificity"] == 0) == (skipped == 0)
    assert 0.9 < stats["pruning"]["auc"] < 1
    assert "approximate" in repr(result).lower()
    assert "approximate" in repr(result.rules(0.9)).lower()
