"""swarmkit's own optimizers search the plugin's space and objective, which they do not know."""

import itertools

import numpy as np
import pytest
from swarmkit_example import Subsets
from swarmkit_example.min_sum import MinSum

import swarmkit

POINTS = np.random.default_rng(0).normal(size=(16, 2))
DISTANCES = np.linalg.norm(POINTS[:, np.newaxis] - POINTS, axis=2)
SEARCHES = [
    "sa",
    "ts",
    "ga",
    "chain(ga, ts)",
    "restarts(sa)",
    "portfolio(ga, sa)",
    "memetic(ga, ts)",
    "islands(sa, ga)",
]


def spread(chosen):
    assert chosen.sum() == 5
    return DISTANCES[chosen][:, chosen].sum() / 2


def most_spread():
    return swarmkit.FunctionProblem(spread, Subsets(16, 5), maximize=True)


@pytest.mark.parametrize("recipe", [*SEARCHES, "auto"])
def test_the_most_spread_subset_is_found(recipe):
    subsets = map(list, itertools.combinations(range(16), 5))
    best = max(DISTANCES[np.ix_(subset, subset)].sum() / 2 for subset in subsets)
    result = swarmkit.solve(most_spread(), recipe, seed=0, max_evaluations=10_000)
    assert result.value == pytest.approx(best) == spread(result.x)


@pytest.mark.parametrize("recipe", SEARCHES)
def test_the_least_sum_of_pairs_is_found_without_a_call_of_python(recipe, monkeypatch):
    splits = np.array(list(itertools.product([0, 1], repeat=16)))
    best = sum(((side @ DISTANCES) * side).sum(axis=1) for side in (splits, 1 - splits)).min() / 2
    calls, cost = [], MinSum.cost
    monkeypatch.setattr(MinSum, "cost", lambda *given: calls.append(1) or cost(*given))
    result = swarmkit.cluster(
        POINTS, 2, recipe, objective="min_sum", seed=0, max_evaluations=20_000
    )
    assert result.value == pytest.approx(best)
    assert len(calls) == 1  # for the result


@pytest.mark.parametrize("name", ["sa", "ts", "ga"])
def test_the_laws_hold_on_both(name):
    def min_sum():
        return swarmkit.ClusteringProblem(POINTS, 3, MinSum(), np.arange(16) % 4, max_size=7)

    swarmkit.testing.check_optimizer(name, problems=[most_spread, min_sum])


def test_a_method_for_reals_is_refused_and_those_that_fit_are_named():
    with pytest.raises(swarmkit.Unsuitable, match=r"searches box.*ga.*sa.*ts"):
        swarmkit.solve(most_spread(), "cma_es")
