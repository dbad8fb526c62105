"""The benchmark command."""

import sys
from fnmatch import fnmatchcase
from pathlib import Path

import click

from bench import records, suites, tables
from bench.case import Case
from bench.datasets import ROOT, SCRATCH
from bench.runner import CaseRun

RESULTS_MARK = "<!-- `make bench-report` writes everything below this line. -->\n"

suite_names = click.argument("chosen", metavar="[SUITE]...", nargs=-1, type=click.Choice(suites.names()))
case_patterns = click.option(
    "-k", "patterns", multiple=True, metavar="PATTERN", help="Only cases that match, such as 'closed/*chess'."
)
results_folder = click.option(
    "--results",
    type=Path,
    default=SCRATCH / "results",
    envvar="BASKETRY_BENCH_RESULTS",
    help="Folder of results.",
)


def matches(case: Case, patterns: tuple[str, ...]) -> bool:
    return not patterns or any(fnmatchcase(case.key, f"*{pattern}*") for pattern in patterns)


@click.group()
def main() -> None:
    """Time basketry against its peers."""


@main.command("list")
@suite_names
@case_patterns
def list_cases(chosen: tuple[str, ...], patterns: tuple[str, ...]) -> None:
    """Name the cases."""
    for suite in chosen or suites.names():
        for case in suites.cases_of(suite):
            if matches(case, patterns):
                click.echo(f"{suite:<12} {case.key}")


@main.command()
@suite_names
@case_patterns
@results_folder
@click.option(
    "--repeats", type=click.IntRange(min=1), default=5, show_default=True, help="Rounds for each case."
)
@click.option("--ours-only", is_flag=True, help="Reuse the peers' saved timings, where there are any.")
@click.option("--resume", is_flag=True, help="Pass over cases that already have as many rounds saved.")
def run(
    chosen: tuple[str, ...],
    patterns: tuple[str, ...],
    results: Path,
    repeats: int,
    ours_only: bool,
    resume: bool,
) -> None:
    """Check answers, time the cases and print the ratios. Fails if an answer of ours is wrong or missing."""
    failed = False
    for suite in chosen or suites.names():
        cases, saved = suites.cases_of(suite), records.load(results, suite)
        measured: list[records.Record] = []
        for case in (case for case in cases if matches(case, patterns)):
            if not measured:
                click.secho(f"\n{suite}: {suites.description(suite).partition(chr(10))[0]}", bold=True)
            record = saved.get(case.key)
            if not (resume and record and len(record.ours.seconds) >= min(repeats, case.most_repeats)):
                reuse = record.peers if ours_only and record and not case.own_peers else None
                record = CaseRun(suite, case, reuse).run(repeats)
                # Saved figures always come from alternating runs, so a tuning run leaves them alone.
                if reuse is None and not record.ours.problem:
                    saved[case.key] = record
                    records.save(results, suite, [saved[each.key] for each in cases if each.key in saved])
            measured.append(record)
            failed |= bool(record.ours.problem) and not record.skipped
            click.echo(tables.line(case.group, tables.cells(record)))
            for remark in tables.disagreements(record):
                click.echo(f"    {remark}")
        for group, members in records.by_group(measured).items():
            if row := tables.mean_cells(members):
                click.secho(tables.line(group, row), bold=True)
    sys.exit(failed)


@main.command()
@results_folder
@click.option(
    "--page", type=Path, default=ROOT / "docs" / "benchmarks.md", help="Page that holds the tables."
)
@click.option("--chart", type=Path, default=ROOT / "docs" / "speed.svg", help="Chart of the core suite.")
def render(results: Path, page: Path, chart: Path) -> None:
    """Write saved results into the manual."""
    measured = [suite for suite in suites.names() if records.load(results, suite)]
    if not measured:
        raise click.ClickException(f"{results} holds no results; run the benchmarks first")
    method = page.read_text(encoding="utf-8").partition(RESULTS_MARK)[0] if page.exists() else ""
    sections = [
        f"### {suite}\n\n{suites.description(suite).strip()}\n\n"
        f"`make bench ARGS={suite}` on {records.measured_on(results, suite)}. "
        f"Rounds: {tables.rounds(list(records.load(results, suite).values()))}.\n\n"
        + tables.markdown(list(records.load(results, suite).values()))
        for suite in measured
    ]
    page.write_text("\n".join([method + RESULTS_MARK, *sections]), encoding="utf-8")
    if "core" in measured:
        from bench.chart import draw

        draw(list(records.load(results, "core").values()), chart)


main(prog_name="python -m bench")
