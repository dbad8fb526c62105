"""Life inside another program: its threads, forks, signals and long uptime."""

import ctypes
import gc
import io
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from processes import needs_real_memory, run_python

import basketry as bk
from basketry.embedding import capsule


def random_lists(n_baskets):
    chance = random.Random(1)
    return [[int(40 * chance.random() ** 2) for _ in range(8)] for _ in range(n_baskets)]


class Work:
    """Each phase of an analysis, as a call that returns something comparable."""

    def __init__(self, n_baskets):
        self.lists = random_lists(n_baskets)
        self.baskets = bk.Transactions(self.lists)
        self.sequences = bk.Sequences([self.lists[at : at + 3] for at in range(0, n_baskets, 3)])
        self.table = bk.mine_rules(self.baskets, min_support=0.01)
        self.text = "\n".join(" ".join(map(str, basket)) for basket in self.lists)

    def convert(self):
        return bk.Transactions(self.lists).item_counts()

    def read(self):
        return bk.read(io.StringIO(self.text), format="fimi").item_counts()

    def itemsets(self, **options):
        return bk.mine_itemsets(self.baskets, min_support=0.004, threads=2, **options).count.tobytes()

    def closed(self):
        return self.itemsets(kind="closed")

    def apriori(self):
        return self.itemsets(algorithm="apriori")

    def fpgrowth(self):
        return self.itemsets(algorithm="fpgrowth")

    def stream(self):
        return sum(map(len, bk.iter_itemsets(self.baskets, min_support=0.004)))

    def rules(self):
        return bk.mine_rules(self.baskets, min_support=0.004, threads=2)["lift"].tobytes()

    def top_rules(self):
        return list(bk.mine_rules(self.baskets, top_k=200))

    def patterns(self):
        return bk.mine_sequences(self.sequences, min_support=0.1, threads=2).count.tobytes()

    def prune(self):
        return list(self.table.non_redundant().best_per_itemset().significant(0.999, "bh"))

    def rank(self):
        return self.table.rank(["support", "lift"])["closeness"].tobytes()

    def recommend(self):
        return [[offer[:2] for offer in offers] for offers in self.table.recommend(self.lists[:50])]

    def write(self):
        self.table.write(file := io.BytesIO(), format="csv")
        return file.getvalue()


PHASES = [name for name in vars(Work) if not name.startswith("_")]


@pytest.fixture(scope="module")
def work():
    return Work(3000)


def test_many_threads_share_baskets_and_results(work):
    fresh = Work(3000)  # Its lazy columns and indexes are first asked for by several threads at once.
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda phase: getattr(fresh, phase)(), sorted(PHASES * 4)))
        assert answers == [answer for phase in sorted(PHASES) for answer in [getattr(work, phase)()] * 4]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("phase", PHASES)
def test_ctrl_c_at_any_moment_spoils_nothing(work, phase):
    call = getattr(work, phase)
    right, delay, n_interrupted = call(), 20e-6, 0
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        while True:
            try:
                signal.setitimer(signal.ITIMER_REAL, delay)
                answer = call()
                if signal.setitimer(signal.ITIMER_REAL, 0)[0]:
                    break
            except KeyboardInterrupt:
                n_interrupted += 1
            assert call() == right
            delay *= 2
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
    assert n_interrupted
    assert answer == right


def test_a_forked_child_mines_after_and_while_its_parent_does():
    program = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # Python's own caution about threads and fork.
        os.environ["BASKETRY_ALWAYS_SPLIT"] = "1"
        baskets = bk.Transactions(np.random.default_rng(1).random((500, 30)) < 0.3)

        def mine():
            rules = bk.mine_rules(baskets, min_count=10, threads=3)
            batches = bk.iter_itemsets(baskets, min_count=10, threads=3)
            return list(rules.non_redundant()), sum(map(len, batches))

        right = mine()
        for busy in (False, True):
            stream = bk.iter_itemsets([list(range(60))], min_count=1, threads=3)
            if busy:
                next(stream)
            if not (child := os.fork()):
                signal.alarm(300)
                stream.close()
                os._exit(mine() != right)
            print(os.waitpid(child, 0)[1], mine() == right)
    """
    assert run_python(program) == "0 True\n" * 2


@needs_real_memory
def test_ten_thousand_calls_keep_memory_threads_and_files_flat():
    program = """
        import contextlib, gc
        baskets = np.random.default_rng(1).integers(0, 12, (30, 4)).tolist()
        rules = bk.mine_rules(baskets, min_count=2)

        def refused():
            with contextlib.suppress(bk.ResultTooLarge):
                bk.mine_itemsets([list(range(40))], min_count=1, memory_limit=10**6)

        calls = [
            lambda: bk.mine_itemsets(baskets, min_count=2, kind="closed").rules(),
            lambda: bk.mine_itemsets(baskets, min_count=2, algorithm="apriori"),
            lambda: bk.count_itemsets(baskets, min_count=1),
            lambda: next(bk.iter_itemsets(baskets, min_count=1)),
            lambda: bk.mine_rules(baskets, top_k=20),
            lambda: bk.mine_rules(baskets, min_count=2).non_redundant().to_arrow(),
            lambda: bk.mine_sequences([baskets[:3], baskets[2:5]], min_count=2),
            lambda: rules.head(50).recommend(baskets),
            lambda: rules.rank(["support", "lift"]),
            refused,
        ]

        def after(n_calls):
            for call in itertools.islice(itertools.cycle(calls), n_calls):
                call()
            gc.collect()
            handles = len(os.listdir("/proc/self/fd")) + len(os.listdir("/proc/self/task"))
            return np.array([memory("RssAnon"), sys.getallocatedblocks(), handles])

        before = after(1000)
        print(*after(10_000) - before)
    """
    n_bytes, n_objects, n_handles = map(int, run_python(program).split())
    assert n_bytes < 500_000
    assert n_objects < 500  # One object lost by one kind of call would make 1,000.
    assert n_handles <= 1  # A thread that was just joined may still be listed.


def test_a_capsule_keeps_its_baskets_alive():
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    n_items = ctypes.CDLL(bk._native.core.__file__).bk_transactions_n_items
    owner = capsule(bk.Transactions([["tea", "jam"], ["milk"]]))
    gc.collect()
    assert n_items(ctypes.c_void_p(pointer_of(owner, b"bk_transactions"))) == 3
