import io

import pytest

import basketry as bk

BASKETS = "tea,jam,pie,egg\njam,tea\npie\negg,tea\ntea,pie\njam,egg\ncaviar\n"
CLEAN = [tuple(sorted(line.split(","))) for line in BASKETS.split()]


def read(text, **options):
    return list(bk.read(io.StringIO(text), **options))


@pytest.mark.parametrize("options", [{}, {"layout": "baskets"}])
@pytest.mark.parametrize("padding", ["", ",,,"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Corner shop", ""],
        ["Corner shop", "North branch", ""],
        ["Corner shop", "", "North branch", "", ""],
        ["Corner shop, Leeds, May", ""],
        [",,Corner shop", ""],
        ["Transactions"],
        ["Sales report", "Exported 2024-05-01"],
        ["Corner shop", "", "Sold in May:"],
    ],
)
def test_titles_are_left_out(lines, padding, options):
    assert read("".join(f"{line}{padding}\n" for line in lines) + BASKETS, **options) == CLEAN


@pytest.mark.parametrize("options", [{}, {"layout": "baskets"}])
@pytest.mark.parametrize(
    ("title", "place", "as_data"),
    [
        ("Corner shop\n", "Line 1 ", "header=False"),
        ("Sales report\n", "Line 1 ", "header=False"),
        ("Corner shop\nNorth branch\nMay\n", "Lines 1 to 3 ", "header=False"),
        ("Corner shop\n\nNorth branch\n", "Line 3 ", "header=1"),
    ],
)
def test_a_title_that_could_be_a_basket_is_named_with_a_fix_that_works(title, place, as_data, options):
    with pytest.raises(bk.InputError, match=f"^{place}.*{as_data} if they start") as caught:
        read(title + BASKETS, **options)
    assert read(title + BASKETS, **options | caught.value.options) == CLEAN


@pytest.mark.parametrize("header", ["Items\n", "Goods\n\n", "Corner shop\n\nGoods\n"])
def test_a_header_that_looks_like_a_title_costs_no_basket(header):
    assert read(header + BASKETS, layout="baskets", header=True) == CLEAN


def test_a_title_above_a_numbered_header():
    assert read("Corner shop\nItem 1,Item 2,Item 3,Item 4\n" + BASKETS, layout="baskets") == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "annual report\n" + BASKETS,
        "printed mug,report card\n" + BASKETS,
        "# 10 envelope\n" + BASKETS,
        "truffle\n\n" + BASKETS + "\ntea\n",
    ],
)
def test_a_rare_first_basket_is_never_taken_for_a_title(text):
    with pytest.raises(bk.InputError, match="Line 1 "):
        read(text)
    assert len(read(text, layout="baskets", header=False)) == len([*filter(None, text.splitlines())])


@pytest.mark.parametrize("n_rows", [3, 4])
def test_the_keys_of_a_few_baskets_are_not_mined(n_rows):
    text = "".join(f"T{n},{line}\n" for n, line in enumerate(BASKETS.split()[:n_rows]))
    with pytest.raises(bk.InputError, match="number the baskets") as caught:
        read(text)
    assert read(text, **caught.value.options) == CLEAN[:n_rows]


@pytest.mark.parametrize(
    "text",
    [
        "1,tea,jam\n2,jam,pie,tea\n",
        "1,2,5\n2,5,1,7\n",
        "".join(f"{name},{line}\n" for name, line in zip("abcde", BASKETS.split(), strict=False)),
    ],
)
def test_other_keys_are_not_mined(text):
    with pytest.raises(bk.InputError, match="number the baskets"):
        read(text)
