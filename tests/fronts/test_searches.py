"""Several objectives through each way in: functions, problems, checkpoints and sessions."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import attrs
import moocore
import numba
import numpy as np
import pytest

import swarmkit
from swarmkit.metrics import hypervolume, igd_plus
from swarmkit.problems import pareto

BOUNDS = [(-2, 3), (-1, 1)]
SHORT = {"objectives": 2, "seed": 0, "max_evaluations": 700}


def bowls(x):
    return x[0] * x[0] + x[1] * x[1], (x[0] - 2) * (x[0] - 2) + x[1] * x[1]


def at_least_half(x):
    return 0.5 - x[0]


def same(first, second):
    return (
        np.array_equal(first.front, second.front)
        and np.array_equal(first.xs, second.xs)
        and np.array_equal(first.history.values, second.history.values)
    )


def test_every_form_of_a_function_gives_the_same_front():
    plain = swarmkit.minimize(bowls, BOUNDS, "nsga2", inequalities=at_least_half, **SHORT)
    assert plain.xs[:, 0].min() >= 0.5
    assert np.array_equal(plain.front, [bowls(x) for x in plain.xs])
    with ThreadPoolExecutor(2) as threads:
        for f, g, options in [
            (numba.njit(bowls), numba.njit(at_least_half), {}),
            (lambda x: np.column_stack(bowls(x.T)), lambda x: 0.5 - x[:, 0], {"vectorized": True}),
            (bowls, at_least_half, {"workers": threads}),
        ]:
            other = swarmkit.minimize(f, BOUNDS, "nsga2", inequalities=g, **SHORT, **options)
            assert same(plain, other)


@pytest.mark.parametrize("recipe", ["auto", "decompose(local)"])
def test_maximizing_mirrors_minimizing(recipe):
    least = swarmkit.minimize(bowls, BOUNDS, recipe, inequalities=at_least_half, **SHORT)
    most = swarmkit.maximize(
        lambda x: -np.array(bowls(x)), BOUNDS, recipe, inequalities=at_least_half, **SHORT
    )
    assert np.array_equal(most.front, -least.front)
    assert most.value == least.value == hypervolume(most.front, most.reference, maximize=True)
    assert most.compromise([3, 1]).row == least.compromise([3, 1]).row


def test_the_history_is_the_growing_hypervolume_and_a_callback_sees_the_front():
    seen = []
    result = swarmkit.minimize(bowls, BOUNDS, front_size=30, callback=seen.append, **SHORT)
    assert result.front.shape == (30, 2)
    assert len(result.history) > 3
    assert (np.diff(result.history.values) > 0).all()
    assert result.history[-1].value == result.value == hypervolume(result.front, result.reference)
    assert np.array_equal(seen[-1].front, result.front)
    assert same(result, swarmkit.minimize(bowls, BOUNDS, front_size=30, **SHORT))


def test_a_problem_of_ones_own_has_a_front():
    class Bowls(swarmkit.Objective):
        def evaluate(self, x):
            return np.column_stack(bowls(x.T))

    class Own(swarmkit.Problem):
        objectives, space, objective = 2, swarmkit.Box(*np.transpose(BOUNDS)), Bowls()

        def violations(self, x):
            return np.maximum(0.5 - x[:, 0], 0)

    result = swarmkit.solve(Own(), seed=0, max_evaluations=1500)
    assert igd_plus(result.front, [bowls([t, 0]) for t in np.linspace(0.5, 2)]) < 0.02
    assert result.xs[:, 0].min() >= 0.5


def test_named_variables_keep_their_names_and_a_caught_error_is_a_failure():
    def f(x, cost):
        if x["size"] == 3:
            raise RuntimeError
        return x["size"] * cost, {"<a>": 2, "b": 1}[x["kind"]] / x["size"]

    space = {"size": swarmkit.Integer(1, 5), "kind": swarmkit.Choice(["<a>", "b"])}
    result = swarmkit.minimize(f, space, args=(10,), catch=RuntimeError, **SHORT)
    assert result.xs == [{"size": size, "kind": "b"} for size in (1, 2, 4, 5)]
    assert result.failures > 0
    assert result.table().row(1, named=True) == {"f[0]": 20, "f[1]": 0.5, "size": 2, "kind": "b"}


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        (lambda x: x[0], {}, "objectives=2 the function must return 2 real numbers, not 1"),
        (lambda x: (1, 2, 3), {"catch": ValueError}, "2 real numbers, not 3"),
        (lambda x: (1, "a"), {}, "2 real numbers, not .1, 'a'"),
        (numba.njit(lambda x: (x[0], 1.0, 2.0)), {}, "must return 2 real numbers"),
        (lambda x: x.T, {"vectorized": True}, r"np.column_stack.*not shape \(2, 100\)"),
        (bowls, {"objectives": 1, "optimizer": "de"}, "for several, set objectives"),
        (bowls, {"objectives": 1}, "nsga2 needs several objectives"),
        (bowls, {"objectives": 0}, "objectives must be at least 1"),
        (bowls, {"optimizer": "chain(nsga2, de)"}, r"try decompose\(de\)"),
        (bowls, {"target": 0}, "target is one value"),
        (bowls, {"handler": "penalty"}, "Deb's rules"),
        (bowls, {"noisy": True, "target": 0}, "target is one value"),
        (bowls, {"noisy": True, "optimizer": "de"}, r"^de takes one objective"),
    ],
)
def test_a_mistake_is_named(f, options, message):
    with pytest.raises(ValueError, match=message):
        swarmkit.minimize(f, BOUNDS, **{"optimizer": "nsga2"} | SHORT | options)


@attrs.frozen
class Climber(swarmkit.AskTell):
    def ask(self, run):
        if run.state is None:
            return run.space.sample(run.rng, 20)
        return run.state.x + 0.3 * (1 - run.progress) * run.rng.normal(size=run.state.x.shape)

    def tell(self, run, batch):
        return run.best(batch if run.state is None else run.state + batch, 20)


@attrs.frozen
class FrontClimber(Climber):
    multi_objective = True


def test_an_ask_tell_is_refused_until_it_says_that_it_can_take_fronts():
    with pytest.raises(swarmkit.Unsuitable, match="climber takes one objective"):
        swarmkit.minimize(pytest.fail, BOUNDS, Climber(), **SHORT)
    true_front = [bowls([t, 0]) for t in np.linspace(0, 2)]
    for recipe in FrontClimber(), swarmkit.optimizer("decompose", Climber()):
        assert igd_plus(swarmkit.minimize(bowls, BOUNDS, recipe, **SHORT).front, true_front) < 0.05
    swarmkit.testing.check_optimizer(swarmkit.optimizer("islands", FrontClimber(), "nsga2"))


def test_under_the_clock_alone_a_subproblem_goes_through_its_schedule(monkeypatch):
    shares = []

    class Watching(Climber):
        def ask(self, run):
            shares.append(run.progress)
            return super().ask(run)

    monkeypatch.setattr("swarmkit.core.clock.now", lambda: 1e9 + len(shares))
    recipe = swarmkit.optimizer("decompose", Watching(), subproblems=2)
    swarmkit.minimize(bowls, BOUNDS, recipe, objectives=2, max_seconds=40)
    assert max(shares) > 0.8


def test_a_slow_function_stops_within_a_generation():
    def slow(x):
        time.sleep(0.02)
        return bowls(x)

    result = swarmkit.minimize(slow, BOUNDS, "nsga2", objectives=2, max_seconds=0.1)
    assert result.stop_reason == "max_seconds"
    assert result.evaluations <= 6


@pytest.mark.parametrize("recipe", ["nsga2", "auto"])
def test_a_checkpoint_resumes_to_the_same_front_and_goes_on_with_more_budget(recipe, tmp_path):
    calls, path = [], tmp_path / "run"

    def interrupted(x):
        calls.append(x)
        if len(calls) == 450:
            raise KeyboardInterrupt
        return bowls(x)

    with pytest.raises(swarmkit.Interrupted):
        swarmkit.maximize(interrupted, BOUNDS, recipe, checkpoint=path, **SHORT)
    resumed = swarmkit.maximize(interrupted, BOUNDS, recipe, checkpoint=path, **SHORT)
    assert same(resumed, swarmkit.maximize(bowls, BOUNDS, recipe, **SHORT))
    assert np.array_equal(swarmkit.read_checkpoint(path).front, resumed.front)
    with pytest.raises(ValueError, match="the objective at the saved best was"):
        swarmkit.maximize(lambda x: (bowls(x)[0], -1), BOUNDS, recipe, checkpoint=path, **SHORT)
    more = SHORT | {"max_evaluations": 1000}
    longer = swarmkit.maximize(interrupted, BOUNDS, recipe, checkpoint=path, **more)
    assert longer.evaluations == 1000
    assert longer.history.evaluations[0] < 700
    assert hypervolume(longer.front, resumed.reference, True) >= 0.999 * resumed.value


def test_a_session_finds_what_minimize_does_across_a_restart(tmp_path):
    session = swarmkit.Session(BOUNDS, journal=tmp_path / "journal", **SHORT)
    with pytest.raises(ValueError, match="rows of 2 values"):
        session.tell(session.ask()[:, 0])
    for _ in range(5):
        session.tell([bowls(x) for x in session.ask()])
    assert session.result().front.shape[1] == 2
    session = swarmkit.Session(BOUNDS, journal=tmp_path / "journal", **SHORT)
    for batch in session:
        session.tell([bowls(x) for x in batch])
    expected = swarmkit.minimize(
        lambda x: np.column_stack(bowls(x.T)), BOUNDS, vectorized=True, **SHORT
    )
    assert same(session.result(), expected)


def test_a_compromise_follows_the_weights_and_the_knee_is_the_bend():
    def bent(x):
        return 1000 * x[0], max(1 - 4 * x[0], (1 - x[0]) / 4)

    result = swarmkit.minimize(bent, [(0, 1)], **SHORT)
    assert result.x == result.compromise().x == pytest.approx([0.2], abs=0.02)
    assert result.compromise([1, 0]).row == 0
    assert result.compromise([0, 1]).row == len(result.front) - 1
    concave = swarmkit.minimize(lambda x: (np.sin(x[0]), np.cos(x[0])), [(0, np.pi / 2)], **SHORT)
    assert concave.x == pytest.approx([np.pi / 4], abs=0.03)
    with pytest.raises(ValueError, match="weights must be 2 numbers"):
        result.compromise([1, -1])


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_a_front_is_drawn_and_tabulated(objectives, tmp_path):
    result = swarmkit.solve(pareto.dtlz(2, objectives), "nsga3", max_evaluations=300)
    result.plot().savefig(tmp_path / "front.svg")
    assert f"f[{objectives - 1}]" in (tmp_path / "front.svg").read_text("utf-8")
    assert np.array_equal(result.table().to_numpy(), np.hstack((result.front, result.xs)))
    assert f"Pareto front of {len(result.front)} points" in result._repr_html_()


@pytest.mark.parametrize(
    ("recipe", "objectives", "evaluations", "most"),
    [
        ("nsga2", 3, 10_000, 0.015),
        ("nsga3", 6, 15_000, 0.04),
        ("decompose(local)", 3, 3_000, 0.005),
        ("chain(nsga2, decompose(local))", 2, 3_000, 0.001),
    ],
)
def test_a_search_reaches_the_unit_sphere_of_dtlz2(recipe, objectives, evaluations, most):
    problem = pareto.dtlz(2, objectives)
    front = swarmkit.solve(problem, recipe, seed=0, max_evaluations=evaluations).front
    assert np.median(np.linalg.norm(front, axis=1)) - 1 < most
    assert front.max(axis=0).min() > 0.95


@pytest.mark.parametrize(
    ("problem", "nadir", "least"),
    [(pareto.zdt(4), 1, 0.868), (pareto.dtlz(1), 0.5, 1.1), (pareto.dtlz(2, 6), 1, 1.42)],
    ids=["zdt4", "dtlz1", "dtlz2 with six"],
)
def test_auto_nearly_reaches_the_hypervolume_of_the_true_front(problem, nadir, least):
    front = swarmkit.solve(problem, seed=0, max_evaluations=5000).front
    assert hypervolume(front / nadir, [1.1] * problem.objectives) > least


@pytest.mark.parametrize("recipe", ["auto", "nsga2", "decompose(sa)"])
def test_the_front_of_small_permutations_is_that_of_all_of_them(recipe):
    costs = np.random.default_rng(0).random((2, 5, 5))

    @numba.njit
    def total(order):
        return np.diag(costs[0][order]).sum(), np.diag(costs[1][order]).sum()

    every = [total.py_func(np.array(order)) for order in itertools.permutations(range(5))]
    f = total if recipe == "nsga2" else total.py_func
    result = swarmkit.minimize(
        f, swarmkit.Permutation(5), recipe, **SHORT | {"max_evaluations": 2000}
    )
    assert np.allclose(result.front, sorted(moocore.filter_dominated(np.array(every)).tolist()))
    assert result.xs.dtype == np.int64


@pytest.mark.parametrize("recipe", ["auto", "nsga2", "restarts(nsga3)", "decompose(ga)"])
def test_a_discrete_point_is_evaluated_once(recipe):
    calls = []

    def counted(x):
        calls.append(tuple(x))
        return bowls(x)

    options = {"integrality": True, "inequalities": at_least_half, "objectives": 2, "seed": 0}
    result = swarmkit.minimize(counted, BOUNDS, recipe, **options)
    assert result.evaluations == len(calls) == len(set(calls)) <= 18
    assert result.xs.tolist() == [[1, 0], [2, 0]]
