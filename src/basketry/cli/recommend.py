"""`basketry recommend`."""

import sys
from typing import Any

import click

import basketry
from basketry.catalogue import Catalogue
from basketry.cli import options, sources, values
from basketry.cli.messages import note
from basketry.cli.options import Given, option
from basketry.cli.output import TERMINAL_ROWS, is_displayed, note_written, terminal_width
from basketry.input.names import match_name, show, suggest
from basketry.input.sources import grouped_rows, read_table
from basketry.transactions import Transactions

_TABLE_OPTIONS = {*options.FILE_FORMAT, "decimal"}


def load_rules(file: str) -> Any:
    rules = sources.load(file) if sources.is_stored(file) else None
    if not isinstance(rules, basketry.Rules):
        raise click.UsageError(
            f"{file} holds no stored rules. Make them with: basketry rules DATA -o rules.parquet"
        )
    return rules


def note_unknown(new: Catalogue, catalogue: Catalogue) -> None:
    found = zip(new.labels, catalogue.find_all(new), strict=True)
    if unknown := [label for label, code in found if code is None]:
        hint = suggest(unknown[0], catalogue.labels) if len(unknown) == 1 else ""
        note(f"Ignored what the mined data lacks: {show(unknown, 5)}.{hint if hint.endswith('?') else ''}")


def typed_baskets(texts: tuple[str, ...], catalogue: Catalogue) -> list[Any]:
    """For a table, each `COLUMN=VALUE` is a raw value."""
    if catalogue.columns is None:
        baskets = [values.labels([text], catalogue.labels) for text in texts]
        note_unknown(Catalogue([*{label: None for basket in baskets for label in basket}]), catalogue)
        return baskets
    return [dict(typed_cell(part, catalogue) for part in values.comma_list(text)) for text in texts]


def typed_cell(text: str, catalogue: Catalogue) -> tuple[Any, Any]:
    """A bare name is a column with one value, such as a product of an ARFF file."""
    name, equals, value = (part.strip() for part in text.partition("="))
    column = match_name(name, catalogue.column_codes)
    if column is None:
        raise click.UsageError(
            f"The mined table has no column {name!r}.{suggest(name, [*catalogue.column_codes])}"
        )
    if not equals and column not in catalogue.code_of:
        raise click.UsageError(f"These rules are for a table, so give {name}=VALUE.")
    return column, value if equals else True


def file_baskets(file: str, reading: Given, catalogue: Catalogue) -> tuple[Any, list[Any] | None]:
    """The baskets or raw rows of a file, and the keys of a long table's baskets."""
    if catalogue.columns is not None:
        if unusable := sorted(reading.keys() - _TABLE_OPTIONS - {"layout"}):
            flag = unusable[0].replace("_", "-")
            raise click.UsageError(f"Rows are read as the mined table was, so --{flag} does not apply.")
        return read_table(file, **{name: reading[name] for name in reading.keys() & _TABLE_OPTIONS}), None
    keys: list[Any] | None = None
    if "basket" in reading:
        rows, groups = grouped_rows(file, reading["basket"], reading)
        data, keys = Transactions.from_rows(rows), [None] * len(rows)
        for key, (basket,) in groups:
            keys[basket] = key[0] if len(key) == 1 else ", ".join(map(str, key))
        options.note_dropped(data)
    else:
        data = options.read(file, reading)
    note_unknown(data.catalogue, catalogue)
    return data, keys


@click.command("recommend")
@click.argument("rules_file", metavar="RULES", type=click.Path(exists=True, dir_okay=False))
@click.argument("file", required=False, type=options.INPUT_PATH)
@click.option(
    "--given",
    metavar="ITEMS",
    multiple=True,
    help="A basket such as bread,jam, or a table's row such as speed=200,tool=carbide. Repeat for more.",
)
@options.group(
    "choosing",
    k=option("N", "Most items for each basket.  [default: 5]", flags=["-k", "--k"], type=int),
    by=option("MEASURE", "The measure or column that scores a rule.  [default: confidence]"),
    threads=options.LIMITS["threads"],
)
@options.reading
@options.output
def command(
    rules_file: str, file: str | None, given: tuple[str, ...], choosing: Given, reading: Given, output: Given
) -> None:
    """Recommend items for the baskets in FILE or --given, from RULES saved as Parquet.

    FILE may be - for standard input, which is also read when baskets are piped in. For rules from a
    table, FILE has rows of raw values.
    """
    if (file and given) or not (file or given or not sys.stdin.isatty()):
        raise click.UsageError("Name either a file of baskets, or one basket with --given bread,jam.")
    if (given and reading) or ("basket" in reading and "item" not in reading):
        flag = next(iter(reading)).replace("_", "-")
        raise click.UsageError(
            f"--{flag} describes a file of baskets, such as one read with --basket COLUMN --item COLUMN. "
            "Type one basket with --given bread,jam."
        )
    rules = load_rules(rules_file)
    catalogue = rules.origin.catalogue
    baskets, keys = (
        (typed_baskets(given, catalogue), None) if given else file_baskets(file or "-", reading, catalogue)
    )
    found = rules.recommend(baskets, **choosing)
    emit(found if keys is None else found.with_keys(keys), output)


def emit(found: Any, output: Given) -> None:
    from basketry.results.export import write_table

    if is_displayed(output):
        click.echo(found.to_text(output.get("head", TERMINAL_ROWS), terminal_width()))
        return
    n_rows = write_table(found.to_arrow()[: output.get("head")], output.get("path", sys.stdout.buffer))
    if not n_rows:
        note("No rule offers anything new for these baskets.")
    note_written(n_rows, output)
