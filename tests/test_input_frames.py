import datetime
from collections import namedtuple

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.input import arrow
from basketry.transactions import split_groups


def in_chunks(columns):
    table = pa.table(columns)
    return pa.concat_tables([table.slice(0, 1), table.slice(0, 0), table.slice(min(1, len(table)))])


def in_dictionaries(columns):
    encoded = {
        name: pa.chunked_array([part.dictionary_encode() for part in cells.chunks])
        for name, cells in zip(columns, in_chunks(columns).columns, strict=True)
    }
    return pa.table(encoded)


FRAMES = {
    "dict": dict,
    "records": lambda columns: [
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ],
    "pandas": pd.DataFrame,
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object).rename(lambda row: f"r{row}"),
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas categorical": lambda columns: pd.DataFrame(columns).astype("category"),
    "pandas arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "polars lazy": lambda columns: pl.LazyFrame(columns).cast({pl.String: pl.Categorical}),
    "arrow": in_chunks,
    "arrow dictionaries": in_dictionaries,
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
}
each_frame = pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
LINES = st.tuples(
    st.sampled_from([1, 2, 3, 10**12, None]),
    st.sampled_from(["mon", "tue", None]),
    st.sampled_from(["tea", "jam", "NA", " jam", "", None]),
    st.sampled_from([2.0, 0.5, 0.0, -1.0, None]),
)


@each_frame
@settings(max_examples=8)
@given(lines=st.lists(LINES, max_size=20))
def test_long_tables_in_any_order(frame, lines):
    lines = [(1, "mon", "tea", 1.0), *lines]
    expected = {}
    for key, day, item, quantity in lines:
        if key and day and item and (quantity is None or quantity > 0):
            expected.setdefault((key, day), set()).add(item)
    data = frame(dict(zip(["Key", "Day", "Item", "Qty"], map(list, zip(*lines, strict=True)), strict=True)))
    t = bk.Transactions(data, basket=["key", " DAY"], item="item", quantity="qty")
    assert sorted(t) == sorted(tuple(sorted(basket)) for basket in expected.values())


def test_lines_left_out_are_counted_by_reason():
    lines = {"k": [1, 1, None, 2, 3], "i": [5, None, 5, 6, 5], "q": [1, 1, 1, -1, 2]}
    t = bk.Transactions(pa.table(lines), basket="k", item="i", quantity="q")
    assert list(t) == [(5,), (5,)] and type(t.items[0]) is int
    assert t.dropped == {
        "lines without an item": 1,
        "lines without a basket key": 1,
        "lines with a quantity of zero or less": 1,
        "baskets with no line left": 1,
    }


def test_display_names_never_merge_or_split_items():
    lines = {
        "k": [1, 1, 1, 2, 2, 3],
        "i": [7, 8, 9, 7, 6, 7],
        "n": ["mug?", "cup", "cup", "mug", None, "mug"],
    }
    t = bk.Transactions(lines, basket="k", item="i", label="n")
    assert t.item_counts() == {"mug": 3, "cup (8)": 1, "cup (9)": 1, "6": 1}
    assert bk.Transactions(lines, basket="k", item="i", label={"7": "mug"}).items == ("6", "8", "9", "mug")


@pytest.mark.parametrize("name", [name for name in FRAMES if name != "records"])
def test_onehot_frames_are_inferred(name):
    columns = {"b": [True, False, None], "a": [1, 1, 0], "never": [0.0, 0.0, None]}
    assert list(bk.Transactions(FRAMES[name](columns))) == [("a", "b"), ("a",), ()]


MATRICES = {
    "rows": np.array,
    "columns": np.asfortranarray,
    "masked": lambda cells: np.ma.masked_equal(cells, 0),
    "csr": scipy.sparse.csr_matrix,
    "csc": scipy.sparse.csc_array,
    "coo": scipy.sparse.coo_array,
    "pandas": pd.DataFrame,
    "pandas sparse": lambda cells: pd.DataFrame(cells).astype(
        pd.SparseDtype(cells.dtype, cells.dtype.type(0))
    ),
    "pandas filled": lambda cells: pd.DataFrame(cells).astype(
        pd.SparseDtype(cells.dtype, cells.dtype.type(1))
    ),
}


@pytest.mark.parametrize("matrix", MATRICES.values(), ids=MATRICES)
def test_matrices(matrix):
    cells = np.random.default_rng(0).random((30, 7)) < 0.3
    expected = [tuple(np.flatnonzero(row).tolist()) for row in cells]
    for dtype in (bool, np.int8, np.float32):
        assert list(bk.Transactions(matrix(cells.astype(dtype)))) == expected
    assert list(bk.Transactions(matrix(cells), exclude=[2])) == [
        tuple(i for i in row if i != 2) for row in expected
    ]


@pytest.mark.parametrize("matrix", [np.array, scipy.sparse.csr_array, list])
def test_quantities_count_as_presence(matrix):
    rows = matrix([(3, 1, 0), (2, 0, 0), (0, 5, -1), (1, 2, 1)])
    found = bk.mine_itemsets(bk.Transactions(rows, layout="onehot", columns=["a", "b", "c"]), min_support=0.5)
    assert {row.items: row.count for row in found} == {("a",): 3, ("b",): 3, ("a", "b"): 2}


def test_a_huge_sparse_matrix_stays_sparse():
    cells = scipy.sparse.coo_array(([1, 0, 1, -1], ([0, 0, 1, 1], [999_999, 5, 6, 6])), shape=(10**6, 10**6))
    assert bk.Transactions(cells).item_counts() == {999_999: 1}


def test_a_key_column_is_not_mined_as_an_item():
    frame = pd.DataFrame({"TID": [11, 12, 15], "a": [1, 0, 1], "b": [0, 1, 1]})
    for options in ({}, {"layout": "onehot"}):
        with pytest.raises(bk.InputError) as caught:
            bk.Transactions(frame, **options)
        assert list(bk.Transactions(frame, **options | caught.value.options)) == [("a",), ("b",), ("a", "b")]


@pytest.mark.parametrize("name", ["dict", "pandas", "pandas arrow", "polars", "arrow", "duckdb"])
@pytest.mark.parametrize(("a", "b"), [("a", "b"), (1, 2), (-5, 10**15), (0.5, 1.5)])
@pytest.mark.parametrize("padding", [[], [None]])
def test_list_columns(name, a, b, padding):
    cells = [[b, a, b], [], None, [a, *padding]]
    for t in (
        bk.Transactions(FRAMES[name]({"items": cells})),
        bk.Transactions(FRAMES[name]({"id": [1, 2, 3, 4], "items": cells}), item="Items"),
    ):
        assert list(t) == [(a, b), (), (a,)]
        assert t.dropped == {"missing baskets": 1}


@pytest.mark.parametrize(
    "data",
    [
        pd.Series([["a", "b"], ("b",)]),
        pl.Series([["a", "b"], ["b"]]),
        pa.array([["x"], ["a", "b"], ["b"]])[1:],
        pa.array([["a", "b"], ["b", None]], pa.list_(pa.string(), 2)),
        np.array([["a", "b"], ["b"]], dtype=object),
    ],
)
def test_a_lone_column_of_lists(data):
    assert list(bk.Transactions(data)) == [("a", "b"), ("b",)]


def test_padded_rows_and_delimited_cells():
    padded = pd.DataFrame([["b", "a"], ["b", None]])
    assert list(bk.Transactions(padded, layout="baskets")) == [("a", "b"), ("b",)]
    joined = pd.DataFrame({"id": [1, 2, 3], "goods": ["b, a", None, "b,c"]})
    with pytest.raises(bk.InputError) as caught:
        bk.Transactions(joined)
    assert list(bk.Transactions(joined, **caught.value.options)) == [("a", "b"), ("b", "c")]


def test_long_arrow_columns_are_encoded_in_pieces(monkeypatch):
    monkeypatch.setattr(arrow, "_CELLS_PER_CALL", 2)
    lines = pa.table({"k": list("xxyyzzx"), "i": ["a", "b", "c", None, "b", "d", "d"]})
    assert list(bk.Transactions(lines, basket="k", item="i")) == [("a", "b", "d"), ("c",), ("b", "d")]


def test_keys_a_nanosecond_apart_stay_apart():
    lines = {"time": np.array([1, 2, 1], "M8[ns]"), "item": ["a", "b", "c"]}
    for data in (lines, pd.DataFrame(lines), pa.table(lines)):
        assert list(bk.Transactions(data, basket="time", item="item")) == [("a", "c"), ("b",)]


def test_dates_as_keys_and_named_tuples_as_rows():
    line = namedtuple("line", "day item")
    days = [datetime.datetime(2024, 1, day) for day in (1, 2, 1)]
    lines = [line(*pair) for pair in zip(days, "abc", strict=True)]
    for data in (lines, pd.DataFrame(lines), pa.table(pd.DataFrame(lines).astype({"day": "M8[ns]"}))):
        assert list(bk.Transactions(data, basket="day", item="item")) == [("a", "c"), ("b",)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"(?s)'Order', 'Product', 'Tags'.*item=\"Tags\""),
        ({"exclude": "Tags"}, "layout of the data is not certain"),
        ({"basket": "Ordre", "item": "Product"}, "Did you mean 'Order'"),
        ({"basket": "Order"}, "name both"),
        ({"basket": "Order", "item": "order"}, "both name"),
        ({"item": "Product"}, "holds no lists"),
        ({"basket": "Order", "item": "Tags"}, "holds lists"),
        ({"basket": "Order", "item": "Product", "quantity": "Product"}, "row 0 of the data has 'a'"),
        ({"basket": "Order", "item": "Product", "bins": 3}, "bins= does not apply"),
        ({"layout": "wide"}, "Choose from"),
        ({"layout": "onehot", "exclude": "Tags"}, 'exclude="Product"'),
    ],
)
def test_mistakes_name_their_cause(options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.Transactions(pd.DataFrame({"Order": [1, 1], "Product": ["a", "b"], "Tags": [[1], []]}), **options)


@each_frame
def test_groups_share_a_catalogue_and_keep_their_own_baskets(frame):
    lines = {"shop": ["z", "a", "z", None, "a"], "k": [1, 1, 1, 1, 2], "i": ["p", "q", "r", "p", "q"]}
    groups = dict(split_groups(frame(lines), "shop", basket="k", item="i"))
    assert [(key, list(t)) for key, t in groups.items()] == [
        ("a", [("q",)] * 2),
        ("z", [("p", "r")]),
        (None, [("p",)]),
    ]
    assert groups["a"].catalogue is groups["z"].catalogue


def test_groups_of_list_and_onehot_frames():
    lists = {"shop": [2, 1, 2], "day": ["x"] * 3, "items": [None, ["a"], ["b"]]}
    for data in (lists, pa.table(lists)):
        assert {k: list(t) for k, t in split_groups(data, ["shop", "day"])} == {
            (1, "x"): [("a",)],
            (2, "x"): [("b",)],
        }
    flags = pd.DataFrame({"shop": [2, 1], "a": [True, False]})
    assert {key: list(t) for key, t in split_groups(flags, "shop")} == {1: [()], 2: [("a",)]}
