import inspect

import mlxtend.frequent_patterns as theirs
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.preprocessing import TransactionEncoder

from basketry.compat import mlxtend as ours
from basketry.compat.mlxtend.rules import METRICS

pytestmark = pytest.mark.filterwarnings("ignore:invalid value", "ignore:DataFrames with non-bool")

# Thresholds that no quotient of small counts meets exactly, as mlxtend may lose such results.
supports = st.sampled_from([0.011, 0.2003, 0.4507])


@st.composite
def frames(draw):
    rows = draw(st.lists(st.lists(st.booleans(), min_size=5, max_size=5), min_size=1, max_size=12))
    return pd.DataFrame([*rows, [True] * 5] * 2, columns=["tea", "jam", "egg", "oat", "fig"])


def onehot(*baskets):
    encoder = ours.TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(list(map(list, baskets))), columns=encoder.columns_)


def as_dict(itemsets):
    return dict(zip(itemsets["itemsets"], itemsets["support"], strict=True))


def assert_same_rules(found, expected):
    def ordered(rules):
        keys = [(sorted(left), sorted(right)) for left, right in rules.iloc[:, :2].to_numpy()]
        return rules.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)

    assert found.index.equals(pd.RangeIndex(len(expected)))
    if len(expected):
        pd.testing.assert_frame_equal(ordered(found), ordered(expected), atol=1e-7)
    assert list(found.columns[:14]) == list(expected.columns[:14])


@pytest.mark.parametrize("name", ["apriori", "fpgrowth", "fpmax", "hmine", "association_rules"])
def test_signatures_are_the_same(name):
    def shape(module):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()
        ]

    assert shape(ours) == shape(theirs)


@given(
    frames(),
    supports,
    st.booleans(),
    st.none() | st.integers(1, 3),
    st.sampled_from([bool, int, "Sparse[bool]"]),
)
def test_itemsets_are_the_same(frame, support, names, max_len, kind):
    options = {"min_support": support, "use_colnames": names, "max_len": max_len}
    expected = theirs.apriori(frame, **options)
    for miner in (ours.apriori, ours.fpgrowth, ours.hmine):
        pd.testing.assert_frame_equal(miner(frame.astype(kind), **options), expected, check_exact=True)


@given(frames(), supports)
def test_maximal_sets_are_the_same_with_true_supports(frame, support):
    found, frequent = as_dict(ours.fpmax(frame, support)), as_dict(theirs.apriori(frame, support))
    assert found == {
        items: s for items, s in frequent.items() if not any(items < other for other in frequent)
    }
    if frequent:
        assert found.keys() == as_dict(theirs.fpmax(frame, support)).keys()


@given(frames(), st.sampled_from(METRICS), st.sampled_from([-1.1, 0.05003, 0.6007, 1.2003]), st.randoms())
def test_rules_are_the_same(frame, metric, least, chance):
    itemsets = theirs.apriori(frame, 0.1, use_colnames=True).sample(
        frac=1, random_state=chance.getrandbits(8)
    )
    options = {"metric": metric, "min_threshold": least}
    assert_same_rules(
        ours.association_rules(itemsets, **options), theirs.association_rules(itemsets, **options)
    )


@pytest.mark.parametrize(
    "options",
    [
        {"support_only": True},
        {"support_only": True, "return_metrics": ["lift"]},
        {"return_metrics": ["lift", "jaccard"]},
    ],
    ids=str,
)
def test_rule_options(options):
    miner = theirs.fpmax if options.get("support_only") else theirs.apriori
    itemsets = miner(onehot("abc", "abc", "abc", "de", "de", "f", "f"), 0.25, use_colnames=True)
    found = ours.association_rules(itemsets, min_threshold=0.3, **options)
    assert_same_rules(found, theirs.association_rules(itemsets, min_threshold=0.3, **options))
    found.iloc[0, 2] = 0


def test_supports_need_not_come_from_counts():
    itemsets = pd.DataFrame(
        {"support": [1 / np.e, 1 / np.pi, 1 / np.pi**2], "itemsets": [("a",), ["b"], {"a", "b"}]}
    )
    assert_same_rules(*(m.association_rules(itemsets, min_threshold=0.1) for m in (ours, theirs)))


def test_results_exactly_on_a_threshold_are_kept():
    assert as_dict(ours.fpgrowth(onehot(*["ab"] * 14, *"a" * 5, *"b" * 6), 0.56))[frozenset({0, 1})] == 0.56
    itemsets = ours.apriori(onehot(*["ab"] * 3, *"aabcccc"), 0.3)
    assert ours.association_rules(itemsets, metric="lift", min_threshold=1.5)["lift"].tolist() == [1.5, 1.5]


def test_nothing_frequent_gives_empty_frames():
    for frame in (onehot("a", "b", "c"), onehot()):
        rules = ours.association_rules(ours.fpmax(frame, 0.9))
        assert (len(rules), list(rules.columns)) == (0, ["antecedents", "consequents", *METRICS])


def test_mistakes_are_explained():
    frame = onehot("ab", "ab", "c")
    with pytest.raises(ValueError, match="has 2"):
        ours.apriori(frame * 2)
    with pytest.raises(ValueError, match="fillna"):
        ours.fpgrowth(frame.where(frame), null_values=True)
    with pytest.raises(ValueError, match="min_support"):
        ours.hmine(frame, 0)
    with pytest.raises(KeyError, match="support_only=True"):
        ours.association_rules(ours.fpmax(frame))
    with pytest.raises(ValueError, match="no metric 'lyft'"):
        ours.association_rules(ours.apriori(frame), metric="lyft")
    with pytest.raises(ValueError, match="saving to CSV"):
        ours.association_rules(ours.apriori(frame).astype({"itemsets": str}))


@given(st.sampled_from(["abcdef", [5, 1, 900, -3]]).flatmap(lambda s: st.lists(st.lists(st.sampled_from(s)))))
def test_the_encoder_is_the_same(baskets):
    mine, other = ours.TransactionEncoder().fit(baskets), TransactionEncoder().fit(baskets)
    cells = other.transform(baskets)
    assert (mine.columns_, mine.columns_mapping_) == (other.columns_, other.columns_mapping_)
    np.testing.assert_array_equal(mine.transform(baskets), cells, strict=True)
    sparse = mine.fit_transform(baskets, sparse=True)
    np.testing.assert_array_equal(sparse.toarray(), cells, strict=True)
    assert mine.inverse_transform(cells) == mine.inverse_transform(sparse) == other.inverse_transform(cells)


@pytest.mark.parametrize("order", ["C", "F"])
def test_large_frames_go_there_and_back(order, monkeypatch):
    monkeypatch.setattr("basketry.compat.mlxtend.encoder._CELLS_PER_TASK", 1000)
    cells = np.asarray(np.random.default_rng(0).random((203, 131)) < 0.2, order=order)
    frame = pd.DataFrame(cells, copy=False)
    pd.testing.assert_frame_equal(ours.apriori(frame, 0.06), theirs.apriori(frame, 0.06))
    baskets = [np.flatnonzero(row).tolist() for row in cells]
    np.testing.assert_array_equal(ours.TransactionEncoder().fit_transform(baskets), cells, strict=True)


@pytest.mark.parametrize("support_only", [False, True])
def test_rules_of_long_itemsets_come_in_order(support_only):
    miner = ours.fpmax if support_only else ours.apriori
    itemsets = miner(onehot("abcdefghi", "abcdefghi", "abcdejk", "abcdejk", "a"), 0.4, use_colnames=True)
    options = {"min_threshold": 0.1, "support_only": support_only}
    found = ours.association_rules(pd.concat([itemsets, itemsets.tail(2)]), **options)
    assert_same_rules(found, theirs.association_rules(itemsets, **options))
    row_of = {items: row for row, items in enumerate(itemsets["itemsets"])}
    keys = [(row_of[left | right], len(right), sorted(left)) for left, right in found.iloc[:, :2].to_numpy()]
    assert keys == sorted(keys)


def test_a_huge_itemset_is_refused():
    itemsets = pd.DataFrame({"support": [0.9], "itemsets": [frozenset(range(200_000))]})
    with pytest.raises(KeyError, match="lacks the support"):
        ours.association_rules(itemsets)
    with pytest.raises(MemoryError, match="min_threshold"):
        ours.association_rules(itemsets, support_only=True)


def test_the_encoder_works_with_scikit_learn():
    baskets = [["tea", "jam"], ["tea"]]
    mine, other = (
        kind().set_output(transform="pandas") for kind in (ours.TransactionEncoder, TransactionEncoder)
    )
    pd.testing.assert_frame_equal(mine.fit_transform(baskets), other.fit_transform(baskets))
    with pytest.raises(KeyError, match="fig"):
        mine.transform([["fig"]])
