import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.preprocessing import scale

import swarmkit
from swarmkit import metrics
from swarmkit.kernels.linkage import components, link_by_average
from swarmkit.kernels.pairs import euclidean_distances


def test_wine_gives_the_figures_of_ghoshs_table_2():
    rows, classes = load_wine(return_X_y=True)
    labels = swarmkit.cluster(rows, 3, "average_linkage").labels
    found = metrics.rand(classes, labels), metrics.jaccard(classes, labels)
    assert found == pytest.approx((0.626166, 0.424734), abs=1e-6)
    assert metrics.beta(rows, labels) == pytest.approx(4.508244, abs=1e-6)


@pytest.mark.parametrize("k", [2, 7, 40])
def test_weights_count_as_copies_of_rows(k):
    rng = np.random.default_rng(k)
    rows, weights = rng.normal(size=(120, 3)), rng.integers(0, 5, 120)
    labels = swarmkit.cluster(rows, k, "average_linkage", sample_weight=weights).labels
    expected = AgglomerativeClustering(k, linkage="average").fit_predict(rows.repeat(weights, 0))
    assert agreement(expected, labels.repeat(weights)) == 1


@pytest.mark.parametrize(("size", "weight"), [(1e100, 1e300), (1e-100, 1e-300)])
def test_the_unit_of_the_weights_makes_no_difference(size, weight):
    rows = np.random.default_rng(0).normal(size=(50, 2))
    weighted = swarmkit.cluster(size * rows, 3, "average_linkage", sample_weight=[weight] * 50)
    assert agreement(weighted.labels, swarmkit.cluster(rows, 3, "average_linkage").labels) == 1


@pytest.mark.parametrize("count", [2, 3, 33, 400])
@pytest.mark.parametrize("levels", [3, 10**6])
def test_every_merge_is_scipys_even_among_ties(count, levels):
    rows = scale(np.random.default_rng(count).integers(levels, size=(count, 5)))
    distances = euclidean_distances(np.ascontiguousarray(rows), rows, np.float64, fused=False)
    merges, heights = link_by_average(distances, np.ones(count))
    tree = linkage(rows, "average")
    assert heights == pytest.approx(tree[:, 2], rel=1e-14)
    for k in {1, 2, min(7, count), count // 2}:
        expected = AgglomerativeClustering(k, linkage="average").fit_predict(rows)
        assert agreement(expected, components(count, merges[: count - k])) == 1


@pytest.mark.parametrize("weights", [None, np.ones(36)])
def test_ties_still_leave_exactly_k(weights):
    grid = np.indices((6, 6)).reshape(2, -1).T
    for k in 1, 5, 30, 36:
        result = swarmkit.cluster(grid, k, "average_linkage", sample_weight=weights)
        assert len(set(result.labels)) == k


def test_well_separated_blobs_are_recovered():
    rows, classes = make_blobs(300, 5, centers=4, random_state=0)
    assert agreement(classes, swarmkit.cluster(rows, 4, "average_linkage").labels) == 1


def test_too_many_pairs_are_refused_naming_a_method_that_scales():
    with pytest.raises(swarmkit.Unsuitable, match=r"GB of memory.*peaks"):
        swarmkit.cluster(np.arange(2e6), 3, "average_linkage")


def test_it_needs_k():
    with pytest.raises(swarmkit.Unsuitable, match="needs k"):
        swarmkit.cluster(np.arange(9.0), optimizer="average_linkage")


@pytest.mark.parametrize("links", [0, 30, 90, 400])
def test_components_are_numbered_as_scipys(links):
    edges = np.random.default_rng(links).integers(100, size=(links, 2))
    graph = coo_array((np.ones(links), tuple(edges.T)), shape=(100, 100))
    assert components(100, edges).tolist() == connected_components(graph, False)[1].tolist()
