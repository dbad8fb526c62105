"""The native steps that cut text into cells and number labels, against the standard library."""

import csv
import io
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry._native.core import Context
from basketry._native.delimited import split_cells

PIECES = ["a", "b", "é", "0123456789", " ", ",", ",", '"', '""', "\n", "\r", "\r\n"]


def split(data, sep, threads, columns=None):
    with pytest.MonkeyPatch.context() as patch:
        if threads:
            patch.setenv("BASKETRY_ALWAYS_SPLIT", "1")
        context = Context(threads)
    widths, codes, breaks, texts, stray_row = split_cells(
        context, data, 0, len(data), ord(sep), columns, padding=not columns
    )
    cells = np.array([*texts.decode().split("\0")[:-1], ""], object)[codes]
    ends = np.cumsum(np.full(len(widths), len(columns)) if columns else widths, dtype=int)
    rows = [row.tolist() for row in np.split(cells, ends)[:-1]]
    return rows, widths.tolist(), breaks.tolist(), texts, stray_row


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.sampled_from(", "), st.integers(1, 5))
def test_cells_are_those_of_the_csv_module_on_any_number_of_threads(text, sep, threads):
    lines = io.StringIO(text, newline=None)
    expected = [row or [""] for row in csv.reader(lines, delimiter=sep, skipinitialspace=True)]
    rows, _, breaks, *_ = whole = split(text.encode(), sep, None)
    assert rows == expected
    assert breaks == [at for at, row in enumerate(rows) for _ in range("".join(row).count("\n"))]
    assert split(text.encode(), sep, threads) == whole

    chosen, widths, *_ = split(text.encode(), sep, threads, [2, 0])
    assert chosen == [[[*row, "", ""][2], row[0]] for row in rows]
    assert widths == [max((at + 1 for at, cell in enumerate(row) if cell), default=0) for row in rows]


@pytest.mark.parametrize(
    ("text", "stray_row"),
    [('a\n"b', 1), ('a\n"b\nc\n"d"\n', 1), ('"12" pie\n"b\nc" ,d\n', -1), ('a\n12" pie\n', -1)],
)
def test_a_stray_quote_is_one_that_swallows_lines(text, stray_row):
    assert split(text.encode(), ",", 2)[-1] == stray_row


def test_a_file_of_many_windows_with_line_breaks_in_cells(tmp_path):
    random = Random(0)
    lines = [(n // 3, f"item {random.randrange(9000)}", 'a "note"\n1,x' * (n % 4)) for n in range(30_000)]
    lines[20_000] = (*lines[20_000][:2], "long\n" * 60_000)
    with open(path := tmp_path / "orders.csv", "w", newline="") as stream:
        csv.writer(stream).writerows([("order", "item", "note"), *lines])
    found = bk.mine_itemsets(bk.read(path, basket="order", item="item"), min_count=2)
    expected = bk.mine_itemsets(bk.Transactions(lines, basket=0, item=1), min_count=2)
    assert sorted(found) == sorted(expected)


def test_many_labels_are_numbered_as_a_few_are():
    random = Random(0)
    # The first two have the same bytes in memory.
    odd = ["\x01\x01", "\u0101", "😀", "", None, float("nan"), 7, 7.0, (1, "a"), np.str_("x" * 3)]
    texts = [f"{'x' * (n % 20)}{n // 20 or ''}{'x' * (n % 11)}" for n in range(3000)]
    baskets = [
        [random.choice(odd) if random.random() < 0.1 else "".join(random.choice(texts)) for _ in range(n % 9)]
        for n in range(20_000)
    ]
    at_once, one_by_one = bk.Transactions(baskets), bk.Transactions(iter(baskets))
    assert at_once.items == one_by_one.items
    assert list(at_once) == list(one_by_one)


def test_more_labels_than_one_slab_holds():
    baskets = [["tea", "jam"]] * 600_000 + [["pie", None, "tea"]]
    counts = {"tea": 600_001, "jam": 600_000, "pie": 1}
    assert bk.Transactions(baskets).item_counts() == counts
    lines = {"order": np.arange(1_200_001), "item": [*(["tea", "jam"] * 600_000), "pie"]}
    assert bk.Transactions(lines, basket="order", item="item").item_counts() == counts | {"tea": 600_000}


def test_an_unhashable_item_among_many_labels_is_placed():
    with pytest.raises(bk.InputError, match="Basket 9000 holds"):
        bk.Transactions([["tea", "jam"]] * 9000 + [["tea", ["jam"]]])
