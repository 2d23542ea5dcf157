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


def test_the_answers_of_a_crashed_step_are_kept(folder):
    logged, asked = swarmkit.read_checkpoint(folder / "crashed"), []
    assert logged.evaluations + len(logged.answers) == 33
    result = calls.crashed(lambda x: asked.append(x) or calls.bumpy(x))(
        checkpoint=folder / "crashed"
    )
    assert (result.evaluations, len(asked)) == (100, 100 - 33 + 2)  # two calls recheck it
    so_far = result.history.values[result.history.evaluations <= 33][-1]
    assert so_far == min(logged.value, *(value for _, (value,) in logged.answers))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (calls.minimize("de", max_evaluations=100), "the optimizer was abc"),
        (calls.minimize("abc", lambda x: calls.bumpy(x) + 1), "the objective at the saved best"),
        (calls.minimize("abc", seed=2), "the seed was 1"),
    ],
)
def test_another_call_is_still_refused(call, named, folder):
    with pytest.raises(ValueError, match=named):
        call(checkpoint=folder / "finished")


def test_a_finished_search_gives_its_result(folder):
    saved = swarmkit.read_checkpoint(folder / "finished")
    result = calls.finished(checkpoint=folder / "finished")
    assert (saved.optimizer, saved.seed, saved.kind) == ("abc", 1, "box")
    assert (result.value, result.evaluations) == (pytest.approx(calls.bumpy(saved.x)), 100)
    assert result.stop_reason == saved.stop_reason == "max_evaluations"
