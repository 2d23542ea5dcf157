import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

import swarmkit
from swarmkit.testing import cases
from swarmkit_medoids.search import sample_size

X = make_blobs(200, 2, centers=8, cluster_std=2, random_state=0)[0]
D = cdist(X, X)


def brute_force(matrix, k, weights, fixed=()):
    free = np.setdiff1d(np.arange(len(matrix)), fixed)
    choices = itertools.combinations(free, k - len(fixed))
    return min(matrix[:, [*fixed, *each]].min(axis=1) @ weights for each in choices)


@pytest.mark.parametrize("seed", range(20))
def test_the_default_finds_the_optimum_also_of_asymmetric_matrices_with_ties(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.choice([5, 9, 14, 33]))
    k = int(rng.integers(1, 4 if count > 20 else count + 1))
    matrix = rng.integers(1, 9 if seed % 2 else 900, (count, count)) * (1 - np.eye(count))
    weights, fixed = rng.integers(1, 5, count), rng.permutation(count)[: seed % 3][:k]
    options = {"metric": "precomputed", "sample_weight": weights, "fixed": fixed}
    result = swarmkit.cluster(matrix, k, seed=seed, **options)
    assert result.feasible
    assert result.value == brute_force(matrix, k, weights, fixed)
    assert np.array_equal(result.medoids[: len(fixed)], fixed)


@pytest.mark.parametrize("k", [5, 40])
def test_no_single_swap_gains_where_kmedoids_ends(k):
    matrix = cdist(*[np.random.default_rng(k).normal(size=(400, 12))] * 2)
    result = swarmkit.cluster(matrix, k, "kmedoids(effort=0.01)", metric="precomputed", seed=0)
    for slot in range(k):
        others = matrix[np.delete(result.medoids, slot)].min(axis=0)
        assert np.minimum(matrix, others).sum(axis=1).min() >= result.value * (1 - 1e-9)


def test_one_row_more_than_a_matrix_holds_leaves_nearly_all_in_the_sample():
    most = swarmkit.Dissimilarity.matrix_rows
    problems = (
        swarmkit.ClusteringProblem(np.arange(n), 5, medoids=True) for n in (most + 1, 10**6)
    )
    assert list(map(sample_size, problems)) == [most - 1, 2_000]


def test_a_row_without_weight_can_be_a_medoid():
    rows = [[0, 0], [2, 0], [1, 2], [1, 0.6], [50, 50]]
    result = swarmkit.cluster(rows, 2, medoids=True, sample_weight=[1, 1, 1, 0, 1], seed=0)
    assert sorted(result.medoids) == [3, 4]


@pytest.mark.parametrize(
    "recipe", ["sa", "ts", "ga", "aco", "abc", "memetic(ga, kmedoids)", "islands(sa, abc)"]
)
def test_the_metaheuristics_search_medoids_by_a_change_of_name(recipe):
    options = {"metric": "precomputed", "fixed": [3], "seed": 0}
    result = swarmkit.cluster(D, 6, recipe, max_evaluations=6_000, **options)
    assert result.medoids[0] == 3
    assert len(set(result.medoids)) == 6
    assert result.value == pytest.approx(D[:, result.medoids].min(axis=1).sum())
    assert result.history.values[-2] == pytest.approx(result.value, rel=0.05)
    assert result.value < 1.05 * swarmkit.cluster(D, 6, **options).value


def sampled_medoids():
    class FewPairs(swarmkit.Dissimilarity):
        matrix_rows = 40

        def between(self, rows, others):
            assert len(rows) * len(others) < 200**2 / 2
            return cdist(rows, others)

    return swarmkit.ClusteringProblem(X, 5, metric=FewPairs(), fixed=[9])


def medoids_within_capacity():
    weights = 1 + np.arange(60) % 4
    return swarmkit.ClusteringProblem(cases.blobs(), 4, None, weights, medoids=True, capacity=40)


@pytest.mark.parametrize(
    ("recipe", "case"),
    [
        *[(name, cases.clustering_by_medoids) for name in ("sa", "ts", "ga", "abc")],
        ("kmedoids", sampled_medoids),
        ("constrained_kmeans", medoids_within_capacity),
    ],
)
def test_the_laws_hold_on_medoids(recipe, case):
    checks = [each for each in swarmkit.testing.checks(recipe, [case]) if each.case is case]
    assert checks
    for check in checks:
        check()


def test_many_rows_get_the_exact_medoid_of_each_group_even_a_small_far_one():
    rng = np.random.default_rng(0)
    groups = [rng.normal(20 * at, 1, (size, 3)) for at, size in enumerate([6_000, 5_000])]
    groups.append(rng.normal(2_000, 1, (3, 3)))
    result = swarmkit.cluster(np.vstack(groups), 3, medoids=True, seed=0)
    near_middles = [g[np.linalg.norm(g - g.mean(axis=0), axis=1).argsort()[:50]] for g in groups]
    least = [cdist(g, near).sum(axis=0).min() for g, near in zip(groups, near_middles, strict=True)]
    assert result.value == pytest.approx(sum(least))


def test_squared_distances_and_own_costs_take_medoids_too():
    squared = swarmkit.cluster(X[:25], 3, objective="sse", medoids=True, seed=0)
    assert squared.value == pytest.approx(brute_force(D[:25, :25] ** 2, 3, np.ones(25)))

    def radius(data, labels, centers):
        return np.linalg.norm(data - centers[labels], axis=1).max()

    options = {"objective": radius, "medoids": True, "max_evaluations": 3_000}
    result = swarmkit.cluster(X[:12], 2, seed=0, **options)
    pairs = itertools.combinations(range(12), 2)
    assert result.value == pytest.approx(min(D[:12, pair].min(axis=1).max() for pair in pairs))


def test_starting_medoids_keep_their_numbers():
    first = swarmkit.cluster(D, 5, metric="precomputed", seed=0)
    for options in {"init": first.medoids[::-1]}, {"init": X[first.medoids[::-1]] + 1e-3}:
        again = swarmkit.cluster(X, 5, medoids=True, seed=1, **options)
        assert np.array_equal(again.medoids, first.medoids[::-1])


def test_a_checkpoint_knows_its_metric_and_fixed_rows(tmp_path):
    options = {"seed": 0, "checkpoint": tmp_path / "run", "metric": "cityblock", "fixed": [1]}
    first = swarmkit.cluster(X, 4, **options)
    assert np.array_equal(swarmkit.cluster(X, 4, **options).medoids, first.medoids)
    for change in {"metric": "chebyshev"}, {"fixed": [2]}, {"capacity": 60}:
        with pytest.raises(ValueError, match="belongs to another run"):
            swarmkit.cluster(X, 4, **options | change)
