"""Runs the manual's samples, page by page, in a scratch folder that holds a copy of examples/."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest
from samples import FENCE, samples

import basketry as bk
from basketry.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# Scripts that run a whole sample, which they name by its page and its first word.
RUNNERS = (ROOT / "Makefile").read_text() + (ROOT / "tests" / "packaging" / "examples.sh").read_text()


def page_name(page):
    return str(page.relative_to(ROOT))


def runs_here(sample):
    return sample.language == "python" or sample.code.startswith("basketry ")


def run_commands(commands):
    definition = f'basketry() {{ {shlex.quote(sys.executable)} -m basketry "$@"; }}'
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", f"{definition}\n{commands}"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, f"{commands}\n{done.stderr}"


@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(runs_here, samples(page)))], ids=page_name
)
def test_samples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "sample"}
    for language, line, code in filter(runs_here, samples(page)):
        if language == "sh":
            run_commands(code)
            continue
        if "pyspark" in code and not os.environ.get("CI"):
            pytest.importorskip("pyspark")
            if not (shutil.which("java") or "JAVA_HOME" in os.environ):
                pytest.skip("Java is not installed")
        # The padding makes a traceback name the line of the page.
        exec(compile("\n" * line + code, str(page), "exec"), namespace)


def is_excerpt(code, path):
    lines = map(str.strip, path.read_text().splitlines())
    return all(line.strip() in lines for line in code.splitlines() if line.strip())


def is_in_ci(command):
    """The Makefile installs the package. The benchmarks take too long, so their targets need only exist."""
    program, first, *_ = shlex.split(command, comments=True)
    if program == "make" and first.startswith("bench"):
        return f"\n{first}:" in RUNNERS
    if program == "make":
        return re.search(rf"^make .*(?<= ){first}(\s|$)", (ROOT / ".ci" / "run").read_text(), re.MULTILINE)
    return re.match(r'pip install (\.|"\.\[spark\]")(\s|$)', command)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_other_samples_run_elsewhere_in_ci(page):
    for language, _, code in (sample for sample in samples(page) if not runs_here(sample)):
        if language != "sh":
            assert any(is_excerpt(code, path) for path in ROOT.glob("examples/c*/*.*")), code
        elif f"{page_name(page)} {code.split()[0]}" not in RUNNERS:
            assert all(map(is_in_ci, code.splitlines())), code


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)", prose):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (name, anchor)


def test_example_files_come_from_their_script(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "generate.py", tmp_path], check=True)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert made == {path.name: path.read_text() for path in ROOT.glob("examples/*.csv")}


# Members through which the package's own modules reach the codes.
INTERNAL = {"catalogue", "encoded", "from_encoded", "from_rows", "offsets", "origin"}


def public_names():
    """Yields the name under which the API page lists each thing, and the thing."""
    for module in (bk, bk.algorithms, bk.embedding, bk.measures, bk.ranking):
        yield from ((name, getattr(module, name)) for name in module.__all__)
    rules = bk.mine_rules([[1, 2]], min_count=1)
    unnamed = map(type, (rules.recommend([]), bk.compare([[1]], "auto", min_count=1)))
    for kind in (
        bk.Transactions,
        bk.Sequences,
        bk.Itemsets,
        bk.Rules,
        bk.SequentialPatterns,
        bk.Groups,
        *unnamed,
    ):
        for name, member in inspect.getmembers(kind):
            is_usual = any(member is getattr(base, name, None) for base in (Mapping, Sequence))
            if not (name.startswith("_") or name in INTERNAL or is_usual):
                yield name, member


def test_the_api_page_has_every_public_name_and_argument():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    shared = page.partition("## Mining")[2].partition("\n## ")[0]
    for name, thing in public_names():
        entries = re.findall(rf"`(?:[\w.]*\.)?{name}(\([^`]*\))?`", page)
        assert entries, name
        is_made_by_users = thing in (bk.Transactions, bk.Sequences) or name in bk.algorithms.__all__
        if inspect.isfunction(thing) or (inspect.isclass(thing) and is_made_by_users):
            arguments = set(inspect.signature(thing).parameters) - {"self"}
            listed = [set(re.findall(r"\w+", shared if "..." in entry else entry)) for entry in entries]
            assert any(arguments <= each for each in listed), (name, arguments)


def test_the_command_page_has_every_command_and_option():
    words = set(re.findall(r"[\w-]+", (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")))
    for name in main.list_commands(None):
        options = [option for option in main.get_command(None, name).params if option.opts[0].startswith("-")]
        unlisted = [one.opts for one in options if words.isdisjoint(one.opts + one.secondary_opts)]
        assert (name in words, unlisted) == (True, []), name
