"""Cluster i of a result is the one that continues `init[i]`."""

import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs

import swarmkit
from swarmkit.clustering.matching import match_labels

X, TRUTH, CENTERS = make_blobs(120, centers=6, cluster_std=0.3, random_state=4, return_centers=True)
SEARCHES = ["auto", "abc", "aco", "aps", "cma_es", "de", "ga", "pso", "sa", "ts", "hartigan"]
HYBRIDS = ["restarts(kmeans)", "memetic(abc, hartigan)", "chain(islands(ga, pso), kmeans)"]


@pytest.mark.parametrize("recipe", SEARCHES + HYBRIDS)
def test_no_other_numbering_keeps_more_rows_with_their_starting_centre(recipe):
    init = CENTERS + np.random.default_rng(0).normal(size=CENTERS.shape)
    before = ((X[:, np.newaxis] - init) ** 2).sum(axis=2).argmin(axis=1)
    result = swarmkit.cluster(X, 6, recipe, init=init, seed=0, max_evaluations=1000)
    kept = [(np.array(p)[result.labels] == before).sum() for p in itertools.permutations(range(6))]
    assert kept[0] == max(kept)
    assert result.value == pytest.approx(((X - result.centers[result.labels]) ** 2).sum())


def test_kmeans_numbers_as_scikit_learn_does_even_from_a_poor_start():
    iris = load_iris().data
    ours = swarmkit.cluster(iris, 4, "kmeans", init=iris[:4])
    assert np.array_equal(ours.labels, KMeans(4, init=iris[:4], tol=0).fit(iris).labels_)


def test_a_cost_that_tells_clusters_apart_keeps_its_numbers():
    def cost(data, labels, centers):
        return ((centers - [[0], [10]]) ** 2).sum()

    result = swarmkit.cluster([0, 1, 9, 10], 2, "de", objective=cost, init=[10, 0], seed=0)
    assert result.labels.tolist() == [0, 0, 1, 1]


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=12))
def test_the_matching_is_the_best_of_all_permutations(rows):
    labels, reference, weights = np.array([*rows, (0, 0, 1)]).T
    numbers = match_labels(labels, reference, 4, weights.astype(float))
    kept = {
        p: weights @ (np.array(p)[labels] == reference) for p in itertools.permutations(range(4))
    }
    assert kept[tuple(numbers)] == max(kept.values())
