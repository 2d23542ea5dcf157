import pickle

import numba
import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.pairwise import cosine_distances, haversine_distances
from sklearn.model_selection import cross_val_score

import swarmkit
from swarmkit.clustering.dissimilarities.functions import SCIPY_NAMES
from swarmkit.registry.catalog import catalog
from swarmkit.sklearn import SwarmClustering

X, TRUTH = make_blobs(120, 3, centers=4, random_state=3)
D = cdist(X, X)
WEIGHTS = np.arange(120) % 4


def city_block(a, b):
    return np.abs(a - b).sum()


def edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        before, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(before[j] + 1, row[-1] + 1, before[j - 1] + (x != y)))
    return row[-1]


def assert_is_of_medoids(result, matrix, weights=1):
    assert result.value == pytest.approx((matrix[:, result.medoids].min(axis=1) * weights).sum())
    assert result.labels[result.medoids].tolist() == list(range(result.k))


@pytest.mark.parametrize("name", SCIPY_NAMES)
def test_each_of_scipys_metrics_is_summed_as_scipy_computes_it(name):
    rows = np.random.default_rng(0).random((60, 12))
    if name in ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"):
        rows = np.column_stack((rows > 0.5, np.ones(60)))
    matrix = squareform(pdist(rows, name))
    result = swarmkit.cluster(rows, 3, metric=name, seed=0)
    others = np.setdiff1d(np.arange(60), result.medoids)
    own = (
        cdist(rows[result.medoids], rows[result.medoids], name).trace() if name[:3] == "rus" else 0
    )
    assert result.value == pytest.approx(matrix[np.ix_(others, result.medoids)].min(1).sum() + own)
    assert np.array_equal(result.centers, rows[result.medoids])
    assert np.array_equal(result.predict(rows[others[:2]]), result.labels[others[:2]])


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (cdist(X, X, "cityblock"), "precomputed"),
        (cdist(X, X, "cityblock").astype(np.float32), "precomputed"),
        (pdist(X, "cityblock"), "precomputed"),
        (X, city_block),
        (X, numba.njit(city_block)),
        (X.reshape(120, 3, 1), city_block),
        (pd.DataFrame(X), "manhattan"),
    ],
    ids=["square", "float32", "condensed", "function", "compiled", "3-d", "frame"],
)
def test_every_way_to_give_a_metric_has_the_same_optimum(data, metric):
    result = swarmkit.cluster(data, 4, metric=metric, sample_weight=WEIGHTS, seed=0)
    expected = swarmkit.cluster(X, 4, "sa", metric="cityblock", sample_weight=WEIGHTS, seed=1)
    assert_is_of_medoids(result, cdist(X, X, "cityblock"), WEIGHTS)
    assert result.value == pytest.approx(expected.value)


def test_strings_and_series_of_any_length_are_rows(tmp_path):
    words = ["cat", "cart", "cats", "house", "mouse", "louse", "horse"]
    result = swarmkit.cluster(words, 2, metric=edit_distance, seed=0, checkpoint=tmp_path / "run")
    assert adjusted_rand_score([0, 0, 0, 1, 1, 1, 1], result.labels) == 1
    assert sorted(result.centers) == ["cat", "house"]
    assert result.predict(["bat", "blouse"]).tolist() == result.labels[[0, 3]].tolist()
    with pytest.raises(ValueError, match="the data was"):
        swarmkit.cluster(words[::-1], 2, metric=edit_distance, seed=0, checkpoint=tmp_path / "run")
    series = [np.full(length, length // 10) for length in (11, 12, 13, 31, 32)]
    labels = swarmkit.cluster(series, 2, metric=lambda a, b: abs(a.mean() - b.mean())).labels
    assert adjusted_rand_score([0, 0, 0, 1, 1], labels) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_cosine_ignores_lengths_and_has_unit_centres(dtype):
    lengths = np.random.default_rng(0).lognormal(0, 3, (120, 1))
    rows = (X * lengths).astype(dtype)
    rows[5] = 0
    result = swarmkit.cluster(rows, 4, metric="cosine", sample_weight=WEIGHTS, seed=0)
    distances = cosine_distances(rows, result.centers)
    assert result.medoids is None
    assert np.linalg.norm(result.centers, axis=1) == pytest.approx(1)
    assert result.value == pytest.approx(distances.min(axis=1) @ WEIGHTS, rel=1e-5)
    by_rows = swarmkit.cluster(rows, 4, metric="cosine", sample_weight=WEIGHTS, medoids=True)
    assert result.value < by_rows.value


@pytest.mark.parametrize("medoids", [False, True])
def test_haversine_is_in_km_and_joins_a_town_across_the_date_line(medoids):
    rng = np.random.default_rng(0)
    places = np.repeat([[-17, 180], [-18, 178], [89.9, 0]], 30, 0) + rng.normal(0, 0.02, (90, 2))
    places[60:, 1], places[:, 1] = rng.uniform(-180, 180, 30), (places[:, 1] + 180) % 360 - 180
    result = swarmkit.cluster(places, 3, metric="haversine", medoids=medoids, seed=0)
    km = 6371.0088 * haversine_distances(np.radians(places), np.radians(result.centers))
    assert adjusted_rand_score(np.arange(90) // 30, result.labels) == 1
    assert result.value == pytest.approx(km.min(axis=1).sum())
    assert np.array_equal(result.predict(places), result.labels)


def test_gower_averages_over_the_columns_that_both_rows_have():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.normal(40, 10, 50),
            "plan": rng.choice(["gold", "basic", "trial", None], 50),
            "member": rng.random(50) < 0.5,
        }
    )
    frame.loc[::7, "age"] = np.nan
    age, plan, member = (frame[name].to_numpy()[:, None] for name in frame)
    known = frame.plan.notna().to_numpy()
    terms = [
        abs(age - age.T) / (np.nanmax(age) - np.nanmin(age)),
        np.where(np.outer(known, known), plan != plan.T, np.nan),
        member != member.T,
    ]
    result = swarmkit.cluster(frame, 4, metric="gower", seed=0)
    assert_is_of_medoids(result, np.nanmean(terms, axis=0))
    assert np.array_equal(pickle.loads(pickle.dumps(result)).predict(frame[:9]), result.labels[:9])


def changed(matrix, cell, value):
    matrix = matrix.copy()
    matrix[cell] = value
    return matrix


@pytest.mark.parametrize(
    ("data", "options", "complaint"),
    [
        (D[:, :50], {"metric": "precomputed"}, "120 rows and 50 columns"),
        (pdist(X)[1:], {"metric": "precomputed"}, "condensed matrix has"),
        (changed(D, (7, 119), -1), {"metric": "precomputed"}, "-1 at row 7, column 119"),
        (changed(D, (7, 3), np.nan), {"metric": "precomputed"}, "NaN at row 7, column 3"),
        (changed(D, (0, 3), np.inf), {"metric": "precomputed"}, "inf at row 0, column 3"),
        (np.exp(-D), {"metric": "precomputed"}, "these are similarities"),
        (X, {"metric": "haversine"}, "2 columns"),
        (X[:, :2] * 50, {"metric": "haversine"}, "beyond ±90"),
        (pd.DataFrame(X[:, :2], None, ["lon", "lat"]), {"metric": "haversine"}, "'lon' is first"),
        (X, {"metric": lambda a, b: a[0] - b[0]}, "not negative"),
        (changed(X, 4, 1.0), {"metric": "correlation"}, "gives nan"),
        (changed(X, (4, 1), np.nan), {"metric": "cosine"}, "NaN at row 4, column 1"),
        (X, {"metric": "cosine", "objective": "sse"}, "a distance of its own"),
        (X, {"metric": "cosine", "objective": "davies_bouldin"}, "These fit: silhouette"),
        (X, {"metric": "cosine", "optimizer": "mixture"}, "These fit the problem: .*peaks"),
        (D, {"metric": "precomputed", "optimizer": "kmeans"}, "These fit the problem: .*kmedoids"),
        (X, {"medoids": True, "optimizer": "kmeans"}, "here they are rows"),
        (X, {"metric": "cosin"}, "Did you mean 'cosine'"),
    ],
)
def test_what_is_no_dissimilarity_is_refused_with_the_cause(data, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        swarmkit.cluster(data, 3, **options)


def test_the_silhouette_follows_the_metric():
    options = {"metric": "cosine", "objective": "silhouette", "max_evaluations": 30}
    result = swarmkit.cluster(X, 3, seed=0, **options)
    assert result.value == pytest.approx(silhouette_score(X, result.labels, metric="cosine"))
    index = swarmkit.index("silhouette")
    expected = silhouette_score(X, TRUTH, metric="chebyshev")
    assert index(X, TRUTH, swarmkit.metric("chebyshev")) == pytest.approx(expected)


def test_average_linkage_under_a_metric_is_scipys():
    condensed = pdist(X, "canberra")
    labels = swarmkit.cluster(condensed, 7, "average_linkage", metric="precomputed").labels
    assert adjusted_rand_score(cut_tree(linkage(condensed, "average"), 7).ravel(), labels) == 1


def test_peaks_finds_shapes_from_a_matrix_and_labels_new_rows():
    rows, truth = make_moons(900, noise=0.05, random_state=0)
    result = swarmkit.cluster(cdist(rows[:700], rows[:700]), metric="precomputed", seed=0)
    assert adjusted_rand_score(truth[:700], result.labels) == 1
    assert adjusted_rand_score(truth[700:], result.predict(cdist(rows[700:], rows[:700]))) == 1


def test_the_ants_sort_by_a_matrix():
    labels = swarmkit.cluster(D, 4, "atta_c(moves=200000)", metric="precomputed", seed=0).labels
    assert adjusted_rand_score(TRUTH, labels) > 0.9


class CityBlock(swarmkit.Dissimilarity):
    def between(self, rows, others):
        return cdist(rows, others, "cityblock")


def test_a_plugin_brings_a_metric(register):
    class Plugin:
        @swarmkit.hookimpl
        def swarmkit_metrics(self):
            return {"by_function": city_block}

    register("blocks", CityBlock)
    catalog().load("metrics", "a test", Plugin)
    try:
        for name in "blocks", "by_function":
            assert_is_of_medoids(swarmkit.cluster(X, 3, metric=name), cdist(X, X, "cityblock"))
    finally:
        catalog().remove("metric", "by_function")


def test_the_estimator_transforms_and_scores_by_the_metric():
    fitted = SwarmClustering(4, metric="chebyshev", random_state=0).fit(X)
    distances = cdist(X[:9], X[fitted.medoid_indices_], "chebyshev")
    assert fitted.transform(X[:9]) == pytest.approx(distances)
    assert fitted.score(X[:9]) == pytest.approx(-distances.min(axis=1).sum())
    scores = [
        cross_val_score(SwarmClustering(4, random_state=0, **options), data, cv=2)
        for data, options in [(D, {"metric": "precomputed"}), (X, {"medoids": True})]
    ]
    assert scores[0] == pytest.approx(scores[1])
