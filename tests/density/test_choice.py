import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.preprocessing import scale

import swarmkit
from swarmkit.core import codec


def test_rings_go_to_peaks_since_a_mixture_would_cut_them():
    rows, classes = make_circles(800, noise=0.04, factor=0.3, random_state=0)
    result = swarmkit.cluster(rows, seed=0)
    assert result.model.method == "peaks"
    assert agreement(classes, result.labels) == 1
    assert result.probabilities is None
    assert agreement(classes, swarmkit.cluster(rows, 2, "peaks_or_mixture", seed=0).labels) == 1


def test_a_gap_in_one_of_many_columns_goes_to_the_mixture():
    classes, rows = np.arange(3000) % 2, np.random.default_rng(0).normal(size=(3000, 15))
    rows[:, 4] += 8 * classes
    result = swarmkit.cluster(scale(rows), seed=0)
    assert (result.model.method, result.probabilities.shape) == ("mixture", (3000, 2))
    assert "2 components" in result.model.reason
    assert agreement(classes, result.labels) > 0.99


def test_unrelated_flags_make_no_clusters():
    rows, classes = make_blobs(2100, 4, centers=3, random_state=1)
    flags = np.random.default_rng(0).random((2100, 6)) < 0.06
    assert agreement(classes, swarmkit.cluster(scale(np.hstack([rows, flags])), seed=0).labels) == 1
    assert swarmkit.cluster(flags, seed=0).k == 1


@pytest.mark.parametrize("features", [2, 4])
def test_duplicated_records_make_no_clusters(features):
    rows, classes = make_blobs(600, features, centers=3, random_state=1)
    picks = np.append(np.arange(600), np.arange(20).repeat(30))
    assert agreement(classes[picks], swarmkit.cluster(rows[picks], seed=0).labels) > 0.99


def test_a_column_that_is_nearly_all_whole_numbers_makes_no_clusters():
    rng = np.random.default_rng(0)
    rows = rng.normal(0, [2, 1, 1], (20_000, 3))
    rows[:, 0] = np.where(rng.random(20_000) < 0.98, rows[:, 0].round(), rows[:, 0].round(1))
    assert swarmkit.cluster(scale(rows), seed=0).k == 1


@pytest.mark.parametrize("method", ["peaks", "mixture"])
def test_the_model_is_cut_explained_and_stored_either_way(method):
    rings, _ = make_circles(600, noise=0.04, factor=0.3, random_state=0)
    rows = rings if method == "peaks" else make_blobs(600, centers=2, random_state=1)[0]
    rows = np.column_stack([rows, np.random.default_rng(0).random(600) < 0.5])
    model = swarmkit.cluster(rows, seed=0).model
    stored = codec.decode(codec.encode(model.without_rows()))
    assert (stored.method, stored.found) == (method, 2)
    assert [row.k for row in stored.candidates() if row.verdict == "found"] == [2]
    for k in 1, 2, 9:
        assert len(set(model.cut(k))) == k
        assert np.array_equal(stored.predict(rows, k), model.cut(k))
