import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_distances, euclidean_distances

import swarmkit
from swarmkit.sklearn import SwarmClustering


def documents(count=600, words=3_000, topics=6):
    """Half of each document's words are of its topic."""
    rng = np.random.default_rng(0)
    truth = rng.integers(topics, size=count)
    columns = np.hstack(
        [
            rng.integers(30, size=(count, 8)) + 30 * truth[:, None],
            rng.integers(words, size=(count, 8)),
        ]
    )
    places = np.repeat(np.arange(count, dtype=np.int32), 16), columns.ravel().astype(np.int32)
    return sparse.coo_matrix((np.ones(columns.size), places), (count, words)), truth


X, TRUTH = documents()
WEIGHTS = np.arange(600) % 3


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_the_sse_is_that_of_the_dense_rows_and_no_more_than_k_means(form):
    result = swarmkit.cluster(form(X), 6, sample_weight=WEIGHTS, seed=0)
    squares = euclidean_distances(X, result.centers, squared=True)
    assert np.array_equal(squares.argmin(axis=1), result.labels)
    assert result.value == pytest.approx(squares.min(axis=1) @ WEIGHTS)
    rival = KMeans(6, n_init=3, random_state=0).fit(X.tocsr(), sample_weight=WEIGHTS)
    assert result.value <= rival.inertia_ * (1 + 1e-9)


def test_cosine_finds_the_topics_despite_an_empty_document():
    rows = sparse.vstack([X, sparse.csr_matrix((1, 3_000))]).tocsr()
    result = swarmkit.cluster(rows, 6, metric="cosine", seed=0)
    assert adjusted_rand_score(TRUTH, result.labels[:-1]) > 0.98
    assert result.value == pytest.approx(cosine_distances(rows, result.centers).min(axis=1).sum())
    for new in rows[:50], rows[:50].toarray():
        assert np.array_equal(result.predict(new), result.labels[:50])


def test_a_large_column_does_not_drown_the_others():
    rows = sparse.hstack([X, np.full((600, 1), 1e5)])
    assert adjusted_rand_score(TRUTH, swarmkit.cluster(rows, 6, seed=0).labels) > 0.98


@pytest.mark.parametrize(
    "options", [{}, {"metric": "cosine"}, {"medoids": True}, {"max_size": 800}], ids=str
)
def test_the_rows_are_never_made_dense(options):
    rows = documents(2_000, 50_000)[0]
    swarmkit.cluster(X, 3, max_evaluations=20, **options)
    tracemalloc.start()
    result = swarmkit.cluster(rows, 3, max_evaluations=20, seed=0, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.feasible
    assert peak < 8 * 2_000 * 50_000 / 20


def test_the_users_matrix_is_left_as_it_was():
    rows = sparse.csr_matrix(([1.0, 2.0, 0.0, 5.0], [1, 1, 0, 0], [0, 2, 3, 4]), (3, 2))
    result = swarmkit.cluster(rows, 3, seed=0)
    assert sorted(result.centers.tolist()) == [[0, 0], [0, 3], [5, 0]]
    assert rows.data.tolist() == [1, 2, 0, 5]


def test_the_estimator_takes_sparse_rows_whichever_it_was_fitted_to():
    dense = X.toarray()
    for fitted_to, new in (X, dense), (dense, X), (X, X):
        fitted = SwarmClustering(6, random_state=0).fit(fitted_to)
        assert np.array_equal(fitted.predict(new), fitted.labels_)
        assert fitted.transform(new) == pytest.approx(
            euclidean_distances(X, fitted.cluster_centers_)
        )
        assert fitted.score(new) == pytest.approx(-fitted.inertia_)


@pytest.mark.parametrize(
    ("rows", "options", "complaint"),
    [
        (sparse.csr_array([[1, 0], [0, np.nan], [2, 2]]), {}, "NaN at row 1, column 1"),
        (sparse.csr_array([[1, 0], [1, 0], [1, 0]]), {}, "the 1 distinct row"),
        (X, {"metric": "cityblock"}, "needs dense rows"),
        (X, {"optimizer": "swap"}, "These fit the problem: .*sparse_kmeans"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(rows, options, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        swarmkit.cluster(rows, 2, **options)
