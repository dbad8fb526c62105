"""One query run on one set of baskets, by the tuned engine or by a published method."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Self

from basketry._native import core, engine
from basketry._native import rules as native_rules
from basketry._native import top_k as native_top_k
from basketry.errors import MethodLimit, ResultTooLarge, warn
from basketry.progress import check_resources, left_of, open_context
from basketry.query import Query
from basketry.ragged import Ragged
from basketry.results import Itemsets, Origin, Rules

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from basketry._native.engine import ItemsetArrays
    from basketry._native.rules import RuleArrays
    from basketry.transactions import Transactions

_NOTICEABLE_BYTES = 100_000


class Settings(NamedTuple):
    """How a query is run. `method` is None for the tuned engine."""

    method: Any
    threads: int | None
    memory_limit: int | None
    progress: Any


def check_settings(algorithm: Any, threads: Any, memory_limit: Any, progress: Any) -> Settings:
    method = None
    if not (isinstance(algorithm, str) and algorithm == "auto"):
        from basketry.algorithms import resolve

        method = resolve(algorithm)
    return Settings(method, *check_resources(threads, memory_limit, progress))


def rule_columns(arrays: RuleArrays) -> tuple[Ragged, Ragged, NDArray[np.int64], NDArray[Any], NDArray[Any]]:
    antecedent, consequent, count, antecedent_count, consequent_count = arrays
    return Ragged(*antecedent), Ragged(*consequent), count, antecedent_count, consequent_count


def with_advice(error: ResultTooLarge, changes: list[str], spent: int = 0) -> ResultTooLarge:
    """The core's last sentence suits no call in particular, so it gives way to `changes`."""
    cause = str(error).rpartition(". ")[0] or str(error).rstrip(".")
    if spent >= _NOTICEABLE_BYTES:
        cause += f", after {spent / 1e6:.4g} MB that the call already holds"
    return ResultTooLarge(f"{cause}. You can {', '.join(changes)}, or raise memory_limit.")


class Job:
    """Use it in a `with` block. `spent` is what baskets and earlier results hold of the memory limit."""

    def __init__(self, transactions: Transactions, query: Query, settings: Settings, spent: int = 0) -> None:
        self.transactions, self.baskets = transactions, transactions.encoded
        self.catalogue, self.query, self.settings = transactions.catalogue, query, settings
        self.floor = query.threshold(len(self.baskets))
        self.selection = query.selection(self.catalogue, self.floor)
        self.spent = spent if settings.memory_limit else 0
        limit = left_of(settings.memory_limit, spent)
        self.context = open_context(settings.threads, limit, settings.progress)
        self.search: Any = engine
        if settings.method is not None:
            self.search = settings.method.start(transactions, settings.threads, limit)
        self.stores_itemsets = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        self.context.__exit__(error_type)
        if isinstance(error, ResultTooLarge) and not isinstance(error, MethodLimit):
            raise with_advice(error, self._ways_to_need_less(), self.spent) from None

    def _ways_to_need_less(self) -> list[str]:
        query, for_rules = self.query, self.query.min_confidence is not None
        changes = ["raise min_count" if query.min_support is None else "raise min_support"]
        if for_rules:
            changes.append("raise min_confidence")
        if for_rules and query.max_consequent != 1:
            changes.append("set max_consequent=1")
        changes.append("lower max_size" if query.max_size else "set max_size")
        if for_rules or self.stores_itemsets:
            changes.append("lower top_k" if query.top_k and not query.explored else "set top_k")
            if query.kind == "frequent" and self.settings.method is None:
                changes.append("ask for kind='closed' or 'maximal'")
        if self.stores_itemsets and not query.top_k:
            changes.append("use count_itemsets or iter_itemsets")
        if self.settings.method is not None:
            changes.append("use algorithm='auto'")
        return changes

    def stats(self) -> dict[str, Any]:
        return self.context.stats() if self.settings.method is None else self.search.stats(self.context)

    def origin(self, min_count: int, stats: dict[str, Any]) -> Origin:
        method, threads, memory_limit, _ = self.settings
        parameters = self.query.parameters(self.catalogue, self.floor)
        parameters["algorithm"] = "auto" if method is None else method.name
        if threads is not None:
            parameters["threads"] = threads
        return Origin(
            self.catalogue,
            self.baskets.item_counts(),
            len(self.baskets),
            min_count,
            parameters,
            method is None or method.exact,
            stats,
            self.transactions,
            memory_limit,
        )

    def _reached(self, counts: NDArray[np.int64]) -> int:
        return int(counts[-1]) if len(counts) == self.query.top_k else self.floor

    def count(self) -> int:
        top_k = self.query.top_k
        if top_k and self.query.min_support is None and self.query.min_count is None:
            return len(self.itemsets())
        total = self.search.count(self.context, self.baskets, self.selection)
        return min(total, top_k) if top_k else total

    def itemsets(self) -> Itemsets:
        self.stores_itemsets = True
        call, top_k = (self.context, self.baskets, self.selection), self.query.top_k
        if top_k is None:
            offsets, codes, counts = self.search.mine(*call)
        else:
            among = None if self.settings.method is None else self.search.mine_enough(*call, top_k)
            offsets, codes, counts = native_top_k.itemsets(*call, top_k, among)
        result = Itemsets(Ragged(offsets, codes), counts, self.origin(self._reached(counts), self.stats()))
        if top_k is None and result.exact:
            result._answered = self.selection
        return result

    def rules(self) -> Rules:
        call = (self.context, self.baskets, self.selection)
        splitting = self.query.splitting(self.catalogue)
        if self.query.top_k is not None:
            arrays = self._top_rules(splitting, self.query.top_k)
        elif self.settings.method is None:
            arrays = native_rules.mine(*call, splitting)
        else:
            itemsets: ItemsetArrays = self.search.mine(*call)
            origin = (self.baskets.item_counts(), len(self.baskets), self.baskets)
            answered = self.selection if self.settings.method.exact else None
            arrays = native_rules.split(self.context, *itemsets, *origin, splitting, answered)
        return Rules(*rule_columns(arrays), self.origin(self._reached(arrays[2]), self.stats()))

    def _top_rules(self, splitting: core.RuleQuery, k: int) -> RuleArrays:
        call = (self.context, self.baskets, self.selection)

        def best(among: ItemsetArrays | None) -> tuple[RuleArrays, int]:
            return native_top_k.rules(*call, splitting, k, among, self.query.explored and among is None)

        if self.settings.method is not None:
            return best(self.search.mine_enough(*call, k, lambda itemsets: best(itemsets)[0][2]))[0]
        arrays, floor = best(None)
        if floor > self.floor and len(arrays[2]) < k:
            warn(
                f"Exploring stopped at a count of {floor:,} with {len(arrays[2]):,} rules, because very many "
                "itemsets give none. To search further, pass ",
                {"top_k": k},
                " or a threshold, perhaps with ",
                {"max_size": 3},
                ".",
            )
            self.floor = floor
        return arrays
