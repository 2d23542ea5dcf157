import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as agreement

import swarmkit

BLOBS, _ = make_blobs(600, centers=[[0, 0, 0], [60, 0, 0], [0, 60, 60]], random_state=0)


@pytest.mark.parametrize("method", ["swap", "mixture", "peaks", "apc", "average_linkage", "pso"])
def test_every_method_flags_a_typing_error_and_labels_it(method):
    rows = load_iris().data
    rows[70, 0] *= 10
    result = swarmkit.cluster(rows, 3, method, seed=0)
    assert np.flatnonzero(result.outliers).tolist() == [70]
    assert np.array_equal(result.predict_outliers(rows), result.outliers)
    assert 0 <= result.labels[70] < 3


@pytest.mark.parametrize("count", [1, 4, 15])
@pytest.mark.parametrize("rows", [BLOBS, make_moons(600, noise=0.05, random_state=0)[0]])
def test_a_few_wild_rows_change_neither_k_nor_the_other_rows_clusters(rows, count):
    rng = np.random.default_rng(count)
    wild = rng.choice([-1, 1], (count, rows.shape[1])) * rng.uniform(20, 500, (count, 1))
    clean = swarmkit.cluster(rows, seed=0)
    result = swarmkit.cluster(np.vstack([rows, wild * rows.std()]), seed=0)
    assert result.k == clean.k
    assert agreement(clean.labels, result.labels[:600]) == 1
    assert np.flatnonzero(result.outliers).tolist() == list(range(600, 600 + count))


@pytest.mark.parametrize("k", [3, 4])
@pytest.mark.parametrize("metric", ["precomputed", "cityblock", "haversine", "gower", "sparse"])
def test_under_a_metric_a_row_far_from_every_large_cluster_is_flagged(metric, k):
    rows = np.vstack([BLOBS[:, :2] / 10, [40, 40]])
    X = {"precomputed": cdist(rows, rows), "sparse": csr_array(rows)}.get(metric, rows)
    result = swarmkit.cluster(X, k, metric=metric.replace("sparse", "euclidean"), seed=0)
    assert np.flatnonzero(result.outliers).tolist() == [600]
    assert result.predict_outliers(X[-2:]).tolist() == [False, True]


def test_a_row_between_the_clusters_is_an_outlier():
    result = swarmkit.cluster(np.vstack([BLOBS, [30, 30, 30]]), 3, seed=0)
    assert np.flatnonzero(result.outliers).tolist() == [600]
    assert result.predict_outliers([[1, 1, 1], [20, 0, 0], [0, 0, 1e3]]).tolist() == [0, 1, 1]


@pytest.mark.parametrize("draw", ["normal", "uniform", "lognormal", "exponential", "poisson"])
@pytest.mark.parametrize("shape", [(30, 2), (1000, 5), (20_000, 2), (200, 300)], ids=str)
def test_long_tails_and_counts_are_ordinary(draw, shape):
    rows = getattr(np.random.default_rng(0), draw)(size=shape)
    assert swarmkit.cluster(rows, 2, "kmeans", seed=0).outliers.mean() < 0.04


def test_a_small_far_cluster_and_a_rare_flag_are_no_outliers():
    rows, _ = make_blobs([2000, 12], centers=[[0, 0], [80, 80]], random_state=0)
    assert not swarmkit.cluster(np.column_stack([rows, np.arange(2012) < 3]), 2).outliers.any()


def test_a_pickle_holds_the_flags_and_not_the_rows():
    rows = np.random.default_rng(0).normal(size=(50_000, 20))
    rows[7, 3] = 100
    stored = pickle.dumps(swarmkit.cluster(rows, 2, "kmeans", max_evaluations=2))
    assert len(stored) < rows.nbytes / 5
    assert np.flatnonzero(pickle.loads(stored).outliers).tolist() == [7]


def test_rows_that_changed_since_are_refused():
    result = swarmkit.cluster(rows := BLOBS.copy(), 3)
    rows *= 2
    with pytest.raises(ValueError, match="changed after"):
        _ = result.outliers
    assert pickle.loads(pickle.dumps(result)).k == 3
