"""Exact mining of Spark DataFrames. It needs the extra `basketry[spark]` on the driver and the executors."""

from basketry.extras import require

require("pyspark", "spark")

from basketry.spark.mining import mine_itemsets, mine_rules  # noqa: E402

__all__ = ["mine_itemsets", "mine_rules"]
