import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

import swarmkit


@pytest.mark.parametrize(
    ("load", "objective", "best_known"),
    [
        (load_iris, "sse", 78.85144),
        (load_wine, "sse", 2370689.687),
        (load_iris, "distance", 96.54027),
        (load_wine, "distance", 16292.1846),
    ],
)
def test_the_defaults_reach_the_best_known_value(load, objective, best_known):
    data = load().data
    runs = [swarmkit.cluster(data, 3, "abc", objective=objective, seed=seed) for seed in range(5)]
    assert [run.value for run in runs] == pytest.approx([best_known] * 5, rel=1e-4)


def test_it_finds_the_bottom_of_rastrigin():
    def rastrigin(x):
        return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)

    result = swarmkit.minimize(rastrigin, [(-5, 4)] * 8, "abc", vectorized=True, seed=0)
    assert result.value < 1e-3


def test_a_candidate_differs_from_its_source_in_one_variable():
    seen = []
    swarmkit.minimize(
        lambda x: seen.append(x) or 0.0, [(0, 1)] * 6, "abc(colony=10)", seed=0, max_evaluations=10
    )
    assert (np.array(seen[:5]) != seen[5:]).sum(axis=1).tolist() == [1] * 5


def test_a_scout_replaces_a_source_that_keeps_failing():
    def new_sources(limit):
        seen = []
        colony = swarmkit.optimizer("abc", colony=4, limit=limit)
        swarmkit.minimize(
            lambda x: seen.append(x) or 0.0, [(0, 1)] * 6, colony, seed=0, max_evaluations=99
        )
        return sum(not (x == np.array(seen[:i])).any() for i, x in enumerate(seen) if i >= 2)

    assert new_sources(limit=1000) == 0
    assert new_sources(limit=3) > 5


def test_uniform_starts_end_with_no_empty_cluster():
    result = swarmkit.cluster(
        load_wine().data, 12, "abc(start=uniform)", seed=0, max_evaluations=9000
    )
    assert result.history.violations[0] > 0
    assert result.feasible
    assert len(set(result.labels)) == 12
