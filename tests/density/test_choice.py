import numpy as np
import pandas as pd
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
    assert "2 groups" in result.model.reason
    assert agreement(classes, result.labels) > 0.99


@pytest.mark.parametrize("extra", ["gaps", "category"])
def test_gaps_or_a_category_do_not_hide_the_shapes(extra):
    rows, classes = make_circles(800, noise=0.04, factor=0.3, random_state=0)
    frame = pd.DataFrame(rows, columns=["x", "y"])
    if extra == "gaps":
        frame.loc[:19, "x"] = frame["empty"] = np.nan
    else:
        frame["region"] = np.resize(list("NES"), 800)
    result = swarmkit.cluster(frame, seed=0)
    assert agreement(classes[20:], result.labels[20:]) == 1
    assert np.array_equal(result.predict(frame), result.labels)
    stored = codec.decode(codec.encode(result.model.without_rows()))
    assert np.array_equal(stored.predict(result.values_of(frame)), result.labels)


@pytest.mark.parametrize("features", [200, 201])
def test_many_flags_go_to_the_mixture_however_many(features):
    rng, classes = np.random.default_rng(0), np.arange(1300) % 2
    chances = np.where(np.arange(features) < 20, [[0.2], [0.8]], 0.5)
    result = swarmkit.cluster(rng.random((1300, features)) < chances[classes], seed=0)
    assert agreement(classes, result.labels) > 0.95


LONG_TAILS = {
    "Student": lambda rng, shape: rng.standard_t(3, shape),
    "joint Student": lambda rng, shape: (
        rng.normal(size=shape) / np.sqrt(rng.chisquare(3, (shape[0], 1)))
    ),
    "log-normal": lambda rng, shape: rng.lognormal(0, 2, shape),
    "Pareto": lambda rng, shape: rng.pareto(2, shape),
}


@pytest.mark.parametrize("draw", LONG_TAILS.values(), ids=LONG_TAILS)
def test_a_blob_with_long_tails_is_seldom_split(draw):
    rng = np.random.default_rng(0)
    shapes = [(count, features) for count in (400, 2000) for features in (1, 2, 3, 5)]
    assert sum(swarmkit.cluster(draw(rng, shape), seed=0).k > 1 for shape in shapes) <= 1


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
