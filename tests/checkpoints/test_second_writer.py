"""One writer at a time, for a checkpoint, a journal and a study's folder."""

import subprocess
import sys

import pytest

import swarmkit

BOUNDS = [(-5, 5)] * 2


def session(path):
    return swarmkit.Session(BOUNDS, "pso(swarm=4)", seed=0, max_evaluations=40, journal=path)


def tell(session, batches):
    for _ in range(batches):
        session.tell((session.ask() ** 2).sum(axis=1))


def checkpoint(path, meanwhile=None):
    swarmkit.minimize(max, BOUNDS, "de", max_evaluations=50, checkpoint=path, callback=meanwhile)


def study(path, meanwhile=None, budget=50):
    options = {"runs": 1, "max_evaluations": budget, "workers": 1, "callback": meanwhile}
    swarmkit.compare((max, BOUNDS), "de", output=path, **options)


def journal(path, meanwhile=lambda _: None):
    tell(opened := session(path), 1)
    meanwhile(opened)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("swarmkit.studies.report._figures", lambda _: ())
    return tmp_path / "work"


def test_a_session_cannot_overwrite_what_another_has_told(path):
    first, second = session(path), session(path)
    tell(first, 5)
    content = path.read_bytes()
    with pytest.raises(ValueError, match="has changed since this Session read it"):
        tell(second, 1)
    assert path.read_bytes() == content
    tell(first, 1)
    tell(reopened := session(path), 1)  # as a notebook does, with the old one still there
    assert reopened.result().evaluations == 28


def test_a_batch_that_a_full_disk_refused_can_be_told_again(path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    tell(opened := session(path), 1)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        with pytest.raises(OSError, match="No space"):
            tell(opened, 1)
    tell(opened, 1)
    assert session(path).result().evaluations == 8


@pytest.mark.parametrize("write", [checkpoint, study])
def test_a_second_run_is_refused_and_no_lock_stays_behind(write, path):
    def intrude(_):
        with pytest.raises(ValueError, match="in use by another run"):
            write(path)
        tries.append(1)

    tries = []
    write(path, intrude)
    assert tries
    assert not list(path.parent.rglob(".*"))


def test_a_study_with_another_budget_is_refused_before_the_first_has_saved_a_run(path):
    def f(x):
        if not refusals:
            with pytest.raises(ValueError, match="in use by another run") as refusal:
                study(path, budget=60)
            refusals.append(refusal)
        return 0.0

    refusals = []
    swarmkit.compare((f, BOUNDS), "de", runs=1, max_evaluations=50, workers=1, output=path)
    assert refusals


HOLDER = """
import runpy, sys
runpy.run_path(sys.argv[1])[sys.argv[2]](sys.argv[3], lambda _: (print(flush=True), input()))
"""


@pytest.mark.parametrize(
    "write",
    [journal, *(pytest.param(each, marks=pytest.mark.slow) for each in (checkpoint, study))],
)
def test_another_process_is_kept_out_until_the_first_dies(write, path):
    command = [sys.executable, "-c", HOLDER, __file__, write.__name__, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        with pytest.raises(ValueError, match="in use by another run"):
            write(path)
        holder.kill()
        holder.wait()
    write(path)
