import pytest

from basketry.cli import values
from basketry.cli.messages import with_dashes

OPTIONS = ["min_support", "min_count", "basket", "item", "kind", "header", "fold_case", "excluding"]


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ('Pass basket="Order no", item="Item".', "Pass --basket 'Order no' --item Item."),
        ('Pass basket=["a", "b"].', "Pass --basket a --basket b."),
        ("Give min_support or min_count.", "Give --min-support or --min-count."),
        ("Pass min_count=5. Or min_support=0.05.", "Pass --min-count 5. Or --min-support 0.05."),
        ("Use fold_case=True, header=False or excluding=.", "Use --fold-case --no-header or --excluding."),
        ("Ask for kind='closed'", "Ask for --kind closed"),
        ("Use count_itemsets.", "Use `basketry itemsets --count`."),
    ],
)
def test_python_options_are_respelt(python, shell):
    assert with_dashes(python, OPTIONS) == shell


@pytest.mark.parametrize(
    "message",
    [
        "No item 'kind=fruit' in a basket",
        'No column "min_count"',
        "data/min_count.csv",
        "min_count.csv is empty",
    ],
)
def test_users_text_and_plain_words_are_not_respelt(message):
    assert with_dashes(message, OPTIONS) == message


@pytest.mark.parametrize(
    ("text", "size"), [("123", 123), ("500MB", 5 * 10**8), ("1.5 GiB", 3 * 2**29), ("2k", 2000)]
)
def test_sizes(text, size):
    assert values.byte_size(text) == size


def test_bins():
    assert values.bins(["4"]) == 4
    typed = ["a=4", "b=Width:5", "c=0, 1.5,9", "x=y=none"]
    assert values.bins(typed) == {"a": 4, "b": ("width", 5), "c": [0, 1.5, 9], "x=y": None}
    for wrong in (["many"], ["4", "a=3"], ["a=1,b"]):
        with pytest.raises(ValueError, match="COLUMN=width:4"):
            values.bins(wrong)


def test_names_split_at_unquoted_commas():
    assert values.names(["a, b", '"c, d",e']) == ["a", "b", "c, d", "e"]


def test_labels():
    assert values.labels(["39", "4,5", "6"], [4, 5, 39]) == [39, 4, 5, "6"]
    assert values.labels(["salt, coarse", "007,tea"], ["salt, coarse", "007", "tea"]) == [
        "salt, coarse",
        "007",
        "tea",
    ]
