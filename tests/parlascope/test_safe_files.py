import os
import signal
import subprocess
import sys

import pytest

from parlascope import safe_files
from parlascope.safe_files import atomic_write, write_file
from tests.support import write

WRITER = """
import os, sys, time
from pathlib import Path
from parlascope import cli
from parlascope.safe_files import atomic_write

def write_slowly(_):
    with atomic_write(Path(sys.argv[1])) as file:
        file.write(bytes(100_000))
        print(flush=True)
        time.sleep(60)

if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
cli._dispatch = write_slowly
cli.main([])
"""


def kill_a_writer(path, signal_number, kind):
    with subprocess.Popen([sys.executable, "-c", WRITER, path, kind], stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        writer.send_signal(signal_number)


@pytest.mark.parametrize(
    ("signal_number", "kind"), [(signal.SIGTERM, "unnamed"), (signal.SIGKILL, "unnamed"), (signal.SIGTERM, "named")]
)
def test_a_killed_writer_leaves_only_the_earlier_file(tmp_path, signal_number, kind):
    if kind == "unnamed" and not hasattr(os, "O_TMPFILE"):
        pytest.skip("only Linux has unnamed files")
    path = write(tmp_path, "backup.zip", "earlier")
    kill_a_writer(path, signal_number, kind)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_without_unnamed_files_the_next_writer_removes_what_a_killed_one_left(tmp_path):
    kill_a_writer(tmp_path / "monday.zip", signal.SIGKILL, "named")
    assert len(list(tmp_path.iterdir())) == 1
    write_file([b"new"], tmp_path / "tuesday.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["tuesday.zip"]


def test_a_live_writers_part_file_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(safe_files, "_open_unnamed", lambda *_: None)
    with atomic_write(tmp_path / "slow") as file:
        file.write(bytes(100_000))
        write_file([b"quick"], tmp_path / "quick")
    assert (tmp_path / "slow").stat().st_size == 100_000
