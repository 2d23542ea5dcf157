import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris

import swarmkit


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_kmeans_ends_where_scikit_learn_does_from_the_same_start(seed, weighted):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(1500, 5))
    weights = rng.uniform(0.1, 3, len(rows)) if weighted else None
    peer = KMeans(12, init=rows[:12], tol=0).fit(rows, sample_weight=weights)
    result = swarmkit.cluster(rows, 12, "kmeans", init=rows[:12], sample_weight=weights)
    np.testing.assert_array_equal(result.labels, peer.labels_)
    np.testing.assert_allclose(result.centers, peer.cluster_centers_, atol=1e-12)
    assert result.value == pytest.approx(peer.inertia_)


@pytest.mark.parametrize("optimizer", ["kmeans", "hartigan", "swap"])
@pytest.mark.parametrize("init", [[0, 10, 1000], [5, 5, 5]])
def test_an_empty_cluster_is_reseeded(optimizer, init):
    rows = [0, 1, 10, 11]
    result = swarmkit.cluster(rows, 3, optimizer, init=init)
    assert result.value == 0.5
    assert result.feasible
    np.testing.assert_array_equal(result.labels, result.predict(rows))


def test_a_cluster_that_empties_on_the_way_is_reseeded():
    rows = [0, 2.4, 2.4, 2.4, 3, 7, 7.6, 7.6, 7.6, 10]
    result = swarmkit.cluster(rows, 3, "kmeans", init=[0, 5, 10])
    assert len(set(result.labels)) == 3


def test_plus_plus_starts_do_better_than_random_ones(blobs):
    rows = blobs(600, 4, 15)[0]

    def mean_value(recipe):
        return np.mean([swarmkit.cluster(rows, 15, recipe, seed=seed).value for seed in range(10)])

    assert mean_value("kmeans") < 0.6 * mean_value("kmeans(start=random)")


@pytest.mark.parametrize("optimizer", ["kmeans", "hartigan"])
def test_one_start_ends_lower_than_scikit_learns_on_average(blobs, optimizer):
    rows = blobs(1000, 16, 12, spread=2)[0]
    ours = [swarmkit.cluster(rows, 12, optimizer, seed=seed).value for seed in range(40)]
    theirs = [KMeans(12, random_state=seed).fit(rows).inertia_ for seed in range(40)]
    assert np.mean(ours) < np.mean(theirs)


def test_passes_and_tolerance_end_kmeans_early():
    rows = np.random.default_rng(0).random((2000, 2))
    whole, capped, rough = (
        swarmkit.cluster(rows, 20, recipe, seed=0).evaluations
        for recipe in ("kmeans", "kmeans(passes=3)", "kmeans(tolerance=0.001)")
    )
    assert capped == 1 + 3 < rough < whole


def test_kmeans_takes_medians_under_the_city_block_objective():
    rows = load_iris().data
    result = swarmkit.cluster(rows, 3, "kmeans", objective="minkowski(r=1, p=1)", seed=0)
    groups = [rows[result.labels == label] for label in range(3)]
    about_medians = sum(abs(group - np.median(group, 0)).sum() for group in groups)
    assert result.value == pytest.approx(about_medians)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("features", [2, 40])
def test_no_single_move_gains_where_hartigan_ends(features, weighted):
    rng = np.random.default_rng(features)
    rows, k = rng.normal(size=(1200, features)), 37
    weights = rng.uniform(0.5, 2, len(rows)) if weighted else np.ones(len(rows))
    given = weights if weighted else None
    result = swarmkit.cluster(rows, k, "hartigan", sample_weight=given, seed=0)
    masses, own = np.bincount(result.labels, weights), result.labels[:, None] == np.arange(k)
    after = masses + np.where(own, -1, 1) * weights[:, None]
    costs = cdist(rows, result.centers, "sqeuclidean") * masses / after.clip(1e-9)
    assert (costs[own] <= costs.min(1) * (1 + 1e-4)).all()


def test_hartigan_gains_where_kmeans_has_ended():
    rows = load_digits().data
    stuck = swarmkit.cluster(rows, 40, "kmeans", seed=0)
    moved = swarmkit.cluster(rows, 40, "hartigan", init=stuck.centers)
    again = swarmkit.cluster(rows, 40, "kmeans", init=moved.centers)
    assert moved.value < 0.999 * stuck.value
    assert again.value == pytest.approx(moved.value, rel=1e-12)


@pytest.mark.parametrize("optimizer", ["hartigan", "swap"])
def test_an_objective_that_a_search_cannot_minimise_is_refused(optimizer):
    with pytest.raises(swarmkit.Unsuitable, match=r"only minimises SSE.*kmeans"):
        swarmkit.cluster(load_iris().data, 3, optimizer, objective=lambda *_: 0.0)
