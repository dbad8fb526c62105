"""Disks that fill up, processes that die, and files that change while they are read."""

import os
import signal

import pytest
from processes import run_python

import basketry as bk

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


def test_a_large_file_that_shrinks_while_it_is_read_is_an_error(tmp_path, monkeypatch):
    (path := tmp_path / "baskets.dat").write_text("1 2 3\n" * 10**6)
    real_fstat = os.fstat

    def measure_then_shrink(descriptor):
        status = real_fstat(descriptor)
        os.truncate(path, 6000)
        return status

    monkeypatch.setattr(os, "fstat", measure_then_shrink)
    with pytest.raises(bk.InputError, match="shrank"):
        bk.read(path)
