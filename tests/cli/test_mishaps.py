"""A full disk, SIGTERM and an early Ctrl-C each give one message, and leave nothing behind."""

import os
import subprocess
import sys

import pytest

pytest.importorskip("resource")  # Windows has neither it nor these signals

FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
SIGTERM_WHILE_WRITING = """
import os, signal, shutil
shutil.copymode = lambda *_: os.kill(os.getpid(), signal.SIGTERM)  # once the scratch file exists
"""
CTRL_C_WHILE_IMPORTING = """
import signal, sys
sys.addaudithook(
    lambda event, of: event == "import" and of[0] == "numpy" and signal.raise_signal(signal.SIGINT)
)
"""
COMMAND = "import runpy; runpy.run_module('swarmkit', run_name='__main__')"
CLUSTER = "cluster", "sample:wine", "-k", "3", "--optimizer", "kmeans", "--output"


def run(folder, *code, arguments=()):
    """The exit status and the lines of stderr. `folder` is also the temporary one."""
    command = [sys.executable, "-c", "\n".join(code), *arguments]
    # Under the limit on file size, Python would leave cut-off .pyc files in the libraries.
    environment = os.environ | {"TMPDIR": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return done.returncode, [line for line in done.stderr.splitlines() if "Compiling" not in line]


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet"])
def test_output_on_a_full_disk(name, tmp_path):
    outcome = run(tmp_path, FULL_DISK, COMMAND, arguments=[*CLUSTER, name])
    assert outcome == (2, [f"Error: {name}: File too large"])
    assert not list(tmp_path.iterdir())


def test_a_kernel_that_cannot_be_cached_runs_all_the_same(tmp_path):
    source = "from swarmkit.kernels import kernel\n@kernel\ndef double(x): return 2 * x"
    (tmp_path / "mine.py").write_text(source)
    assert run(tmp_path, FULL_DISK, "import mine; assert mine.double(2) == 4") == (0, [])
    assert not list(tmp_path.rglob("*.nbc*"))


def test_sigterm_during_output(tmp_path):
    (old := tmp_path / "out.csv").write_text("old")
    outcome = run(tmp_path, SIGTERM_WHILE_WRITING, COMMAND, arguments=[*CLUSTER, old.name])
    assert outcome == (143, ["Terminated."])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_at_start_up(tmp_path):
    outcome = run(tmp_path, CTRL_C_WHILE_IMPORTING, COMMAND, arguments=["list"])
    assert outcome == (130, ["Interrupted."])
