import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

import swarmkit
from benchmarks.capacities import customers, optimum

X = make_blobs([60, 30, 20, 10], 2, random_state=0)[0]
DEMANDS = np.random.default_rng(0).lognormal(0, 0.7, 120)
TOTAL = DEMANDS.sum()


@pytest.mark.parametrize(("count", "k", "fullness"), [(20, 3, 0.98), (24, 5, 0.9), (30, 4, 0.95)])
def test_medoids_within_capacity_reach_the_proved_optimum(count, k, fullness):
    matrix, demands, capacity = customers(count, k, fullness, seed=count + k)
    options = {"metric": "precomputed", "sample_weight": demands, "capacity": capacity}
    result = swarmkit.cluster(matrix, k, seed=0, **options)
    assert np.bincount(result.labels, demands).max() <= capacity
    assert result.value == pytest.approx(optimum(matrix, demands, k, capacity))


@pytest.mark.parametrize("recipe", ["auto", "sa", "abc", "sa(form=labels)"])
@pytest.mark.parametrize(
    "options", [{"fixed": X[:1]}, {"medoids": True, "fixed": [0]}, {"init": X[:4]}], ids=list
)
def test_each_cluster_keeps_its_own_capacity_and_fixed_centre(recipe, options):
    capacity = TOTAL * np.array([0.1, 0.5, 0.2, 0.3])
    limits = {"sample_weight": DEMANDS, "capacity": capacity, "max_evaluations": 400}
    result = swarmkit.cluster(X, 4, recipe, seed=0, **limits, **options)
    assert result.feasible
    assert (np.bincount(result.labels, DEMANDS) <= capacity).all()
    assert "init" in options or np.array_equal(result.centers[0], X[0])
    distances = np.linalg.norm(X - result.centers[result.labels], axis=1)
    assert result.value == pytest.approx(DEMANDS @ distances ** (1 if "medoids" in options else 2))


@pytest.mark.parametrize("options", [{}, {"metric": "haversine"}, {"metric": "cityblock"}], ids=str)
@pytest.mark.parametrize("capacity", [None, 0.27 * TOTAL])
def test_sizes_and_links_hold_beside_a_capacity_or_a_metric(options, capacity):
    rules = {"min_size": 25, "must_link": [(0, 1), (2, 3)], "cannot_link": [(0, 2), (4, 5)]}
    limits = {"sample_weight": DEMANDS, "capacity": capacity, "max_evaluations": 100}
    labels = swarmkit.cluster(X, 4, seed=0, **limits, **rules, **options).labels
    assert np.bincount(labels, DEMANDS).max() <= (capacity or TOTAL)
    assert np.bincount(labels).min() >= 25
    assert labels[0] == labels[1] != labels[2] == labels[3]
    assert labels[4] != labels[5]


def test_many_rows_at_few_places_are_shared_out():
    rng = np.random.default_rng(0)
    places, demands = X[rng.integers(12, size=3_000)], rng.pareto(2, 3_000)
    capacity = demands.sum() / 7.9
    options = {"sample_weight": demands, "capacity": capacity, "max_evaluations": 40}
    assert (
        np.bincount(swarmkit.cluster(places, 8, seed=0, **options).labels, demands).max()
        <= capacity
    )


def test_free_centres_fill_in_around_the_fixed_ones_which_may_stay_empty():
    fixed = np.array([X[0], [1e3, 1e3]])
    result = swarmkit.cluster(X, 5, fixed=fixed, seed=0)
    assert result.feasible
    assert np.array_equal(result.centers[:2], fixed)
    assert np.array_equal(result.labels, cdist(X, result.centers).argmin(axis=1))
    for cluster in range(2, 5):
        assert result.centers[cluster] == pytest.approx(X[result.labels == cluster].mean(axis=0))
    alone = swarmkit.cluster(X, 2, fixed=X[:2], seed=0)
    assert alone.value == pytest.approx(cdist(X, X[:2], "sqeuclidean").min(axis=1).sum())


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"capacity": 3}, "weigh 11 in all, but the capacities of the 3 clusters add up to only 9"),
        ({"capacity": 4, "sample_weight": [1, 1, 5, 1, 1]}, "row 2 weighs 5, more than .* 4"),
        ({"capacity": 5, "sample_weight": [3, 3, 3, 3, 1]}, "4 rows weigh 3 or more, .* only 3"),
        ({"capacity": 4, "must_link": [(1, 3)]}, "rows 1, 3, which weigh 6"),
        ({"capacity": [5, 5]}, "one for each of the 3 clusters"),
        ({"capacity": np.nan}, "above 0"),
        ({"fixed": X[:4]}, "4 centres are fixed"),
        ({"fixed": [1, 2]}, "row numbers need medoids=True"),
        ({"fixed": [1, 5], "medoids": True}, "the rows run from 0 to 4"),
        ({"fixed": [1, 1], "medoids": True}, "more than once"),
        ({"fixed": X[:1], "optimizer": "swap"}, "cannot honour"),
    ],
)
def test_impossible_demands_are_refused_with_the_numbers(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        swarmkit.cluster(X[:5], 3, **{"sample_weight": [1, 3, 2, 3, 2]} | options)


@pytest.mark.parametrize("budget", [1, 9, 69, 70])
def test_any_budget_for_a_cost_of_ones_own_covers_a_k_means(budget):
    def cost(data, labels, centers):
        return ((data - centers[labels]) ** 2).sum()

    result = swarmkit.cluster(X, 4, objective=cost, seed=0, max_evaluations=budget)
    assert result.evaluations == budget
    assert result.value < 1.05 * swarmkit.cluster(X, 4, seed=0).value


@pytest.mark.parametrize("limits", [{"max_size": 20}, {}], ids=str)
def test_auto_searches_labels_for_a_cost_that_wants_groups_alike(limits):
    def unlikeness(data, labels, centers):
        return ((centers - data.mean(axis=0)) ** 2).sum()

    result = swarmkit.cluster(X, 6, objective=unlikeness, seed=0, max_evaluations=3_000, **limits)
    at_random = np.arange(120) % 6
    by_chance = unlikeness(X, at_random, np.array([X[at_random == c].mean(0) for c in range(6)]))
    assert result.feasible
    assert result.value < by_chance / 100
