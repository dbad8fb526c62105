"""Hypothesis strategies for baskets and queries, and ways to force each path of the core."""

import os
import random
from contextlib import contextmanager
from typing import NamedTuple
from unittest import mock

from hypothesis import strategies as st

from basketry._native import core

TIERS = core.supported_tiers()


class Setup(NamedTuple):
    tier: str = "auto"
    strategy: str = "auto"
    always_split: bool = False
    threads: int = 1


@contextmanager
def forced(tier="auto", strategy="auto", always_split=False, threads=1):
    """`with forced(*setup) as threads:` runs its block on that tier and strategy."""
    variables = {
        "BASKETRY_SIMD": tier,
        "BASKETRY_STRATEGY": strategy,
        "BASKETRY_ALWAYS_SPLIT": "1" if always_split else "",
    }
    with mock.patch.dict(os.environ, variables):
        yield threads


setups = st.builds(
    Setup, st.sampled_from(TIERS), st.sampled_from(core.STRATEGIES), st.booleans(), st.sampled_from([1, 2, 3])
)


def parse_baskets(text):
    """`ab*3 c` is three baskets {a, b} and one {c}."""
    baskets = []
    for word in text.split():
        items, _, times = word.partition("*")
        baskets += [list(items) for _ in range(int(times or 1))]
    return baskets


def items_of(baskets):
    return sorted({item for basket in baskets for item in basket})


def small_baskets(max_items=7, max_baskets=12):
    """Lists of integers that shrink well. Items may repeat and baskets may be empty."""
    basket = st.lists(st.integers(0, max_items - 1), max_size=max_items + 2)
    return st.lists(basket, min_size=1, max_size=max_baskets)


@st.composite
def tall_baskets(draw, max_items=8):
    """Row counts around the word and vector sizes; items may be in every basket or follow another item."""
    n_baskets = draw(st.sampled_from([20, 63, 64, 65, 128, 129, 257, 513, 700]))
    shares = draw(
        st.lists(st.sampled_from([0.03, 0.2, 0.5, 0.8, 0.97, 1.0]), min_size=2, max_size=max_items - 1)
    )
    follower = draw(st.booleans())
    generator = random.Random(draw(st.integers(0, 2**16)))
    labels = generator.sample(range(max_items), max_items)
    rows = [
        [item for item, share in enumerate(shares) if generator.random() < share] for _ in range(n_baskets)
    ]
    return [
        [labels[item] for item in ([*row, max_items - 1] if follower and 0 in row else row)] for row in rows
    ]


@st.composite
def wide_baskets(draw):
    """Short baskets over more than 64 items, a few of which are common."""
    n_items = draw(st.sampled_from([66, 90, 130]))
    n_baskets = draw(st.sampled_from([70, 130, 260]))
    generator = random.Random(draw(st.integers(0, 2**16)))
    labels = generator.sample(range(n_items), n_items)
    return [
        [labels[row % n_items], *(labels[int(n_items * generator.random() ** 4)] for _ in range(row % 4))]
        for row in range(n_baskets)
    ]


any_baskets = st.one_of(small_baskets(), tall_baskets(), wide_baskets())
kinds = st.sampled_from(core.KINDS)


def some_items(baskets, max_size):
    items = items_of(baskets)
    return st.lists(st.sampled_from(items), max_size=max_size, unique=True) if items else st.just([])


def thresholds(baskets):
    """A `min_count` or `min_support` option, often exactly on a count."""
    n = len(baskets)
    counts = st.one_of(st.integers(1, 3), st.integers(1, max(1, n // 3)))
    return st.one_of(
        counts.map(lambda count: {"min_count": count}),
        counts.map(lambda count: {"min_support": min(count, n) / n}),
    )


@st.composite
def constraints(draw, baskets):
    """The options that itemsets and rules share, but for thresholds."""
    containing = draw(st.just([]) | some_items(baskets, 2))
    excluding = [item for item in draw(st.just([]) | some_items(baskets, 2)) if item not in containing]
    return {
        "kind": draw(kinds),
        "max_size": draw(st.none() | st.integers(2, 5)),
        "containing": containing or None,
        "excluding": excluding or None,
    }


@st.composite
def itemset_options(draw, baskets):
    options = draw(thresholds(baskets)) | draw(constraints(baskets))
    return options | {"min_size": min(draw(st.sampled_from([1, 1, 2, 3, 4])), options["max_size"] or 4)}


@st.composite
def split_options(draw, baskets):
    """The options of `Itemsets.rules`."""
    return {
        "min_confidence": draw(st.sampled_from([0.0, 0.1, 1 / 3, 0.5, 2 / 3, 0.8, 1.0])),
        "min_lift": draw(st.sampled_from([None, None, None, 0.9, 1.0, 1.01, 1.5])),
        "max_consequent": draw(st.sampled_from([None, None, 1, 2])),
        "antecedent": draw(st.none() | st.none() | some_items(baskets, 6)) or None,
        "consequent": draw(st.none() | st.none() | some_items(baskets, 3)) or None,
    }


@st.composite
def rule_options(draw, baskets):
    return draw(thresholds(baskets)) | draw(constraints(baskets)) | draw(split_options(baskets))


def with_options(options, baskets=any_baskets):
    """Pairs of baskets and options for them, as in `with_options(itemset_options)`."""
    return baskets.flatmap(lambda drawn: st.tuples(st.just(drawn), options(drawn)))
