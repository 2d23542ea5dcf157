"""The checkpoints that 0.1.0 wrote open whole, and go on."""

import shutil

import numpy as np
import pytest

import swarmkit
from tests.released import calls


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(calls.STORED / "checkpoints.zip", tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", [name for name in calls.STOPPED if not name.startswith("whole")])
def test_a_search_goes_on_from_its_best_with_its_history_and_the_budget_left(name, folder):
    saved = swarmkit.read_checkpoint(folder / name)
    result = calls.STOPPED[name](checkpoint=folder / name)
    earlier, sign = len(saved.history) - 1, -1 if name == "maximum" else 1
    assert np.array_equal(result.history.values[:earlier], saved.history.values[:earlier])
    assert np.array_equal(result.history.evaluations[:earlier], saved.history.evaluations[:earlier])
    assert (result.violation, sign * result.value) <= (saved.violation, sign * saved.value + 1e-9)
    assert result.evaluations > saved.evaluations or saved.stop_reason
    assert result.evaluations <= 400 or name == "no-limit"
    again = calls.STOPPED[name](checkpoint=folder / name)
    assert (again.value, again.evaluations) == (result.value, result.evaluations)


@pytest.mark.parametrize("name", [name for name in calls.STOPPED if name.startswith("whole")])
def test_a_one_piece_method_gives_its_clusters_and_its_model(name, folder):
    result, fresh = calls.STOPPED[name](checkpoint=folder / name), calls.STOPPED[name]()
    assert np.array_equal(result.labels, fresh.labels)
    assert type(result.model) is type(fresh.model)


def test_a_finished_search_gives_its_result(folder):
    saved = swarmkit.read_checkpoint(folder / "finished")
    result = calls.finished(checkpoint=folder / "finished")
    assert (saved.optimizer, saved.seed, saved.kind) == ("abc", 1, "box")
    assert (result.value, result.evaluations) == (pytest.approx(calls.bumpy(saved.x)), 100)
    assert result.stop_reason == saved.stop_reason == "max_evaluations"
