"""The ready-made problems, against brute force, known optima and SciPy."""

import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist

import swarmkit
from swarmkit.problems import assignment, tour


def length(distances, x):
    return distances[x, np.roll(x, -1, axis=-1)].sum(axis=-1)


def cost(flows, distances, x):
    return (flows * distances[x[..., :, None], x[..., None, :]]).sum(axis=(-2, -1))


def every_order(size):
    return np.array(list(itertools.permutations(range(size))))


@given(st.integers(1, 7), st.booleans(), st.sampled_from([1, 3, 100]), st.integers(0, 999))
def test_a_small_tour_is_the_shortest(size, is_symmetric, span, seed):
    distances = np.random.default_rng(seed).integers(-(span // 3), span, (size, size))
    distances = (distances + is_symmetric * distances.T) * (1 - np.eye(size))
    result = swarmkit.solve(tour(distances), seed=0)
    assert sorted(result.x) == list(range(size))
    assert result.value == length(distances, result.x) == length(distances, every_order(size)).min()


def test_the_tour_of_a_grid_uses_only_unit_edges():
    points = np.random.default_rng(0).permutation(list(np.ndindex(16, 16)))
    assert swarmkit.solve(tour(cdist(points, points)), seed=0).value == pytest.approx(256)


def test_a_one_way_circuit_is_found_among_barred_roads():
    rng = np.random.default_rng(0)
    distances = np.where(rng.random((80, 80)) < 0.5, 1e9, rng.uniform(1, 2, (80, 80)))
    circuit = rng.permutation(80)
    distances[circuit, np.roll(circuit, -1)] = 1
    np.fill_diagonal(distances, np.inf)
    assert swarmkit.solve(tour(distances), seed=0).value == 80


@given(st.integers(1, 7), st.integers(0, 999))
def test_a_small_assignment_is_the_cheapest(size, seed):
    matrices = np.random.default_rng(seed).integers(-5, 20, (2, size, size))
    result = swarmkit.solve(assignment(*matrices), seed=0)
    assert result.value == cost(*matrices, result.x) == cost(*matrices, every_order(size)).min()


def test_an_assignment_is_no_worse_than_many_starts_of_scipy():
    rng = np.random.default_rng(0)
    matrices = rng.integers(10, size=(2, 20, 20))
    options = {"P0": "randomized", "rng": rng}
    theirs = min(quadratic_assignment(*matrices, options=options).fun for _ in range(20))
    assert swarmkit.solve(assignment(*matrices), seed=0).value <= theirs


@pytest.mark.parametrize(
    "recipe", ["sa(move=[swap, insertion, reversal, block])", "ts", "ga", "de"]
)
def test_incremental_and_compiled_values_are_those_of_the_formulas(recipe):
    a, b = np.random.default_rng(1).normal(size=(2, 12, 12))
    for problem, formula in (
        (tour(a), lambda x: length(a, x)),
        (assignment(a, b), lambda x: cost(a, b, x)),
    ):
        seen = []
        swarmkit.solve(problem, recipe, seed=0, max_evaluations=3000, callback=seen.append)
        for now in seen:
            assert now.population_values == pytest.approx(formula(now.population))
        assert problem.objective.evaluate(now.population) == pytest.approx(now.population_values)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tour(np.zeros((5, 2))), "square matrix.*cdist"),
        (lambda: tour([[0, np.nan], [1, 0]]), r"distances\[0, 1\] is nan"),
        (lambda: assignment(np.eye(2), np.eye(3)), "2 facilities and distances has 3 sites"),
    ],
)
def test_a_bad_matrix_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
