import numpy as np
import pytest

import swarmkit

LARGE = np.random.default_rng(0).normal(size=(100_000, 16))


def default_budget(objective, kind):
    problem = swarmkit.ClusteringProblem(LARGE, 10, swarmkit.objective(objective))
    return problem.default_evaluations(problem.space_of(kind))


@pytest.mark.parametrize(
    ("objective", "kind"), [("minkowski(r=1.5)", "box"), ("distance", "labels")]
)
def test_a_costly_evaluation_gets_a_smaller_default_budget(objective, kind):
    assert 10 * default_budget(objective, kind) < default_budget("sse", kind)


def test_a_search_by_the_silhouette_of_large_data_needs_a_limit():
    problem = swarmkit.ClusteringProblem(LARGE, 3, swarmkit.objective("silhouette"))
    with pytest.raises(ValueError, match="silhouette goes through all pairs of the 100,000 rows"):
        swarmkit.start(problem)
    assert swarmkit.start(problem, max_evaluations=5).remaining == 5
