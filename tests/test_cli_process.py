"""What only a real process shows: terminals, pipes, signals, the locale and start-up imports."""

import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

BASKETRY = [sys.executable, "-m", "basketry"]


@contextmanager
def started(*arguments, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
    with subprocess.Popen([*BASKETRY, *map(str, arguments)], **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def on_terminal(*arguments):
    screen, device = pty.openpty()
    shown = b""
    with started(*arguments, stdout=device, env=os.environ | {"COLUMNS": "60"}) as process:
        os.close(device)
        with suppress(OSError), open(screen, "rb", buffering=0) as reader:
            while part := reader.read(4096):
                shown += part
        assert process.wait() == 0
    return shown.decode().splitlines()


@pytest.fixture
def endless(tmp_path):
    """Arguments that ask for 2**60 rows."""
    (path := tmp_path / "long.dat").write_text(" ".join(map(str, range(60))))
    return "itemsets", path, "--min-count", 1


def test_a_terminal_gets_a_short_table_of_plain_text(tmp_path):
    (path := tmp_path / "odd.csv").write_text("\x1b[2Jx,[bold]y,a,b,c,d\n\x1b[2Jx,[bold]y\n\x1b[2Jx\n")
    lines = on_terminal("itemsets", path, "--layout", "baskets", "--no-header", "--min-count", 1)
    assert lines[2].split() == ["{\\x1b[2Jx}", "3", "1.000"]
    assert "... and 43 more" in lines
    assert "[bold]y" in "".join(lines)
    assert all(len(line) <= 60 and "\x1b" not in line for line in lines)


def test_a_terminal_shows_groups_and_notes_in_shell_terms(tmp_path):
    (path := tmp_path / "shops.csv").write_text("shop,id,item\nx,1,tea\ny,2,jam\n")
    lines = on_terminal(
        "itemsets", path, "--basket", "id", "--item", "item", "--by", "shop", "--min-count", 1
    )
    assert {"shop=x", "shop=y", "Mined with --min-count 1."} <= set(lines)


def test_rows_stream_and_a_closed_pipe_ends_quietly(endless):
    with started(*endless) as process:
        assert process.stdout.read(1_000_000).startswith(b"items,count,support")
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_suspending_an_unbuffered_run_loses_no_rows(endless):
    with started(*endless, "--max-size", 3, bufsize=0, env=os.environ | {"PYTHONUNBUFFERED": "1"}) as process:
        start = b""
        while len(start) < 10_000:  # Far less than one write, which is then waiting for room in the pipe.
            start += process.stdout.read(1000)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        assert (start + process.stdout.read()).count(b"\n") == 1 + 60 + 1770 + 34220


def test_ctrl_c_leaves_no_file(endless, tmp_path):
    (folder := tmp_path / "out").mkdir()
    # A shell's background job would otherwise pass on its habit of ignoring Ctrl-C.
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with started(*endless, "-o", folder / "all.csv", preexec_fn=heed) as process:
        while process.poll() is None and not any(path.stat().st_size for path in folder.iterdir()):
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"Interrupted.\n")
    assert list(folder.iterdir()) == []


def test_the_locale_changes_nothing(tmp_path):
    (path := tmp_path / "long.csv").write_text("id,item\n1,café\n1,茶\n2,café\n", encoding="utf-8")
    plain = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    reading = path, "--basket", "id", "--item", "item"
    with started("itemsets", *reading, "--min-count", 1, "--containing", "茶", env=plain) as process:
        assert sorted(process.stdout.read().decode().splitlines()[1:]) == [
            '"{café, 茶}",1,0.5',
            '"{茶}",1,0.5',
        ]
    with started("info", *reading, env=plain) as process:
        assert "茶" in process.stdout.read().decode()


def test_rules_from_arff_import_no_heavy_library(data_file):
    arguments = "rules", data_file("arff/supermarket.arff"), "--min-count", 694, "--min-confidence", 0.9
    with started(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}) as process:
        imported = {line.split()[-1] for line in process.communicate()[1].decode().splitlines()}
    assert process.returncode == 0
    assert "numpy" in imported
    assert not imported & {"pandas", "scipy", "plotly", "rich", "pyarrow.compute"}
