import bz2
import csv
import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import unicodedata
import warnings
import zipfile
from random import Random

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.input import csv_files

pytestmark = pytest.mark.filterwarnings("error::basketry.InputWarning")

GOODS = ["café", "007", "milk, whole", 'the 12" pie', "tea"]
BASKETS = [GOODS[:3], GOODS[2:], ["tea", "café"], ["tea"], ["007", "tea", "café"], ["café"]]
SORTED = [tuple(sorted(basket)) for basket in BASKETS]
LONG = {"basket": "Order", "item": "Item"}
LINES = [
    ["Order", "Price", "Item"],
    *([n, "1,5", item] for n, basket in enumerate(BASKETS) for item in basket),
]
RECORDS = [["kind", "size", "good"], *([GOODS[n % 2 * 4], n % 3, GOODS[2]] for n in range(6))]
SAMPLES = {
    "baskets": (BASKETS, {}, SORTED),
    "long": (LINES, LONG, SORTED),
    "onehot": ([GOODS, *([int(item in basket) for item in GOODS] for basket in BASKETS)], {}, SORTED),
    "table": (
        RECORDS,
        {"layout": "table"},
        [(f"good={g}", f"kind={k}", f"size={s}") for k, s, g in RECORDS[1:]],
    ),
}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def padded(rows):
    return [[*row, *[""] * (6 - len(row))] for row in rows]


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("inner.csv", data)
    return archive.getvalue()


def as_sheet(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(stream)
    return stream.getvalue()


SAVINGS = {
    "plain": as_csv,
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "bars": lambda rows: as_csv(rows, delimiter="|"),
    "declared separator": lambda rows: "sep=:\r\n" + as_csv(rows, delimiter=":"),
    "crlf": lambda rows: as_csv(rows, lineterminator="\r\n"),
    "cr": lambda rows: as_csv(rows, lineterminator="\r"),
    "no last line end": lambda rows: as_csv(rows).rstrip(),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "spaces before quotes": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "spaces": lambda rows: as_csv([f" {cell} " for cell in row] for row in rows),
    "padded": lambda rows: as_csv(padded(rows)),
    "empty rows": lambda rows: as_csv([[], *rows[:2], ["", "", ""], [" "], *rows[2:], [], []]),
    "double spacing": lambda rows: as_csv(rows, lineterminator="\r\r\n"),
    "title": lambda rows: as_csv([["Sales report"], [], *rows]),
    "padded title": lambda rows: as_csv(padded([["Sales report"], ["Made", "today"], [], *rows])),
    "comments": lambda rows: "# Exported today\n# Source: till\n" + as_csv(rows),
    "markdown": lambda rows: f"```csv\n{as_csv(rows)}```\n",
    "decomposed": lambda rows: unicodedata.normalize("NFD", as_csv(rows)),
    "no-break spaces": lambda rows: as_csv(rows).replace(" ", "\xa0"),
    **{name: lambda rows, name=name: as_csv(rows).encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    **{m.__name__: lambda rows, m=m: m.compress(as_csv(rows).encode()) for m in (gzip, bz2, lzma)},
    "zstd": lambda rows: pa.compress(as_csv(rows).encode(), "zstd", asbytes=True),
    "zip": lambda rows: zipped(as_csv(rows)),
    "sheet": as_sheet,
    "sheet with a title": lambda rows: as_sheet([[], ["Sales report"], [], *rows]),
}


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return bk.read(tmp_path / name, **options)

    return save_and_read


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_a_file_reads_alike_however_it_is_saved(read, monkeypatch, save):
    for rows, options, expected in SAMPLES.values():
        assert list(read(save(rows), **options)) == expected
    monkeypatch.setattr(csv_files, "LARGE_BYTES", 0)
    assert list(read(save(LINES), **LONG)) == SORTED


@settings(max_examples=100)
@given(
    st.lists(
        st.lists(st.sampled_from(["", "1", "2", " a", "é", "k", "i", "x,y", "p\nq"]), min_size=2, max_size=3)
    )
)
def test_the_reader_for_large_files_agrees_with_the_general_one(rows):
    def attempt(large_from):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(csv_files, "LARGE_BYTES", large_from)
            try:
                return sorted(bk.read(io.StringIO(as_csv([["k", "i", "z"], *rows])), basket="k", item="i"))
            except bk.InputError as error:
                return str(error)

    assert attempt(0) == attempt(10**9)


@pytest.mark.parametrize(
    ("name", "options", "baskets", "items", "min_count", "itemsets", "sum_of_counts"),
    [
        ("retail/groceries.csv", {}, 9835, 169, 10, 13492, 339547),
        ("retail/Market_Basket_Optimisation.csv", {}, 7501, 119, 10, 4845, 143174),
        ("retail/store_data.csv", {}, 7501, 119, 10, 4845, 143174),
        ("retail/BreadBasket_DMS.csv", {"basket": "Transaction", "item": "Item"}, 9531, 95, 5, 1073, 42032),
        (
            "retail/Groceries_dataset.csv",
            {"basket": ["Member_number", "Date"], "item": "itemDescription"},
            14963,
            167,
            5,
            2393,
            70073,
        ),
        (
            "retail/online_retail_10k_semicolon_bom.csv",
            {"basket": "InvoiceNo", "item": "StockCode"},
            512,
            2015,
            10,
            33323,
            412971,
        ),
        (
            "retail/online_retail.parquet",
            {"basket": "InvoiceNo", "item": "StockCode"},
            25900,
            4070,
            130,
            7538,
            1527057,
        ),
        ("arff/supermarket.arff", {}, 4627, 124, 694, 2073, 1894956),
        ("arff/vote.arff", {}, 435, 34, 100, 6733, 780726),
        ("arff/weather.nominal.arff", {}, 14, 12, 2, 104, 298),
    ],
)
def test_public_files(data_file, name, options, baskets, items, min_count, itemsets, sum_of_counts):
    with warnings.catch_warnings(action="ignore", category=bk.InputWarning):
        t = bk.read(data_file(name), **options)
    found = bk.mine_itemsets(t, min_count=min_count)
    assert (len(t), len(t.items), len(found), found["count"].sum()) == (
        baskets,
        items,
        itemsets,
        sum_of_counts,
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("BreadBasket_DMS.csv", {"basket": "Transaction", "item": "Item"}),
        ("Groceries_dataset.csv", {"basket": ["Member_number", "Date"], "item": "itemDescription"}),
    ],
)
def test_an_order_table_gets_its_options_suggested(data_file, name, options):
    with pytest.raises(bk.InputError, match="'Date'") as caught:
        bk.read(data_file(f"retail/{name}"))
    assert caught.value.options == options


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b\nb,c\nc,a\n", {}),
        ("Item 1,Item 2\na,b\nb\nc,a\n", {}),
        ("caviar\na,b\nb\nc,a\n", {}),
        ("caviar\na,b\nb\nc,a\n", {"layout": "baskets"}),
        ("0,1,2\n1,2,\n2,0,1\n5,,\n", {}),
        ("first,second\na,b\nb,a\n", {"layout": "baskets"}),
        ("steel,180\niron,200\nsteel,40\n", {"layout": "table"}),
        ("x,tea\ny,jam\nz,pie\n", {"basket": 0, "item": 1, "header": None}),
        ("y,n,y\ny,y,\nn,n,y\ny,,y\n", {}),
    ],
)
def test_a_first_line_that_could_be_either_is_asked_about(read, text, options):
    with pytest.raises(bk.InputError, match="header=False"):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Item 1,Item 2\na,b\nb\n", {"layout": "baskets"}, [("a", "b"), ("b",)]),
        ("goods\na,b\nb\n", {"layout": "baskets", "header": True}, [("a", "b"), ("b",)]),
        ("caviar\na,b\n", {"layout": "baskets", "header": False}, [("caviar",), ("a", "b")]),
        ("a b\nb\n", {"sep": " "}, [("a", "b"), ("b",)]),
        ("1,2\n2\n1\n", {}, [("1", "2"), ("2",), ("1",)]),
        ("a,b\n-,-\n1,0\n1,1\n", {}, [("a",), ("a", "b")]),
        ("1,0\n1,1\n0,0\n", {}, [(0,), (0, 1), ()]),
        (",a,b\n0,True,False\n1,True,True\n", {}, [("a",), ("a", "b")]),
        ("a,b,c\n1,,\n,1,1\n1,NA,\n", {}, [("a",), ("b", "c"), ("a",)]),
        ("a,b\nyes,No\nx,2\n", {"layout": "onehot"}, [("a",), ("a", "b")]),
        ("1,a\n1,b\n2,a\n", {"basket": 0, "item": 1}, [("a", "b"), ("a",)]),
        ("order,item\n1,a\n1,b\n", {"basket": 0, "item": 1}, [("a", "b")]),
        ("p,q\n ORDER ,item\n1,a\n", {**LONG, "header": 2}, [("a",)]),
        ("Order,Item\n1,a\nOrder,Item\n2,b\nTotal,2\n", LONG, [("a",), ("b",)]),
        ('Order,Item,Note\n1,a,"x\ny"\n2,b\n', LONG, [("a",), ("b",)]),
        ("k,v\n,m/s\na,1\nb,2\nTotal,3\n", {"layout": "table"}, [("k=a", "v=1"), ("k=b", "v=2")]),
        ("v\n０．５\n0.5\n", {"layout": "table"}, [("v=0.5",), ("v=0.5",)]),
        ('id,goods\n1,"a,b"\n2,b\n', {"item": "goods", "item_sep": ","}, [("a", "b"), ("b",)]),
        (
            "a, big;b\nb;c;a, big\na, big\nc\n",
            {},
            [("a, big", "b"), ("a, big", "b", "c"), ("a, big",), ("c",)],
        ),
    ],
)
def test_layouts_in_text(read, text, options, expected):
    assert list(read(text, **options)) == expected


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_joined_files_each_start_with_a_byte_order_mark(read, monkeypatch, quoting):
    parts = LINES[:5], [LINES[0], *LINES[5:]]
    joined = b"".join(as_csv(rows, quoting=quoting).encode("utf-8-sig") for rows in parts)
    assert list(read(joined, **LONG)) == SORTED
    monkeypatch.setattr(csv_files, "LARGE_BYTES", 0)
    assert list(read(joined, **LONG)) == SORTED


def test_quotes_show_the_separator_of_ragged_lines(read):
    address = "Main St, 5\nTown, County\nLand"
    baskets = [["a"], ["b", "c", "d"], ["e", address, "f", "g"], ["h", address]]
    text = as_csv(baskets, delimiter=";", quoting=csv.QUOTE_ALL)
    assert list(map(set, read(text, layout="baskets", header=False))) == list(map(set, baskets))


def test_baskets_led_by_their_number(read):
    text = "1,a,b\n2,b,a,c\n3,a\n4,c,b\n5,b\n"
    with pytest.raises(bk.InputError, match="number the baskets") as caught:
        read(text)
    assert read(text, **caught.value.options).item_counts() == {"a": 3, "b": 4, "c": 2}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("Order,Item\n1,a\n2,b\n3,b,c\n", LONG, "Line 4 .* has 3 cells"),
        ('Order,Item\n1,"a\n2,b\n3,c\n', LONG, "Line 2 .* quote"),
        ("Order,Item,Item\n1,a,b\n", LONG, "Several columns"),
        ("Order,Items\n1,a\n", LONG, "Did you mean 'Items'"),
        ("a,b\nb,milk,a\na\n", {"exclude": "milk"}, "no column 'milk'"),
        (" \n,,\n", {}, "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", {}, "is not text"),
        (gzip.compress(b"a,b\n" * 99)[:-9], {}, "damaged gzip"),
        (b"a,b\n\x81\xff,\x8d\xff\n", {}, "Give its encoding="),
        (b"caf\xe9", {"encoding": "utf-8"}, "cannot be read with encoding"),
        ("a", {"sep": "::"}, "one character"),
        ("a", {"sheet": 1}, "applies to spreadsheets"),
        (as_sheet(LINES), {"sheet": "Sales"}, "Its sheets are 'Sheet', 'Empty'"),
        ("a", {"format": "parquet"}, "as Parquet"),
        ('["a"]\n["b"\n["c"]', {"format": "jsonl"}, "Line 3 .* not JSON"),
        ("1 2\n\n3 x\n", {"format": "fimi"}, "Line 3 .* '3 x'"),
        ("1 -1 2 -1 -2\n", {"format": "fimi"}, "SPMF"),
    ],
    ids=lambda value: None if isinstance(value, str) else "",
)
def test_bad_files_name_their_fault(read, content, options, message):
    with pytest.raises(bk.InputError, match=message):
        read(content, **options)


def test_letter_case_and_placeholders_get_one_warning_each(read):
    text = "Order,Item\n1,Tea\n1,NONE\n2,tea\n3,tea\n3,NA\n"
    with pytest.warns(bk.InputWarning) as caught:
        assert read(text, **LONG).items == ("NA", "NONE", "Tea", "tea")
    assert [warning.message.options for warning in caught] == [
        {"fold_case": True},
        {"excluding": ["NONE", "NA"]},
    ]
    assert caught[0].filename == __file__
    assert read(text.replace("N", "M"), **LONG, fold_case=True).item_counts(1) == {"tea": 3}


def test_the_sheet_is_the_one_with_the_named_columns(read):
    book, stream = openpyxl.load_workbook(io.BytesIO(as_sheet(LINES))), io.BytesIO()
    book.create_sheet("Read me", 0).append(["Orders of May"])
    book.save(stream)
    assert list(read(stream.getvalue(), **LONG)) == SORTED
    with pytest.raises(bk.InputError, match="has the sheets 'Read me', 'Sheet'"):
        read(stream.getvalue(), layout="table")
    assert len(read(stream.getvalue(), layout="table", sheet="sheet")) == len(LINES) - 1


def test_the_encoding_can_be_given(read):
    assert read("Order,Item\n1,чай\n".encode("cp1251"), **LONG, encoding="cp1251").items == ("чай",)


def test_standard_input_does_not_depend_on_the_locale():
    code = "import basketry; print(ascii(basketry.read('-', basket=0, item=1).item_counts()))"
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    given_text = "1,café\n1,茶\n2,café\n".encode()
    done = subprocess.run(
        [sys.executable, "-c", code], input=given_text, env=environment, capture_output=True
    )
    assert done.stdout.decode().strip() == ascii({"café": 2, "茶": 1})


def test_parquet_and_json(read):
    lines = pd.DataFrame(LINES[1:], columns=LINES[0]).rename(str)
    lines["Item"] += " "
    assert list(read(lines.to_parquet(), "lines", **LONG)) == SORTED
    assert list(read(pd.DataFrame({"goods": BASKETS}).rename(str).to_parquet(), "a.parquet")) == SORTED
    assert list(read(lines.to_json(orient="records", lines=True), "a.jsonl", **LONG)) == SORTED
    assert list(read(lines.to_json(orient="records", indent=2), "a.json", **LONG)) == SORTED
    assert list(read("\n\n".join(map(json.dumps, BASKETS)), "unnamed")) == SORTED
    assert list(read('{"goods": [2, 1]}\n{"goods": []}', "a.ndjson")) == [(1, 2), ()]


def test_reading_files_does_not_import_pandas(tmp_path):
    pd.DataFrame({"k": [1, 1], "i": ["a", None], "q": [1.5, None]}).to_parquet(tmp_path / "a.parquet")
    code = (
        "import sys, basketry; basketry.read('a.parquet', basket='k', item='i', quantity='q');"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_large_file_on_disk(read):
    t = read("Order,Item\n" + "1234567890,the usual\n" * 250_000 + "\n2,thé", **LONG)
    assert (list(t), t.dropped) == ([("the usual",), ("thé",)], {"blank lines": 1})


@pytest.mark.parametrize("name", ["a.dat", "A.FIMI", "a.txt", "a"])
def test_fimi(read, name):
    t = read("3 1  3 \r\n\r\n 999999999999\t0\r\n1", name)
    assert (list(t), t.dropped) == ([(1, 3), (0, 999999999999), (1,)], {"blank lines": 1})


ARFF = """% A comment
@RELATION 'odd things'
@attribute 'bread and cake' { t}
@Attribute total {low, 'very high'} % a remark
@attribute size NUMERIC
@attribute note string

@DATA
t,low,1.0,a
?, 'very high' ,?,"it's, 5%" % a remark
{0 t, 3 'b\\'c'}
{1 ?, 2 2.5},{1}
"""


def test_arff_with_dense_and_sparse_rows(read):
    assert list(read(ARFF, "data")) == [
        ("bread and cake", "note=a", "size=1", "total=low"),
        ("note=it's, 5%", "total=very high"),
        ("bread and cake", "note=b'c", "size=0", "total=low"),
        ("size=2.5",),
    ]
    flags = "@attribute a {0,1}\n@attribute b numeric\n@data\n{0 1}\n{1 3}\n{}"
    assert list(read(flags, "a.arff", layout="onehot")) == [("a",), ("b",), ()]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("t,low,1", "3 values for 4"),
        ("t,lo,1,a", "not a declared value"),
        ("t,low,big,a", "not a number"),
        ("t,low,1,'a", "never closed"),
        ("{4 a}", "indices from 0 to 3"),
        ("t,low,1,a,{2}", "weight"),
    ],
)
def test_bad_arff_rows(read, row, message):
    with pytest.raises(bk.InputError, match=message) as caught:
        read(ARFF + row, "a.arff")
    assert "ine 13" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        *((as_csv(rows), options) for rows, options, _ in SAMPLES.values()),
        (as_csv(BASKETS), {"layout": "baskets"}),
        (as_csv(LINES), {"basket": 0, "item": 2, "quantity": 1}),
        (ARFF, {"format": "arff"}),
        ("1 2\n3\n", {"format": "fimi"}),
        ('{"a": [1], "b": 2}\n{"a": ["x"]}', {"item": "a"}),
    ],
    ids=lambda _: "",
)
def test_damaged_files_give_baskets_or_a_clear_error(text, options):
    random, n_read = Random(0), 0
    pieces = [
        b"",
        b"\n",
        b"\r",
        b"\xff",
        b"1e999",
        b"9" * 30,
        *(bytes([byte]) for byte in b"\0,;\"'{}[]%?- 0a\\"),
    ]
    for _ in range(int(os.environ.get("BASKETRY_DAMAGED_FILES", 100))):
        data = bytearray(text.encode())
        for _ in range(random.randint(1, 4)):
            at = random.randint(0, len(data))
            data[at : at + random.choice([0, 0, 1, 5, 999])] = random.choice(pieces)
        try:
            with warnings.catch_warnings(action="ignore", category=bk.InputWarning):
                t = bk.read(io.BytesIO(data), **options)
        except bk.InputError:
            continue
        assert set().union(*t) == set(t.items)
        n_read += 1
    assert n_read
