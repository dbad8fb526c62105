import csv
import datetime
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tables
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.atomic import atomic_write
from basketry.results import export, sheets

AWKWARD = ("=SUM(A1)", "nuts, salted", '12" pizza', "café 茶")
EXTENSIONS = ["csv", "tsv", "jsonl", "xlsx", "parquet"]
every_kind = pytest.mark.parametrize("make", tables.EVERY_KIND)


def as_json(table):
    return json.loads(json.dumps([row._asdict() for row in table]))


def written(table, format):
    file = io.BytesIO()
    table.write(file, format=format)
    return file.getvalue().decode()


def csv_rows(text, **options):
    return list(csv.reader(io.StringIO(text, newline=""), **options))


@every_kind
@pytest.mark.parametrize("labels", [AWKWARD, (7, -1, 2**40, 0), np.arange(4), (0.5, 1.5, 2.5, 3.5)], ids=str)
@pytest.mark.parametrize("rows", [slice(None), slice(1, 3), slice(0)], ids=str)
def test_other_libraries_read_the_same_rows(make, labels, rows):
    table = make(labels)[rows]
    expected, arrow, file = as_json(table), table.to_arrow(), io.BytesIO()
    arrow.validate(full=True)
    pq.write_table(arrow, file)
    assert arrow.to_pylist() == pa.table(table).to_pylist() == pq.read_table(file).to_pylist() == expected
    assert table.to_arrow(plain=True).to_pylist() == expected
    assert table.to_polars().to_dicts() == pl.DataFrame(table).to_dicts() == expected
    assert duckdb.from_arrow(table).fetchall() == [tuple(row.values()) for row in expected]
    assert list(table.to_pandas().itertuples(index=False)) == list(table)
    assert list(arrow.to_pandas().columns) == list(table.columns)
    assert [json.loads(line) for line in written(table, "jsonl").splitlines()] == expected


def test_arrow_shares_memory_and_outlives_the_result():
    table = tables.itemsets()
    arrow, address = table.to_arrow(), table.items.codes.ctypes.data
    del table
    assert arrow["items"].chunk(0).values.indices.buffers()[1].address == address
    assert arrow["items"][-1].as_py() == list(tables.GROCERIES)


@pytest.mark.parametrize("labels", [(1, "a", 2, 3), ((1, 2), (3,), (4,), (5,))])
def test_labels_without_a_common_type_need_str(labels, tmp_path):
    table = tables.itemsets(labels)
    assert table[0].items == labels[:1]
    writers = [lambda e=e, **options: table.write(tmp_path / f"out.{e}", **options) for e in EXTENSIONS]
    for call in (table.to_arrow, table.to_pandas, table.to_polars, *writers):
        with pytest.raises(bk.InputError, match='labels="str"'):
            call()
        call(labels="str")
    assert bk.load(tmp_path / "out.parquet")[0].items == (str(labels[0]),)


@pytest.mark.parametrize("labels", [(2**70, 1, 2, 3), (-1, 2**63, 1, 2)])
def test_integers_too_large_for_arrow_need_str(labels):
    with pytest.raises(bk.InputError, match='labels="str"'):
        tables.itemsets(labels).to_arrow()


@given(
    st.lists(st.text(st.sampled_from('a=,"{} \n\r\t;茶'), max_size=40), min_size=4, max_size=4, unique=True)
)
def test_any_label_can_be_read_back_from_csv(labels):
    table = tables.itemsets(labels)
    for format, separator in (("csv", ","), ("tsv", "\t")):
        header, *rows = csv_rows(written(table, format), delimiter=separator)
        assert header == ["items", "count", "support"]
        found = [(tuple(csv_rows(c[1:-1], skipinitialspace=True)[0]), int(n), float(s)) for c, n, s in rows]
        assert found == list(table)


@given(
    st.lists(st.floats(), min_size=4, max_size=4),
    st.lists(st.integers(-(2**63), 2**63 - 1), min_size=4, max_size=4),
)
def test_numbers_are_written_in_full(floats, integers):
    table = tables.sequences().with_columns(real=floats, whole=integers)
    assert [row[3:] for row in csv_rows(written(table, "csv"))[1:]] == [
        [repr(real), str(whole)] for real, whole in zip(floats, integers, strict=True)
    ]
    assert [json.loads(line)["real"] for line in written(table, "jsonl").splitlines()] == [
        real if np.isfinite(real) else None for real in floats
    ]


def test_csv_cells_are_never_formulas(tmp_path):
    table = tables.sequences(AWKWARD).with_columns(**{"=name": ["=1+1", "@x", None, "a,b"]})
    table.write(tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = csv_rows((tmp_path / "out.CSV").read_text("utf-8-sig"))
    assert rows[3][0] == '{"=SUM(A1)", "nuts, salted"} -> {café 茶}'
    assert [row[3] for row in rows] == ["'=name", "'=1+1", "'@x", "", "a,b"]


def test_text_beyond_ascii_in_any_row_of_an_added_column_is_marked_for_excel(tmp_path):
    tables.itemsets(memory_limit=1000).with_columns(note=["a"] * 14 + ["é"]).write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfitems,")


def test_a_workbook_holds_text_as_text(tmp_path):
    texts, day = ["=1+1", "{=A1}", "<r>&</r>", "https://example.org"], np.datetime64("2024-03-01", "ns")
    table = tables.sequences(AWKWARD).with_columns(note=texts, odds=[np.inf, np.nan, 1, 2], day=[day] * 4)
    table.write(tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert tuple(cell.value for cell in header) == table.columns
    assert [(row[3].value, row[3].data_type, row[3].hyperlink) for row in rows] == [
        (t, "s", None) for t in texts
    ]
    assert [row[4].value for row in rows] == ["inf", None, 1, 2]
    assert [cell.value for cell in rows[3][:3]] == [
        '{12" pizza} -> {"nuts, salted", café 茶} -> {12" pizza}',
        1,
        0.125,
    ]
    assert rows[0][5].value == str(datetime.datetime(2024, 3, 1))


def test_what_a_sheet_cannot_hold_is_an_error(tmp_path):
    ones = np.ones(sheets.MAX_ROWS + 1, np.int64)
    with pytest.raises(bk.InputError, match="1,048,575 rows"):
        tables.rules_with_counts(1, ones, ones, ones).write(tmp_path / "out.xlsx")
    with pytest.raises(bk.InputError, match="32,767 characters"):
        tables.itemsets(("x" * 40_000, "b", "c", "d")).write(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_batches_give_the_same_text_as_the_whole(format):
    both = np.arange(1, 70_001)
    rules, file = tables.rules_with_counts(10**6, both, both + 5, both * 2), io.BytesIO()
    assert export.write(iter([rules[:0], rules[:7], rules[7:]]), file, format) == len(rules)
    assert file.getvalue().decode() == written(rules, format)
    assert file.getvalue().count(b"\n") == len(rules) + (format == "csv")


def test_batches_must_match():
    with pytest.raises(ValueError, match="same columns and items"):
        export.write([tables.itemsets(), tables.itemsets(AWKWARD)], io.BytesIO())


@every_kind
@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("rows", [slice(1, None), slice(0)], ids=str)
def test_an_arrow_table_is_written_like_a_result(make, plain, rows):
    file = io.BytesIO()
    export.write_table(make(AWKWARD).to_arrow(plain=plain)[rows], file)
    assert file.getvalue().decode() == written(make(AWKWARD)[rows], "csv")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_failed_write_leaves_the_old_file(extension, tmp_path):
    def interrupted():
        yield tables.rules()
        raise KeyboardInterrupt

    path = tmp_path / f"out.{extension}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        export.write(interrupted(), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(path.name, "old")]


def test_replacing_a_file_keeps_its_link_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_bad_destinations_are_named(tmp_path):
    with pytest.raises(bk.InputError, match=r"'\.xls'\. Use \.csv"):
        tables.rules().write(tmp_path / "out.xls")
    with pytest.raises(FileNotFoundError, match=r"absent/out\.csv"):
        tables.rules().write(tmp_path / "absent" / "out.csv")


def test_the_memory_limit_covers_exports_but_not_writing(tmp_path):
    table = tables.itemsets(rows=[(0, 1, 2)] * 5000, memory_limit=30_000)
    for call in (table.to_arrow, table.to_pandas, table.to_polars, lambda: table["items"]):
        with pytest.raises(bk.ResultTooLarge, match="memory_limit"):
            call()
    table.write(tmp_path / "out.parquet")
    assert list(bk.load(tmp_path / "out.parquet")) == list(table)
    with pytest.raises(bk.ResultTooLarge):
        bk.load(tmp_path / "out.parquet", memory_limit=30_000)


def test_common_exports_avoid_slow_imports(tmp_path):
    script = (
        "import sys, tables; r = tables.rules(); repr(r); list(r); r.write('a.csv'); r.write('a.jsonl');"
        "assert not {'pyarrow', 'scipy', 'pandas'} & set(sys.modules);"
        "r.to_arrow(); r.write('a.parquet'); assert 'pandas' not in sys.modules"
    )
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True
    )
