import numpy as np
import pytest
from scipy import integrate, stats
from scipy.optimize import approx_fprime

import swarmkit
from benchmarks.mixed_problems import PROBLEMS
from swarmkit import Choice, Real
from swarmkit_surrogate.metric import Features
from swarmkit_surrogate.models import log_improvement
from swarmkit_surrogate.process import Priors, Process

CENTRE = np.array([1.3, -2.1, 0.4])


def bowl(x):
    return float(np.sum([1, 30, 900] * (x - CENTRE) ** 2))


def solve(f, budget, optimizer="surrogate", bounds=((-5, 5),) * 3, **options):
    return swarmkit.minimize(f, bounds, optimizer, seed=0, max_evaluations=budget, **options)


@pytest.fixture
def fitted():
    space = swarmkit.Variables(dict.fromkeys("abc", (0, 1)) | {"d": Choice([1, 2, 3])})
    rng, features = np.random.default_rng(0), Features(space)
    x, values = space.sample(rng, 15), 3 * rng.normal(size=15)
    parameters = 0.3 * rng.normal(Priors.of(features).means)
    return parameters, lambda at: Process(features, at, features.offsets(x, x[0]), values)


def test_the_gradient_of_the_likelihood_equals_its_differences(fitted):
    parameters, process_at = fitted
    differences = approx_fprime(parameters, lambda at: process_at(at).loss(), 1e-7)
    assert process_at(parameters).scoring()[0] == pytest.approx(differences, abs=1e-3)


def test_the_derivatives_of_the_mean_equal_its_differences(fitted):
    process = fitted[1](fitted[0])
    gradient, hessian = process.derivatives()
    step = np.array([0, 0, 0, 1, -2, 0.5]) * 1e-4
    below, at, above = process.predict(np.outer([-1, 0, 1], step))[0]
    assert gradient @ step[3:] == pytest.approx((above - below) / 2, rel=1e-4)
    assert step[3:] @ hessian @ step[3:] == pytest.approx(above - 2 * at + below, rel=1e-3)


@pytest.mark.parametrize("z", [-20, -3, 0, 2, 12])
def test_the_expected_improvement_equals_its_integral(z):
    expected = integrate.quad(lambda t: (z - t) * stats.norm.pdf(t), z - 30, z, epsabs=0)[0]
    assert log_improvement(np.array([z], float))[0] == pytest.approx(np.log(expected), abs=1e-6)


def test_a_bowl_takes_twenty_evaluations_a_variable():
    assert solve(bowl, 60).value < 1e-5


def test_a_mixed_problem_takes_fifty_evaluations():
    f, variables = PROBLEMS["Branin"]
    assert solve(f, 50, "auto", variables).value < 0.5  # the least is 0.398


def test_constraints_are_modelled():
    variables = {"a": Real(-2, 2), "b": Real(-2, 2), "radius": Choice([0.5, 1.0, 0.7])}

    def outside(x):
        return x["a"] ** 2 + x["b"] ** 2 - x["radius"] ** 2

    result = solve(lambda x: x["a"] + x["b"], 60, bounds=variables, inequalities=outside)
    assert result.feasible
    assert result.value == pytest.approx(-(2**0.5), abs=0.01)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
def test_it_keeps_away_from_where_the_function_fails(bad):
    assert solve(lambda x: bad if x[0] + x[2] > 2.2 or x[1] > -0.1 else bowl(x), 120).value < 1


def test_batches_hold_distinct_points():
    batches = []
    result = solve(
        lambda x: batches.append(x) or list(map(bowl, x)), 87, "surrogate(batch=8)", vectorized=True
    )
    assert [len(np.unique(batch, axis=0)) for batch in batches][:5] == [7, 8, 8, 8, 8]
    assert result.value < 1e-3


def test_with_noise_it_finds_better_than_the_noise():
    rng = np.random.default_rng(0)
    assert bowl(solve(lambda x: bowl(x) + 10 * rng.normal(), 150, "auto", noisy=True).x) < 5


def test_it_can_be_paused_and_saved(tmp_path):
    options = {"inequalities": lambda x: 2 - x[0], "checkpoint": tmp_path / "run"}
    solve(bowl, 40, callback=lambda progress: progress.evaluations > 15, **options)
    assert (
        solve(bowl, 40, **options).value == solve(bowl, 40, inequalities=lambda x: 2 - x[0]).value
    )
