import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import basketry as bk
from basketry.arguments import parse_fraction

BASKETS = [["bread", "jam"], ["bread"], ["tea"], ["bread", "jam"]]
NAN = float("nan")

FOR_ALL = [
    ({"min_support": 5}, "pass min_count=5. For 5%, pass min_support=0.05."),
    ({"min_support": 500}, "pass min_count=500."),
    ({"min_support": 0}, "above 0"),
    ({"min_support": -0.1}, "above 0"),
    ({"min_support": NAN}, "min_support must be a finite number"),
    ({"min_support": 10**400}, "min_support must be a finite number"),
    ({"min_support": True}, "min_support must be a number, not True"),
    ({"min_support": np.True_}, "min_support must be a number"),
    ({"min_support": "0.9%"}, "Pass min_support=0.009."),
    ({"min_support": "low"}, "min_support must be a number, not 'low'."),
    ({"min_support": 0.5, "min_count": 2}, "not both"),
    ({"min_count": 0}, "min_count must be at least 1"),
    ({"min_count": 0.05}, "pass min_support=0.05"),
    ({"min_count": 2.5}, "min_count must be an integer"),
    ({"min_count": True}, "min_count must be an integer"),
    ({"min_count": "3"}, "min_count must be an integer"),
    ({"top_k": 0}, "top_k must be at least 1"),
    ({"top_k": 3, "kind": "maximal"}, "needs a threshold"),
    ({"top_k": 3, "kind": "generator"}, "Did you mean 'generators'?"),
    ({"top_k": 3, "kind": ["closed"]}, "kind must be one of"),
    ({"top_k": 3, "max_size": 0}, "max_size must be at least 1"),
    ({"top_k": 3, "containing": "bred"}, "'bread'"),
    ({"top_k": 3, "excluding": ["tea", "jamm"]}, "'jam'"),
    ({"top_k": 3, "containing": [["bread"]]}, "flat list"),
    ({"top_k": 3, "containing": "tea", "excluding": "tea"}, "both containing and excluding"),
    ({"top_k": 3, "algorithm": "fp-growht"}, "fpgrowth"),
    ({"top_k": 3, "threads": -1}, "threads must be at least 1"),
    ({"top_k": 3, "memory_limit": "1GB"}, "memory_limit (in bytes) must be an integer"),
    ({"top_k": 3, "memory_limit": NAN}, "memory_limit (in bytes) must be an integer"),
    ({"top_k": 3, "progress": "yes"}, "progress must be"),
    ({"min_suport": 0.5}, "no argument 'min_suport'. Did you mean 'min_support'?"),
]

FOR_SPLITTING = [
    ({"min_confidence": 80}, "For 80%, pass 0.8."),
    ({"min_confidence": -1}, "from 0 to 1"),
    ({"min_confidence": None}, "min_confidence must be a number"),
    ({"min_confidence": NAN}, "finite"),
    ({"min_lift": -1}, "min_lift must be at least 0"),
    ({"min_lift": float("inf")}, "finite"),
    ({"max_consequent": 0}, "max_consequent must be at least 1"),
    ({"consequent": "jem"}, "'jam'"),
]


@pytest.mark.parametrize(("options", "message"), FOR_ALL)
def test_a_bad_argument_is_named_at_the_call(options, message):
    for function in (bk.mine_itemsets, bk.count_itemsets, bk.iter_itemsets, bk.mine_rules):
        with pytest.raises(ValueError, match=re.escape(message)):
            function(BASKETS, **options)


@pytest.mark.parametrize(("options", "message"), FOR_SPLITTING)
def test_a_bad_condition_on_rules_is_named(options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        bk.mine_rules(BASKETS, min_count=1, **options)
    with pytest.raises(ValueError, match=re.escape(message)):
        bk.mine_itemsets(BASKETS, min_count=1).rules(**options)


def test_sizes_that_allow_nothing_are_errors():
    with pytest.raises(ValueError, match="max_size=2 is below min_size=3"):
        bk.mine_itemsets(BASKETS, min_size=3, max_size=2)
    with pytest.raises(ValueError, match="both sides"):
        bk.mine_rules(BASKETS, max_size=1)


@pytest.mark.parametrize("function", [bk.count_itemsets, bk.iter_itemsets])
def test_only_mining_explores(function):
    with pytest.raises(ValueError, match="Give a threshold"):
        function(BASKETS)


def test_arguments_are_checked_before_the_data_is_read():
    with pytest.raises(TypeError, match="min_count"):
        bk.mine_itemsets("no such file.csv", min_count="3")


@pytest.mark.parametrize("half", [0.5, np.float16(0.5), np.float64(0.5), Fraction(1, 2), Decimal("0.5")])
def test_any_kind_of_number_serves(half):
    assert bk.count_itemsets(BASKETS, min_support=half, max_size=np.int8(2), memory_limit=1e9) == 3


@pytest.mark.parametrize("items", ["jam", ["jam"], {"jam"}, ("jam", "jam"), np.array(["jam"])])
def test_items_come_alone_or_in_any_collection(items):
    assert bk.count_itemsets(BASKETS, min_count=1, containing=items) == 2


def test_huge_limits_are_no_limits():
    huge = 10**30
    assert (
        bk.count_itemsets(BASKETS, min_count=huge)
        == bk.count_itemsets(BASKETS, min_count=1, min_size=huge)
        == 0
    )
    assert len(bk.mine_rules(BASKETS, top_k=huge, max_size=huge, max_consequent=huge, threads=huge)) == 2
    assert len(bk.mine_rules(BASKETS, top_k=1, min_count=huge)) == 0


def test_percentages_are_read_as_decimals():
    assert [parse_fraction(text) for text in ("0.9%", " 56 % ", "1e-3")] == [0.009, 0.56, 0.001]
