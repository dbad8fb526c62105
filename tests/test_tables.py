import gc
import pickle
import weakref
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import tables
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.catalogue import Catalogue
from basketry.ragged import Ragged

every_kind = pytest.mark.parametrize("make", tables.EVERY_KIND)
some_labels = st.lists(st.sampled_from(tables.GROCERIES), max_size=3)


def test_rows_are_named_tuples_of_labels():
    assert tables.itemsets()[4]._asdict() == {"items": ("bread", "jam"), "count": 4, "support": 0.5}
    assert tables.sequences()[2]._asdict() == {
        "sequence": (("bread", "jam"), ("tea",)),
        "count": 3,
        "support": 3 / 8,
    }
    rule = tables.rules()[0]
    assert rule._fields == ("antecedent", "consequent", "count", "support", "confidence", "lift")
    assert rule == (("bread",), ("jam",), 4, 0.5, 4 / 6, 4 / 3)


@every_kind
@given(st.data())
def test_indexing_matches_a_list(make, data):
    table = make()
    table = table.with_columns(note=[f"n{i}" for i in range(len(table))])
    rows, numbers = list(table), st.integers(-len(table), len(table) - 1)
    part, number, picks = data.draw(st.slices(len(rows))), data.draw(numbers), data.draw(st.lists(numbers))
    mask = data.draw(st.lists(st.booleans(), min_size=len(rows), max_size=len(rows)))
    assert list(table[part]) == rows[part]
    assert table[number] == rows[number]
    assert list(table[picks]) == [rows[pick] for pick in picks]
    assert list(table[mask]) == [row for row, kept in zip(rows, mask, strict=True) if kept]
    table[part].to_arrow().validate(full=True)


@pytest.mark.parametrize(
    ("key", "error"),
    [(50, IndexError), ([-51], IndexError), ([True], IndexError), (0.5, TypeError), (["lift"], TypeError)],
)
def test_bad_indexes_are_refused(key, error):
    with pytest.raises(error):
        tables.rules()[key]


def test_an_unknown_column_suggests_a_near_one():
    with pytest.raises(KeyError, match="Did you mean 'conviction'"):
        tables.rules()["convicton"]


def test_iteration_crosses_its_batches():
    both = np.arange(1, 3001)
    rules = tables.rules_with_counts(9000, both, both + 1, both + 2)
    assert [rule.count for rule in rules] == both.tolist()


@pytest.mark.parametrize("descending", [True, False])
@pytest.mark.parametrize("by", ["lift", "count", "antecedent_count", "kappa", "antecedent", "size"])
def test_sorting_is_stable(by, descending):
    rules = tables.rules()
    rows, values = list(rules), rules[by].tolist()
    order = sorted(range(len(rows)), key=values.__getitem__, reverse=descending)
    assert list(rules.sort(by, descending)) == [rows[row] for row in order]


def test_sorting_by_several_columns_puts_missing_values_last():
    table = tables.sequences().with_columns(name=["b", None, "a", "b"], cost=[1, 0, np.nan, 2])
    assert table.sort(["name", "cost"], [False, True]).count.tolist() == [3, 1, 5, 2]
    assert table.sort("name").count.tolist() == [5, 1, 3, 2]
    assert table.sort("cost").count.tolist() == [1, 5, 2, 3]


@given(some_labels, some_labels, st.none() | some_labels, st.none() | some_labels)
def test_filter_follows_its_definition(containing, excluding, left, right):
    def wanted(items):
        return set(containing) <= set(items) and not set(excluding) & set(items)

    def allowed(side, labels):
        return labels is None or set(side) <= set(labels)

    itemsets, rules, patterns = (make() for make in tables.EVERY_KIND)
    assert list(itemsets.filter(containing, excluding)) == [row for row in itemsets if wanted(row.items)]
    assert list(patterns.filter(containing, excluding)) == [
        row for row in patterns if wanted(sum(row[0], ()))
    ]
    assert list(rules.filter(containing, excluding, left, right)) == [
        row for row in rules if wanted(row[0] + row[1]) and allowed(row[0], left) and allowed(row[1], right)
    ]


def test_filter_names_near_labels():
    with pytest.raises(bk.InputError, match="Did you mean 'bread'"):
        tables.rules().filter(containing="bred")


def test_added_columns_are_copied_and_checked():
    table, mine = tables.sequences(), np.arange(4.0)
    extended = table.with_columns(margin=mine)
    mine[0] = 9
    assert extended[0].margin == 0
    assert table.columns == ("sequence", "count", "support")
    with pytest.raises(ValueError, match="one value for each of 4 rows"):
        table.with_columns(margin=[1])
    with pytest.raises(ValueError, match="own columns"):
        table.with_columns(support=mine)
    assert tables.rules().with_measures("kappa", "lift", "kappa").columns[-2:] == ("lift", "kappa")


@every_kind
def test_pickling_keeps_rows_notes_and_immutability(make):
    table = make().sort("count")[:3].with_columns(margin=[1, 2, 3])
    again = pickle.loads(pickle.dumps(table))
    assert (list(again), repr(again)) == (list(table), repr(table))
    assert pickle.loads(pickle.dumps(table[0])).margin == 1
    for name in ("count", "margin"):
        with pytest.raises(ValueError, match="read-only"):
            again[name][0] = 0


@given(st.lists(st.lists(st.integers(0, 5), max_size=4), max_size=6))
def test_ragged_sums_allow_empty_rows(rows):
    assert Ragged.from_rows(rows, 6).sum_by_row(np.arange(6)).tolist() == list(map(sum, rows))


@given(st.integers(0, 60))
def test_the_best_rows_lead_by_leverage_or_count_until_sorted(n):
    rules, itemsets = tables.rules(), tables.itemsets()
    assert list(rules.best(n)) == list(rules.sort("leverage").head(n))
    assert list(itemsets.best(n)) == list(itemsets.sort("count").head(n))
    rising = rules.sort("lift", descending=False).filter(excluding="tea")
    assert list(rising.best(n)) == list(rising.head(n))


def test_the_text_view():
    assert tables.itemsets(parameters={"min_support": 0.1, "excluding": [3]}).to_text(3).splitlines() == [
        "15 itemsets from 8 baskets, shown by count",
        "items    count  support",
        "{bread}      6    0.750",
        "{jam}        4    0.500",
        "{milk}       4    0.500",
        "... and 12 more",
        "Mined with min_support=0.1, excluding=['tea'].",
    ]
    assert tables.itemsets().to_text(spell=str.upper).endswith("MINED WITH MIN_COUNT=1.")
    assert "{milk} -> {jam, tea} -> {milk}" in repr(tables.sequences())


def test_long_and_wide_labels_wrap_within_the_width():
    text = tables.rules(("白パン" * 9, "strawberry jam " * 4, "milk", "tea")).to_text(50, 80)
    assert max(len(line) + sum(c in "白パン" for c in line) for line in text.splitlines()) <= 80
    assert text.count("白") == 9 * len(tables.rules().filter(containing="bread"))


def test_labels_stay_text():
    rules = tables.rules(
        ("<script>x</script>", "\x1b[2J", "a\nb", "\u202e"), parameters={"containing": [0, 1]}
    )
    rules = rules.with_columns(**{"<b>\x07": ["<img>\x9b"] * len(rules)})
    text, page = rules.to_text(50), rules._repr_html_()
    assert all(line.isprintable() for line in text.split("\n"))
    assert r"\x1b[2J" in text
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))


@pytest.mark.parametrize(
    ("min_count", "n_itemsets", "expected"),
    [
        (7, 0, "No item reaches min_support=0.5: the commonest is in 6 baskets (75%)."),
        (5, 0, "No two items reach min_support=0.5 together."),
        (4, 1, "1 itemset reached min_support=0.5, but no rule from them has min_confidence=0.9."),
        (4, None, "No rule has min_support=0.5 and min_confidence=0.9."),
    ],
)
def test_an_empty_result_names_its_threshold(min_count, n_itemsets, expected):
    parameters = {"min_support": 0.5, "min_confidence": 0.9}
    rules = tables.rules(
        rows=[], min_count=min_count, parameters=parameters, stats={"n_itemsets": n_itemsets}
    )
    later = rules.sort("lift").filter(containing="tea").significant().with_measures("kappa").head(3)
    for table in (rules, later):
        assert expected in table.to_text()
        assert "antecedent  consequent  count  support  confidence  lift" in table.to_text()
        assert expected in table._repr_html_()


def test_the_step_that_emptied_a_result_is_named():
    emptied = tables.rules().significant().filter(containing="tea")
    assert "significant(alpha=0.05) left none of the 50 mined." in emptied.notes()


def test_exploring_and_approximating_are_declared():
    parameters = {
        "explore": True,
        "top_k": 1000,
        "min_count": 1,
        "min_lift": np.nextafter(1, 2),
        "max_consequent": 1,
    }
    assert tables.rules(parameters=parameters, min_count=2).notes() == [
        "No threshold given, so explored with top_k=1000, min_count=1, lift above 1, max_consequent=1.",
        "Support reached: 25% (2 baskets).",
    ]
    assert "Approximate" in repr(tables.itemsets(exact=False))


def test_rules_from_a_table_hint_at_antecedent():
    catalogue = Catalogue(["a=1", "b=1", "c=1", "d=1"], "abcd")
    hint = "with antecedent="
    assert hint in tables.rules(catalogue).to_text()
    assert hint not in tables.rules(catalogue).filter(antecedent=["a", "b"]).to_text()
    assert hint not in tables.rules(catalogue, parameters={"antecedent": [0]}).to_text()
    assert hint not in tables.rules().to_text()


def test_rows_of_objects_can_still_be_collected():
    class Label:
        pass

    labels = [Label() for _ in range(4)]
    labels[0].row = next(iter(tables.itemsets(labels))).items
    alive = weakref.ref(labels[0])
    del labels
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("labels", [np.arange(4) * 7, tables.GROCERIES], ids=["integers", "text"])
@pytest.mark.parametrize("make", tables.EVERY_KIND)
def test_an_arrow_table_owns_its_memory_for_as_long_as_it_lives(make, labels):
    result = make(labels).with_columns(mine=np.arange(len(make(labels)), dtype=np.float32))
    expected, mine = result.to_arrow(plain=True).to_pylist(), weakref.ref(result["mine"].base)
    table = result.to_arrow()
    del result
    gc.collect()
    table.validate(full=True)
    assert table.to_pylist() == expected
    assert mine() is not None
    del table
    assert mine() is None


def test_added_columns_keep_missing_values_times_and_their_place():
    result = tables.itemsets().head(2)
    when = np.array(["2024-01-02", "NaT"], "datetime64[ns]")
    result = result.with_columns(note=pd.array([None, "a"], "string"), when=when, weight=[1, 2])
    assert [row[3:] for row in result] == [(None, datetime(2024, 1, 2), 1), ("a", None, 2)]
    assert result[0] == next(iter(result))
    assert result.sort("note")[0].note == "a"
    assert tuple(result.to_arrow().column_names) == result.columns
    with pytest.raises(ValueError, match="'mixed' share no Arrow type"):
        result.with_columns(mixed=[1, "a"]).to_arrow()


def test_masked_values_of_an_added_column_are_missing():
    table = bk.mine_itemsets([[1, 2]], min_count=1)
    hidden = [False, True, False]
    table = table.with_columns(
        price=np.ma.array([1.5, 2, 3], mask=hidden), stock=np.ma.array([1, 2, 3], mask=hidden)
    )
    assert np.isnan(table["price"]).tolist() == hidden
    assert table.to_arrow()["stock"].to_pylist() == [1, None, 3]
