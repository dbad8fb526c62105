"""Option groups shared by the commands.

A group hands its command one dict that holds the options the user gave, under their Python names,
ready to be passed on with `**`. Defaults therefore live in the library alone.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any

import click

import basketry
from basketry.cli import values
from basketry.cli.messages import note
from basketry.input.allowance import excluding_later

if TYPE_CHECKING:
    from basketry.transactions import Transactions

Given = dict[str, Any]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def option(metavar: str | None, help: str, **settings: Any) -> Given:
    """Describe one option of a group, with Click's settings and three more.

    `combine` turns all values of a repeatable option into one, `flags` replaces the usual spelling, and
    `passed_as` makes it a second way to give another option.
    """
    return {"metavar": metavar, "help": help, "multiple": "combine" in settings, **settings}


def group(keyword: str, /, **options: Given) -> Decorator:
    """A decorator that adds `options`, spelt with dashes, and passes those given as `keyword`."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def gather(*args: Any, **arguments: Any) -> Any:
            given: Given = {}
            for name, settings in options.items():
                if (value := arguments.pop(name)) is not None:
                    given[settings.get("passed_as", name)] = value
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

    settings.pop("passed_as", None)
    spellings = flags or [f"--{name.replace('_', '-')}"]
    return click.option(*spellings, name, default=None, callback=combined if combine else None, **settings)


def choice(help: str, *choices: str) -> Given:
    return option(None, help, type=click.Choice(choices, case_sensitive=False))


def label_list(help: str) -> Given:
    """An option that names items. `with_labels` finds them once the data is read."""
    return option("ITEM", help, combine=list)


def exclusions() -> Given:
    def announced(typed: tuple[str, ...]) -> list[str]:
        click.get_current_context().with_resource(excluding_later({*typed, *values.names(typed)}))
        return list(typed)

    return option("ITEM", "Items that must be absent.", combine=announced)


INPUT_PATH = click.Path(exists=True, dir_okay=False, allow_dash=True)
ITEM_OPTIONS = {"containing", "excluding", "antecedent", "consequent"}

data_file = click.argument("file", type=INPUT_PATH)

FILE_FORMAT = {
    "format": option("NAME", "csv, tsv, parquet, jsonl, xlsx, fimi or arff, if the name does not say."),
    "sep": option("CHAR", "Field separator, such as ';' or tab.", type=values.separator),
    "encoding": option("NAME", "Text encoding, if not UTF-8, UTF-16 or Windows-1252."),
    "header": option(None, "Whether the first row holds column names.", flags=["--header/--no-header"]),
    "header_line": option(
        "N", "Number of the line that holds the column names.", type=int, passed_as="header"
    ),
    "sheet": option("NAME", "Worksheet of an xlsx file."),
}

reading = group(
    "reading",
    layout=choice("Shape of the data.", "baskets", "long", "onehot", "table"),
    basket=option("COLUMN", "Column(s) that identify a basket in a long table.", combine=values.names),
    item=option("COLUMN", "Column of items."),
    item_sep=option("CHAR", "Split each cell of the item column at this.", type=values.separator),
    quantity=option("COLUMN", "Leave out lines where this column is zero or less."),
    label=option("COLUMN", "Column of display names for the items."),
    columns=option("COLUMN", "Use only these columns of a table.", combine=values.names),
    exclude=option("COLUMN", "Leave out these columns of a table.", combine=values.names),
    bins=option("BINS", "3, or COLUMN=3, COLUMN=width:3, COLUMN=0,10,50, COLUMN=none.", combine=values.bins),
    decimal=option("CHAR", "Decimal mark of a table's numbers."),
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
    excluding=exclusions(),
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

NO_PROGRESS = option(None, "Show no progress bar.", flags=["--no-progress"], flag_value=False)

resources = group(
    "resources",
    algorithm=option("NAME", "A published method instead of the tuned engine."),
    **LIMITS,
    progress=NO_PROGRESS,
)

grouping = group("grouping", by=option("COLUMN", "Mine each group on its own.", combine=values.names))

ordering = group(
    "ordering",
    sort=option("NAME", "Order by these columns or measures, highest first.", combine=values.names),
    ascending=option(None, "Lowest first.", is_flag=True),
)

_output = group(
    "output",
    path=option(
        "FILE",
        "Write all rows to a .csv, .parquet, .jsonl or .xlsx file.",
        flags=["-o", "--output"],
        type=click.Path(dir_okay=False),
    ),
    head=option("N", "Show or write only the best N rows.", type=click.IntRange(min=1)),
)


def output(function: Callable[..., Any]) -> Callable[..., Any]:
    """The `output` group. A destination that cannot work is refused before any mining."""

    @functools.wraps(function)
    def checked(*args: Any, **arguments: Any) -> Any:
        if path := arguments["output"].get("path"):
            from basketry.results.export import format_of

            format_of(path)
            check_destination(path)
        return function(*args, **arguments)

    return _output(checked)


def check_destination(path: str) -> None:
    """Refuse to write into a missing folder, or over a file that the command reads."""
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise click.UsageError(f"Cannot write {path}: its folder does not exist.")
    context = click.get_current_context()
    for parameter in context.command.params:
        if isinstance(parameter.type, click.Path) and parameter.type.exists:
            refuse_overwriting(context.params.get(parameter.name or ""), path)


def refuse_overwriting(source: str | None, destination: str) -> None:
    if source and os.path.realpath(source) == os.path.realpath(destination):
        raise click.UsageError(
            f"{destination} is also an input, and would be lost. Choose another name for -o."
        )


def read(file: str, reading: Given) -> Transactions:
    """Read the baskets, and say what was left out."""
    data: Transactions = basketry.read(file, **reading)
    note_dropped(data)
    return data


def note_dropped(data: Any) -> None:
    if data.dropped:
        note("Left out: " + ", ".join(f"{count:,} {reason}" for reason, count in data.dropped.items()))


def with_labels(given: Given, known: Iterable[Hashable]) -> Given:
    """`given` with its typed item names replaced by the labels of the data."""
    typed = given.keys() & ITEM_OPTIONS
    return given | {name: values.labels(given[name], known) for name in typed}


def ordered(result: Any, ordering: Given) -> Any:
    """Sort as the `ordering` group asks. A measure that is sorted by becomes a column."""
    if not ordering:
        return result
    if "sort" not in ordering:
        raise click.UsageError("--ascending needs --sort.")
    unseen = {name: result[name] for name in ordering["sort"] if name not in result.columns}
    shown = {name: column for name, column in unseen.items() if not name.endswith("_count")}
    return result.with_columns(**shown).sort(ordering["sort"], descending="ascending" not in ordering)
