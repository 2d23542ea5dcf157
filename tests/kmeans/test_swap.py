import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris, load_wine

import swarmkit

DISTORTIONS = {
    "plain": lambda rows, rng: rows,
    "float32": lambda rows, rng: rows.astype(np.float32),
    "duplicates": lambda rows, rng: rows.round(),
    "offset": lambda rows, rng: rows + 1e10,
    "tiny": lambda rows, rng: rows * 1e-100,
    "huge": lambda rows, rng: rows * 1e100,
    "far groups": lambda rows, rng: rows + 1e9 * rng.integers(3, size=(len(rows), 1)),
    "outlier": lambda rows, rng: np.vstack([rows[:1] + 10.0 ** rng.integers(5, 60), rows[1:]]),
    "all sizes": lambda rows, rng: rows * 10.0 ** rng.integers(-12, 12, (len(rows), 1)),
}


@pytest.mark.parametrize("distortion", DISTORTIONS)
@given(
    count=st.integers(2, 6),
    features=st.integers(1, 3),
    k=st.integers(1, 3),
    weighted=st.booleans(),
    seed=st.integers(0, 2**32),
)
def test_auto_finds_the_optimum_on_any_range_of_values(
    sse_of, distortion, count, features, k, weighted, seed
):
    rng = np.random.default_rng(seed)
    rows = DISTORTIONS[distortion](rng.normal(size=(count, features)), rng)
    weights = np.array([1.0, *rng.integers(4, size=count - 1)]) if weighted else None
    counted = rows[weights > 0] if weighted else rows
    k = min(k, len(np.unique(counted + 0.0, axis=0)))
    labellings = {
        tuple(labels.index(label) for label in labels)
        for labels in itertools.product(range(k), repeat=count)
    }
    optimum = min(sse_of(rows, np.array(labels), weights) for labels in labellings)
    result = swarmkit.cluster(rows, k, sample_weight=weights, seed=seed)
    assert result.feasible
    assert result.value == pytest.approx(optimum, rel=1e-5, abs=0)


@pytest.mark.parametrize("optimizer", ["swap", "chain(kmeans, swap)"])
@pytest.mark.parametrize("gap", [1e4, 1e7, 1e9, 1e12])
def test_groups_far_apart_are_each_clustered_well(blobs, sse_of, gap, optimizer):
    rows, planted = blobs(2000, 6, 12)
    rows[:, 0] += gap * (planted % 3)
    result = swarmkit.cluster(rows, 12, optimizer, seed=0)
    assert result.value == pytest.approx(sse_of(rows, planted), rel=1e-6)


@pytest.mark.parametrize("outlier", [1e5, 1e9, 1e30, 1e100])
def test_a_far_outlier_costs_one_centre_and_no_precision(blobs, sse_of, outlier):
    rows, planted = blobs(2000, 6, 12)
    rows[7], planted[7] = outlier, 12
    assert swarmkit.cluster(rows, 13, seed=0).value == pytest.approx(sse_of(rows, planted))


@pytest.mark.parametrize(
    ("load", "objective", "best_known"),
    [
        (load_iris, "sse", 78.85144),
        (load_iris, "distance", 96.54027),
        (load_wine, "sse", 2370689.687),
        (load_wine, "distance", 16292.1846),
    ],
)
def test_auto_reaches_the_best_known_values(load, objective, best_known):
    for seed in range(5):
        result = swarmkit.cluster(load().data, 3, objective=objective, seed=seed)
        assert result.value == pytest.approx(best_known, rel=1e-7)


def test_auto_ends_below_ten_starts_of_scikit_learn():
    rows = load_digits().data
    peer = KMeans(30, n_init=10, random_state=0).fit(rows)
    assert swarmkit.cluster(rows, 30, seed=0).value < 0.995 * peer.inertia_


@pytest.mark.parametrize("objective", ["sse", "distance"])
def test_a_weight_counts_as_that_many_copies_of_the_row(objective):
    rows = load_iris().data
    weights = np.random.default_rng(0).integers(4, size=len(rows))
    weighted = swarmkit.cluster(rows, 4, objective=objective, sample_weight=weights, seed=0)
    repeated = swarmkit.cluster(rows.repeat(weights, 0), 4, objective=objective, seed=0)
    assert weighted.value == pytest.approx(repeated.value, rel=1e-6)


@pytest.mark.parametrize("r_and_p", ["r=1, p=1", "r=3, p=1", "r=2, p=3", "r=inf, p=1"])
def test_auto_does_no_worse_than_a_long_bee_colony_on_minkowski_objectives(r_and_p):
    rows, objective = load_iris().data, f"minkowski({r_and_p})"
    colony = swarmkit.cluster(rows, 4, "abc", objective=objective, seed=0)
    assert swarmkit.cluster(rows, 4, objective=objective, seed=0).value <= colony.value * 1.0001


def test_more_effort_or_a_larger_limit_searches_longer_and_finds_more():
    rows = np.random.default_rng(0).random((1000, 6))
    brief = swarmkit.cluster(rows, 50, "swap(effort=0.02)", seed=0)
    usual = swarmkit.cluster(rows, 50, seed=0)
    limited = swarmkit.cluster(rows, 50, seed=0, max_evaluations=30_000)
    assert brief.evaluations < usual.evaluations < limited.evaluations == 30_000
    assert brief.value > usual.value > limited.value


def test_the_history_has_each_gain_of_the_search():
    result = swarmkit.cluster(np.random.default_rng(0).random((300, 4)), 40, seed=0)
    history = result.history
    assert len(history.values) > 5
    assert (np.diff(history.values) < 0).all()
    assert (np.diff(history.evaluations) > 0).all()
    assert (np.diff([0, *history.seconds, result.seconds]) >= 0).all()


@pytest.mark.parametrize("objective", ["sse", "distance"])
def test_a_target_ends_the_search_at_the_swap_that_meets_it(objective):
    rows = 1000 * np.random.default_rng(0).random((300, 4))
    whole = swarmkit.cluster(rows, 20, objective=objective, seed=0)
    target = whole.history.values[1:3].mean()
    result = swarmkit.cluster(rows, 20, objective=objective, seed=0, target=target)
    assert result.stop_reason == "target"
    assert result.evaluations < whole.history.evaluations[2] + 10 < whole.evaluations


def test_a_perfect_partition_ends_a_search_that_has_time_left():
    result = swarmkit.cluster([2, 2, 9, 9, 4], 3, max_seconds=1000)
    assert (result.value, result.stop_reason) == (0, "converged")


def test_the_result_names_the_recipe_that_auto_stands_for():
    rows = load_wine().data
    automatic = swarmkit.cluster(rows, 9, seed=3)
    spelled_out = swarmkit.cluster(rows, 9, automatic.optimizer, seed=3)
    assert automatic.optimizer == "swap"
    np.testing.assert_array_equal(automatic.centers, spelled_out.centers)


def test_none_of_many_clear_cut_clusters_is_missed(blobs, sse_of):
    rows, planted = blobs(8000, 8, 400, spread=20)
    best = sse_of(rows, planted)
    for seed in range(8):
        assert swarmkit.cluster(rows, 400, seed=seed).value <= best * (1 + 1e-6)


@pytest.mark.parametrize("features", [20, 30])
def test_a_gap_in_one_of_many_standardised_columns_is_found(sse_of, features):
    planted = np.arange(3000) % 2
    for seed in range(10):
        rows = np.random.default_rng(seed).normal(size=(3000, features))
        rows[:, seed] += 8 * planted
        rows /= rows.std(axis=0)
        assert swarmkit.cluster(rows, 2, seed=seed).value <= sse_of(rows, planted) * (1 + 1e-9)
