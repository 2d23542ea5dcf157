import itertools
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numba
import numpy as np
import pytest
import scipy.sparse
from scipy.spatial.distance import cdist

import swarmkit
from swarmkit.checkpoints import saver

BOUNDS = [(-2, 3)] * 4
ROWS = np.random.default_rng(0).normal(size=(90, 3))
HYBRIDS = {
    "chain": "chain(abc, abc(colony=8))",
    "restarts": "restarts(abc)",
    "portfolio": "portfolio(abc, abc(colony=8))",
    "memetic": "memetic(abc, abc(colony=4))",
    "islands": "islands(abc, abc(colony=8))",
    "decompose": "decompose(de)",
}


def bumpy(x):
    return float(x @ x - np.cos(5 * x).sum())


def search(f=bumpy, bounds=BOUNDS, front=swarmkit.minimize, **options):
    return front(f, bounds, **{"optimizer": "abc", "seed": 1, "max_evaluations": 200} | options)


def halfway(progress):
    return progress.evaluations >= 100


def essence(result):
    history = result.history
    columns = result.x, history.evaluations, history.values, history.violations
    return (
        [each.tobytes() for each in columns],
        result.value,
        result.evaluations,
        result.stop_reason,
    )


class Counted:
    def __init__(self, crash_at=None):
        self.calls, self.crash_at = 0, crash_at

    def __call__(self, x):
        if self.calls == self.crash_at:
            raise RuntimeError("the simulator fell over")
        self.calls += 1
        return bumpy(x)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


@pytest.fixture
def saving_at_every_chance(monkeypatch):
    monkeypatch.setattr(saver, "_INTERVAL", 0.0)


def two_bumps(x):
    return bumpy(x), bumpy(x - 1)


def common_problems():
    return swarmkit.ClusteringProblem(ROWS, 4), swarmkit.FunctionProblem(bumpy, BOUNDS)


def special_problems():
    return (
        swarmkit.FunctionProblem(two_bumps, BOUNDS, objectives=2),
        swarmkit.problems.tour(cdist(ROWS, ROWS)),
        swarmkit.ClusteringProblem(ROWS, 4, medoids=True),
        swarmkit.ClusteringProblem(ROWS, 4, metric=swarmkit.metric("cosine")),
        swarmkit.ClusteringProblem(scipy.sparse.csr_array(ROWS), 4),
    )


def resumes(problem, optimizer, path):
    """Check that a run stopped twice ends as an unbroken one. False if the problem is refused."""
    options = {"optimizer": optimizer, "seed": 3, "max_evaluations": 300}
    try:
        unbroken = swarmkit.solve(problem, **options)
    except swarmkit.Unsuitable:
        return False
    for stop in (lambda _: True), halfway, None, None:
        resumed = swarmkit.solve(problem, **options, checkpoint=path, callback=stop)
    assert essence(resumed) == essence(unbroken)
    path.unlink()
    return True


@pytest.mark.parametrize("name", swarmkit.optimizers())
def test_every_optimizer_resumes_to_the_unbroken_result(name, path):
    recipe = HYBRIDS.get(name, name)
    tried = [resumes(problem, recipe, path) for problem in common_problems()]
    assert any(tried) or any(resumes(problem, recipe, path) for problem in special_problems())


@pytest.mark.parametrize("front", [swarmkit.minimize, swarmkit.maximize])
def test_a_constrained_run_resumes_with_the_users_sign(front, path):
    options = {"front": front, "inequalities": lambda x: 1 - x[0], "integrality": [0, 1, 0, 0]}
    stopped = search(**options, checkpoint=path, callback=halfway)
    saved = swarmkit.read_checkpoint(path)
    assert (saved.value, saved.evaluations, saved.stop_reason) == (*essence(stopped)[1:3], None)
    assert list(saved.history.values) == list(stopped.history.values)
    assert essence(search(**options, checkpoint=path)) == essence(search(**options))


def test_resuming_costs_four_calls_outside_the_budget(path):
    search(first := Counted(), checkpoint=path, callback=halfway)
    result = search(second := Counted(), checkpoint=path)
    assert (result.evaluations, first.calls + second.calls) == (200, 204)


@pytest.mark.parametrize("seconds_a_call", [0.01, 0.15, 3])
def test_saves_are_at_most_ten_seconds_apart(path, monkeypatch, seconds_a_call):
    f, saves, replayed = Counted(), [0.0], []

    def now():
        return f.calls * seconds_a_call

    def write(path, checkpoint, durable):
        saves.append(now())
        replayed.append(len(checkpoint.answers) * seconds_a_call)

    monkeypatch.setattr(saver, "perf_counter", now)
    monkeypatch.setattr("swarmkit.checkpoints.saver.clock", SimpleNamespace(now=now))
    monkeypatch.setattr(saver, "write_checkpoint", write)
    search(f, max_evaluations=int(60 / seconds_a_call), checkpoint=path)
    assert max(np.diff(saves)) <= 10
    assert len(saves) < 20
    assert max(replayed) <= 10 + 50 * seconds_a_call  # the search itself is saved after its step


def test_without_a_seed_the_saved_one_is_taken(path):
    stopped = search(seed=None, checkpoint=path, callback=halfway)
    assert essence(search(seed=None, checkpoint=path)) == essence(search(seed=stopped.seed))


def test_time_already_spent_counts_against_max_seconds(path):
    options = {"max_evaluations": None, "max_seconds": 0.05, "checkpoint": path}
    first = search(**options)
    again = search(**options)
    assert (again.evaluations, again.stop_reason) == (first.evaluations, "max_seconds")


@pytest.mark.parametrize("crash_at", [7, 33])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"workers": 1},
        {"integrality": True, "bounds": [(0, 1)] * 2, "noisy": True},  # where points repeat
        {"integrality": True, "bounds": [(0, 3)] * 4},  # where they are recalled
        {"optimizer": "auto", "inequalities": lambda x: 1 - x[:2], "equalities": lambda x: x[3]},
    ],
    ids=["plain", "batches", "repeats", "recalled", "constrained"],
)
def test_no_call_is_repeated_after_a_crash_in_mid_step(path, crash_at, options):
    options = {"max_evaluations": 70, **options}
    with pytest.raises(RuntimeError, match="fell over"):
        search(Counted(crash_at), checkpoint=path, **options)
    with pytest.raises(ValueError, match="another run"):
        search(lambda x: bumpy(x) + 1, checkpoint=path, **options)
    resumed = search(rest := Counted(), checkpoint=path, **options)
    assert essence(resumed) == essence(search(**options))
    assert rest.calls - (70 - crash_at) in (3, 4)  # the probes, and any best


@pytest.mark.usefixtures("saving_at_every_chance")
def test_a_kill_while_workers_evaluate_a_batch_loses_only_the_calls_under_way(path):
    numbers, left_by_a_kill = itertools.count(), path.with_name("killed")

    def stalling(x):
        if next(numbers) == 0:  # until the other worker has done the rest of the batch
            while not (path.exists() and len(swarmkit.read_checkpoint(path).answers) == 39):
                assert time.monotonic() < deadline
                time.sleep(0.005)
            shutil.copy(path, left_by_a_kill)
        return bumpy(x)

    options = {"optimizer": "de(population=40)", "max_evaluations": 60, "inequalities": np.sin}
    deadline = time.monotonic() + 60
    with ThreadPoolExecutor(2) as pool:
        unbroken = search(stalling, workers=pool, checkpoint=path, **options)
    resumed = search(rest := Counted(), checkpoint=left_by_a_kill, **options)
    assert essence(resumed) == essence(unbroken)
    assert rest.calls == 60 - 39 + 3


def test_the_answers_of_a_compiled_function_are_kept_too(path):
    @numba.njit
    def failing(x):
        if x[0] > 2.5:
            raise RuntimeError("the simulator fell over")
        return x.sum()

    with pytest.raises(RuntimeError, match="fell over"):
        search(failing, x0=[0, 0, 0, 0], checkpoint=path)
    assert swarmkit.read_checkpoint(path).answers[0] == ([0, 0, 0, 0], [0])


def test_a_checkpoint_does_not_change_how_fastmath_rounds(path):
    @numba.njit(fastmath=True)
    def loose(x):
        total = 0.0
        for i in range(len(x) - 1):
            total += 100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2 / 3 + np.sin(x[i])
        return total

    options = {"f": loose, "bounds": [(-2, 2)] * 30, "optimizer": "sa"}
    assert essence(search(**options, checkpoint=path)) == essence(search(**options))


def test_a_function_that_turns_slow_is_watched_again(path, monkeypatch):
    f = Counted(crash_at=990)
    pace = SimpleNamespace(now=lambda: max(f.calls - 500, 0))
    monkeypatch.setattr("swarmkit.checkpoints.saver.clock", pace)
    with pytest.raises(RuntimeError, match="fell over"):
        search(f, max_evaluations=1000, checkpoint=path)
    assert 400 < len(swarmkit.read_checkpoint(path).answers) < 700


def test_a_target_stops_a_saved_run_at_the_same_call(path):
    options = {"optimizer": "de", "target": 3.0}
    assert essence(search(**options, checkpoint=path)) == essence(search(**options))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"f": lambda x: bumpy(x) * 1.000001}, "the objective at a saved point was"),
        ({"bounds": [(-2, 4)] * 4}, "the space was"),
        ({"bounds": [(-2, 3)] * 5}, "the number of variables was 4 and is now 5"),
        ({"front": swarmkit.maximize}, "was minimum and is now maximum"),
        ({"inequalities": lambda x: -1.0}, "constrain"),
        ({"x0": [0, 0, 0, 0]}, "the start was not set"),
        ({"optimizer": "abc(colony=8)"}, r"was abc and is now abc\(colony=8\)"),
        ({"seed": 2}, "the seed was 1 and is now 2"),
        ({"max_evaluations": 190}, "max_evaluations was 200 and is now 190"),
        ({"target": -9}, "the target was not set and is now -9"),
    ],
)
def test_another_runs_file_is_refused_and_left_untouched(path, change, named):
    search(checkpoint=path, callback=halfway)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=named):
        search(checkpoint=path, **change)
    assert path.read_bytes() == before


def test_an_edited_constraint_is_noticed(path):
    search(inequalities=lambda x: 0.5 - x[0], checkpoint=path, callback=halfway)
    with pytest.raises(ValueError, match="the violation at the saved best was 0 and"):
        search(inequalities=lambda x: 9 - x[0], checkpoint=path)


def test_a_loosened_constraint_is_noticed_though_the_best_stays_feasible(path):
    for stop in halfway, None:
        search(inequalities=lambda x: 0.5 - x[0], checkpoint=path, callback=stop)
    with pytest.raises(ValueError, match="constraint 1 at a saved point was"):
        search(inequalities=lambda x: 0.1 - x[0], checkpoint=path)


@pytest.mark.parametrize(
    "change",
    [
        {"X": ROWS + np.eye(90, 3) * 1e-12},
        {"k": 4},
        {"objective": "distance"},
        {"sample_weight": np.arange(90)},
        {"init": ROWS[:3]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_another_clusterings_file_is_refused(path, change):
    call = {"X": ROWS, "k": 3, "optimizer": "abc", "max_evaluations": 50, "checkpoint": path}
    swarmkit.cluster(**call)
    with pytest.raises(ValueError, match="another run"):
        swarmkit.cluster(**call | change)


def test_an_edited_clustering_cost_is_noticed(path):
    def cluster(power):
        def cost(data, labels, centers):
            return (abs(data - centers[labels]) ** power).sum()

        return swarmkit.cluster(ROWS, 3, "abc", objective=cost, max_evaluations=50, checkpoint=path)

    assert cluster(2).value == cluster(2).value
    with pytest.raises(ValueError, match="the objective at the saved best"):
        cluster(3)


@pytest.mark.parametrize(
    "f", [lambda x: bumpy(x) + np.random.default_rng().random(), lambda x: np.nan]
)
def test_noise_and_nan_are_not_taken_for_an_edit(f, path):
    search(f, checkpoint=path, callback=halfway)
    assert search(f, checkpoint=path).evaluations == 200


def test_a_place_that_cannot_hold_a_file_is_refused_before_any_evaluation(tmp_path):
    f = Counted()
    with pytest.raises(ValueError, match="not a regular file"):
        search(f, checkpoint=tmp_path)
    with pytest.raises(ValueError, match="missing or read-only"):
        search(f, checkpoint=tmp_path / "nowhere" / "run")
    with pytest.raises(TypeError, match="must be a path"):
        search(f, checkpoint=True)
    assert f.calls == 0


def test_a_failed_save_keeps_the_last_file(path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    search(checkpoint=path, callback=halfway)
    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        search(checkpoint=path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_the_command_line_resumes_and_refuses(path, capsys):
    from swarmkit.cli import main

    def status(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(["cluster", "sample:iris", "--optimizer", "abc", "--json", *map(str, arguments)])
        return exit.value.code

    assert [status("-k", 3, "--checkpoint", path) for _ in range(2)] == [0, 0]
    assert swarmkit.read_checkpoint(path).stop_reason == "max_evaluations"
    assert status("-k", 4, "--checkpoint", path) == 2
    assert "k was 3 and is now 4" in capsys.readouterr().err
    assert status("-k", "2..3", "--checkpoint", path) == 0
    assert len(list(path.parent.glob("run-k[23].checkpoint"))) == 2


SCRIPT = """
import sys, time, numpy as np, swarmkit
from swarmkit.checkpoints import saver
saver._INTERVAL = 0  # so that most kills land within a save
def f(x):
    time.sleep(0.001)
    return float(x @ x - np.cos(5 * x).sum())
_, path, recipe = sys.argv
swarmkit.minimize(f, [(-2, 3)] * 4, recipe, seed=1, max_evaluations=3000, checkpoint=path)
"""


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["abc", "chain(pso, islands(abc, de))"])
def test_a_run_that_is_killed_again_and_again_ends_as_the_unbroken_one(recipe, path):
    for reached in 1, 400, 1100:
        with subprocess.Popen([sys.executable, "-c", SCRIPT, path, recipe]) as process:
            while not (path.exists() and swarmkit.read_checkpoint(path).evaluations >= reached):
                assert process.poll() is None
                time.sleep(0.02)
            process.kill()
    assert swarmkit.read_checkpoint(path).evaluations < 3000
    options = {"optimizer": recipe, "max_evaluations": 3000}
    assert essence(search(**options, checkpoint=path)) == essence(search(**options))
