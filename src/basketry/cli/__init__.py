"""The `basketry` command. Each subcommand is a module here that exposes `command`."""

from importlib import import_module
from typing import Any

import click

from basketry import __version__
from basketry.cli.messages import prepare_streams, reporting

# The summaries are kept here so that `--help` imports no command.
COMMANDS = {
    "info": "Describe a data file, or this installation.",
    "itemsets": "Find or count frequent itemsets.",
    "rules": "Find association rules.",
    "sequences": "Find sequential patterns.",
    "recommend": "Recommend items from saved rules.",
    "report": "Write an HTML report of rules.",
    "compare": "Compare mining algorithms.",
}


class Commands(click.Group):
    """Imports only the command that runs, and reports its failures."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"basketry.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def main(self, *args: Any, **kwargs: Any) -> Any:
        prepare_streams()
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        def parameters() -> list[click.Parameter]:
            command = self.get_command(ctx, ctx.invoked_subcommand or "")
            return command.params if command else []

        with reporting(parameters):
            return super().invoke(ctx)


@click.group("basketry", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="basketry %(version)s")
def main() -> None:
    """Frequent itemsets, association rules and sequential patterns."""
