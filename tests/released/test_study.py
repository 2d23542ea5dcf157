"""The study folder that 0.1.0 wrote opens whole, and goes on."""

import csv
import shutil

import pytest

from tests.released import calls


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(calls.STORED / "study", tmp_path / "study")


def test_its_runs_are_kept_and_only_new_ones_are_made(folder):
    with (folder / "runs.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    saved = {(r["problem"], r["optimizer"], int(r["seed"])): float(r["value"]) for r in rows}
    fresh = []
    study = calls.study(folder, runs=2, callback=fresh.append)
    assert not study.failures
    assert len(saved) == len(fresh) == 12
    assert {run.key: run.value for run in study.runs if run.key in saved} == saved


def test_an_edited_function_is_still_refused(folder):
    with pytest.raises(ValueError, match="the objective at the saved best"):
        calls.study(folder, lambda x: calls.bumpy(x) + 1)
