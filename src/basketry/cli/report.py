"""`basketry report`."""

import os
from collections.abc import Callable
from typing import Any

import click

from basketry.cli import options
from basketry.cli.messages import note
from basketry.cli.options import Given, option
from basketry.cli.rules import rule_options
from basketry.report.page import check_ready


@click.command("report")
@options.data_file
@click.option(
    "-o",
    "--output",
    "path",
    metavar="FILE",
    default="report.html",
    show_default=True,
    type=click.Path(dir_okay=False),
    help="The page to write.",
)
@options.group(
    "page",
    title=option("TEXT", "The page's heading."),
    max_rules=option("N", "Most rules to put in the page.  [default: 2000]", type=click.IntRange(min=1)),
)
@rule_options
def command(file: str, path: str, page: Given, find_rules: Callable[..., Any]) -> None:
    """Write one HTML page on the rules in FILE: data, - for standard input, or a stored Parquet result.

    The page opens offline. It has plots, and a table to search, sort and filter.
    """
    check_ready(path)
    options.check_destination(path)
    rules = find_rules(file)
    named = {} if file == "-" else {"title": f"Rules in {os.path.basename(file)}"}
    rules.report(path, **(named | page))
    if not len(rules):
        note("\n".join(rules.notes()))
    note(f"Wrote a report on {len(rules):,} rule{'s' * (len(rules) != 1)} to {path}")
