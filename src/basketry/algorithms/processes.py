"""Worker processes for the functions of `divisors`.

`multiprocessing` would either fork a threaded program or run the user's main script again.
"""

import pickle
import selectors
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

from basketry.algorithms import divisors

_POLL_SECONDS = 0.02


class Processes:
    """Up to `size` workers, none of which outlives the `with` block. With a size of 1 the work is done here.

    `report` is called often with the jobs done and their number, and may raise to stop the work.
    """

    def __init__(self, size: int, report: Callable[[int, int], object]) -> None:
        self.size = size
        self._report = report
        self._workers: list[Any] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.kill()
        for worker in self._workers:
            with suppress(BrokenPipeError):
                worker.stdin.close()
            worker.stdout.close()
            worker.wait()

    def map(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        if self.size == 1:
            results: list[Any] = []
            for job in jobs:
                results.append(function(*job, lambda: self._report(len(results), len(jobs))))
            return results
        while len(self._workers) < min(self.size, len(jobs)):
            # In a session of its own a worker is spared the terminal's Ctrl-C, and prints no traceback.
            command = [sys.executable, "-I", "-S", divisors.__file__]
            pipe = subprocess.PIPE
            self._workers.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True))
        try:
            return self._share_out(function.__name__, jobs)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError("A worker process of 'gcd' ended early, perhaps out of memory.") from None

    def _share_out(self, name: str, jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        results: dict[int, Any] = {}
        idle, waiting = list(self._workers), list(enumerate(jobs))
        with selectors.DefaultSelector() as busy:
            while len(results) < len(jobs):
                while idle and waiting:
                    worker, (number, job) = idle.pop(), waiting.pop()
                    pickle.dump((name, job), worker.stdin)
                    worker.stdin.flush()
                    busy.register(worker.stdout, selectors.EVENT_READ, (worker, number))
                for key, _ in busy.select(_POLL_SECONDS):
                    worker, number = key.data
                    results[number] = pickle.load(worker.stdout)
                    busy.unregister(worker.stdout)
                    idle.append(worker)
                self._report(len(results), len(jobs))
        return [results[number] for number in range(len(jobs))]
