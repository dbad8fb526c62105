import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import TIERS, forced, setups

import basketry as bk
from basketry import reference

ALGORITHMS = ["auto", "aprioriall"]

# The example of Agrawal and Srikant (1995).
CUSTOMERS = [[[30], [90]], [[10, 20], [30], [40, 60, 70]], [[30, 50, 70]], [[30], [40, 70], [90]], [[90]]]


def counts_of(patterns):
    counts = {row.sequence: row.count for row in patterns}
    assert len(counts) == len(patterns)
    return counts


def generated(seed, n_sequences, n_items, max_length, max_basket):
    generator = random.Random(seed)

    def basket():
        return [int(n_items * generator.random() ** 2) for _ in range(generator.randint(1, max_basket))]

    return [[basket() for _ in range(generator.randint(0, max_length))] for _ in range(n_sequences)]


@st.composite
def small_cases(draw):
    item = st.integers(0, draw(st.integers(1, 4)))
    widest = draw(st.sampled_from([1, 2, 3]))
    sequence = st.lists(st.lists(item, max_size=widest), max_size=10 // widest)
    sequences = draw(st.lists(sequence, min_size=1, max_size=6))
    sequences += sequences[: draw(st.integers(0, 2))]
    count = draw(st.integers(1, len(sequences)))
    threshold = draw(st.sampled_from([{"min_count": count}, {"min_support": count / len(sequences)}]))
    return sequences, threshold | {"max_size": draw(st.none() | st.integers(1, 4))}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_published_example(algorithm):
    assert counts_of(bk.mine_sequences(CUSTOMERS, min_count=2, algorithm=algorithm)) == {
        ((30,),): 4,
        ((40,),): 2,
        ((70,),): 3,
        ((90,),): 3,
        ((40, 70),): 2,
        ((30,), (40,)): 2,
        ((30,), (70,)): 2,
        ((30,), (90,)): 2,
        ((30,), (40, 70)): 2,
    }
    maximal = bk.mine_sequences(CUSTOMERS, min_support=0.4, kind="maximal", algorithm=algorithm)
    assert set(maximal) == {(((30,), (90,)), 2, 0.4), (((30,), (40, 70)), 2, 0.4)}


def test_aprioriall_counts_the_candidates_of_join_and_prune():
    stats = bk.mine_sequences(CUSTOMERS, min_count=2, algorithm="aprioriall").stats
    assert stats["candidates"] == [5, 25]


@pytest.mark.parametrize("kind", ["frequent", "maximal"])
@settings(max_examples=2 * settings.default.max_examples)
@given(small_cases(), setups)
def test_both_algorithms_equal_the_reference(kind, case, setup):
    sequences, options = case
    expected = sorted(reference.mine_sequences(sequences, kind=kind, **options))
    assert sorted(bk.mine_sequences(sequences, kind=kind, algorithm="aprioriall", **options)) == expected
    for strategy in ("auto", "lists", "bitmaps", "tables"):
        with forced(*setup._replace(strategy=strategy)) as threads:
            assert sorted(bk.mine_sequences(sequences, kind=kind, threads=threads, **options)) == expected


@pytest.mark.parametrize("kind", ["frequent", "maximal"])
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((150, 12, 14, 1), {"min_count": 12}),
        ((60, 10, 7, 4), {"min_count": 12}),
        ((8, 40, 200, 1), {"min_count": 6, "max_size": 2}),
        ((9, 90, 150, 2), {"min_count": 7, "max_size": 2}),
        ((400, 900, 8, 3), {"min_count": 2}),
        ((300, 90, 16, 2), {"min_count": 5}),
    ],
)
def test_larger_data_gives_one_table_on_every_path(shape, options, kind):
    sequences = bk.Sequences(generated(1, *shape))
    expected = bk.mine_sequences(sequences, kind=kind, threads=1, **options)
    published = bk.mine_sequences(sequences, kind=kind, algorithm="aprioriall", **options)
    assert counts_of(expected) == counts_of(published)
    for tier in TIERS:
        for strategy, threads in (("tables", 3), ("lists", 2), ("bitmaps", 1), ("bitmaps", 4)):
            with forced(tier, strategy, always_split=True):
                found = bk.mine_sequences(sequences, kind=kind, threads=threads, **options)
            assert found.to_arrow().equals(expected.to_arrow())


@pytest.mark.parametrize("widest", [1, 2])
def test_rows_that_span_several_words_equal_the_reference(widest):
    generator = random.Random(2)
    sequences = [
        [generator.sample(range(4), widest) if generator.random() < 0.1 else [3] for _ in range(length)]
        for length in (1, 63, 64, 65, 127, 128, 129, 200)
    ]
    with forced(strategy="bitmaps"):
        found = bk.mine_sequences(sequences, min_count=4, max_size=5)
    assert sorted(found) == sorted(reference.mine_sequences(sequences, min_count=4, max_size=5))


@pytest.mark.parametrize(
    ("name", "min_count", "n_patterns"),
    [
        ("contextPrefixSpan", 2, 53),
        ("SIGN", 73, 110417),
        ("LEVIATHAN", 59, 167189),
        ("BMS1_spmf", 42, 27403),
        ("FIFA_spmf", 2045, 40642),
    ],
)
def test_public_data(data_file, name, min_count, n_patterns):
    assert len(bk.mine_sequences(data_file(f"sequences/{name}.txt"), min_count=min_count)) == n_patterns


@pytest.mark.parametrize("kind", ["frequent", "maximal"])
def test_the_algorithms_agree_on_public_data(data_file, kind):
    sequences = bk.read_sequences(data_file("sequences/SIGN.txt"))
    tuned, published = (
        bk.mine_sequences(sequences, min_count=200, kind=kind, algorithm=a) for a in ALGORITHMS
    )
    assert len(tuned) > 1000
    assert counts_of(tuned) == counts_of(published)


@pytest.mark.parametrize("strategy", ["lists", "bitmaps"])
def test_patterns_thousands_of_items_deep(strategy):
    sequences = [[["a"]] * 2500] * 2
    with forced(strategy=strategy):
        assert len(bk.mine_sequences(sequences, min_count=2)) == 2500
        assert counts_of(bk.mine_sequences(sequences, min_count=2, kind="maximal")) == {(("a",),) * 2500: 2}


@pytest.mark.parametrize("widest", [1, 3, 1500])
def test_one_long_maximal_pattern_needs_none_of_its_parts(widest):
    shared = tuple(tuple(range(first, first + widest)) for first in range(0, 1500, widest))
    assert counts_of(bk.mine_sequences([shared, shared, [[7]]], min_count=2, kind="maximal")) == {shared: 2}


def test_maximal_patterns_need_little_memory_however_many_are_frequent():
    shared = tuple((item,) for item in range(20))
    found = bk.mine_sequences([shared] * 20, min_count=20, kind="maximal", memory_limit=1_000_000)
    assert counts_of(found) == {shared: 20}


def test_a_pattern_exactly_on_the_threshold_is_kept():
    sequences = [[["a"], ["b"]]] * 14 + [[["b"], ["a"]]] * 5 + [[]] * 6
    assert counts_of(bk.mine_sequences(sequences, min_support=0.56)) == {
        (("a",),): 19,
        (("b",),): 19,
        (("a",), ("b",)): 14,
    }


@pytest.mark.parametrize("kind", ["frequent", "maximal"])
def test_excluding_equals_filtering_afterwards(kind):
    found = bk.mine_sequences(CUSTOMERS, min_count=2, kind=kind, excluding=70)
    assert sorted(found) == sorted(reference.mine_sequences(CUSTOMERS, min_count=2, kind=kind, excluding=70))
    assert ((30,), (90,)) in counts_of(found)
    assert found.notes()[1:] == []


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("sequences", [[], [[]], [[[]], [[], []]], [[[1]], [[2]]]])
def test_an_empty_result_keeps_its_columns(sequences, algorithm):
    found = bk.mine_sequences(sequences, min_support=1.0, algorithm=algorithm)
    assert (len(found), found.n_transactions) == (0, len(sequences))
    assert found.to_arrow().column_names == ["sequence", "count", "support"]


def test_results_survive_storage(tmp_path):
    found = bk.mine_sequences(CUSTOMERS, min_count=2)
    found.write(tmp_path / "patterns.parquet")
    assert (
        list(bk.load(tmp_path / "patterns.parquet")) == list(pickle.loads(pickle.dumps(found))) == list(found)
    )


ENDLESS = [[[item] for item in range(60)]] * 2


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_memory_limit_says_what_to_change(algorithm):
    with pytest.raises(bk.ResultTooLarge, match=r"min_count, set max_size.*memory_limit"):
        bk.mine_sequences(ENDLESS, min_count=2, algorithm=algorithm, memory_limit=8_000_000)


@pytest.mark.parametrize("options", [{"algorithm": "aprioriall"}, {"kind": "maximal"}])
def test_an_interrupt_stops_the_search(options):
    def interrupt(phase, fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bk.mine_sequences(generated(3, 2000, 8, 200, 1), min_count=500, progress=interrupt, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give a threshold"),
        ({"min_support": 5}, "min_count=5"),
        ({"min_count": 2, "min_support": 0.5}, "not both"),
        ({"min_count": 2, "kind": "closed"}, "'frequent', 'maximal'"),
        ({"min_count": 2, "algorithm": "apriori"}, "Did you mean 'aprioriall'"),
        ({"min_count": 2, "max_size": 0}, "max_size"),
        ({"min_count": 2, "maxsize": 2}, "Did you mean 'max_size'"),
        ({"min_count": 2, "threads": 0}, "threads"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.mine_sequences(CUSTOMERS, **options)
