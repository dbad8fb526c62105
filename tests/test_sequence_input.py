import csv
import gzip
import io
import pickle
import random
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.cli import main

COLUMNS = {"sequence": "who", "time": "when", "item": "what"}
VISITS = [(("tea",), ("bread", "jam")), (("jam",),)]
EVENTS = {
    "who": ["a", "b", "a", "a", "a"],
    "when": [10, 3, 9, 10, 10],
    "what": ["jam", "jam", "tea", "bread", "jam"],
}
DATE_PARTS = [*"01-/.:, +TZ½²", "2024", "0000", "12", "31", "99", "may", "pm", "Q1", "W01", "nan"]


def ranked(times, **options):
    """The positions in `times` of each basket's rows, read from a CSV file."""
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS.values(), *(("a", time, f"i{at}") for at, time in enumerate(times))])
    (sequence,) = bk.read_sequences(io.BytesIO(text.getvalue().encode()), **COLUMNS, **options)
    return [[int(item[1:]) for item in basket] for basket in sequence]


def test_nested_lists_keep_labels_and_empty_sequences():
    sequences = bk.Sequences([[["jam", "bread", "jam"], ("tea", None)], [], [{"tea"}]])
    assert list(sequences) == [(("bread", "jam"), ("tea",)), (), (("tea",),)]
    assert sequences.items == ("bread", "jam", "tea")
    assert list(pickle.loads(pickle.dumps(sequences))) == list(sequences)
    assert "3 sequences, 3 baskets, 3 items" in repr(sequences)


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        lambda data: (iter(sequence) for sequence in data),
        lambda data: [[np.array(basket) for basket in sequence] for sequence in data],
        pd.Series,
        pl.Series,
        pa.array,
        lambda data: pa.table({"visits": data}),
    ],
)
def test_other_collections_of_sequences(convert):
    assert list(bk.Sequences(convert([[list(basket) for basket in visits] for visits in VISITS]))) == VISITS


def test_missing_baskets_and_sequences_are_counted():
    sequences = bk.Sequences([[["tea"], None, ["jam", "bread"]], None, [["jam"], float("nan")]])
    assert list(sequences) == VISITS
    assert sequences.dropped == {"missing sequences": 1, "missing baskets": 2}
    assert list(bk.Sequences([[None, ["tea"], ["jam", "bread"]], [["jam"]]])) == VISITS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[[1]], [1, 2]], "Sequence 1 holds the int 1"),
        ([["tea", "jam"]], "Sequence 0 holds the str 'tea'"),
        (["tea"], "Sequence 0 is the str"),
        ([{(1,), (2,)}], "Sequence 0 is the set"),
        ([[[[1]]]], "cannot be an item"),
        ("orders.csv", "read_sequences"),
        (
            pd.DataFrame({"Member": [1], "Date": [2], "Item": [3]}),
            'sequence="Member", time="Date", item="Item"',
        ),
    ],
)
def test_other_shapes_get_a_remedy(data, message):
    with pytest.raises(bk.InputError, match=message):
        bk.Sequences(data)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "as_time",
    [
        int,
        str,
        lambda day: day / 2,
        lambda day: date(2024, 1, day),
        lambda day: datetime(2024, 1, day, 12),
        lambda day: datetime(2024, 1, 1, day, tzinfo=UTC),
        lambda day: timedelta(days=day),
        lambda day: f"{day} March 2024",
    ],
)
def test_long_tables_need_no_sorting(frame, as_time):
    events = EVENTS | {"when": [as_time(day) for day in EVENTS["when"]]}
    assert list(bk.Sequences(frame(events), **COLUMNS)) == VISITS


def test_mixed_kinds_of_date_compare():
    east = timezone(timedelta(hours=5))
    for times in (
        [date(2024, 1, 2), datetime(2024, 1, 1, 9), datetime(2024, 1, 2)],
        [date(2024, 1, 2), "1 Jan 2024", pd.Timestamp("2024-01-02")],
        [
            datetime(2024, 1, 1, 9, tzinfo=UTC),
            datetime(2024, 1, 1, 10, tzinfo=east),
            "2024-01-01T14:00+05:00",
        ],
    ):
        assert list(bk.Sequences({"who": [1] * 3, "when": times, "what": [0, 1, 2]}, **COLUMNS)) == [
            ((1,), (0, 2))
        ]


def test_lines_left_out_are_counted():
    events = {
        "who": ["a", "a", None, "b", "c", "a"],
        "when": [1, None, 1, 1, 1, 2],
        "what": ["tea", "jam", "jam", None, "tea", "jam"],
        "n": [1, 1, 1, 1, -1, 2],
    }
    sequences = bk.Sequences(events, **COLUMNS, quantity="n")
    assert list(sequences) == [(("tea",), ("jam",))]
    assert sequences.dropped == {
        "lines without an item": 1,
        "lines with a quantity of zero or less": 1,
        "lines without a sequence key": 1,
        "lines without a time": 1,
        "sequences with no line left": 2,
    }


def test_several_columns_of_time():
    events = {
        "who": [1] * 4,
        "day": [2, 1, 1, 1],
        "clock": ["8:00", "10:00", "9:00", "09:00"],
        "what": [0, 1, 2, 3],
    }
    assert list(bk.Sequences(events, sequence="who", time=["day", "clock"], item="what")) == [
        ((2, 3), (1,), (0,))
    ]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d-%m-%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%Y", "%m/%d/%y"),
        *("%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%A, %d %B %Y", "%Y年%m月%d日", "%Y-%m-%dT%H:%M:%SZ"),
        *("%Y-%m-%d %H:%M:%S.%f", "%m/%d/%Y %I:%M %p", "%d/%m/%Y, %H:%M", "%a %b %d %H:%M:%S %Y"),
        *(
            "%a, %d %b %Y %H:%M:%S +0100",
            "%H:%M %d/%m/%Y",
            "%H:%M %b %d %Y",
            "%Y%m%dT%H%M%S",
            "%d/%b/%Y:%H:%M:%S +0000",
        ),
    ],
)
def test_date_spellings_are_ordered_as_dates(spelling):
    moments = [datetime(1998, 11, 5, 9) + timedelta(days=37 * step, hours=step) for step in range(24)]
    random.Random(1).shuffle(moments)
    expected = [[moments.index(moment)] for moment in sorted(moments)]
    assert ranked([moment.strftime(spelling) for moment in moments]) == expected


@pytest.mark.parametrize(
    "times",
    [
        ["10", "9", "9.0"],
        ["10,5", "9,5", "9,50"],
        ["1700000000000000002", "1700000000000000001", "1700000000000000001"],
        ["1:00 PM", "12:30 am", "0:30"],
        ["2/1/2024", "31/12/2023", "2023-12-31 00:00"],
        ["2024-01-01T08:00-03:00", "2024-01-01T10:00Z", "2024-01-01 12:00 +0200"],
        ["Feb 2024", "12/2023", "2023-12"],
        ["Q1 2024", "2023-Q4", "2023Q4"],
        ["2024-W02", "2024-W01", "January 1st, 2024"],
        ["3. März 2024", "1 février 2024", "1 de febrero de 2024"],
    ],
)
def test_equal_times_form_one_basket_however_spelt(times):
    assert ranked(times) == [[1, 2], [0]]


@pytest.mark.parametrize(
    ("times", "time_format", "expected"),
    [
        (["01/02/2024", "02/01/2024"], "day-first", [[1], [0]]),
        (["01/02/2024", "02/01/2024"], "month-first", [[0], [1]]),
        (["01/02/2024", "02/01/2024"], "%d/%m/%Y", [[1], [0]]),
        (["24/01/15", "23/01/16"], "year-first", [[1], [0]]),
        (["1062014", "05062014", "24052014"], "%d%m%Y", [[2], [0], [1]]),
        (["1062014", "05062014", "24052014"], "number", [[0], [1], [2]]),
        (["01.2024", "12.2023"], "%m.%Y", [[1], [0]]),
        (["2024.10", "2024.9", "2024.1"], "%Y.%m", [[2], [1], [0]]),
        (["010224", "020124", "311223"], "%d%m%y", [[2], [1], [0]]),
    ],
)
def test_ambiguous_dates_need_a_time_format(times, time_format, expected):
    with pytest.raises(bk.InputError, match=r"line 2 .*time_format="):
        ranked(times)
    assert ranked(times, time_format=time_format) == expected


@pytest.mark.parametrize(
    "times", [["100199", "100170"], ["201101", "201012"], ["2024.4", "2023.4"], ["02062014", "01062014"]]
)
def test_numbers_that_sort_as_their_dates_would_need_no_time_format(times):
    assert ranked(times) == [[1], [0]]


def test_a_year_of_two_digits_may_come_before_the_name_of_a_month():
    times = ["24-Mar-02", "23-Apr-11", "5 Jan 2024"]
    assert ranked(times) == [[0], [1], [2]]
    assert ranked(times, time_format="year-first") == [[1], [2], [0]]


@pytest.mark.parametrize(
    ("times", "time_format", "message"),
    [
        (["13/01/2024", "01/13/2024"], None, "mixed.*line 3.*line 2"),
        (["2024-01-01", "soon"], None, r"'soon' \(line 3"),
        (["1", "2", "three"], None, r"'three' \(line 4"),
        (["2024-02-30"], None, "2024-02-30"),
        (["morning", "evening"], None, "time_format="),
        (["2024-01-01 10:00", "2024-01-01 10:00Z"], None, "cannot be compared"),
        (["2024-01-01", "10:00"], None, "cannot be compared"),
        (["01/13/2024"], "day-first", "line 2.*is not a date"),
        (["2024-01-01"], "%d/%m/%Y", "line 2.*does not fit"),
        (["2024-01-01"], "dd/mm/yyyy", "is unknown"),
    ],
)
def test_bad_times_name_the_cell(times, time_format, message):
    with pytest.raises(bk.InputError, match=message):
        ranked(times, time_format=time_format)


@given(st.lists(st.lists(st.sampled_from(DATE_PARTS), max_size=7).map("".join), min_size=1, max_size=3))
def test_any_text_is_ordered_or_refused(times):
    with suppress(bk.InputError):
        sequences = bk.Sequences(
            {"who": [1] * len(times), "when": times, "what": range(len(times))}, **COLUMNS
        )
        n_kept = sum(len(basket) for sequence in sequences for basket in sequence)
        assert n_kept + sequences.dropped.get("lines without a time", 0) == len(times)


def test_groceries_by_member(data_file):
    path = data_file("retail/Groceries_dataset.csv")
    visits = defaultdict(lambda: defaultdict(set))
    for member, day, item in list(csv.reader(path.read_text().splitlines()))[1:]:
        visits[member][datetime.strptime(day, "%d-%m-%Y")].add(item.strip())
    expected = [tuple(tuple(sorted(days[day])) for day in sorted(days)) for days in visits.values()]
    assert (
        list(bk.read_sequences(path, sequence="Member_number", time="Date", item="itemDescription"))
        == expected
    )


@pytest.mark.parametrize(
    "content",
    [
        b"1 -1 3 2 -1 -2\n4 -1 -2\n",
        b"@CONVERTED_FROM_TEXT\r\n@ITEM=1=tea\r\n# note\r\n1 -1 2 3 -1 -2 \r\n\r\n4\t-1\t-2",
        b"1 -1 2 3 -2 4 -2",
        b"1 -1 2 3\n4 -1\n",
        b"<0> 1 -1 <5> 2 3 -1 -2\n<0> 4 -1 -2\n",
        "1 -1 2 3 -1 -2\n4 -1 -2\n".encode("utf-16"),
        gzip.compress(b"1 -1 2 3 -1 -2\n4 -1 -2\n", mtime=0),
    ],
)
def test_spmf_files(tmp_path, content):
    (tmp_path / "data.txt").write_bytes(content)
    assert list(bk.read_sequences(tmp_path / "data.txt")) == [((1,), (2, 3)), ((4,),)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1 -1 -2\n1 x -1 -2\n", "Line 2 .* only integers"),
        (b"1 -1 -2\n\n1 -3 -2\n", "Line 3 .* negative"),
        (b"1 -1 -2\n1 -1 2", "Line 2 .* ends in -2"),
        (b"# nothing\n", "is empty"),
        (b"1 2 3\n4 5\n", "no order in time"),
        (b"customer,date,product\n1,2,tea\n", 'sequence="customer", time="date", item="product"'),
    ],
)
def test_other_files_get_a_remedy(content, message):
    with pytest.raises(bk.InputError, match=message):
        bk.read_sequences(io.BytesIO(content))


def test_mistakes_in_reading_are_named():
    with pytest.raises(bk.InputError, match="Did you mean 'item'"):
        bk.read_sequences("visits.csv", items="what")
    with pytest.raises(bk.InputError, match="call Sequences"):
        bk.read_sequences(VISITS)


def test_labels_from_a_file_are_tidied():
    text = "who,when,what\n1,1, caf\xe9\n1 ,2,cafe\u0301 \n"
    assert list(bk.read_sequences(io.StringIO(text), **COLUMNS)) == [(("café",), ("café",))]


def test_the_command_line(tmp_path):
    path = tmp_path / "visits.csv"
    path.write_text(
        "Who;When;What\na;02/01/2024;tea\na;01/02/2024;jam\nb;03/01/2024;tea\nb;02/02/2024;jam\nb;;tea\n"
    )
    command = [
        "sequences",
        str(path),
        "--sequence",
        "who",
        "--time",
        "when",
        "--item",
        "what",
        "--min-support",
        "100%",
    ]
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 2
    assert "--time-format day-first" in refused.stderr

    target = tmp_path / "patterns.parquet"
    done = CliRunner().invoke(
        main, [*command, "--time-format", "day-first", "--kind", "maximal", "-o", str(target)]
    )
    assert "1 lines without a time" in done.stderr
    assert list(bk.load(target)) == [((("tea",), ("jam",)), 2, 1.0)]
