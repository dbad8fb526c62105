"""Where results go: a short table on a terminal, CSV in a pipe, or a file."""

import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import click

from basketry.cli.messages import in_shell_terms, note
from basketry.cli.options import Given

TERMINAL_ROWS = 20
GROUP_ROWS = 5


def is_displayed(output: Given) -> bool:
    return "path" not in output and sys.stdout.isatty()


def terminal_width() -> int:
    import shutil

    return shutil.get_terminal_size().columns


def emit(result: Any, output: Given) -> None:
    """Deliver a result table, or a mapping of them by group, as the `output` option group asks."""
    head = output.get("head")
    if is_displayed(output):
        rows = head or (GROUP_ROWS if isinstance(result, Mapping) else TERMINAL_ROWS)
        click.echo(result.to_text(rows, terminal_width(), in_shell_terms))
    elif isinstance(result, Mapping):
        _emit_groups(result, output)
    else:
        emit_batches(result.best(head) if head else result, [], output)


def _emit_groups(groups: Any, output: Given) -> None:
    if "head" in output:
        groups = groups.map(lambda result: result.best(output["head"]))
    groups.write(output.get("path", sys.stdout.buffer))
    _conclude(next(iter(groups.values())), sum(map(len, groups.values())), output)


def emit_batches(first: Any, rest: Iterable[Any], output: Given) -> None:
    """Write the parts of one table as they come."""
    from basketry.results.export import write

    _conclude(first, write(chain([first], rest), output.get("path", sys.stdout.buffer)), output)


def _conclude(result: Any, n_rows: int, output: Given) -> None:
    """Rows alone cannot say that they are approximate, only the top of an exploration, or why none."""
    sys.stdout.flush()
    if not n_rows or not result.exact or result.parameters.get("explore"):
        note("\n".join(map(in_shell_terms, result.notes())))
    note_written(n_rows, output)


def note_written(n_rows: int, output: Given) -> None:
    if "path" in output:
        note(f"Wrote {n_rows:,} row{'s' * (n_rows != 1)} to {output['path']}")
