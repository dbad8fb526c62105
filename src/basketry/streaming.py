"""Turns the core's stream of itemsets, which pushes, into an iterator that is pulled."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Generator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

import numpy as np

from basketry.job import Job
from basketry.ragged import Ragged, code_type
from basketry.results import Itemsets

if TYPE_CHECKING:
    from basketry._native.engine import ItemsetArrays

# Tens of thousands of rows: enough that the Python work per batch is lost in the work per row.
BATCH_BYTES = 2 << 20
BATCHES_AHEAD = 2
# The garbage collector may close an iterator on one of the job's own threads, which cannot wait for itself.
STOP_SECONDS = 2.0
# A signal that the system hands to another thread does not wake the reader, so it wakes by itself.
WAKE_SECONDS = 0.05


class Producer:
    """Runs the search on a thread that waits whenever it is `BATCHES_AHEAD` of the reader."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.origin = job.origin(job.floor, {})
        self.batch_bytes = min(BATCH_BYTES, (job.settings.memory_limit or 2**62) // 16)
        self.parts: list[ItemsetArrays] = []
        self.n_bytes = self.n_batches = 0
        # Unlike a Queue, these may be used from a finalizer that has interrupted their use.
        self.ready: SimpleQueue[Itemsets | BaseException | None] = SimpleQueue()
        self.permits: SimpleQueue[bool] = SimpleQueue()
        for _ in range(BATCHES_AHEAD):
            self.permits.put(True)
        self.thread = threading.Thread(target=self._run, name="basketry-stream", daemon=True)

    def _run(self) -> None:
        try:
            with self.job as job:
                job.search.stream(job.context, job.baskets, job.selection, self._receive)
                if self.parts or not self.n_batches:
                    self._hand_over()
        except BaseException as error:
            self.ready.put(error)
        else:
            self.ready.put(None)

    def _receive(self, part: ItemsetArrays) -> None:
        if len(part[2]):
            self.parts.append(part)
            self.n_bytes += sum(array.nbytes for array in part)
        if self.n_bytes > self.batch_bytes:
            self._hand_over()

    def _hand_over(self) -> None:
        parts, self.parts, self.n_bytes = self.parts, [], 0
        parts = parts or [
            (np.zeros(1, np.int64), np.zeros(0, code_type(len(self.origin.catalogue))), np.zeros(0, np.int64))
        ]
        self.n_batches += 1
        rows = [Ragged(offsets, codes) for offsets, codes, _ in parts]
        items = rows[0] if len(rows) == 1 else Ragged.concatenate(rows)
        batch = Itemsets(items, np.concatenate([counts for _, _, counts in parts]), self.origin)
        if not self.permits.get():
            raise InterruptedError
        self.ready.put(batch)

    def take(self) -> Itemsets | BaseException | None:
        while True:
            with suppress(Empty):
                return self.ready.get(timeout=WAKE_SECONDS)

    def stop(self) -> None:
        self.job.context.cancel()
        self.permits.put(False)
        if self.thread.is_alive() and self.thread is not threading.current_thread():
            self.thread.join(STOP_SECONDS)


def batches(job: Job) -> Generator[Itemsets, None, None]:
    if job.query.top_k is not None:
        with job:
            best = job.itemsets()
        yield best
        return
    producer = Producer(job)
    # A finalizer also runs at exit, while threads still can.
    stop = weakref.finalize(producer, producer.stop)
    try:
        producer.thread.start()
        while isinstance(batch := producer.take(), Itemsets):
            producer.permits.put(True)
            yield batch
        if batch is not None:
            raise batch
    finally:
        stop()
