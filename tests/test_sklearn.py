import inspect

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import swarmkit
from swarmkit.api import Options
from swarmkit.sklearn import SwarmClustering

IRIS = load_iris().data
AS_KMEANS = {
    f"check_sample_weight_equivalence_on_{form}_data": "a random start depends on row order"
    for form in ("dense", "sparse")
}


@parametrize_with_checks(
    [SwarmClustering(n_clusters=2, random_state=0)], expected_failed_checks=lambda _: AS_KMEANS
)
def test_it_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "init", ["k-means++", "random", IRIS[[0, 50, 100]], lambda X, k, random_state: X[:k].copy()]
)
@pytest.mark.parametrize("random_state", [0, np.random.RandomState(0)])
def test_it_takes_the_arguments_of_kmeans_and_does_no_worse(init, random_state):
    arguments = {"n_clusters": 3, "init": init, "random_state": random_state}
    ours = SwarmClustering(**arguments).fit(IRIS)
    assert ours.inertia_ <= KMeans(**arguments).fit(IRIS).inertia_ + 1e-9
    assert ours.inertia_ == pytest.approx(78.85144, abs=1e-5)


def test_it_gives_what_cluster_gives():
    fitted = SwarmClustering(5, optimizer="abc", random_state=3, max_evaluations=500).fit(IRIS)
    result = swarmkit.cluster(IRIS, 5, "abc", seed=3, max_evaluations=500)
    assert (fitted.inertia_, fitted.n_iter_) == (result.value, 500)
    assert np.array_equal(fitted.labels_, result.labels)


@pytest.mark.parametrize(("objective", "r", "p"), [("sse", 2, 2), ("minkowski(r=1, p=1)", 1, 1)])
def test_predict_transform_and_score_agree_far_from_the_origin(objective, r, p):
    data, weights = IRIS + 1e8, np.arange(150) % 3
    fitted = SwarmClustering(3, objective=objective, random_state=0).fit(data)
    distances = cdist(data, fitted.cluster_centers_, "minkowski", p=r)
    assert fitted.transform(data) == pytest.approx(distances, abs=1e-6)
    assert np.array_equal(fitted.predict(data), distances.argmin(axis=1))
    expected = -(weights * distances.min(axis=1) ** p).sum()
    assert fitted.score(data, sample_weight=weights) == pytest.approx(expected)


def test_a_grid_search_over_a_pipeline_finds_the_number_of_blobs():
    data, truth = make_blobs(200, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    pipeline = make_pipeline(StandardScaler(), SwarmClustering(random_state=0))
    grid = {"swarmclustering__n_clusters": [2, 3, 5]}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_rand_score", cv=2).fit(data, truth)
    assert search.best_params_ == {"swarmclustering__n_clusters": 3}


def test_it_keeps_feature_names_and_refuses_other_ones():
    frame = pd.DataFrame(IRIS, columns=list("abcd"))
    fitted = SwarmClustering(2, random_state=0).fit(frame)
    assert list(fitted.feature_names_in_) == list("abcd")
    assert list(fitted.get_feature_names_out()) == ["swarmclustering0", "swarmclustering1"]
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(frame[list("dcba")])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_centres_that_are_reordered_by_hand_count_as_in_kmeans(dtype):
    rows = IRIS.astype(dtype)
    model = SwarmClustering(3, random_state=0).fit(rows)
    model.cluster_centers_ = model.cluster_centers_[::-1]
    assert np.array_equal(model.predict(rows), 2 - model.labels_)
    assert np.array_equal(model.transform(rows).argmin(axis=1), 2 - model.labels_)


def test_it_takes_every_parameter_of_kmeans_and_of_cluster():
    theirs = KMeans(3, n_init=10, max_iter=300, tol=1e-4, random_state=0)
    ours = SwarmClustering(**theirs.get_params())
    assert ours.fit(IRIS).inertia_ == pytest.approx(theirs.fit(IRIS).inertia_)
    keywords = {*inspect.signature(swarmkit.cluster).parameters, *Options.__annotations__}
    assert keywords - ours.get_params().keys() == {"X", "k", "sample_weight", "seed", "options"}


def test_sizes_and_links_are_honoured():
    labels = SwarmClustering(3, min_size=50, must_link=[(0, 149)]).fit_predict(IRIS)
    assert (np.bincount(labels).tolist(), labels[0]) == ([50] * 3, labels[149])


def test_n_init_keeps_the_best_of_starts_from_a_keyword_only_init():
    starts = []

    def init(X, n_clusters, *, random_state):
        starts.append(X[random_state.choice(len(X), n_clusters, replace=False)])
        return starts[-1]

    fitted = SwarmClustering(6, optimizer="kmeans", init=init, n_init=5, random_state=0).fit(IRIS)
    values = [swarmkit.cluster(IRIS, 6, "kmeans", init=start).value for start in starts]
    assert (len(values), fitted.inertia_) == (5, min(values))
    assert min(values) < max(values)


@pytest.mark.parametrize("optimizer", ["auto", "kmeans"])
def test_max_iter_ends_the_search_early(optimizer):
    fitted = SwarmClustering(8, optimizer=optimizer, init=IRIS[:8], max_iter=2).fit(IRIS)
    assert fitted.n_iter_ <= 3


def test_a_random_start_is_drawn_by_weight(monkeypatch):
    def spy(*arguments, init, **keywords):
        assert sorted(init.tolist()) == sorted(IRIS[[0, 50, 100]].tolist())
        return swarmkit.cluster(*arguments, init=init, **keywords)

    monkeypatch.setattr("swarmkit.sklearn.cluster", spy)
    SwarmClustering(3, init="random").fit(IRIS, sample_weight=np.arange(150) % 50 == 0)
