import itertools
import math

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine, make_blobs

import swarmkit
from swarmkit.metrics import rand
from swarmkit_atta.retrieval import find_piles

TRIANGLE = [[0, 0], [10, 0], [5, 9]]


@pytest.mark.parametrize(
    ("rows", "centers"),
    [
        (150, TRIANGLE),
        (24, TRIANGLE),
        (200, [[0, 0], [8, 8]]),
        (200, [[0, 0], [12, 0], [24, 0]]),
        (200, [[0, 0], [20, 0], [0, 20], [20, 20], [10, 10]]),
        (120, np.outer([0, 8, 16], np.ones(6))),
        (200, 15 * np.eye(20)[:4]),
    ],
)
def test_it_finds_separate_blobs_and_their_number(rows, centers):
    X, truth = make_blobs(rows, centers=centers, random_state=0)
    result = swarmkit.cluster(X, optimizer="ATTA-C", seed=0)
    assert result.k == len(centers)
    assert rand(truth, result.labels) > 0.98


def test_on_wine_it_comes_near_the_published_rand_index_of_084():
    X, truth = load_wine(return_X_y=True)
    found = [swarmkit.cluster(X, optimizer="atta_c", seed=seed) for seed in range(4)]
    assert np.mean([rand(truth, result.labels) for result in found]) >= 0.8
    assert np.median([result.k for result in found]) == 3


@pytest.mark.parametrize("k", [1, 2, 3, 7, 149])
@pytest.mark.parametrize("moves", [20, 200_000])
def test_given_k_it_returns_k_clusters_and_keeps_equal_rows_together(k, moves):
    result = swarmkit.cluster(load_iris().data, k, f"atta_c(moves={moves})", seed=0)
    assert len(set(result.labels)) == result.k == k
    assert result.labels[101] == result.labels[142]


def test_surplus_piles_join_the_most_similar():
    X, truth = make_blobs(200, centers=[[0, 0], [10, 0], [40, 0], [50, 0]], random_state=0)
    assert rand(truth // 2, swarmkit.cluster(X, 2, "atta_c", seed=0).labels) == 1


def test_the_cosine_ignores_units_and_constant_features():
    X, method = load_wine().data, "atta_c(dissimilarity=cosine, moves=100000)"
    rescaled = np.column_stack((X * 2.0 ** np.arange(13), np.ones(len(X))))
    first, second = (swarmkit.cluster(rows, None, method, seed=0) for rows in (X, rescaled))
    assert np.array_equal(first.labels, second.labels)


def test_retrieval_equals_weighted_single_link_by_brute_force():
    side, rng = 50, np.random.default_rng(0)
    places = rng.random((60, 2)) * side  # off the lattice, so that no two links tie
    gaps = np.abs(places[:, None] - places)
    lengths = np.linalg.norm(np.minimum(gaps, side - gaps), axis=2)

    def link(pair):
        small, large = sorted(map(len, pair))
        return lengths[np.ix_(*pair)].min() * (1 + math.log10(1 + 9 * small / large))

    piles = [(row,) for row in range(len(places))]
    while link(pair := min(itertools.combinations(piles, 2), key=link)) <= 5:
        piles = [pile for pile in piles if pile not in pair] + [pair[0] + pair[1]]
    found = find_piles(places, side)
    assert {frozenset(np.flatnonzero(found == each)) for each in found} == set(
        map(frozenset, piles)
    )


def test_too_many_rows_are_refused_at_once_with_a_method_that_scales():
    with pytest.raises(swarmkit.Unsuitable, match=r"36,000.0 GB .* auto and peaks scale"):
        swarmkit.cluster(np.arange(3e6), optimizer="atta_c")


def test_weights_are_refused_and_not_ignored():
    with pytest.raises(swarmkit.Unsuitable, match="sample_weight"):
        swarmkit.cluster([0, 1, 5, 6], 2, "atta_c", sample_weight=[1, 2, 1, 1])
