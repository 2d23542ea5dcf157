"""Functions with arguments, errors, noise, and few points."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import linprog, rosen

import swarmkit

BOX = [(-2, 2)] * 3


def bowl(x):
    return float(np.sum((x - 0.5) ** 2))


def solve(f, optimizer="de", budget=600, bounds=BOX, **options):
    options = {"seed": 0, "max_evaluations": budget} | options
    return swarmkit.minimize(f, bounds, optimizer, **options)


def test_args_go_to_the_objective_and_to_each_constraint_that_needs_them():
    limits = [
        lambda x, centre: centre[0] + 0.5 - x[0],
        lambda x, most=0.0: x[1] - most,
        lambda x, *args: x[2] - args[0][2],
    ]
    result = solve(
        lambda x, centre: bowl(x - centre), "local", args=np.ones(3), inequalities=limits
    )
    assert result.x == pytest.approx([1.5, 0, 1], abs=1e-5)


@pytest.mark.parametrize("optimizer", ["auto", "de", "local(starts=9)", "islands(ga, sa)"])
@pytest.mark.parametrize("constrained", [False, True])
def test_a_listed_error_is_an_unusable_value_and_is_counted(optimizer, constrained, tmp_path):
    failed = []

    def f(x):
        if x[0] < 0.4:
            failed.append(x)
            raise RuntimeError("diverged")
        return bowl(x)

    options = {"catch": RuntimeError, "inequalities": (lambda x: x - 1) if constrained else None}
    result = solve(f, optimizer, **options)
    assert result.value < 0.01
    assert result.failures == len(failed) > 0
    with ThreadPoolExecutor(2) as pool:
        spread = solve(f, optimizer, workers=pool, checkpoint=tmp_path / "run", **options)
    assert (spread.value, spread.failures) == (result.value, result.failures)
    longer = solve(f, optimizer, 700, checkpoint=tmp_path / "run", **options)
    assert longer.failures >= result.failures


def test_an_error_in_a_vectorized_function_loses_only_the_rows_that_cause_it():
    def f(x):
        if (x[..., 0] < -1).any():
            raise RuntimeError("diverged")
        return np.sum((x - 0.5) ** 2, axis=-1)

    options = {"catch": RuntimeError, "inequalities": lambda x: x[..., 1:] - 0.4}
    plain, batched = (solve(f, vectorized=each, **options) for each in (False, True))
    assert (batched.value, batched.failures) == (plain.value, plain.failures)
    assert plain.failures


def test_catch_does_not_hide_a_malformed_outcome():
    with pytest.raises(TypeError, match="one real number"):
        solve(lambda x: None, catch=Exception)


@pytest.mark.parametrize("optimizer", ["auto", "de", "islands(ga, sa)"])
def test_another_error_reaches_the_caller_with_the_best_so_far(optimizer):
    values = []

    def f(x):
        if len(values) == 90:
            raise KeyError("lost")
        values.append(bowl(x))
        return values[-1]

    with pytest.raises(KeyError, match="lost") as caught:
        solve(f, optimizer, catch=RuntimeError)
    best = caught.value.result
    assert (best.value, best.evaluations, best.stop_reason) == (min(values), 90, "error")


@pytest.mark.parametrize("optimizer", ["auto", "de", "ga", "sa", "ts", "restarts(nelder_mead)"])
@pytest.mark.parametrize("vectorized", [False, True])
def test_a_discrete_point_is_evaluated_once(optimizer, vectorized):
    seen = []

    def f(x):
        seen.extend(map(tuple, np.atleast_2d(x)))
        return np.sum((x - 3) ** 2, axis=-1)

    result = solve(f, optimizer, 400, [(0, 9)] * 4, integrality=True, vectorized=vectorized)
    assert len(set(seen)) == len(seen) == result.evaluations
    assert result.value == 0


def test_a_small_grid_is_exhausted():
    seen = []
    result = solve(
        lambda x: seen.append(tuple(x)) or bowl(x), "auto", None, BOX[:2], integrality=True
    )
    assert sorted(seen) == list(itertools.product(range(-2, 3), repeat=2))
    assert (result.evaluations, result.stop_reason) == (25, "exhausted")


def test_the_memory_of_points_is_bounded(monkeypatch):
    monkeypatch.setattr("swarmkit.core.evaluated._MOST_POINTS", 16)
    seen = []
    result = solve(lambda x: seen.append(tuple(x)) or bowl(x), "ga", integrality=True)
    assert len(set(seen)) < len(seen) == result.evaluations
    assert result.value == 0.75


def noisy_bowl(deviation, seed=1):
    rng = np.random.default_rng(seed)
    return lambda x: bowl(x) + deviation * rng.normal()


@pytest.mark.parametrize("optimizer", ["auto", "de", "sa", "chain(pso, cma_es)"])
@pytest.mark.parametrize("integrality", [False, True])
def test_a_noisy_result_is_an_estimate_and_not_the_luckiest_draw(optimizer, integrality):
    result = solve(noisy_bowl(0.1), optimizer, 1500, noisy=True, integrality=integrality)
    assert result.evaluations <= 1500
    assert result.value == pytest.approx(bowl(result.x), abs=0.05)  # the luckiest is 0.3 below
    assert bowl(result.x) < 0.75 * integrality + 0.25
    assert result.history.values[-1] == result.value


@pytest.mark.parametrize("budget", [1, 2, 7, 30])
def test_a_noisy_run_keeps_to_any_budget(budget):
    assert solve(noisy_bowl(0.1), "auto", budget, noisy=True).evaluations == budget


def test_a_lucky_draw_does_not_count_as_reaching_the_target():
    result = solve(noisy_bowl(0.1), noisy=True, target=-0.1)
    assert result.stop_reason != "target"
    assert solve(noisy_bowl(1e-6), noisy=True, target=0.1).stop_reason == "target"


def test_a_noisy_run_goes_through_a_checkpoint_and_a_session(tmp_path):
    plain = solve(noisy_bowl(0.1), noisy=True)
    for _ in range(2):
        assert solve(noisy_bowl(0.1), noisy=True, checkpoint=tmp_path / "run").value == plain.value
    session, f = (
        swarmkit.Session(BOX, "de", seed=0, max_evaluations=600, noisy=True),
        noisy_bowl(0.1),
    )
    for batch in session:
        session.tell([f(x) for x in batch])
    assert session.result().value == plain.value


def test_a_noisy_session_that_goes_on_measures_its_luckiest_point_again(tmp_path):
    told, options = [], {"integrality": True, "noisy": True, "journal": tmp_path / "journal"}
    for budget in 100, 400:
        session = swarmkit.Session([(0, 1)] * 2, "de", max_evaluations=budget, seed=0, **options)
        for batch in session:
            session.tell([-50 if not told and not row else x.sum() for row, x in enumerate(batch)])
            told += batch.tolist()
    assert (session.result().value, session.result().evaluations) == (0, len(told))


@pytest.mark.parametrize("budget", [300, 1000])
def test_auto_notices_slight_noise(budget):
    centre, rng = np.linspace(-4, 4, 6), np.random.default_rng(0)

    def f(x):
        return np.sum((x - centre) ** 2) + 1e-4 * rng.normal()

    assert np.sum((solve(f, "auto", budget, [(-10, 10)] * 6).x - centre) ** 2) < 2.5e-4


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "f",
    [lambda x: rosen(x.astype(np.float32)), lambda x: round(rosen(x), 6)],
    ids=["float32", "rounded"],
)
def test_auto_suits_its_differences_to_the_precision(f, seed):
    assert solve(f, "auto", 1000, [(-5, 5)] * 5, seed=seed).value < 1e-3


def test_local_gives_up_on_pure_noise():
    assert solve(noisy_bowl(100), "local").evaluations < 30


def test_integers_under_linear_equalities_reach_the_optimum():
    rng = np.random.default_rng(0)
    costs, totals = rng.integers(1, 20, 12), np.array([30, 25, 35, 20, 18, 27, 25])
    sums = np.vstack((np.kron(np.eye(3), np.ones(4)), np.kron(np.ones(3), np.eye(4))))
    options = {"integrality": True, "equalities": lambda x: sums @ x - totals}
    result = solve(lambda x: costs @ x, "auto", 2000, [(0, 40)] * 12, **options)
    assert result.feasible
    assert result.value == pytest.approx(linprog(costs, A_eq=sums, b_eq=totals).fun)


def test_slp_shares_out_a_total_under_convex_costs():
    weights = np.array([1, 2, 3, 5])
    options = {"integrality": True, "equalities": lambda x: x.sum() - 23}
    result = solve(lambda x: weights @ x**2, "slp", None, [(0, 23)] * 4, **options)
    shares = np.array([(*x, 23 - sum(x)) for x in itertools.product(range(24), repeat=3)])
    assert result.value == (shares**2 @ weights).min()


def test_constraints_on_thousands_of_variables_are_solved():
    options = {
        "inequalities": lambda x: 1 - x.sum(axis=1),
        "vectorized": True,
        "target": 1.001 / 1501,
    }
    result = solve(lambda x: (x * x).sum(axis=1), "auto", 30_000, [(-5, 5)] * 1501, **options)
    assert result.stop_reason == "target"


def test_spectral_sqp_agrees_with_slsqp():
    weights = np.linspace(1, 9, 8)
    options = {
        "inequalities": lambda x: [x @ x - 1, x[0] + 0.2],
        "equalities": lambda x: x[1] - x[2],
    }
    spectral, slsqp = (
        solve(
            lambda x: weights @ (x - 1) ** 2,
            f"local(method={name})",
            3000,
            [(-2, 2)] * 8,
            **options,
        )
        for name in ("spectral", "slsqp")
    )
    assert spectral.feasible
    assert spectral.value == pytest.approx(slsqp.value)


@pytest.mark.parametrize("budget", [3000, None])
@pytest.mark.parametrize("limit", [None, lambda x: x[0] - 1])
def test_bounds_over_many_decades_are_searched_on_a_log_scale_too(budget, limit, tmp_path):
    times, rates = np.geomspace(0.1, 1e5, 30), np.array([3e-5, 2e-3, 0.4])

    def misfit(x):
        return np.sum((np.exp(-np.outer(times, x)) - np.exp(-np.outer(times, rates))) ** 2)

    options = {"inequalities": limit, "checkpoint": tmp_path / "run", "target": 1e-9}
    for _ in range(2):
        result = solve(misfit, "auto", budget, [(1e-6, 1e3)] * 3, **options)
        assert result.x == pytest.approx(rates, rel=1e-3)


def test_a_log_scale_stops_at_the_call_that_reaches_the_target():
    result = solve(bowl, "log_scale(de)", bounds=[(1e-6, 1e3)] * 3, target=1)
    assert result.evaluations == result.history[-1].evaluations


def test_a_plateau_is_not_called_converged():
    assert solve(lambda x: 1.0, "auto", None).stop_reason == "plateau"
    assert solve(lambda x: min(bowl(x), 4), "local", None, x0=[-2] * 3).value < 1e-9
