"""What a command's FILE turns out to be: data, data in groups, or a stored result."""

from collections.abc import Callable, Mapping
from typing import Any

import click

import basketry
from basketry.catalogue import Catalogue
from basketry.cli import options
from basketry.cli.options import Given


def is_stored(file: str) -> bool:
    if not file.lower().endswith((".parquet", ".pq")):
        return False
    import pyarrow as pa
    import pyarrow.parquet as pq

    from basketry.results.storage import HEADER_KEY

    try:
        return HEADER_KEY in (pq.read_metadata(file).metadata or {})
    except pa.ArrowException:
        return False  # The reader of data says what is wrong with it.


def load(file: str, takes_groups: bool = False) -> Any:
    stored = basketry.load(file)
    if not takes_groups and isinstance(stored, Mapping):
        raise click.UsageError(
            f"{file} holds a result for each group, and this command takes one. Mine without --by, or save "
            "one group in Python: basketry.load(path)[key].write(other_path)."
        )
    return stored


def mined(
    miner: Callable[..., Any],
    refine: Callable[[Any], Any],
    file: str,
    wanted: Given,
    reading: Given,
    grouping: Given,
) -> Any:
    """The refined result of `miner` on the baskets of `file`, or on those of each group."""
    if not grouping:
        data = options.read(file, reading)
        return refine(miner(data, **with_labels(wanted, data.catalogue)))
    from basketry.transactions import split_groups

    groups = split_groups(file, grouping["by"], **reading)
    options.note_dropped(groups.whole)
    return miner(groups, **grouping, **with_labels(wanted, groups.whole.catalogue)).map(refine)


def with_labels(wanted: Given, catalogue: Catalogue) -> Given:
    return options.with_labels(wanted, [*catalogue.column_codes, *catalogue.labels])
