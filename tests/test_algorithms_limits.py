"""The published methods on jobs that are too large, interrupted or wrongly set up."""

import os
import pickle
import random
import signal
import subprocess
import sys
import time
from itertools import combinations
from pathlib import Path

import pytest

import basketry as bk
from basketry import algorithms

LONG = [list(range(60))]
NATIVE = [name for name in algorithms.NAMES if name != "gcd"]


class Stop(Exception):
    pass


def stop(phase, fraction):
    raise Stop


def dense(n_baskets, n_items, share=0.5):
    generator = random.Random(1)
    return [[item for item in range(n_items) if generator.random() < share] for _ in range(n_baskets)]


@pytest.mark.parametrize("name", algorithms.NAMES)
def test_one_long_basket(name):
    options = {"min_support": 0.5, "algorithm": name}
    with pytest.raises(bk.ResultTooLarge, match="max_size"):
        bk.mine_itemsets(LONG, **options)
    with pytest.raises(bk.ResultTooLarge):
        bk.mine_rules(LONG, **options)
    assert len(bk.mine_itemsets(LONG, max_size=2, **options)) == 1830
    first = [(item,) for item in range(60)] + list(combinations(range(60), 2))[:40]
    assert [row.items for row in bk.mine_itemsets(LONG, top_k=100, algorithm=name)] == first
    assert len(bk.mine_itemsets(LONG, algorithm=name)) == 1000

    if name in ("fpgrowth", "gcd"):
        assert bk.count_itemsets(LONG, **options) == 2**60 - 1
    else:
        with pytest.raises(bk.ResultTooLarge, match="60 items"):
            bk.count_itemsets(LONG, **options)
    for kind in ("closed", "maximal"):
        if name == "gcd":
            assert [row.items for row in bk.mine_itemsets(LONG, kind=kind, **options)] == [tuple(LONG[0])]
        else:
            with pytest.raises(bk.ResultTooLarge, match="algorithm='auto'"):
                bk.mine_itemsets(LONG, kind=kind, **options)


@pytest.mark.parametrize("name", NATIVE)
def test_a_long_itemset_among_ordinary_baskets_is_noticed_first(name):
    baskets = dense(300, 80, 0.05) + [[*range(10, 70), extra] for extra in range(5)]
    with pytest.raises(bk.ResultTooLarge, match=r"60 items|e\+13 MB"):
        bk.mine_itemsets(baskets, min_count=5, algorithm=name, memory_limit=100 << 20)


@pytest.mark.parametrize("name", ["ctpro", "fpgrowth", "gcd"])
def test_depth_first_methods_stream_what_could_never_be_listed(name):
    batches = bk.iter_itemsets(LONG, min_count=1, algorithm=name, memory_limit=200 << 20)
    assert set(next(batches)["count"]) == {1}
    batches.close()


@pytest.mark.parametrize("name", algorithms.NAMES)
def test_memory_limit(name):
    with pytest.raises(bk.ResultTooLarge, match="memory_limit"):
        bk.mine_itemsets(dense(200, 22, 0.7), min_count=2, algorithm=name, memory_limit=1 << 20)


@pytest.mark.parametrize("name", algorithms.NAMES)
def test_a_progress_callback_can_stop_the_search(name):
    with pytest.raises(Stop):
        bk.count_itemsets(dense(20_000, 40), min_count=40, algorithm=name, progress=stop)


@pytest.mark.parametrize("name", ["apriori", "apriori-trim", "rehash", "fpgrowth", "ctpro"])
def test_many_items_do_not_cost_their_square(name):
    baskets = [[item, item + 1] for item in range(100_000)]
    assert bk.count_itemsets(baskets, min_count=1, algorithm=name, memory_limit=100 << 20) == 200_001


def test_a_trace_counts_against_the_memory_limit():
    with pytest.raises(bk.ResultTooLarge, match="trace"):
        bk.mine_itemsets(
            dense(50, 16), min_count=1, algorithm=algorithms.Apriori(trace=True), memory_limit=2 << 20
        )


def test_divisors_that_explode():
    for partitions in (1, 2):
        with pytest.raises(bk.ResultTooLarge, match="min_count, raise max_divisors, or use algorithm"):
            bk.mine_itemsets(dense(300, 40), min_count=100, algorithm=algorithms.GCD(partitions, 2000))


def test_gcd_from_a_script_with_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import basketry as bk\n"
        "baskets = [[1, 2], [1, 3], [1, 2, 3]]\n"
        "found = bk.mine_itemsets(baskets, min_count=2, algorithm=bk.algorithms.GCD(2), threads=2)\n"
        "print(len(found), found.stats['processes'])\n"
    )
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (finished.stdout, finished.stderr) == ("5 2\n", "")


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_gcd_leaves_no_process_behind(ending):
    code = (
        "import random, signal, basketry as bk\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "baskets = [random.sample(range(40), 20) for _ in range(3000)]\n"
        "bk.mine_itemsets(baskets, min_count=1, algorithm=bk.algorithms.GCD(2, 10**7), threads=2)\n"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as parent:
        try:
            children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
            workers = wait_for(lambda: len(pids := children.read_text().split()) == 2 and pids)
            os.kill(parent.pid, ending)
            errors = parent.communicate(timeout=120)[1]
        finally:
            parent.kill()
    assert errors.count("KeyboardInterrupt") == (ending == signal.SIGINT)
    wait_for(lambda: not any(map(is_running, workers)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "ct-pro", "Did you mean 'ctpro'"),
        (lambda: 3, "algorithm must be one of"),
        (lambda: algorithms.PCY(buckets=0), "buckets must be at least 1"),
        (lambda: algorithms.PCY(buckets=2**32), "buckets must be at most"),
        (lambda: algorithms.PCY(hash="md5"), "hash must be one of"),
        (lambda: algorithms.Multihash([7, 11], tables=3), "disagree"),
        (lambda: algorithms.Multistage([]), "from 1 to 16 tables"),
        (lambda: algorithms.AprioriRegression(z=float("nan")), "z must be"),
        (lambda: algorithms.CTPRO(trace="yes"), "True or False"),
        (lambda: algorithms.GCD(partitions=0), "partitions must be at least 1"),
    ],
)
def test_bad_settings(make, message):
    with pytest.raises(bk.InputError, match=message):
        bk.mine_itemsets([[1]], min_count=1, algorithm=make())


def test_methods_are_values():
    method = algorithms.Multistage([7, 11], trace=True)
    assert repr(method) == "Multistage(buckets=(7, 11), trace=True)"
    assert {pickle.loads(pickle.dumps(method))} == {method} != {algorithms.Multihash([7, 11], trace=True)}
    assert (
        algorithms.resolve("Apriori_Trim")
        == algorithms.resolve(algorithms.AprioriTrim)
        == algorithms.AprioriTrim()
    )
    with pytest.raises(AttributeError):
        method.buckets = 3


@pytest.mark.parametrize("name", algorithms.NAMES)
def test_traces_survive_saving(name, tmp_path):
    method = type(algorithms.resolve(name))(trace=True)
    result = bk.mine_itemsets(dense(12, 5), min_count=2, algorithm=method)
    result.write(tmp_path / "found.parquet")
    loaded = bk.load(tmp_path / "found.parquet")
    assert loaded.stats["trace"].keys() == result.stats["trace"].keys() != set()
    assert loaded.exact == method.exact
