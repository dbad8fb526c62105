"""`basketry rules`, and the options that `basketry report` shares with it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

import basketry
from basketry.cli import options, sources, values
from basketry.cli.helptext import Sectioned
from basketry.cli.options import Given, option
from basketry.cli.output import emit
from basketry.cli.rank_options import rank_options

significance = options.group(
    "significance",
    significant=option(None, "Keep rules that pass Fisher's test, adjusted for the search.", is_flag=True),
    significance_level=option(
        "SHARE", "Its level.  [default: 0.05]", type=values.fraction, passed_as="alpha"
    ),
    adjust=option("NAME", "Its adjustment: holm, bonferroni or bh.  [default: holm]"),
    n_tests=option("N", "The number of tests to adjust for.", type=int),
)
redundancy = options.group(
    "redundancy",
    non_redundant=option(None, "Keep rules more confident than all their simpler forms.", is_flag=True),
    min_improvement=option("SHARE", "By more than this.  [default: 0]", type=values.fraction),
)
one_each = options.group(
    "one_each",
    best_per_itemset=option(None, "Keep one rule for each itemset.", is_flag=True),
    best_by=option("MEASURE", "The measure that picks it.  [default: confidence]", passed_as="by"),
)
measures = options.group(
    "measures", measures=option("NAME", "Measures to add as columns.", combine=values.names)
)


def pruned(rules: Any, **steps: Given) -> Any:
    """Apply each method that has its flag or one of its settings given."""
    for method, given in steps.items():
        if given:
            rules = getattr(rules, method)(**{name: value for name, value in given.items() if name != method})
    return rules


def from_stored(stored: Any, file: str, wanted: Given) -> Any:
    """Rules from a stored result, which can be narrowed but not mined again."""
    wanted = sources.with_labels(wanted, stored.origin.catalogue)
    if isinstance(stored, basketry.Itemsets):
        allowed = ("min_confidence", "min_lift", "max_consequent", "threads", "memory_limit", "progress")
        stored = stored.rules(**{name: wanted.pop(name) for name in allowed if name in wanted})
    if not isinstance(stored, basketry.Rules):
        raise click.UsageError(f"{file} holds sequential patterns, which give no rules.")
    for measure in ("support", "count", "confidence", "lift"):
        if (least := wanted.pop(f"min_{measure}", None)) is not None:
            stored = stored[stored[measure] >= least]
    if unusable := sorted(wanted.keys() - options.ITEM_OPTIONS):
        flag = unusable[0].replace("_", "-")
        raise click.UsageError(f"{file} is a stored result, so --{flag} does not apply. Mine the data again.")
    return stored.filter(**wanted) if wanted else stored


def rule_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds every option that shapes rules, and passes `find_rules(file, grouping={})`."""

    @options.thresholds
    @options.rule_constraints
    @options.constraints
    @significance
    @redundancy
    @one_each
    @measures
    @options.ordering
    @rank_options
    @options.reading
    @options.resources
    @functools.wraps(function)
    def with_finder(
        thresholds: Given,
        rule_constraints: Given,
        constraints: Given,
        significance: Given,
        redundancy: Given,
        one_each: Given,
        measures: Given,
        ordering: Given,
        ranking: Callable[[Any], Any],
        reading: Given,
        resources: Given,
        **others: Any,
    ) -> Any:
        wanted = thresholds | rule_constraints | constraints | resources

        def refine(rules: Any) -> Any:
            rules = pruned(
                rules, significant=significance, non_redundant=redundancy, best_per_itemset=one_each
            )
            if measures:
                rules = rules.with_measures(*measures["measures"])
            return options.ordered(ranking(rules), ordering)

        def find_rules(file: str, grouping: Given | None = None) -> Any:

            def select(stored: Any) -> Any:
                return refine(from_stored(stored, file, wanted | reading | (grouping or {})))

            if sources.is_stored(file):
                stored = sources.load(file, takes_groups=grouping is not None)
                return stored.map(select) if isinstance(stored, basketry.Groups) else select(stored)
            return sources.mined(basketry.mine_rules, refine, file, wanted, reading, grouping or {})

        return function(find_rules=find_rules, **others)

    return with_finder


@click.command("rules", cls=Sectioned)
@options.data_file
@rule_options
@options.grouping
@options.output
def command(file: str, find_rules: Callable[..., Any], grouping: Given, output: Given) -> None:
    """Find association rules in FILE: data, - for standard input, or a stored Parquet result.

    With no threshold, show the commonest rules whose lift is above 1.
    """
    emit(find_rules(file, grouping), output)
