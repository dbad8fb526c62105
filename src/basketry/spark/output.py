"""From packets of results to a DataFrame with a row for each, and the columns of the local tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window, types
from pyspark.sql import functions as sql

from basketry.query import Query
from basketry.ragged import Ragged
from basketry.results import Itemsets, Origin, Rules
from basketry.results.arrow import table_of
from basketry.spark.packets import Batches, read
from basketry.spark.vocabulary import catalogue_of_codes

_ITEMSET_COLUMNS = ("items",), ("support",)
_RULE_COLUMNS = ("antecedent", "consequent"), ("support", "confidence", "lift")
_LARGEST_LIMIT = 2**31 - 1


def _spell_out(batches: Batches, labels: pa.Array, for_rules: bool) -> Iterator[pa.RecordBatch]:
    catalogue, table_type = catalogue_of_codes(len(labels)), Rules if for_rules else Itemsets
    lists, ratios = _RULE_COLUMNS if for_rules else _ITEMSET_COLUMNS
    for batch in batches:
        for at, packet in enumerate(read([batch])):
            origin = Origin(catalogue, np.empty(0), batch["n_baskets"][at].as_py(), 1, {"threads": 1})
            arguments: list[Any] = [*packet.columns(), origin]
            result = table_type(*arguments)
            sides: dict[str, Ragged] = {name: getattr(result, name) for name in lists}
            table = table_of(
                {**sides, **{name: result[name] for name in ("count", *ratios)}}, labels, plain=True
            )
            for position, name in enumerate(lists):
                table = table.set_column(position, name, table[name].cast(pa.list_(labels.type)))
            if "group" in batch.schema.names:
                table = table.append_column("group", batch["group"].take(np.full(len(table), at)))
            yield from table.to_batches()


def _top(rows: DataFrame, k: int, for_rules: bool) -> DataFrame:
    """The rows that `top_k` gives locally, and without groups in its order."""
    lists = [sql.array_sort(sql.concat("antecedent", "consequent")), sql.col("consequent")]
    order = [sql.desc("count")]
    for items in lists if for_rules else [sql.col("items")]:
        order += [sql.size(items), items]
    if "group" not in rows.columns:
        return rows.orderBy(*order).limit(min(k, _LARGEST_LIMIT))
    place = sql.row_number().over(Window.partitionBy("group").orderBy(*order))
    return rows.withColumn("place", place).where(sql.col("place") <= min(k, _LARGEST_LIMIT))


def rows_of_results(
    packets: DataFrame, labels: pa.Array, label_type: types.DataType, query: Query, by: list[str]
) -> DataFrame:
    """As locally, the group's columns come first, with a prefix where the results use their name."""
    for_rules = query.min_confidence is not None
    lists, ratios = _RULE_COLUMNS if for_rules else _ITEMSET_COLUMNS
    fields = [types.StructField(name, types.ArrayType(label_type)) for name in lists]
    fields.append(types.StructField("count", types.LongType()))
    fields += [types.StructField(name, types.DoubleType()) for name in ratios]
    names = [field.name for field in fields]
    schema = types.StructType([*fields, packets.schema["group"]] if by else fields)
    rows = packets.mapInArrow(lambda batches: _spell_out(batches, labels, for_rules), schema)
    if query.top_k is not None:
        rows = _top(rows, query.top_k, for_rules)
    keys = [
        sql.col(f"group.g{at}").alias(f"by_{name}" if name.lower() in names else name)
        for at, name in enumerate(by)
    ]
    return rows.select(*keys, *names)
