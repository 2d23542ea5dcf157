import math
import subprocess
import sys
import time

import attrs
import numpy as np
import pytest

import swarmkit

BOX = [(-2, 2)] * 3


def sphere(x):
    return float(x @ x)


@attrs.frozen
class Climber(swarmkit.AskTell):
    size: int = 20
    step: float = 0.1

    def ask(self, run):
        if run.state is None:
            return run.space.sample(run.rng, self.size)
        reach = self.step * (1 - run.progress) * (run.space.upper - run.space.lower)
        return run.state.x + reach * run.rng.normal(size=run.state.x.shape)

    def tell(self, run, batch):
        pool = batch if run.state is None else run.state + batch
        return run.best(pool, self.size)


both_styles = pytest.mark.parametrize("optimizer", ["abc", Climber()], ids=str)


def test_a_plain_ask_tell_class_minimises_and_clusters():
    assert swarmkit.minimize(sphere, BOX, Climber(), seed=0).value < 1e-5
    result = swarmkit.cluster([0, 1, 10, 11], 2, Climber, seed=0)
    assert result.value == pytest.approx(1, abs=1e-4)
    assert result.optimizer == "climber"


@both_styles
def test_the_history_is_every_improvement_that_the_objective_saw(optimizer):
    seen = []

    def ever_better(x):  # more gains than the evaluator's log holds at once
        seen.append(sphere(x) - len(seen))
        return seen[-1]

    result = swarmkit.minimize(ever_better, BOX, optimizer, seed=0, max_evaluations=3000)
    records = np.minimum.accumulate(seen)
    gains = np.flatnonzero(np.append(True, records[1:] < records[:-1]))
    assert len(gains) > 600
    assert [(spent, value) for spent, _, value in result.history] == [
        (i + 1, seen[i]) for i in gains
    ]
    assert (np.diff(result.history.seconds) >= 0).all()
    assert 0 <= result.history[0].seconds <= result.history[-1].seconds <= result.seconds


@both_styles
def test_a_target_stops_the_run_at_the_call_that_reaches_it(optimizer):
    result = swarmkit.maximize(lambda x: 5 - sphere(x), BOX, optimizer, seed=0, target=4.9)
    assert result.stop_reason == "target"
    assert result.history[-2].value < 4.9 <= result.value
    assert result.evaluations == result.history[-1].evaluations


@both_styles
def test_the_clock_stops_a_slow_objective_within_a_batch(optimizer):
    def slow(x):
        time.sleep(0.02)
        return sphere(x)

    result = swarmkit.minimize(slow, BOX, optimizer, seed=0, max_seconds=0.05)
    assert result.stop_reason == "max_seconds"
    assert 1 <= result.evaluations <= 3


@both_styles
def test_even_no_time_gives_an_answer(optimizer):
    result = swarmkit.minimize(sphere, BOX, optimizer, max_seconds=1e-9)
    assert result.value == sphere(result.x)


@both_styles
def test_a_callback_watches_without_changing_the_run_and_can_end_it(optimizer):
    seen, limits = [], {"seed": 0, "max_evaluations": 2000}
    watched = swarmkit.minimize(sphere, BOX, optimizer, callback=seen.append, **limits)
    assert (
        watched.value == seen[-1].value == swarmkit.minimize(sphere, BOX, optimizer, **limits).value
    )
    assert len(seen) > 10
    assert seen[-1].fraction == 1
    ended = swarmkit.minimize(
        sphere, BOX, optimizer, callback=lambda now: now.evaluations > 300, **limits
    )
    assert ended.stop_reason == "callback"
    assert 300 < ended.evaluations < 400


@pytest.mark.parametrize(("answer", "reason"), [(np.True_, "callback"), (1, "max_evaluations")])
def test_only_true_ends_a_run_and_not_the_count_that_a_logs_write_returns(answer, reason):
    ended = swarmkit.minimize(sphere, BOX, "abc", max_evaluations=500, callback=lambda _: answer)
    assert ended.stop_reason == reason


@both_styles
def test_ctrl_c_is_raised_and_carries_the_best_so_far(optimizer):
    seen = []

    def interrupted(x):
        if len(seen) == 70:
            raise KeyboardInterrupt
        seen.append(sphere(x))
        return seen[-1]

    with pytest.raises(KeyboardInterrupt) as caught:
        swarmkit.minimize(interrupted, BOX, optimizer, seed=0)
    result = caught.value.result
    assert (result.value, result.evaluations, result.stop_reason) == (min(seen), 70, "interrupted")


def test_a_run_without_a_seed_reports_one_that_repeats_it():
    first = swarmkit.minimize(sphere, BOX, "abc", max_evaluations=100)
    again = swarmkit.minimize(sphere, BOX, "abc", max_evaluations=100, seed=first.seed)
    assert np.array_equal(first.x, again.x)


def test_a_handler_written_in_numpy_steers_a_compiled_search():
    class Reckless(swarmkit.ConstraintHandler):
        def key(self, values, violations, progress, opening):
            return values, violations

    tried = []

    def slope(x):
        tried.append(x[0])
        return x[0]

    options = {"inequalities": lambda x: 0.5 - x, "seed": 0, "max_evaluations": 800}
    result = swarmkit.minimize(slope, [(0, 1)], "abc(limit=999)", handler=Reckless(), **options)
    assert np.median(tried[-100:]) < 0.1
    assert result.feasible


def test_an_optimizer_that_never_evaluates_is_an_error_not_a_hang():
    class Idle(swarmkit.Optimizer):
        def advance(self, run):
            pass

    with pytest.raises(RuntimeError, match="neither evaluates"):
        swarmkit.minimize(sphere, BOX, Idle())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_evaluations": 0}, "max_evaluations must be at least 1"),
        ({"max_evaluations": 2.5}, "max_evaluations must be a whole number"),
        ({"max_seconds": math.nan}, "max_seconds must be finite"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"threads": 0}, "threads must be at least 1"),
        ({"callback": 3}, "callback must be a function"),
        ({"max_evals": 5}, "Did you mean 'max_evaluations'"),
        ({"optimizer": "acb"}, "unknown optimizer 'acb'. Did you mean"),
        ({"optimizer": "abc(colny=9)"}, "Did you mean 'colony'"),
        ({"optimizer": "abc(colony=2)"}, "abc: colony must be at least 4"),
        ({"optimiser": "de"}, "Did you mean 'optimizer'"),
        ({"method": "de"}, "keyword 'method'. Did you mean 'optimizer'. Choose from: args"),
        ({"optimizer": "pso(swarm=10000000000000)"}, "pso needs .* GB of memory"),
        ({"bounds": [(0, 9)] * 2, "integrality": [0, 2]}, "True or False for each variable"),
        ({"optimizer": 7}, "optimizer must be a name"),
        ({"handler": "debs"}, "Did you mean 'deb'"),
        ({"bounds": [(0, 1), (5, -5)]}, "variable 1 are reversed: lower 5, upper -5"),
        ({"bounds": [(5, -5), (0, 1)]}, "variable 0 are reversed: lower 5, upper -5"),
        ({"bounds": [(0, math.inf)]}, "variable 0 must be finite"),
        ({"bounds": (0, 1)}, "pair of numbers for each variable"),
    ],
)
def test_bad_arguments_are_named_before_any_evaluation(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        swarmkit.minimize(pytest.fail, **{"bounds": BOX, "optimizer": "abc", **options})


@pytest.mark.filterwarnings("error")
def test_a_tell_that_sets_the_state_and_returns_nothing_is_told_so():
    class Setting(Climber):
        def tell(self, run, batch):
            run.state = batch

    with pytest.raises(TypeError, match="must return the next state"):
        swarmkit.minimize(sphere, BOX, Setting())


def test_the_historys_seconds_start_at_zero_and_never_fall():
    class Backdating(swarmkit.Optimizer):
        def advance(self, run):
            run.charge(2)
            run.report([0, 0, 0], 0.0, trail=np.array([[1, 60.0, 1.0], [0, 90.0, 0.0]]))
            run.finish()

    assert swarmkit.minimize(sphere, BOX, Backdating()).history.seconds.tolist() == [0, 0]


def test_numpy_scalars_serve_as_settings():
    settings = {"vectorized": np.False_, "target": np.float32(1), "max_seconds": np.float32(60)}
    assert swarmkit.minimize(sphere, BOX, "abc", seed=np.uint8(1), **settings).value <= 1


def test_importing_and_listing_load_nothing_heavy():
    script = "import sys, swarmkit; swarmkit.optimizers(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "swarmkit_abc" in loaded
    assert not {"numba", "scipy", "sklearn", "matplotlib", "polars", "rich", "dask"} & set(loaded)


def test_a_slow_import_is_not_charged_to_the_run(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time; time.sleep(0.3)")
    monkeypatch.syspath_prepend(tmp_path)

    class Importer(Climber):
        modules = ("slow_to_import",)

    started = time.perf_counter()
    result = swarmkit.minimize(
        sphere, BOX, swarmkit.optimizer("chain", "abc", Importer()), max_evaluations=200
    )
    assert time.perf_counter() - started - result.seconds >= 0.3
