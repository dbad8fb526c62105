"""Operations on a million rules, each of which should take under a second."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from bench.case import Case, Contender, Target
from bench.datasets import fimi

N_RULES = 1_000_000


OPERATIONS: dict[str, Callable[[Any], Any]] = {
    "filter": lambda rules: rules.filter(
        excluding=rules[0].consequent, antecedent=rules.origin.catalogue.labels
    ),
    "with_columns": lambda rules: rules.with_columns(own=rules.count * 2.0),
    "sort": lambda rules: rules.sort("lift"),
    "non_redundant": lambda rules: rules.non_redundant(),
    "best_per_itemset": lambda rules: rules.best_per_itemset(),
    "mutual_information": lambda rules: rules["mutual_information"],
    "fishers_p": lambda rules: rules["fishers_p"],
    "significant": lambda rules: rules.significant(),
    "display": lambda rules: repr(rules),
    "to_pandas": lambda rules: rules.to_pandas(),
}


def million_rules(name: str, min_count: int) -> Any:
    import basketry as bk

    rules = bk.mine_rules(fimi(name), min_count=min_count, min_confidence=0.8)
    assert len(rules) >= N_RULES
    return rules.head(N_RULES)


def warm_up(operation: Callable[[Any], Any]) -> None:
    import basketry as bk

    operation(bk.mine_rules([[1, 2]], min_count=1))


def cases() -> Iterator[Case]:
    for name, min_count in (("supermarket", 100), ("connect", 62000)):
        for label, operation in OPERATIONS.items():
            ours = Contender(
                "basketry", operation, partial(million_rules, name, min_count), partial(warm_up, operation)
            )
            yield Case(
                "a million rules", f"{label} {name}", ours, target=Target(seconds=1), same_answer=False
            )
