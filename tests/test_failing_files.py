"""Disks that fill up, processes that die, and files that change while they are read."""

import os
import signal

import pytest
from processes import run_python

import basketry as bk
from basketry.input.files import File
from basketry.input.options import Layout
from basketry.input.sources import rows_of

EXTENSIONS = ["csv", "jsonl", "parquet", "xlsx", "html"]

# Past the size limit the system refuses a write as a full disk does, or by default kills the process.
WRITE = """
    rules = bk.mine_rules(np.random.default_rng(1).random((200, 12)) < 0.5, min_count=10)
    write = rules.report if sys.argv[1].endswith("html") else rules.write
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
    try:
        write(sys.argv[1])
    except OSError as error:
        print(error)
"""


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_full_disk_leaves_the_old_file_and_nothing_else(extension, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (path := tmp_path / f"rules.{extension}").write_text("old")
    assert "File too large" in run_python(WRITE, path, "SIG_IGN")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_a_process_killed_while_writing_leaves_the_old_file(extension, tmp_path):
    (path := tmp_path / f"rules.{extension}").write_text("old")
    run_python(WRITE, path, "SIG_DFL", status=-signal.SIGXFSZ)
    assert path.read_text() == "old"


@pytest.mark.parametrize(("name", "line"), [("baskets.dat", "1 2 3\n"), ("baskets.csv", "a,b,c\n")])
def test_a_large_file_that_shrinks_while_it_is_read_is_an_error(tmp_path, name, line):
    (path := tmp_path / name).write_text(line * 10**6)
    file = File(path)
    assert file.start and file.end
    os.truncate(path, 600_000)
    with pytest.raises(bk.InputError, match="shrank"):
        rows_of(file, Layout())
