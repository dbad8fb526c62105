"""One call of a published method. It offers what the tuned engine does, and keeps the method's figures."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from basketry._native import classic, core
from basketry.algorithms.stats import arranged, recorded_since
from basketry.algorithms.tracing import Trace

if TYPE_CHECKING:
    from basketry._native.engine import ItemsetArrays
    from basketry.algorithms.descent import ResultCounts
    from basketry.algorithms.methods import Method
    from basketry.transactions import Transactions

Answer = TypeVar("Answer")


class Search:
    def __init__(
        self, method: Method, transactions: Transactions, threads: int | None, memory_limit: int | None
    ) -> None:
        self.method = method
        self.catalogue = transactions.catalogue
        self.threads, self.memory_limit = threads, memory_limit
        self.settings = method.native_settings(self.catalogue)
        self.latest: dict[str, Any] = {}
        self._largest: dict[str, Any] = {}
        self._own_names: set[str] = set()
        self._n_runs = 0

    def mine(self, context: core.Context, baskets: core.Baskets, query: core.Query) -> ItemsetArrays:
        return self._run(context, baskets, query, lambda job: job.mine(query))

    def count(self, context: core.Context, baskets: core.Baskets, query: core.Query) -> int:
        return self._run(context, baskets, query, lambda job: job.count(query))

    def stream(
        self,
        context: core.Context,
        baskets: core.Baskets,
        query: core.Query,
        receive: Callable[[ItemsetArrays], object],
    ) -> None:
        self._run(context, baskets, query, lambda job: job.stream(query, receive))

    def mine_enough(
        self,
        context: core.Context,
        baskets: core.Baskets,
        query: core.Query,
        k: int,
        result_counts: ResultCounts | None = None,
    ) -> ItemsetArrays:
        """Itemsets of the query that include those behind its top `k` results."""
        from basketry.algorithms.descent import mine_enough

        return mine_enough(self, context, baskets, query, k, result_counts)

    def stats(self, context: core.Context) -> dict[str, Any]:
        """The call's times and memory. Where it took several runs, the figures are those of the largest."""
        shared = {name: value for name, value in context.stats().items() if name not in self._own_names}
        return shared | self._largest | ({"runs": self._n_runs} if self._n_runs > 1 else {})

    def _job(
        self, context: core.Context, baskets: core.Baskets, query: core.Query, trace: Trace
    ) -> classic.Job:
        receive_row = trace.receive if self.method.trace or self.settings.get("audit") else None
        return classic.Job(
            context,
            baskets,
            self.method.name,
            receive_row=receive_row,
            trace=self.method.trace,
            **self.settings,
        )

    def _run(
        self,
        context: core.Context,
        baskets: core.Baskets,
        query: core.Query,
        ask: Callable[[classic.Job], Answer],
    ) -> Answer:
        trace = Trace(self.catalogue, self.memory_limit)
        job = self._job(context, baskets, query, trace)
        before = context.stats()
        answer = ask(job)
        recorded = recorded_since(before, context.stats())
        self._own_names |= recorded.keys()
        self.latest = arranged(recorded)
        if self.settings.get("audit"):
            min_count = classic.arguments_of(query)["min_count"]
            self.latest["pruning"] = trace.pruning_scores(min_count)
        if self.method.trace:
            self.latest["trace"] = trace.tables()
        if sum(self.latest["frequent"]) >= sum(self._largest.get("frequent", ())):
            self._largest = self.latest
        self._n_runs += 1
        return answer
