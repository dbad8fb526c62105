"""From the user's DataFrame to one with a row for each basket: `items`, and with `by=` the struct `group`."""

from typing import Any

from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sql

from basketry.errors import InputError
from basketry.input.names import show
from basketry.input.options import Layout
from basketry.input.table import Table

_FLOATS = (types.FloatType, types.DoubleType)
_TEXTS = (types.StringType, types.CharType, types.VarcharType)


def _as_key(value: Column, kind: types.DataType) -> Column:
    """Null for whatever counts as missing, and equal where local mining takes values to be equal."""
    if isinstance(kind, _FLOATS):
        return sql.when(~sql.isnan(value), value + sql.lit(0).cast(kind))  # Adding zero turns -0.0 into 0.0.
    return sql.nullif(value.cast("string"), sql.lit("")) if isinstance(kind, _TEXTS) else value


class _Columns:
    """Goes by position, since a name may hold dots or backticks."""

    def __init__(self, frame: DataFrame) -> None:
        self.names = frame.columns
        self.table = Table(self.names, 0)
        self.kinds = [field.dataType for field in frame.schema]
        self.frame = frame.toDF(*(f"c{index}" for index in range(len(self.names))))

    def check_single(self, index: int, kind: types.DataType) -> None:
        if not isinstance(kind, types.AtomicType) or isinstance(kind, types.VariantType):
            raise InputError(
                f"Column {self.names[index]!r} holds values of the type {kind.simpleString()}, "
                "which cannot be items or keys."
            )

    def key(self, index: int) -> Column:
        self.check_single(index, self.kinds[index])
        return _as_key(sql.col(f"c{index}"), self.kinds[index])

    def keys(self, option: str, names: Any) -> dict[str, Column]:
        if not (indices := self.table.indices(names)):
            raise InputError({option: ...}, " needs at least one column.")
        return {self.names[index]: self.key(index) for index in indices}

    def unclear(self) -> InputError:
        return InputError(
            f"The columns are {show(self.names, 30)}. Pass ",
            {"item": ...},
            " for a column of arrays, or ",
            {"basket": ..., "item": ...},
            " for one row per item.",
        )


def _from_arrays(columns: _Columns, item: Any, group: list[Column]) -> DataFrame:
    indices = range(len(columns.names)) if item is None else [columns.table.index(item)]
    arrays = {at: kind for at in indices if isinstance(kind := columns.kinds[at], types.ArrayType)}
    if len(arrays) != 1:
        raise columns.unclear()
    index, array = arrays.popitem()
    columns.check_single(index, array.elementType)
    items = sql.col(f"c{index}")
    if isinstance(array.elementType, _FLOATS):
        items = sql.transform(items, lambda value: _as_key(value, array.elementType))
    elif isinstance(array.elementType, _TEXTS):
        items = items.cast("array<string>")  # Without a collation, which would merge labels.
    return columns.frame.select(items.alias("items"), *group).where(sql.col("items").isNotNull())


def _from_lines(columns: _Columns, layout: Layout, group: list[Column]) -> DataFrame:
    if layout.basket is None or layout.item is None:
        raise columns.unclear()
    item, lines = columns.table.index(layout.item), columns.frame
    if item in columns.table.indices(layout.basket):
        raise InputError({"basket": ...}, " and ", {"item": ...}, f" both name the column {layout.item!r}.")
    if layout.quantity is not None:
        index = columns.table.index(layout.quantity)
        if not isinstance(columns.kinds[index], types.NumericType):
            raise InputError({"quantity": layout.quantity}, " must name a column of numbers. Cast it first.")
        lines = lines.where(sql.coalesce(sql.col(f"c{index}") > 0, sql.lit(True)))
    keys = [key.alias(f"k{at}") for at, key in enumerate(columns.keys("basket", layout.basket).values())]
    lines = lines.select(columns.key(item).alias("item"), *keys, *group)
    names = lines.columns
    for name in names[: 1 + len(keys)]:
        lines = lines.where(sql.col(name).isNotNull())
    return (
        lines.groupBy(names[1:]).agg(sql.collect_list("item").alias("items")).drop(*names[1 : 1 + len(keys)])
    )


def baskets_of(frame: DataFrame, layout: Layout, by: Any) -> tuple[DataFrame, list[str]]:
    """The baskets, and the names of the columns that `group` holds."""
    columns = _Columns(frame)
    keys = {} if by is None else columns.keys("by", by)
    fields = [key.alias(f"g{at}") for at, key in enumerate(keys.values())]
    group = [sql.struct(*fields).alias("group")] if keys else []
    if layout.settled().layout == "long":
        return _from_lines(columns, layout, group), list(keys)
    return _from_arrays(columns, layout.item, group), list(keys)
