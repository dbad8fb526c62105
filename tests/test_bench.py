"""The benchmark harness must judge rightly. Nothing here asserts a speed."""

import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bench import generate, records, runner, suites, tables
from bench.case import Case, Contender, Target


def play(monkeypatch, outcomes, saved_peers=None, **settings):
    """Runs three rounds in which contender i always has the (seconds, answer) of outcomes[i]."""
    order = []

    def run_once(suite, case, contender, time_limit, check):
        order.append(contender)
        seconds, answer = outcomes[contender]
        return {"seconds": seconds, "bytes": 0, "answer": answer}

    monkeypatch.setattr(runner, "run_once", run_once)
    ours, *peers = (Contender(f"c{i}", print) for i in range(len(outcomes)))
    return runner.CaseRun("suite", Case("group", "name", ours, peers, **settings), saved_peers).run(3), order


def test_rounds_alternate_without_slow_or_wrong_peers(monkeypatch):
    record, order = play(monkeypatch, [(1, 7), (5, 7), (4, 7), (9, 7), (0.1, 6)], target=Target(ratio=4.5))
    assert order == [0, 1, 2, 3, 4, 0, 1, 2, 0, 1, 2]
    assert (record.best_peer.name, record.ratio, record.met) == ("c2", 4, False)
    assert "| name | 1 s | c2 | 4 s | 4.0x | 4.5x MISSED |" in tables.markdown([record])
    assert "c4 gave 6 for name, not 7." in tables.markdown([record])


@pytest.mark.parametrize("expected", [None, 7])
def test_a_wrong_answer_gets_no_ratio(monkeypatch, expected):
    record, _ = play(monkeypatch, [(1, 6), (5, 7)], expected=expected)
    assert record.ratio is None
    assert "WRONG ANSWER" in record.ours.problem


def test_saved_peers_are_reused_and_still_check_the_answer(monkeypatch, tmp_path):
    record, _ = play(monkeypatch, [(1, 7), (6, 7)])
    records.save(tmp_path, "suite", [record])
    assert records.load(tmp_path, "suite") == {"group/name": record}
    again, order = play(monkeypatch, [(2, 7), (99, 7)], record.peers)
    assert (order, again.ratio) == ([0, 0, 0], 3)
    assert play(monkeypatch, [(2, 8), (99, 7)], record.peers)[0].ratio is None


@pytest.mark.parametrize(
    ("target", "met"),
    [(Target(cost=1.5), False), (Target(seconds=3), True), (Target(9, from_seconds=2), None)],
)
def test_other_targets(monkeypatch, target, met):
    assert play(monkeypatch, [(2, 7), (1, 7)], target=target)[0].met is met


def test_a_real_worker_answers_and_skips_missing_data(monkeypatch, tmp_path):
    case = suites.cases_of("overhead")[0]
    assert runner.run_once("overhead", case, 0, 30, check=True)["answer"] == case.expected
    monkeypatch.setenv("BASKETRY_DATA", str(tmp_path))
    assert runner.CaseRun("weka", suites.cases_of("weka")[0]).run(1).skipped


@pytest.mark.parametrize("suite", suites.names())
def test_cases_have_distinct_keys(suite):
    keys = [case.key for case in suites.cases_of(suite)]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    ("make", "arguments"),
    [(generate.zipf, (5000, 10, 0.5)), (generate.quest, (500, 10)), (generate.table, (10,))],
)
def test_generators_are_seeded_and_give_sets_of_the_mean_size(make, arguments):
    baskets = make(2000, *arguments).lists()
    assert baskets == make(2000, *arguments).lists() != make(2000, *arguments, seed=1).lists()
    assert len(baskets) == 2000
    assert all(basket == sorted(set(basket)) for basket in baskets)
    assert np.mean([len(basket) for basket in baskets]) == pytest.approx(10, rel=0.1)
