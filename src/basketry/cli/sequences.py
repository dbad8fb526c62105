"""`basketry sequences`."""

import click

import basketry
from basketry.cli import options, values
from basketry.cli.options import Given, choice, group, option
from basketry.cli.output import emit

reading = group(
    "reading",
    sequence=option("COLUMN", "Column(s) that identify the customer.", combine=values.names),
    time=option(
        "COLUMN", "Column(s) of numbers or dates. Equal times form one basket.", combine=values.names
    ),
    item=option("COLUMN", "Column of items."),
    time_format=option("FORMAT", "day-first, month-first, year-first, number, or such as '%d-%m-%Y'."),
    quantity=option("COLUMN", "Leave out lines where this column is zero or less."),
    label=option("COLUMN", "Column of display names for the items."),
    decimal=option("MARK", "Decimal mark, where the numbers leave it open."),
    fold_case=option(None, "Merge labels that differ only in letter case.", is_flag=True),
    **options.FILE_FORMAT,
)

query = group(
    "query",
    min_support=option("SHARE", "Least share of sequences: 0.01 or 1%.", type=values.fraction),
    min_count=option("N", "Least number of sequences.", type=int),
    kind=choice("Which patterns.  [default: frequent]", "frequent", "maximal"),
    max_size=option("N", "Most items in a pattern.", type=int),
    excluding=options.exclusions(),
)


@click.command("sequences")
@options.data_file
@reading
@query
@options.resources
@options.output
def command(file: str, reading: Given, query: Given, resources: Given, output: Given) -> None:
    """Find sequential patterns in FILE: an SPMF file, or a table with one line per item.

    \b
    basketry sequences orders.csv --sequence customer --time date --item product --min-support 10%
    """
    data = basketry.read_sequences(file, **reading)
    options.note_dropped(data)
    emit(basketry.mine_sequences(data, **options.with_labels(query, data.items), **resources), output)
