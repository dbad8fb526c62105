"""Where results go: a short table on a terminal, CSV in a pipe, or a file."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterable
from typing import Any

import click

from basketry.cli.messages import note
from basketry.cli.options import Given

TERMINAL_ROWS = 20


def wants_all_rows(output: Given) -> bool:
    return "head" not in output and ("path" in output or not sys.stdout.isatty())


def emit(result: Any, output: Given) -> None:
    """Deliver a result table as the `output` option group asks."""
    if "path" not in output and sys.stdout.isatty():
        from basketry.results.display import as_text

        click.echo(as_text(result, output.get("head", TERMINAL_ROWS), shutil.get_terminal_size().columns))
    else:
        emit_batches([result.head(output["head"]) if "head" in output else result], output)


def emit_batches(batches: Iterable[Any], output: Given) -> None:
    """Write the parts of one table as they come."""
    from basketry.results.export import write_batches

    n_rows = write_batches(batches, output.get("path", sys.stdout.buffer))
    if "path" in output:
        note(f"Wrote {n_rows:,} rows to {output['path']}")
