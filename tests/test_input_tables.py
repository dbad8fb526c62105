import io
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk

SPEEDS = [180, 200, 40, 60, 120, 160, 50, 240, 140, 220]
JOBS = {"tool": ["hss", "carbide"] * 5, "speed": SPEEDS, "feed": [0.1, 2.0] * 4 + [None, 0.1]}


def table(data, **options):
    return bk.Transactions(data, layout="table", **options)


def decoded(catalogue, data):
    offsets, codes = catalogue.encode(data)
    return [sorted(catalogue.labels[code] for code in codes[start:end]) for start, end in pairwise(offsets)]


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_few_numbers_stay_and_a_missing_cell_gives_no_item(frame):
    t = table(frame(JOBS))
    assert list(t)[1] == ("feed=2", "speed=200", "tool=carbide")
    assert list(t)[8] == ("speed=140", "tool=hss")
    assert t.bins == {}


@pytest.mark.parametrize(
    ("spec", "counts"),
    [
        (("width", 2), {"speed=[40, 140)": 4, "speed=[140, 240]": 6}),
        (2, {"speed=[40, 150)": 5, "speed=[150, 240]": 5}),
        ([0, 60, 60, np.inf], {"speed=[0, 60)": 2, "speed=[60, inf]": 8}),
        (1, {"speed=[40, 240]": 10}),
    ],
)
def test_bins_by_width_frequency_or_edges(spec, counts):
    assert table(JOBS, columns="speed", bins={"Speed": spec}).item_counts() == counts


@given(
    st.lists(st.integers(-300, 300), min_size=1, max_size=60),
    st.integers(1, 6),
    st.sampled_from([1, 0.1, 1e9]),
)
def test_equal_frequency_edges_are_quantiles_and_labels_are_true(integers, count, scale):
    numbers = [number * scale for number in integers]
    t = table({"x": numbers}, bins={"x": count})
    for edge in t.bins["x"]:
        assert np.isclose(np.quantile(numbers, np.linspace(0, 1, count + 1)), edge, atol=1e-9 * scale).any()
    for number, (label,) in zip(numbers, t, strict=True):
        low, high = map(float, label[3:-1].split(", "))
        assert low <= number < high or (number == high and label.endswith("]"))
    assert list(table({"x": numbers}, bins=t.bins)) == list(t)


def test_the_default_bins_start_past_ten_values():
    assert table({"x": range(10)}).bins == {}
    assert table({"x": range(13)}).bins == {"x": [0, 4, 8, 12]}
    assert table({"x": range(13)}, bins=2).bins == {"x": [0, 6, 12]}
    assert len(table({"x": range(13)}, bins={"x": None}).items) == 13
    assert table({"x": [0] * 100 + [*range(12)]}).bins == {"x": [0, 11]}


def test_labels_are_short_and_exact():
    columns = {"f": np.array([0.1], np.float32), "id": [2**62 + 1], "ok": [True], "code": ["7.0"]}
    assert table(columns).items == ("code=7.0", "f=0.1", f"id={2**62 + 1}", "ok=True")
    assert table({"x": [0.1, 0.3, 0.7]}, bins={"x": ("width", 3)}).bins == {"x": [0.1, 0.3, 0.5, 0.7]}


@pytest.mark.parametrize(
    "bins", [0, "3", {"speed": [5]}, {"speed": [9, 1]}, {"speed": 2.5}, {"tool": 2}, {"x": 2}]
)
def test_bad_bins(bins):
    with pytest.raises(bk.InputError, match=r"bins|should hold numbers|no column"):
        table(JOBS, bins=bins)


def test_new_rows_encode_as_the_mined_ones_did():
    t = table(JOBS, bins={"speed": ("width", 2)})
    expected = [sorted(basket) for basket in t]
    text = io.StringIO(pd.DataFrame(JOBS).to_csv(sep=";", decimal=",", index=False))
    for data in (JOBS, pd.DataFrame(JOBS), pd.DataFrame(JOBS).to_dict("records"), list(t), iter(t), t, text):
        assert decoded(t.catalogue, data) == expected
    assert decoded(t.catalogue, {"Feed": "2.0", "tool": "laser", "other": 1}) == [["feed=2"]]


def test_a_new_value_outside_the_edges_gives_no_item_but_is_given():
    catalogue = table(JOBS, bins={"speed": 2}).catalogue
    with pytest.warns(bk.InputWarning, match="from 40 to 240, such as 241"):
        offsets, _, is_given = catalogue.encode_rows([{"speed": 241}, {"tool": "hss"}])
    assert offsets.tolist() == [0, 0, 1]
    assert list(catalogue.column_codes) == ["tool", "speed", "feed"]
    assert is_given.tolist() == [[False, True, False], [True, False, False]]


def test_transactions_with_other_bins_are_refused():
    with pytest.raises(bk.InputError, match="other edges"):
        table(JOBS, bins={"speed": 2}).catalogue.encode(table(JOBS, bins={"speed": 3}))


def test_a_column_name_stands_for_its_items():
    catalogue = table(JOBS).catalogue
    chosen = [catalogue.labels[code] for code in catalogue.side_codes(["TOOL", "feed=2"])]
    assert chosen == ["tool=carbide", "tool=hss", "feed=2"]
    with pytest.raises(bk.InputError, match="Did you mean 'speed'"):
        catalogue.side_codes("sped")


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1,5", "1.200", "NA"], ["1.5", "1200"]),
        (["1.5", "1,200", "n/a"], ["1.5", "1200"]),
        (["1 200,50", "(3)", "−4"], ["-3", "-4", "1200.5"]),
        (["$5.00", "5", "1e3"], ["1000", "5"]),
        (["007", "7"], ["007", "7"]),
        (["1.0", "high"], ["1.0", "high"]),
    ],
)
def test_numbers_as_people_write_them(cells, labels):
    t = bk.read(
        io.StringIO("\n".join(["x;y", *(f"{cell};a" for cell in cells)])), layout="table", columns="x"
    )
    assert list(t.items) == [f"x={label}" for label in labels]


def test_an_ambiguous_number_needs_its_decimal_mark():
    text = "x;y\n1.250;a\n300;b\n"
    with pytest.raises(bk.InputError, match=r"'1.250' in column 'x', line 2 .* decimal="):
        bk.read(io.StringIO(text), layout="table")
    assert "x=1250" in bk.read(io.StringIO(text), layout="table", decimal=",").items


def test_a_stray_word_does_not_turn_numbers_into_labels():
    text = "\n".join(["x,y", *(f"{x},a" for x in range(20)), "#DIV/0!,a"])
    with pytest.raises(bk.InputError, match=r"line 22 .* '#DIV/0!'") as caught:
        bk.read(io.StringIO(text), layout="table")
    assert len(bk.read(io.StringIO(text), **caught.value.options).items) == 22
