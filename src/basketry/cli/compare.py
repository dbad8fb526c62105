"""`basketry compare`."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

import basketry
from basketry.cli import options, values
from basketry.cli.messages import note
from basketry.cli.options import Given, option

DISAGREEMENT = 1


def each(convert: Callable[[str], Any]) -> Callable[[Iterable[str]], list[Any]]:
    return lambda texts: [convert(text) for text in values.names(texts)]


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(f"{text!r} is not a whole number")
    return int(text)


def confidence(text: str) -> float | None:
    return None if text.lower() == "none" else values.fraction(text)


@click.command("compare")
@options.data_file
@options.group(
    "settings",
    algorithms=option("NAMES", "Such as auto,ctpro,rehash.  [default: all]", combine=values.names),
    min_support=option("SHARES", "Such as 20%,15%,10%.", combine=each(values.fraction)),
    min_count=option("COUNTS", "Numbers of baskets, instead of shares.", combine=each(whole_number)),
    min_confidence=option(
        "SHARES", "Such as 60%,90%, or none for no rules.  [default: 0.1]", combine=each(confidence)
    ),
    kind=option("KINDS", "Any of frequent, closed, maximal, generators.", combine=each(str.lower)),
    max_size=option("N", "Most items in an itemset.", type=int),
    max_consequent=option("N", "Most items on the right of a rule.", type=int),
    time_limit=option("SECONDS", "For each run.  [default: 60]", type=float),
    repeats=option("N", "Report the least time of N runs.  [default: 1]", type=int),
    **options.LIMITS,
    progress=options.NO_PROGRESS,
)
@options.reading
@click.option(
    "-o",
    "--output",
    "paths",
    multiple=True,
    type=click.Path(dir_okay=False),
    help="Write the table (.csv, .parquet, .jsonl, .xlsx) or a plot (.html, .png, .svg, .pdf). Repeatable.",
)
def command(file: str, settings: Given, reading: Given, paths: tuple[str, ...]) -> None:
    """Run several algorithms on FILE, and compare their time, memory and candidates.

    Lists take commas, and every combination is run. The exit status is 1 if exact methods disagree.
    """
    from basketry.results.comparison import format_of
    from basketry.results.export import write_table

    for path in paths:
        format_of(path)
        options.check_destination(path)
    comparison = basketry.compare(options.read(file, reading), **settings)
    if sys.stdout.isatty():
        click.echo(repr(comparison))
    else:
        if not paths:
            write_table(comparison.to_arrow(), sys.stdout.buffer)
        for sentence in comparison.notes():
            note(sentence)
    for path in paths:
        comparison.write(path)
        note(f"Wrote {path}")
    if not comparison.agree:
        sys.exit(DISAGREEMENT)
