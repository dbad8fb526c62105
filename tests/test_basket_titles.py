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
        ["Sales report"],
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
        ("Corner shop\nNorth branch\nMay\n", "Lines 1 to 3 ", "header=False"),
        ("Corner shop\n\nNorth branch\n", "Line 3 ", "header=1"),
    ],
)
def test_a_title_that_could_be_a_basket_is_named_with_a_fix_that_works(title, place, as_data, options):
    with pytest.raises(bk.InputError, match=f"^{place}.*{as_data} if they start") as caught:
        read(title + BASKETS, **options)
    assert read(title + BASKETS, **options | caught.value.options) == CLEAN


def test_a_title_above_a_numbered_header():
    assert read("Corner shop\nItem 1,Item 2,Item 3,Item 4\n" + BASKETS, layout="baskets") == CLEAN


def test_items_worded_like_titles_are_not_dropped():
    with pytest.raises(bk.InputError, match="Line 1 "):
        read("annual report\n" + BASKETS + "tea,lab report\n")


@pytest.mark.parametrize("n_rows", [3, 4])
def test_the_keys_of_a_few_baskets_are_not_mined(n_rows):
    text = "".join(f"T{n},{line}\n" for n, line in enumerate(BASKETS.split()[:n_rows]))
    with pytest.raises(bk.InputError, match="number the baskets") as caught:
        read(text)
    assert read(text, **caught.value.options) == CLEAN[:n_rows]


def test_the_keys_of_two_baskets_are_not_mined():
    with pytest.raises(bk.InputError, match="number the baskets"):
        read("1,tea,jam\n2,jam,pie,tea\n")
