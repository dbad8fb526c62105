import datetime
import json
import pickle
import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from itertools import repeat

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry._native import core
from basketry.catalogue import Catalogue
from basketry.extras import require

NAN = float("nan")
INTEGERS = st.integers(0, 9) | st.sampled_from(
    [255, 256, 65535, 65536, 2**30 - 1, 2**30, 2**63, 2**70, -1, -2]
)
LABELS = INTEGERS | st.sampled_from(["a", "b", "é", 2.5, (1, 2), b"x", True])


@given(
    st.lists(st.lists(INTEGERS | st.none(), max_size=6)),
    st.sampled_from([list, tuple, set, iter]),
    st.booleans(),
)
def test_integer_baskets_come_back_sorted_and_distinct(baskets, container, lazily):
    expected = [tuple(sorted(set(basket) - {None})) for basket in baskets]
    given_baskets = map(container, baskets)
    t = bk.Transactions(given_baskets if lazily else list(given_baskets))
    assert list(t) == expected
    assert t.items == tuple(sorted(set().union(*expected)))
    assert t.item_counts() == Counter(item for basket in expected for item in basket)
    assert t.size_counts() == Counter(map(len, expected))


@given(st.lists(st.lists(LABELS, max_size=6)))
def test_any_hashable_comes_back_as_it_went_in(baskets):
    t = bk.Transactions(baskets)
    labels = list(dict.fromkeys(item for basket in baskets for item in basket))
    with suppress(TypeError):
        labels = sorted(labels)
    assert [(type(item), item) for item in t.items] == [(type(item), item) for item in labels]
    assert list(t) == [tuple(item for item in labels if item in basket) for basket in baskets]


@pytest.mark.parametrize("tier", core.supported_tiers())
@pytest.mark.parametrize("most", [200, 60_000, 10**6, 10**12])
def test_many_baskets_with_ordered_and_disordered_stretches(monkeypatch, tier, most):
    monkeypatch.setenv("BASKETRY_SIMD", tier)
    random = np.random.default_rng(most)
    pool = random.integers(most, size=300)
    baskets = [random.choice(pool, size).tolist() for size in random.integers(12, size=4000)]
    expected = [tuple(sorted(set(basket))) for basket in baskets]
    t = bk.Transactions(expected[:1500] + baskets[1500:2000] + expected[2000:])
    assert list(t) == expected
    assert t.item_counts() == Counter(item for basket in expected for item in basket)


def test_many_labels_are_sorted():
    labels = [str(number) for number in np.random.default_rng(0).permutation(90_000).tolist()]
    assert bk.Transactions([labels]).items == tuple(sorted(labels))


def test_native_baskets_drop_unwanted_codes_and_refuse_unknown_ones():
    offsets, codes = np.array([1, 3, 3, 4]), np.array([9, 0, 1, 2], np.uint8)
    kept = core.Baskets(core.Context(), offsets, codes, 2, np.array([0, core.NO_ITEM, 1], np.uint32))
    assert [array.tolist() for array in kept.lists()] == [[0, 1, 1, 2], [0, 1]]
    with pytest.raises(bk.InputError, match="Code 2 is out of range"):
        core.Baskets(core.Context(), offsets, codes, 2)
    with pytest.raises(bk.InputError, match="Item 7 is out of range"):
        core.Baskets(core.Context(), offsets, codes, 2, np.array([0, 1, 7], np.uint32))


@pytest.mark.parametrize("nothing", [None, NAN, np.float32(NAN), "", pd.NA, pd.NaT, np.datetime64("NaT")])
def test_padding_is_no_item(nothing):
    found = bk.mine_itemsets([["a", "b"], ["a", nothing], ["b", nothing]], min_support=0.3)
    assert {row.items: row.count for row in found} == {("a",): 2, ("b",): 2, ("a", "b"): 1}
    assert list(bk.Transactions([[1, nothing], [nothing]])) == [(1,), ()]


def test_an_empty_basket_counts_and_a_missing_one_does_not():
    t = bk.Transactions([[], None, ["a"], NAN])
    assert (len(t), t.dropped) == (2, {"missing baskets": 2})


def test_numpy_scalars_become_python_values():
    t = bk.Transactions([np.array([3, 1]), [np.int8(3), np.uint64(2)], [np.False_]])
    assert [(type(item), item) for item in t.items] == [(bool, False), (int, 1), (int, 2), (int, 3)]


def test_lists_of_zeros_and_ones_are_still_baskets():
    assert list(bk.Transactions([[0, 1], [1, 1]])) == [(0, 1), (1,)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["tea", "jam"], "Basket 0 is the str 'tea'"),
        ([[1], 2], "Basket 1 is the int 2"),
        ([[1], [[2]]], r"Basket 1 holds \[2\]"),
        ([{"a": 1}], 'layout="table"'),
        (5, "cannot be read as baskets"),
        ("orders.csv", "basketry.read"),
        ({"t1": ["a"], "t2": ["a", "b"]}, r"list\(data.values\(\)\)"),
    ],
)
def test_what_is_not_baskets_is_named(data, message):
    with pytest.raises(bk.InputError, match=message):
        bk.Transactions(data)


def test_a_label_that_empties_its_basket_does_no_harm():
    class Saboteur:
        def __hash__(self):
            basket.clear()
            return 1

    basket = [Saboteur(), *map(str, range(100))]
    assert len(bk.Transactions([basket]).items) == 1


def test_a_signal_stops_the_conversion():
    def interrupt(*_):
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        with pytest.raises(KeyboardInterrupt):
            bk.Transactions(repeat([None] * 1000))
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_summary_and_pickling():
    t = pickle.loads(pickle.dumps(bk.Transactions([["tea", "jam"], ["tea"], None])))
    assert list(t) == [("jam", "tea"), ("tea",)]
    assert repr(t).splitlines() == [
        "Transactions: 2 baskets, 2 items",
        "  basket size: 1 to 2, mean 1.5",
        "  commonest: 'tea' (2), 'jam' (1)",
        "  left out: 1 missing baskets",
    ]
    with pytest.raises(AttributeError):
        t.items = ()


def test_lists_need_numpy_alone():
    heavy = "{'pyarrow', 'pandas', 'scipy', 'bs4'}"
    code = f"import sys, basketry; basketry.Transactions(iter([[1]])); assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_codes_take_one_label_or_many_and_suggest_near_ones():
    catalogue = Catalogue(["jam", "whole milk", ("a", "b")])
    assert catalogue.codes("jam") == [0]
    assert catalogue.codes(("a", "b")) == [2]
    assert catalogue.codes(("whole milk", "jam", "jam")) == [1, 0]
    for typed in ("Whole Milk", "whole mlik", "milk"):
        with pytest.raises(bk.InputError, match="Did you mean 'whole milk'"):
            catalogue.codes(typed)


def test_a_catalogue_survives_json():
    day = datetime.date(2024, 2, 1)
    labels = [
        1,
        "1",
        2.5,
        float("inf"),
        b"\xff",
        Decimal("1.10"),
        day,
        datetime.datetime(2024, 2, 1, 3),
        (1, day),
    ]
    catalogue = Catalogue(labels, ["x"] * 8 + [0], {"x": [-np.inf, 2]}, [0, "x"])
    restored = Catalogue.from_state(json.loads(json.dumps(catalogue.to_state(), allow_nan=False)))
    assert restored == catalogue
    assert list(restored.column_codes) == [0, "x"]


def test_advice_is_spelled_for_python_and_for_a_shell():
    options = {"basket": ["Member", "Order date"], "item": "Item", "header": False}
    error = pickle.loads(pickle.dumps(bk.InputError("Pass ", options)))
    assert str(error) == 'Pass basket=["Member", "Order date"], item="Item", header=False'
    assert error.for_command_line() == "Pass --basket Member --basket 'Order date' --item Item --no-header"
    assert error.options == options


def test_a_missing_extra_gives_the_install_command():
    with pytest.raises(ModuleNotFoundError, match=r'pip install "basketry\[excel\]"'):
        require("no_such_package.part", "excel")


def test_equal_text_is_one_item_whatever_its_type_or_length():
    class Text(str):
        pass

    words = [f"{number}{'-' * (number % 21)}{number % 3}" for number in range(3_000)] + ["café", "\0", "\0\0"]
    baskets = [[kind("".join(list(word))), ""] for kind in (Text, str, np.str_, str) for word in words[:-2]]
    baskets += [[word] for word in words[-2:]] * 4
    assert bk.Transactions(baskets).item_counts() == dict.fromkeys(words, 4)
