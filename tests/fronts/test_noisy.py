"""With noise, a front holds estimates and not the luckiest draws."""

import numpy as np
import pytest

import swarmkit
from swarmkit.metrics import igd_plus

BOUNDS, DEVIATION = [(-2, 3)] * 3, 0.05
OPTIONS = {"objectives": 2, "noisy": True, "seed": 0, "max_evaluations": 2000}


def bowls(x):
    return np.column_stack(((x * x).mean(axis=1), ((x - 1) ** 2).mean(axis=1)))


def noisy_bowls(deviation=DEVIATION):
    rng = np.random.default_rng(0)
    return lambda x: bowls(x) + deviation * rng.normal(size=(len(x), 2))


def search(f, recipe="auto", front=swarmkit.minimize, **options):
    return front(f, BOUNDS, recipe, vectorized=True, **OPTIONS | options)


@pytest.mark.parametrize("recipe", ["auto", "nsga2(population=40)", "decompose(cma_es)"])
def test_the_front_is_near_the_true_one_and_its_values_are_unbiased(recipe):
    result = search(noisy_bowls(), recipe)
    errors = (result.front - bowls(result.xs)) / DEVIATION
    assert abs(errors.mean()) < 0.25  # the luckiest draws lie 1.5 deviations too low
    assert errors.std() < 0.4
    assert igd_plus(bowls(result.xs), bowls(np.linspace([0] * 3, [1] * 3))) < DEVIATION
    assert result.evaluations <= 2000


def test_slighter_noise_gives_more_points():
    rough, fine = (len(search(noisy_bowls(each)).front) for each in (0.2, 0.001))
    assert 3 * rough < fine


def test_a_maximum_with_a_constraint_and_failures_is_estimated_too():
    rng, f = np.random.default_rng(1), noisy_bowls()

    def failing(x):
        return np.where(rng.random((len(x), 1)) < 0.2, np.nan, -f(x))

    result = search(failing, front=swarmkit.maximize, inequalities=lambda x: 0.4 - x[:, 0])
    assert result.xs[:, 0].min() >= 0.4
    assert abs(result.front + bowls(result.xs)).mean() < 0.6 * DEVIATION


@pytest.mark.parametrize("budget", [1, 2, 3, 7, 30])
def test_any_budget_is_kept(budget):
    assert search(noisy_bowls(), max_evaluations=budget).evaluations == budget


def test_a_checkpoint_and_a_session_give_the_same_front(tmp_path):
    expected = search(noisy_bowls()).front
    for _ in range(2):
        assert np.array_equal(search(noisy_bowls(), checkpoint=tmp_path / "run").front, expected)
    session, f = swarmkit.Session(BOUNDS, **OPTIONS), noisy_bowls()
    for batch in session:
        session.tell(f(batch))
    assert np.array_equal(session.result().front, expected)


def test_it_can_be_paused_and_saved():
    def problem():
        return swarmkit.FunctionProblem(bowls, BOUNDS, objectives=2, noisy=True, vectorized=True)

    checks = [each for each in swarmkit.testing.checks("auto", [problem]) if each.case is problem]
    assert checks
    for check in checks:
        check()
