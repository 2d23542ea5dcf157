import itertools

import attrs
import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

import swarmkit

WORTH, WEIGHT = np.random.default_rng(0).integers(1, 30, size=(2, 10))
ROWS = np.array([[0.0], [1], [2], [7], [9], [20], [21], [25]])


class Worth(swarmkit.Objective):
    def evaluate(self, x):
        return x @ WORTH


class Knapsack(swarmkit.Problem):
    maximize = True

    def __init__(self, capacity):
        self.space, self.objective, self.capacity = swarmkit.Labels(10, 2), Worth(), capacity

    def violations(self, x):
        return np.maximum(x @ WEIGHT - self.capacity, 0)


@pytest.mark.parametrize("recipe", ["auto", "ga", "sa", "ts", "aco", "portfolio(ga, sa)"])
def test_a_users_problem_over_labels_reaches_the_brute_force_optimum(recipe):
    packings = np.array(list(itertools.product([0, 1], repeat=10)))
    best = (packings @ WORTH)[packings @ WEIGHT <= 50].max()
    result = swarmkit.solve(Knapsack(50), recipe, seed=0, max_evaluations=20_000)
    assert (result.value, result.feasible) == (best, True)


def test_tabu_search_begins_again_unless_it_was_given_a_start():
    options = {"max_evaluations": 20_000}
    assert {swarmkit.solve(Knapsack(50), "ts", seed=s, **options).value for s in range(5)} == {49}
    problem = Knapsack(50)
    problem.start = swarmkit.Solution.unevaluated(np.zeros(10), "labels")
    assert swarmkit.solve(problem, "ts", **options).stop_reason == "converged"


def test_the_kit_checks_the_laws_on_a_users_problem():
    own = [
        check
        for check in swarmkit.testing.checks("ga", [lambda: Knapsack(50)])
        if "lambda" in str(check)
    ]
    assert len(own) == 6
    for check in own:
        check()


def test_an_objective_can_be_given_to_minimize():
    assert swarmkit.minimize(Worth(), [(1, 2)] * 10, seed=0).value == pytest.approx(WORTH.sum())


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"objective": Worth()}, "Mine.space must be a swarmkit.Space, not None"),
        ({"space": [(0, 1)], "objective": Worth()}, "Mine.space must be a swarmkit.Space"),
        ({"space": swarmkit.Box(0, 1), "objective": lambda self, x: x}, "Mine.objective must be"),
    ],
)
def test_an_incomplete_problem_is_told_what_it_lacks(members, complaint):
    with pytest.raises(TypeError, match=complaint):
        swarmkit.solve(type("Mine", (swarmkit.Problem,), members)())


def diameters(data, labels, centers):
    return sum(np.ptp(data[labels == cluster]) for cluster in range(len(centers)))


@pytest.mark.parametrize("recipe", ["auto", "pso", "ga(form=labels)", "chain(abc, kmeans)"])
def test_a_numpy_cost_is_minimised_and_never_sees_an_empty_cluster(recipe):
    result = swarmkit.cluster(ROWS, 3, recipe, objective=diameters, seed=0, max_evaluations=2000)
    assert result.value == 2 + 2 + 5


def test_a_cost_that_writes_to_its_arguments_spoils_nothing():
    def careless(data, labels, centers):
        cost = diameters(data, labels, centers)
        labels[:], centers[:] = 0, np.nan
        return cost

    result = swarmkit.cluster(ROWS, 3, objective=careless, seed=0, max_evaluations=500)
    assert result.value == diameters(ROWS, result.labels, result.centers)
    assert np.isfinite(result.centers).all()


@pytest.mark.parametrize(
    ("cost", "complaint"),
    [
        (davies_bouldin_score, "pass swarmkit.Index"),
        (lambda X, labels, centers: labels, "one number"),
    ],
)
def test_a_cost_of_the_wrong_shape_is_explained(cost, complaint):
    with pytest.raises(TypeError, match=complaint):
        swarmkit.cluster(ROWS, 3, objective=cost)


@pytest.mark.parametrize(
    ("objective", "score", "pick"),
    [
        ("calinski_harabasz", calinski_harabasz_score, max),
        (swarmkit.Index(davies_bouldin_score, higher_is_better=False), davies_bouldin_score, min),
    ],
)
def test_an_index_is_optimised_in_its_own_direction(objective, score, pick):
    cuts = [np.arange(8) >= cut for cut in range(1, 8)]
    result = swarmkit.cluster(ROWS, 2, objective=objective, seed=0, max_evaluations=150)
    assert result.value == pytest.approx(pick(score(ROWS, labels) for labels in cuts))


def test_an_objective_class_is_registered_by_name_with_its_parameters(register):
    @attrs.frozen
    class Scaled(swarmkit.ClusterObjective):
        factor: float = 1.0

        def cost(self, data, labels, centers, weights):
            return self.factor * ((data - centers[labels]) ** 2).sum()

    register("scaled", Scaled)
    result = swarmkit.cluster(ROWS, 3, objective="scaled(factor=2)", seed=0, max_evaluations=500)
    assert result.value == 2 * ((ROWS - result.centers[result.labels]) ** 2).sum()
