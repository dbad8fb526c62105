"""Option groups shared by the commands.

A group hands its command one dict that holds the options the user gave, under their Python names,
ready to be passed on with `**`. Defaults therefore live in the library alone.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any

import click

import basketry
from basketry.cli import values
from basketry.cli.messages import note

if TYPE_CHECKING:
    from basketry.transactions import Transactions

Given = dict[str, Any]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def option(metavar: str | None, help: str, **settings: Any) -> Given:
    """Describe one option of a group. `combine` turns all values of a repeatable option into one."""
    return {"metavar": metavar, "help": help, "multiple": "combine" in settings, **settings}


def group(keyword: str, /, **options: Given) -> Decorator:
    """A decorator that adds `options`, spelt with dashes, and passes those given as `keyword`."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def gather(*args: Any, **arguments: Any) -> Any:
            chosen = {name: arguments.pop(name) for name in options}
            given = {name: value for name, value in chosen.items() if value is not None}
            return function(*args, **arguments, **{keyword: given})

        decorated: Callable[..., Any] = gather
        for name, settings in reversed(options.items()):
            decorated = _click_option(name, **settings)(decorated)
        return decorated

    return decorate


def _click_option(
    name: str, combine: Callable[[Any], Any] | None = None, flags: Iterable[str] = (), **settings: Any
) -> Decorator:
    def combined(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> Any:
        try:
            return combine(texts) if combine and texts else None
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    spellings = flags or [f"--{name.replace('_', '-')}"]
    return click.option(*spellings, name, default=None, callback=combined if combine else None, **settings)


def choice(help: str, *choices: str) -> Given:
    return option(None, help, type=click.Choice(choices, case_sensitive=False))


def label_list(help: str) -> Given:
    """An option that names items. `with_labels` finds them once the data is read."""
    return option("ITEM", help, combine=list)


data_file = click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))

FILE_FORMAT = {
    "sep": option("CHAR", "Field separator, such as ';' or tab.", type=values.separator),
    "encoding": option("NAME", "Text encoding, if not UTF-8, UTF-16 or Windows-1252."),
    "header": option(None, "Whether the first row holds column names.", flags=["--header/--no-header"]),
    "sheet": option("NAME", "Worksheet of an xlsx file."),
}

reading = group(
    "reading",
    layout=choice("Shape of the data.", "baskets", "long", "onehot", "table"),
    basket=option("COLUMN", "Column(s) that identify a basket in a long table.", combine=values.names),
    item=option("COLUMN", "Column of items."),
    quantity=option("COLUMN", "Leave out lines where this column is zero or less."),
    label=option("COLUMN", "Column of display names for the items."),
    columns=option("COLUMN", "Use only these columns of a table.", combine=values.names),
    exclude=option("COLUMN", "Leave out these columns of a table.", combine=values.names),
    bins=option("BINS", "3, or COLUMN=3, COLUMN=width:3, COLUMN=0,10,50, COLUMN=none.", combine=values.bins),
    fold_case=option(None, "Merge labels that differ only in letter case.", is_flag=True),
    **FILE_FORMAT,
)

SUPPORT = {
    "min_support": option("SHARE", "Least share of baskets: 0.01 or 1%.", type=values.fraction),
    "min_count": option("N", "Least number of baskets.", type=int),
}

thresholds = group("thresholds", **SUPPORT, top_k=option("N", "Keep the N commonest results.", type=int))

constraints = group(
    "constraints",
    kind=choice("Which itemsets.  [default: frequent]", "frequent", "closed", "maximal", "generators"),
    max_size=option("N", "Most items in an itemset.", type=int),
    containing=label_list("Items that must all be present."),
    excluding=label_list("Items that must be absent."),
)

rule_constraints = group(
    "rule_constraints",
    min_confidence=option("SHARE", "Least confidence: 0.3 or 30%.  [default: 0.1]", type=values.fraction),
    min_lift=option("X", "Least lift.", type=float),
    max_consequent=option("N", "Most items on the right of a rule.", type=int),
    antecedent=label_list("Items or table columns allowed on the left."),
    consequent=label_list("Items or table columns allowed on the right."),
)

LIMITS = {
    "threads": option("N", "Threads to use.  [default: all]", type=int),
    "memory_limit": option("SIZE", "Such as 2GB.  [default: half of what is free]", type=values.byte_size),
}

resources = group(
    "resources",
    algorithm=option("NAME", "A published method instead of the tuned engine."),
    **LIMITS,
    progress=option(None, "Show no progress bar.", flags=["--no-progress"], flag_value=False),
)

output = group(
    "output",
    path=option(
        "FILE",
        "Write all rows to a .csv, .parquet, .jsonl or .xlsx file.",
        flags=["-o", "--output"],
        type=click.Path(dir_okay=False),
    ),
    head=option("N", "Show or write only the best N rows.", type=click.IntRange(min=1)),
)


def read(file: str, reading: Given) -> Transactions:
    """Read the baskets, and say what was left out."""
    data: Transactions = basketry.read(file, **reading)
    if data.dropped:
        note("Left out: " + ", ".join(f"{reason} ({count:,})" for reason, count in data.dropped.items()))
    return data


def with_labels(given: Given, known: Iterable[Hashable]) -> Given:
    """`given` with its typed item names replaced by the labels of the data."""
    typed = given.keys() & {"containing", "excluding", "antecedent", "consequent"}
    return given | {name: values.labels(given[name], known) for name in typed}
