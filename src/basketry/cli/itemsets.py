"""`basketry itemsets`"""

from contextlib import closing
from functools import partial
from typing import Any

import click

import basketry
from basketry.cli import options, sources
from basketry.cli.helptext import Sectioned
from basketry.cli.options import Given, option
from basketry.cli.output import emit, emit_batches, is_displayed


@click.command("itemsets", cls=Sectioned)
@options.data_file
@options.thresholds
@options.constraints
@options.group("sizes", min_size=option("N", "Fewest items in an itemset.", type=int))
@click.option("--count", is_flag=True, help="Print only how many itemsets there are.")
@options.grouping
@options.ordering
@options.output
@options.reading
@options.resources
def command(
    file: str,
    thresholds: Given,
    constraints: Given,
    sizes: Given,
    count: bool,
    grouping: Given,
    ordering: Given,
    output: Given,
    reading: Given,
    resources: Given,
) -> None:
    """Find the sets of items that occur together in FILE, or - for standard input.

    With no threshold, show the commonest. Piped or written, the rows stream in little memory.
    """
    wanted = thresholds | constraints | sizes | resources
    needs_all_rows = ordering or grouping or "head" in output or is_displayed(output)
    if count:
        if ordering or grouping or output:
            raise click.UsageError("--count prints one number, so it takes no --sort, --by, --head or -o.")
        from decimal import Decimal  # Python refuses to print an int of over 4,300 digits

        data = options.read(file, reading)
        click.echo(Decimal(basketry.count_itemsets(data, **options.with_labels(wanted, data.items))))
    elif thresholds and "top_k" not in thresholds and not needs_all_rows:
        data = options.read(file, reading)
        stream(data, options.with_labels(wanted, data.items), output)
    else:
        in_order = partial(options.ordered, ordering=ordering)
        emit(sources.mined(basketry.mine_itemsets, in_order, file, wanted, reading, grouping), output)


def stream(data: Any, wanted: Given, output: Given) -> None:
    with closing(basketry.iter_itemsets(data, **wanted)) as batches:
        # No rows give no batch, but the header and the reason still need a table.
        first = next(batches, None) or basketry.mine_itemsets(data, **wanted)
        emit_batches(first, batches, output)
