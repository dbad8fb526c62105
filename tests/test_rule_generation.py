"""Rules from baskets and from tables of itemsets, against the reference."""

import random
import re
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import (
    TIERS,
    any_baskets,
    forced,
    itemset_options,
    kinds,
    parse_baskets,
    rule_options,
    setups,
    split_options,
    with_options,
)

import basketry as bk
from basketry import reference
from basketry._native import core, engine
from basketry._native import rules as native
from basketry.ragged import Ragged

# File, max_consequent, min_count, rules, sum of counts, sum of sizes; all at confidence 0.8.
PUBLIC = [
    ("supermarket", 1, 139, 2311109, 414911380, 16688670),
    ("supermarket", None, 139, 2614170, 464150726, 19324904),
    ("chess", 1, 2237, 315384, 756595117, 2184882),
    ("chess", None, 2237, 6752733, 16011664812, 56004025),
    ("accidents10k", 1, 3000, 666828, 2422460053, 4665723),
    ("accidents10k", None, 3000, 3863641, 13878166229, 30273505),
    ("retail", 1, 9, 232633, 2828470, 1263489),
    ("retail", None, 9, 1588433, 15725048, 12435725),
    ("T10I4D100K", 1, 50, 124592, 17789123, 595638),
    ("T10I4D100K", None, 50, 638640, 81359242, 3968493),
]


def rows(rules):
    return [tuple(rule) for rule in rules]


def columns(rules):
    sides = [array for side in (rules.antecedent, rules.consequent) for array in (side.offsets, side.codes)]
    return [*sides, rules.count, rules.antecedent_count, rules.consequent_count]


def identical(first, second):
    return all(np.array_equal(a, b) for a, b in zip(columns(first), columns(second), strict=True))


def split(baskets, itemsets, counts, n_items, with_baskets=True, min_confidence=0.0):
    """The native operation on any rows of codes."""
    context, lists, given = (
        core.Context(),
        Ragged.from_rows(baskets, n_items),
        Ragged.from_rows(itemsets, 2**17),
    )
    encoded = core.Baskets(context, lists.offsets, lists.codes, n_items)
    return native.split(
        context,
        given.offsets,
        given.codes,
        np.array(counts, np.int64),
        encoded.item_counts(),
        len(baskets),
        encoded if with_baskets else None,
        core.RuleQuery(min_confidence),
    )


@given(with_options(rule_options), setups)
def test_mined_rules_match_the_reference(case, setup):
    baskets, options = case
    with forced(*setup) as threads:
        found = bk.mine_rules(baskets, threads=threads, **options)
    assert sorted(rows(found)) == sorted(rows(reference.mine_rules(baskets, **options)))


@given(
    with_options(lambda baskets: st.tuples(itemset_options(baskets), split_options(baskets))),
    setups,
    st.data(),
)
def test_any_rows_of_any_itemsets_are_split(case, setup, data):
    baskets, (chosen, splitting) = case
    itemsets = bk.mine_itemsets(baskets, **chosen)
    order = data.draw(st.randoms()).sample(range(len(itemsets)), len(itemsets))
    itemsets = itemsets[np.array(order[: data.draw(st.integers(0, len(order)))], np.int64)]
    with forced(*setup) as threads:
        found = itemsets.rules(threads=threads, **splitting)
    present = {frozenset(row.items) for row in itemsets}
    every = reference.mine_rules(baskets, min_count=itemsets.min_count, **splitting)
    assert sorted(rows(found)) == sorted(tuple(r) for r in every if frozenset(r[0] + r[1]) in present)


@given(with_options(rule_options), st.sampled_from(TIERS))
def test_row_order_is_the_same_on_every_thread_count_and_tier(case, tier):
    baskets, options = case
    with forced(tier, always_split=True):
        threaded = bk.mine_rules(baskets, threads=3, **options)
    assert identical(threaded, bk.mine_rules(baskets, threads=1, **options))


@pytest.mark.parametrize(("name", "max_consequent", "min_count", "n_rules", "counts", "sizes"), PUBLIC)
def test_public_data(data_file, name, max_consequent, min_count, n_rules, counts, sizes):
    baskets = bk.read(data_file(f"fimi/{name}.dat"))
    options = {"min_count": min_count, "min_confidence": 0.8, "max_consequent": max_consequent}
    rules = bk.mine_rules(baskets, threads=3, **options)
    n_codes = len(rules.antecedent.codes) + len(rules.consequent.codes)
    assert (len(rules), rules.count.sum(), n_codes) == (n_rules, counts, sizes)
    assert identical(rules, bk.mine_rules(baskets, threads=1, **options))


@pytest.mark.parametrize("n_items", [20, 300, 70000])
@pytest.mark.parametrize("kind", ["frequent", "closed", "generators"])
def test_both_routes_agree_at_every_code_width(n_items, kind):
    generator = random.Random(n_items)
    common = generator.sample(range(n_items), 12)
    baskets = [[item for item in common if generator.random() < 0.9] for _ in range(200)]
    baskets = bk.Transactions([*baskets, list(range(n_items))])
    mined = bk.mine_rules(baskets, min_count=40, kind=kind, min_confidence=0.75)
    assert len(mined) > 10000
    itemsets = bk.mine_itemsets(baskets, min_count=40, kind=kind)
    assert identical(mined, itemsets.rules(min_confidence=0.75))
    assert sorted(mined) == sorted(itemsets[np.arange(len(itemsets))].rules(min_confidence=0.75))
    sets = [set(basket) for basket in baskets]
    for row in generator.sample(range(len(mined)), 30):
        rule = mined[row]
        expected = [
            sum(set(side) <= basket for basket in sets) for side in (rule[0], rule[1], rule[0] + rule[1])
        ]
        assert [mined.antecedent_count[row], mined.consequent_count[row], rule.count] == expected


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("n_common", range(4))
def test_blocks_of_every_size_give_the_rules_that_single_rows_give(n_common, tier):
    generator = random.Random(n_common)
    patterns = [generator.sample(range(n_common, 300), generator.randint(2, 4)) for _ in range(40)]
    baskets = [
        [item for item in [*range(n_common), *generator.choice(patterns)] if generator.random() < 0.85]
        for _ in range(800)
    ]
    itemsets = bk.mine_itemsets(baskets, min_count=7)
    some = sorted({item for pattern in patterns for item in pattern})
    for options in (
        {"min_confidence": 0},
        {"min_confidence": 0.8, "max_consequent": 1},
        {"min_confidence": 0.6, "max_consequent": 2, "min_lift": 1.05},
        {"antecedent": [*range(0, n_common, 2), *some[::2]], "consequent": [*range(n_common), *some[::3]]},
    ):
        with forced(tier, "auto", True, 3) as threads:
            in_blocks = itemsets.rules(**options, threads=threads)
        assert len(in_blocks) > 50
        assert sorted(in_blocks) == sorted(itemsets[np.arange(len(itemsets))].rules(**options))


@pytest.mark.parametrize("missing", [(3,), (3, 4), (3, 4, 5)])
def test_a_false_promise_of_all_subsets_is_refused(missing):
    kept = [row for size in range(1, 8) for row in combinations(range(7), size) if row != missing]
    lists = Ragged.from_rows(kept, 7)
    given = (lists.offsets, lists.codes, np.full(len(kept), 2), np.full(7, 2), 2, None, core.RuleQuery(0.5))
    with pytest.raises(bk.InputError, match="not the whole answer"):
        native.split(core.Context(), *given, core.Query(2))


@pytest.mark.parametrize("size", [31, 32, 33, 64, 65, 130])
def test_long_itemsets_have_no_size_limit(size):
    items = tuple(range(size))
    baskets = [items, items, items[1:], items[:-2]]
    rules = bk.mine_rules(baskets, min_count=2, kind="maximal", min_confidence=0.6, max_consequent=2)
    expected = {
        (
            tuple(item for item in items if item not in right),
            right,
            2 / (2 + (0 in right) + (right == items[-2:])),
        )
        for width in (1, 2)
        for right in combinations(items, width)
    }
    assert len(rules) == size + comb(size, 2)
    assert {(rule.antecedent, rule.consequent, rule.confidence) for rule in rules} == expected


@pytest.mark.parametrize(
    ("others", "options"),
    [
        ([], {}),
        ([], {"max_consequent": 10}),
        ([[item] for item in range(60)], {"min_confidence": 0.9, "max_consequent": 12}),
        ([[item] for item in range(60)], {"min_lift": 40}),
        ([], {"antecedent": range(50)}),
    ],
)
def test_countless_rules_are_refused_before_they_are_made(others, options):
    with pytest.raises(bk.ResultTooLarge) as refusal:
        bk.mine_rules([range(60), *others], min_count=1, kind="closed", memory_limit=10**8, **options)
    # Running into the limit would report a need of little more than 100 MB.
    assert float(re.search(r"at least (\S+) MB", str(refusal.value))[1]) > 10**5


def test_countless_confident_splits_without_lift_end_at_once():
    baskets = [list(range(60)), list(range(61))]
    assert len(bk.mine_rules(baskets, min_count=1, kind="closed", min_lift=1.01)) == 0


def test_a_rare_consequent_prunes_the_search():
    baskets = [list(range(40))] * 30 + [[0, 1, "rare"]] * 2
    rules = bk.mine_rules(baskets, min_count=2, min_confidence=0, consequent="rare", memory_limit=10**7)
    assert sorted((rule.antecedent, rule.confidence) for rule in rules) == [
        ((0,), 2 / 32),
        ((0, 1), 2 / 32),
        ((1,), 2 / 32),
    ]


def test_items_allowed_on_no_side_are_not_searched():
    rules = bk.mine_rules([range(50)] * 3, min_count=1, antecedent=[0, 1], consequent=[2], memory_limit=10**7)
    assert sorted(rule.antecedent for rule in rules) == [(0,), (0, 1), (1,)]


@pytest.mark.parametrize("n", [3, 7, 25, 49])
def test_every_confidence_meets_itself_and_nothing_higher(n):
    for count in range(1, n):
        baskets = parse_baskets(f"ab*{count} a*{n - count}")
        for threshold, expected in ((count / n, 2), (np.nextafter(count / n, 1), 1)):
            assert len(bk.mine_rules(baskets, min_count=1, min_confidence=float(threshold))) == expected


@given(st.lists(st.integers(1, 2 * 10**9), min_size=4, max_size=4).map(sorted), st.booleans())
def test_lift_is_correctly_rounded_past_the_precision_of_doubles(counts, large):
    count, left, right, n = [value // 2 + 10**9 for value in counts] if large else counts
    pair = Ragged.from_rows([(0, 1)], 2)

    def n_rules(min_lift):
        query = core.RuleQuery(0.0, min_lift)
        given = (pair.offsets, pair.codes, np.array([count]), np.array([left, right]), n)
        return len(native.split(core.Context(), *given, None, query)[2])

    lift = count * n / (left * right)
    assert (n_rules(lift), n_rules(np.nextafter(lift, np.inf))) == (2, 0)


@given(any_baskets, kinds, st.sampled_from([1, 1, 2, 3]), st.none() | st.integers(3, 5), setups)
def test_naming_the_query_that_rows_answer_changes_no_rule(baskets, kind, min_size, max_size, setup):
    encoded = bk.Transactions(baskets).encoded
    query = core.Query(2, kind, min_size, max_size)
    offsets, codes, counts = engine.mine(core.Context(), encoded, query)
    itemsets = [offsets.astype(np.int64), codes.copy(), counts.copy()]
    given = (*itemsets, encoded.item_counts(), len(encoded), encoded, core.RuleQuery(0.4))

    def flat(*answered):
        with forced(*setup) as threads:
            left, right, *counts = native.split(core.Context(threads), *given, *answered)
        sides = [Ragged(*side).tuples(range(len(encoded.item_counts()))) for side in (left, right)]
        return sorted(zip(*sides, *counts, strict=True))

    assert flat(query) == flat()


def test_a_lacking_count_is_its_own_error():
    baskets = [[0, 1, 2], [0, 1]]
    assert len(split(baskets, [(0, 1, 2)], [1], 3)[2]) == 6
    assert len(split(baskets, [(0, 1)], [2], 3, with_baskets=False)[2]) == 2
    with pytest.raises(native.MissingCounts, match=r"rules\(data="):
        split(baskets, [(0, 1, 2)], [1], 3, with_baskets=False)


@pytest.mark.parametrize(
    ("itemset", "count", "message"),
    [
        ((1, 0), 1, "must ascend"),
        ((1, 1), 1, "must ascend"),
        ((0, 3), 1, "out of range"),
        ((0, 1), 0, "has the count 0"),
        ((0, 1), 3, "has the count 3"),
        ((0, 2), 2, "not from this data"),
    ],
)
def test_unsound_itemsets_are_refused(itemset, count, message):
    with pytest.raises(bk.InputError, match=message):
        split([[0, 1, 2], [0, 1]], [itemset], [count], 3)
