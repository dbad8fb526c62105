"""Runs the manual's samples, page by page, in a scratch folder that holds a copy of examples/."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def samples(page):
    """Yields (language, line number, code) for each Python block and each `basketry` command."""
    text = page.read_text(encoding="utf-8")
    for block in FENCE.finditer(text):
        language, line, code = block[1], text.count("\n", 0, block.start(2)), textwrap.dedent(block[2])
        if language == "python":
            yield language, line, code
        elif language == "sh":
            commands = code.replace("\\\n", " ").splitlines()
            yield from ((language, line, command) for command in commands if command.startswith("basketry "))


def run_command(command):
    definition = f'basketry() {{ {shlex.quote(sys.executable)} -m basketry "$@"; }}'
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"{definition}\n{command}"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, f"{command}\n{done.stderr}"


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if any(samples(page))], ids=page_name)
def test_samples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "sample"}
    for language, line, code in samples(page):
        if language == "sh":
            run_command(code)
            continue
        if "pyspark" in code or "basketry.spark" in code:
            pytest.importorskip("pyspark")
            if not (shutil.which("java") or "JAVA_HOME" in os.environ):
                pytest.skip("Java is not installed")
        # The padding makes a traceback name the line of the page.
        exec(compile("\n" * line + code, str(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_example_files_come_from_their_script(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "generate.py", tmp_path], check=True)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert made == {path.name: path.read_text() for path in ROOT.glob("examples/*.csv")}


def test_api_page_names_everything_public():
    import basketry

    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in basketry.__all__ if f"`bk.{name}" not in page] == []
