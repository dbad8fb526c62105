"""Help whose many options stand under headings."""

import click

# Each of these options opens a section, which runs on to the next.
HEADINGS = {
    "min_support": "What to find",
    "significant": "Fewer rules",
    "measures": "Columns and order",
    "layout": "Reading",
    "algorithm": "Running",
    "by": "Output",
    "help": "Other",
}


class Sectioned(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        heading = "Options"
        for parameter in self.get_params(ctx):
            heading = HEADINGS.get(parameter.opts[-1].lstrip("-").replace("-", "_"), heading)
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)
