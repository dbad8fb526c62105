"""Memory limits, progress, interruption and streaming."""

import gc
import io
import os
import random
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from itertools import islice

import pytest

import basketry as bk
from basketry import progress

SIXTY = [list(range(60))]


@pytest.fixture(scope="module")
def endless():
    """Dense random baskets, whose search at a low count would never end."""
    generator = random.Random(1)
    return bk.Transactions([generator.sample(range(90), 70) for _ in range(3000)])


ENDLESS_CALLS = {
    "count": lambda data, **options: bk.count_itemsets(data, min_count=5, **options),
    "closed": lambda data, **options: bk.mine_itemsets(
        data, min_count=5, kind="closed", min_size=40, **options
    ),
    "top itemsets": lambda data, **options: bk.mine_itemsets(data, top_k=5, min_size=35, **options),
    "top rules": lambda data, **options: bk.mine_rules(data, top_k=5, min_lift=40, **options),
    "stream": lambda data, **options: next(bk.iter_itemsets(data, min_count=5, min_size=40, **options)),
}


def streams():
    return [thread for thread in threading.enumerate() if thread.name == "basketry-stream"]


@pytest.mark.parametrize("call", ENDLESS_CALLS)
def test_ctrl_c_stops_the_search_and_the_next_call_works(endless, call):
    sent = []

    def interrupt(phase, fraction):
        if not sent:
            sent.append(os.kill(os.getpid(), signal.SIGINT))

    with pytest.raises(KeyboardInterrupt):
        ENDLESS_CALLS[call](endless, threads=2, progress=interrupt)
    assert not streams()
    assert bk.count_itemsets(endless, min_count=5, max_size=1) == 90


@pytest.mark.parametrize("call", ENDLESS_CALLS)
def test_an_error_in_the_callback_ends_the_call(endless, call):
    seen = []

    def watch(phase, fraction):
        seen.append((phase, fraction))
        if len(seen) == 2:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        ENDLESS_CALLS[call](endless, progress=watch)
    assert all(phase and 0 <= fraction <= 1 for phase, fraction in seen)


def test_a_callback_hears_of_the_end():
    seen = []
    bk.mine_rules([[1, 2]], min_count=1, progress=lambda *report: seen.append(report))
    assert seen[-1] == ("done", 1.0)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "choice", "quiet_seconds", "shown"),
    [
        (Terminal, None, 0, True),
        (Terminal, None, 1000, False),
        (io.StringIO, None, 0, False),
        (io.StringIO, True, 0, True),
    ],
)
def test_the_bar_waits_needs_a_terminal_and_clears_itself(monkeypatch, stream, choice, quiet_seconds, shown):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys, "stderr", stream())
    with progress.make_context(progress=choice) as context:
        context.reporter("search", 0.5)
    line = "search [##########----------]  50% 0 s"
    assert sys.stderr.getvalue() == (f"\r{line}\r{' ' * len(line)}\r" if shown else "")


def test_the_advice_suits_the_call():
    with pytest.raises(MemoryError, match=r"\. You can raise min_support, .*use count_itemsets"):
        bk.mine_itemsets(SIXTY, min_support=0.5, memory_limit=10**6)
    with pytest.raises(bk.ResultTooLarge, match="raise min_count, raise min_confidence") as caught:
        bk.mine_rules(SIXTY, min_count=1, kind="closed")
    assert "max_consequent=1" in str(caught.value)
    assert "count_itemsets" not in str(caught.value)
    assert "closed" not in str(caught.value)
    with pytest.raises(bk.ResultTooLarge, match="select fewer itemsets"):
        bk.mine_itemsets(SIXTY, min_count=1, kind="closed").rules()


@pytest.mark.parametrize("options", [{"min_count": 1000}, {"top_k": 100_000}])
@pytest.mark.parametrize("function", [bk.mine_itemsets, bk.mine_rules])
def test_a_call_keeps_within_its_limit_or_is_refused(endless, function, options):
    options = options | {"max_size": 3, "threads": 1}
    needed = function(endless, **options).stats["peak_memory"]
    assert function(endless, memory_limit=2 * needed, **options).stats["peak_memory"] <= 2 * needed
    with pytest.raises(bk.ResultTooLarge):
        function(endless, memory_limit=needed // 4, **options)


def test_converted_baskets_share_the_limit_with_the_search():
    baskets, options = [list(range(20))] * 20_000, {"min_count": 1, "max_size": 2, "threads": 1}
    ready = bk.Transactions(baskets)
    copy, search = ready.encoded.nbytes, bk.mine_itemsets(ready, **options).stats["peak_memory"]
    assert len(bk.mine_itemsets(baskets, memory_limit=copy + 2 * search, **options)) == 210
    limit = max(copy, search) + min(copy, search) // 2
    assert len(bk.mine_itemsets(ready, memory_limit=limit, **options)) == 210
    with pytest.raises(bk.ResultTooLarge, match=r"already holds\. You can raise min_count"):
        bk.mine_itemsets(baskets, memory_limit=limit, **options)


@pytest.mark.parametrize("use", [lambda r: r.rank(), lambda r: r.recommend([[0]])], ids=["rank", "recommend"])
def test_a_result_keeps_its_limit(use):
    rules = bk.mine_rules([list(range(9))], min_count=1)
    assert len(use(rules))
    limited = rules.head(len(rules))
    limited._origin = replace(rules.origin, memory_limit=50_000)
    with pytest.raises(bk.ResultTooLarge):
        use(limited)


def test_a_stream_passes_more_than_the_limit_in_large_batches():
    sizes = [
        len(batch) for batch in bk.iter_itemsets([list(range(21))], min_count=1, memory_limit=16 * 10**6)
    ]
    assert sum(sizes) == 2**21 - 1
    assert len(sizes) > 10
    assert min(sizes[:-1]) > 10_000


@pytest.mark.parametrize("how", ["close", "drop", "cycle"])
def test_an_abandoned_stream_ends_its_thread(how):
    holder = [bk.iter_itemsets(SIXTY, min_count=1)]
    assert not streams()
    assert all(len(batch) for batch in islice(holder[0], 3))
    assert len(streams()) == 1
    if how == "close":
        holder[0].close()
    else:
        holder.append(holder if how == "cycle" else None)
        del holder
        gc.collect()
    assert not streams()


def test_the_interpreter_exits_with_a_stream_open():
    program = (
        "import basketry as bk; s = bk.iter_itemsets([list(range(60))], min_count=1); next(s); print('end')"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "end\n", "")
