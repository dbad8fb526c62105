"""The functions that mine itemsets and rules."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from typing import TYPE_CHECKING, Any, overload

from basketry.arguments import check_options
from basketry.input.allowance import convert_within
from basketry.job import Job, Settings, check_settings
from basketry.progress import Progress
from basketry.query import Query, itemset_query, rule_query
from basketry.results import Itemsets, Rules
from basketry.transactions import Transactions, as_transactions, read

if TYPE_CHECKING:
    from basketry.results.groups import Groups


def _check_layout(function: Any, layout: Mapping[str, Any]) -> None:
    check_options(function.__name__, layout, (read, Transactions.__init__), function.__kwdefaults__)


def _job(data: Any, layout: Mapping[str, Any], query: Query, settings: Settings) -> Job:
    """Baskets that the call itself converts count against its memory limit."""
    limits = settings.threads, settings.memory_limit
    transactions = convert_within(*limits, query.excluding, as_transactions, data, **layout)
    return Job(transactions, query, settings, 0 if transactions is data else transactions.encoded.nbytes)


@overload
def mine_itemsets(data: Any, *, by: str | int | list[Any], **options: Any) -> Groups[Itemsets]: ...
@overload
def mine_itemsets(data: Any, *, by: None = None, **options: Any) -> Itemsets: ...
def mine_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    kind: str = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
    by: Any = None,
    **layout: Any,
) -> Any:
    """Find the sets of items that occur together often, as `Itemsets`.

    With no threshold and no `top_k` it explores: the top 1,000 with a count of at least
    min(10, ceil(N / 100)).

    Args:
        data: `Transactions`, or whatever `Transactions` or `read` takes. `layout` holds their options.
        min_support: The least share of baskets, above 0 and at most 1.
        min_count: The least number of baskets, in place of `min_support`.
        top_k: Keep the k with the highest count. Ties go to the smaller itemset, then item order.
        kind: "frequent", "closed", "maximal" or "generators", judged before sizes and items select.
        min_size, max_size: Limits on the number of items.
        containing, excluding: An item or items, of which each itemset has all, or none.
        algorithm: "auto", or a published method from `basketry.algorithms` by name or as an object.
        threads: By default, the CPUs that the process may use.
        memory_limit: Bytes, by default half of what is available. Past it comes `ResultTooLarge`.
        progress: False for no bar, True for a bar even off a terminal, or a function of (phase, fraction).
        by: A column or columns of a frame or file. Each group is mined on its own, which gives `Groups`.
    """
    if layout:
        _check_layout(mine_itemsets, layout)
    query = itemset_query(min_support, min_count, top_k, kind, min_size, max_size, containing, excluding)
    settings = check_settings(algorithm, threads, memory_limit, progress)
    if by is not None:
        from basketry.groups import mine_groups

        return mine_groups(Job.itemsets, data, by, layout, query, settings)
    with _job(data, layout, query, settings) as job:
        return job.itemsets()


def count_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    kind: str = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
    **layout: Any,
) -> int:
    """How many itemsets `mine_itemsets` would give, exactly and without storing them. It does not explore."""
    if layout:
        _check_layout(count_itemsets, layout)
    query = itemset_query(
        min_support, min_count, top_k, kind, min_size, max_size, containing, excluding, False
    )
    settings = check_settings(algorithm, threads, memory_limit, progress)
    with _job(data, layout, query, settings) as job:
        return job.count()


def iter_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    kind: str = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
    **layout: Any,
) -> Generator[Itemsets, None, None]:
    """The rows of `mine_itemsets` in batches, at least one, and in bounded memory. It does not explore.

    The search runs on its own thread, a little ahead of the reader. Closing or dropping the iterator ends it.
    """
    from basketry.streaming import batches

    if layout:
        _check_layout(iter_itemsets, layout)
    query = itemset_query(
        min_support, min_count, top_k, kind, min_size, max_size, containing, excluding, False
    )
    settings = check_settings(algorithm, threads, memory_limit, progress)
    return batches(_job(data, layout, query, settings))


@overload
def mine_rules(data: Any, *, by: str | int | list[Any], **options: Any) -> Groups[Rules]: ...
@overload
def mine_rules(data: Any, *, by: None = None, **options: Any) -> Rules: ...
def mine_rules(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    min_confidence: float = 0.1,
    min_lift: float | None = None,
    kind: str = "frequent",
    max_size: int | None = None,
    max_consequent: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    antecedent: Any = None,
    consequent: Any = None,
    algorithm: Any = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = None,
    by: Any = None,
    **layout: Any,
) -> Any:
    """Find association rules, as `Rules`: the splits of the itemsets that `mine_itemsets` would give.

    With no threshold and no `top_k` it explores as `mine_itemsets` does, and unless told otherwise keeps to
    one-item consequents and lift above 1. The arguments not listed here are those of `mine_itemsets`.

    Args:
        top_k: Keep the k rules with the highest count. Ties go by itemset, then to the smaller consequent.
        min_confidence: The least share of the antecedent's baskets that hold the consequent too.
        min_lift: The least ratio of confidence to the consequent's support.
        max_size: The most items on both sides together.
        max_consequent: The most items in the consequent.
        antecedent, consequent: The items allowed on that side. For a table, column names too.
    """
    if layout:
        _check_layout(mine_rules, layout)
    itemsets = itemset_query(min_support, min_count, top_k, kind, 1, max_size, containing, excluding)
    query = rule_query(itemsets, min_confidence, min_lift, max_consequent, antecedent, consequent)
    settings = check_settings(algorithm, threads, memory_limit, progress)
    if by is not None:
        from basketry.groups import mine_groups

        return mine_groups(Job.rules, data, by, layout, query, settings)
    with _job(data, layout, query, settings) as job:
        return job.rules()
