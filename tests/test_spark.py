"""Mining on two real executor processes must give what local mining gives, to the last bit of each ratio."""

import datetime
import decimal
import os
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import itemset_options, with_options

import basketry as bk

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bench import cluster, generate

if (missing := cluster.what_is_missing()) and not os.environ.get("CI"):
    pytest.skip(missing, allow_module_level=True)

from pyspark import TaskContext
from pyspark.sql import functions as sql

from basketry import spark as bks
from basketry.query import itemset_query
from basketry.ragged import Ragged
from basketry.spark import levels, sharded, son
from basketry.spark.cluster import Share, share_of
from basketry.spark.packets import Packet, pack
from basketry.spark.rows import without
from basketry.spark.search import Search

cluster.prepare_environment()
pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

STRATEGIES = ["auto", "sharded", "son", "count-distribution"]
LISTS = [[f"i{item}" for item in basket] for basket in generate.zipf(300, 25, 5, seed=1).lists()]
BASKETS = pa.table({"items": [*sorted(LISTS), None, [], [None], ["i3", "i3", None, ""], None]})
COMMONEST = list(bk.Transactions(LISTS).item_counts())


@pytest.fixture(scope="module")
def spark():
    # On tiny data, compiling costs more than it saves.
    java_options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    session = cluster.start(
        {
            "spark.driver.extraJavaOptions": java_options,
            "spark.executor.extraJavaOptions": java_options,
            "spark.sql.codegen.wholeStage": "false",
            "spark.locality.wait": "0",
            "spark.driver.maxResultSize": "1m",  # Collecting the larger results would fail.
        }
    )
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()


def spread(spark, table, partitions=2):
    """Consecutive rows stay together. "skewed" has one large partition, two tiny ones and an empty one."""
    rows = np.arange(len(table))
    if partitions == "skewed":
        partitions, places = 4, np.select([rows < 1, rows < 4], [0, 1], 3)
    else:
        places = rows * partitions // len(table)
    frame = spark.createDataFrame(table.append_column("place", pa.array(places, pa.int32())))
    return frame.repartitionById(partitions, "place").drop("place")


def rows_of(table):
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return Counter(tuple(tuple(cell) if isinstance(cell, list) else cell for cell in row) for row in rows)


def check(name, frame, table, on_spark=None, empty=False, **options):
    expected = getattr(bk, name)(table, **options).to_arrow(plain=True)
    found = getattr(bks, name)(frame, **options, **on_spark or {}).toArrow()
    assert found.column_names == expected.column_names
    assert rows_of(found) == rows_of(expected)
    assert (len(found) == 0) == empty
    if "top_k" in options and "by" not in options:
        assert found.to_pylist() == expected.to_pylist()


@pytest.mark.parametrize("partitions", [1, 2, 17, "skewed"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_itemsets_equal_local_ones(spark, strategy, partitions):
    check("mine_itemsets", spread(spark, BASKETS, partitions), BASKETS, {"strategy": strategy}, min_count=28)


@pytest.mark.parametrize("strategy", STRATEGIES[1:])
def test_rules_equal_local_ones(spark, strategy):
    options = {
        "min_support": 0.03,
        "min_confidence": 0.3,
        "containing": COMMONEST[2],
        "excluding": COMMONEST[4],
    }
    check("mine_rules", spread(spark, BASKETS), BASKETS, {"strategy": strategy}, max_size=4, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"min_confidence": 0.2, "min_lift": 1.0},
        {"antecedent": COMMONEST[1:12], "consequent": COMMONEST[:3], "max_consequent": 1},
        {"consequent": COMMONEST[3], "containing": COMMONEST[1]},
    ],
)
def test_rule_constraints(spark, options):
    check("mine_rules", spread(spark, BASKETS), BASKETS, min_count=4, **options)


@pytest.mark.parametrize("strategy", STRATEGIES[1:])
def test_size_limits(spark, strategy):
    options = {"min_count": 6, "min_size": 2, "max_size": 2}
    check("mine_itemsets", spread(spark, BASKETS, 1), BASKETS, {"strategy": strategy, "shards": 2}, **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mine_itemsets", {"kind": "closed", "min_count": 2, "excluding": COMMONEST[1], "max_size": 5}),
        ("mine_itemsets", {"kind": "maximal", "min_count": 5, "top_k": 40, "containing": COMMONEST[2]}),
        ("mine_itemsets", {"top_k": 60, "min_size": 3}),
        ("mine_rules", {"top_k": 75, "min_count": 4, "min_confidence": 0.6}),
    ],
    ids=str,
)
def test_kinds_and_top_k(spark, name, options):
    check(name, spread(spark, BASKETS, 1), BASKETS, {"shards": 3}, **options)


@given(with_options(itemset_options), st.sampled_from([None, 1, 3, 10]), st.sets(st.integers(1, 8)))
@settings(max_examples=5 * settings.default.max_examples)
def test_the_shards_together_find_each_result_once(case, top_k, cuts):
    """The steps of the tasks, without Spark."""
    baskets, options = bk.Transactions(case[0]), case[1] | {"top_k": top_k}
    assume(options["kind"] != "generators")
    expected = bk.mine_itemsets(baskets, **options)
    coded = {name: baskets.catalogue.codes(options.get(name)) for name in ("containing", "excluding")}
    counts = baskets.encoded.item_counts().astype(np.int64)
    search = Search.start(itemset_query(**options | coded), Share(1, None, None), len(baskets), counts)
    n_ranks, found = len(search.item_of_rank), []
    bounds = sorted({0, n_ranks} | {cut for cut in cuts if search.n_contained <= cut < n_ranks})
    search = replace(search, bounds=tuple(bounds))
    rows = without(Ragged(*baskets.encoded.lists()), search.rank_of_item < 0)
    for packet in sharded._project([Packet(0, 0, len(rows), pack(rows))], search, 0):
        for items, count in map(Packet.columns, sharded._mine_shard([packet], search)):
            found += zip(items.tuples(range(len(counts))), count.tolist(), strict=True)
    found = sorted(found, key=lambda row: (-row[1], len(row[0]), row[0]))[:top_k]
    wanted = zip(expected.items.tuples(range(len(counts))), expected.count.tolist(), strict=True)
    assert sorted(found) == sorted(wanted)


def test_a_task_that_fails_once_changes_nothing(spark, monkeypatch, tmp_path):
    frame = spread(spark, BASKETS)
    original, steps = type(frame).mapInArrow, []

    def map_failing_once(self, function, schema):
        steps.append(marker := tmp_path / str(len(steps)))

        def failing(batches):
            for batch in function(batches):
                yield batch
                if TaskContext.get().attemptNumber() == 0 and not marker.exists():
                    marker.touch()
                    raise OSError("failing on purpose, with part of the output sent")

        return original(self, failing, schema)

    monkeypatch.setattr(type(frame), "mapInArrow", map_failing_once)
    check("mine_rules", frame, BASKETS, min_count=10)
    assert len(steps) > 5
    assert all(marker.exists() for marker in steps)


ORDERS = pa.Table.from_pylist(
    [
        {
            "store.name": ["north", "south", None][at % 3],
            "day": at // 6,
            "till": at % 6 // 3,
            "Item": item,
            "n": at % 11,
        }
        for at, basket in enumerate(LISTS)
        for item in [*basket, *basket[:1], *(["local"] if at % 3 == 0 else [])]
    ]
    + [
        {"store.name": "north", "day": None, "till": 0, "Item": "i1", "n": 1},
        {"store.name": "north", "day": 900, "till": 0, "Item": None, "n": 1},
        {"store.name": "north", "day": 901, "till": 0, "Item": "", "n": 1},
        {"store.name": "", "day": 902, "till": 0, "Item": "i1", "n": None},
    ]
)
LONG = {"basket": ["day", "till"], "item": "item", "quantity": "n"}


def test_long_input(spark):
    check("mine_itemsets", spread(spark, ORDERS), ORDERS, min_support=0.2, **LONG)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mine_itemsets", {"by": ["store.name", "till"], "kind": "closed", "top_k": 12}),
        ("mine_rules", {"by": "store.name", "consequent": "local"}),
    ],
)
def test_each_group_is_mined_on_its_own(spark, name, options):
    check(name, spread(spark, ORDERS), ORDERS, min_support=0.1, **LONG, **options)


@pytest.mark.parametrize(
    "labels",
    [
        pa.array([0.0, -0.0, float("nan"), 2.5]),
        pa.array([datetime.date(2020, 1, day) for day in (9, 3, 4, 1)]),
        pa.array([decimal.Decimal(text) for text in ("10.5", "9.1", "-1.0", "0.0")]),
    ],
    ids=lambda labels: str(labels.type),
)
def test_labels_come_back_as_they_went_in(spark, labels):
    table = pa.table({"items": pa.ListArray.from_arrays([0, 4, 6, 7], labels.take([0, 1, 2, 3, 1, 3, 2]))})
    check(
        "mine_itemsets",
        spread(spark, table, 1),
        table,
        {"shards": 1},
        min_count=1,
        containing=labels[3].as_py(),
    )


def test_empty_results_have_the_usual_columns(spark):
    frame = spread(spark, BASKETS, 1)
    check("mine_rules", frame, BASKETS, empty=True, min_count=100, containing=COMMONEST[-1])
    check("mine_itemsets", frame.limit(0), BASKETS[:0], empty=True, min_support=0.5)


def test_auto_passes_where_the_candidates_of_son_explode(spark):
    # The subsets of the long basket are frequent in the first partition alone.
    table = pa.table({"items": [list(range(40))] * 2 + [[]] * 78 + [[item] for item in range(40)] * 2})
    frame, options = spread(spark, table), {"min_count": 4, "memory_limit": 20_000_000}
    check("mine_itemsets", frame, table, **options)
    with pytest.raises(bk.ResultTooLarge, match='strategy="sharded"'):
        bks.mine_itemsets(frame, strategy="son", **options)


def test_son_merges_partitions_up_to_a_threshold_of_two():
    def merged(min_count, sizes):
        search = Search.start(itemset_query(min_count=min_count), None, sum(sizes), np.zeros(0, np.int64))
        return list(son.merge_partitions(search, dict(enumerate(sizes))).values())

    assert merged(10, [11, 10, 1, 68, 10]) == [0, 1, 1, 2, 2]
    assert merged(1, [50, 50]) == [0, 0]


MANY = generate.zipf(60_000, 40, 4, seed=2).arrow().cast(pa.schema({"items": pa.list_(pa.int32())}))


def test_auto_counts_the_items_whose_baskets_fit_no_task(spark, monkeypatch):
    used = []
    for module in (levels, sharded):
        monkeypatch.setattr(
            module, "mine", lambda *passed, mine=module.mine: used.append(passed[-1]) or mine(*passed)
        )
    check(
        "mine_itemsets", spread(spark, MANY), MANY, {"memory_limit": 1_500_000}, min_support=0.02, max_size=3
    )
    assert used[0] == used[1] > 0


def test_a_group_too_large_for_a_task_gets_the_cluster(spark):
    table = MANY.append_column("count", pa.array([None if at % 50 else 7 for at in range(len(MANY))]))
    check(
        "mine_itemsets",
        spread(spark, table),
        table,
        {"memory_limit": 5_000_000},
        by="count",
        top_k=30,
        min_support=0.02,
    )


def test_the_result_stays_on_the_executors_and_nothing_else_does(spark):
    def n_cached():
        return set(spark.sparkContext._jsc.getPersistentRDDs())

    table, before = pa.table({"items": [list(range(19)), [0]]}), n_cached()
    found = bks.mine_itemsets(spread(spark, table, 1), min_count=1)
    assert len(n_cached() - before) == 1
    assert tuple(found.agg(sql.count("*"), sql.sum(sql.size("items"))).first()) == (2**19 - 1, 19 * 2**18)


def test_a_task_takes_its_share(spark):
    share = share_of(spark.sparkContext, None)
    assert share == Share(1, 2 << 30, None)
    crowded = share._replace(executor_cores=64)
    seen = spark.sparkContext.parallelize([0], 1).map(lambda _: tuple(crowded.settings()[1:3])).collect()
    assert seen == [(1, 32 << 20)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": None}, "Give a threshold"),
        ({"min_support": None, "top_k": 5}, "Give a threshold"),
        ({"kind": "closed"}, 'rules cannot have kind="closed"'),
        ({"min_support": 5}, "min_count=5"),
        ({"strategy": "shard"}, "Did you mean 'sharded'"),
        ({"item": "itme"}, "Did you mean 'Item'"),
        ({"basket": None}, "for one row per item"),
        ({"basket": "item"}, "both name the column"),
        ({"quantity": "store.name"}, "column of numbers"),
        ({"by": []}, "at least one column"),
        ({"excluding": ["locale", 7]}, "Did you mean 'local'"),
    ],
)
def test_mistakes_are_named(spark, options, message):
    with pytest.raises(bk.InputError, match=message):
        bks.mine_rules(
            spread(spark, ORDERS, 1), **{"basket": "day", "item": "item", "min_support": 0.1} | options
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "generators"}, "data.toArrow"),
        ({"kind": "closed", "strategy": "son"}, 'kind="closed" needs strategy="auto"'),
        ({"top_k": 5, "strategy": "count-distribution"}, "top_k=5 needs"),
    ],
)
def test_what_spark_cannot_do_is_named(options, message):
    with pytest.raises(bk.InputError, match=message):
        bks.mine_itemsets(None, min_count=2, **options)


def test_local_data_is_sent_to_the_local_functions():
    with pytest.raises(TypeError, match="takes a Spark DataFrame"):
        bks.mine_itemsets(LISTS, min_count=2)
