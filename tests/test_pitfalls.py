"""Faults that are common in libraries of this kind, where `check_optimizer` does not reach them."""

import math
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmkit
from swarmkit.cli import main

GENERAL = ["auto", "abc", "aco", "aps", "cma_es", "de", "ga", "nelder_mead", "pso", "sa", "ts"]
SHORT = {"seed": 0, "max_evaluations": 2_000}


def sphere(x):
    return x @ x


@pytest.mark.parametrize("optimizer", [*GENERAL, "local", "axes"])
def test_nan_loses_to_every_number_even_when_seen_first(optimizer):
    def half_defined(x):
        return math.nan if x[0] < 0 else (x[0] - 1) ** 2

    result = swarmkit.minimize(half_defined, [(-2, 2)], optimizer, x0=[-1], **SHORT)
    assert result.x == pytest.approx([1], abs=0.05)


@pytest.mark.parametrize("optimizer", GENERAL)
def test_a_maximums_target_and_history_have_the_users_sign(optimizer):
    result = swarmkit.maximize(
        lambda x: 5 - (x[0] - 1) ** 2, [(-3, 3)], optimizer, x0=[-3], target=4.99, **SHORT
    )
    assert result.stop_reason == "target"
    assert result.history[0].value == -11
    assert 4.99 <= result.history[-1].value == result.value <= 5


@pytest.mark.parametrize("optimizer", GENERAL)
def test_a_feasible_point_beats_lower_infeasible_ones_and_their_absence_is_reported(optimizer):
    def least_from(floor):
        options = {"inequalities": lambda x: floor - x[0], **SHORT}
        return swarmkit.minimize(lambda x: x[0], [(0, 1)], optimizer, **options)

    possible, impossible = least_from(0.5), least_from(2)
    assert possible.feasible
    assert 0.5 <= possible.value < 0.52
    assert not impossible.feasible
    assert (impossible.value, impossible.violation) == (impossible.x[0], 2 - impossible.x[0])


@pytest.mark.parametrize("optimizer", ["auto", "abc", "memetic(pso, nelder_mead)"])
def test_reseeding_the_global_generators_changes_nothing(optimizer):
    histories = []
    for seed in 1, 2:
        np.random.seed(seed)  # noqa: NPY002
        random.seed(seed)
        histories.append(swarmkit.minimize(sphere, [(-5, 5)] * 3, optimizer, **SHORT).history)
    assert np.array_equal(histories[0].values, histories[1].values)


def test_restarts_are_the_same_on_one_worker_and_on_four():
    def visited(workers):
        points = []

        def logged(x):
            points.append(tuple(x))
            return sphere(x)

        with ThreadPoolExecutor(workers) as pool:
            recipe = "restarts(pso(swarm=10), count=4)"
            swarmkit.minimize(
                logged, [(-5, 5)] * 2, recipe, workers=pool, seed=0, max_evaluations=40
            )
        return set(points)

    assert len(visited(1)) == 40
    assert visited(1) == visited(4)


def test_memory_does_not_grow_with_the_length_of_a_run():
    def peak(iterations):
        tracemalloc.start()
        swarmkit.minimize(
            lambda x: (x * x).sum(axis=1),
            [(-5, 5)] * 200,
            "pso(swarm=50)",
            vectorized=True,
            seed=0,
            max_evaluations=50 * iterations,
        )
        reached = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return reached

    swarmkit.minimize(sphere, [(-5, 5)], "pso", **SHORT)  # so that compiling is not measured
    assert peak(2_000) < peak(100) + 2_000_000  # every swarm kept would take 160 MB


@pytest.mark.parametrize("recipe", ["pso(pop_szie=10)", "chain(abc, pso(pop_szie=10))"])
def test_an_unknown_parameter_is_an_error_in_every_interface(recipe, capsys):
    with pytest.raises(ValueError, match=r"'pop_szie'.* Choose from: .*swarm"):
        swarmkit.minimize(pytest.fail, [(0, 1)], recipe)
    with pytest.raises(SystemExit, match="2"):
        main(["cluster", "sample:iris", "-k", "3", "--optimizer", recipe])
    assert "'pop_szie'" in capsys.readouterr().err
