"""Data that is searched on a summary. Lower thresholds let small data take that path."""

import itertools
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from sklearn.cluster import KMeans

import swarmkit
import swarmkit.testing
from swarmkit.core import codec
from swarmkit.kernels import nearest
from swarmkit_kmeans import summaries, tuning


@pytest.fixture
def tiny_samples(monkeypatch):
    for name, value in {
        "SMALL_VALUES": 0,
        "FEWEST_ROWS": 1,
        "MOST_ROWS": 8,
        "FEWEST_PER_CLUSTER": 3,
    }.items():
        monkeypatch.setattr(tuning, name, value)


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(tuning, "SMALL_VALUES", 0)
    monkeypatch.setattr(tuning, "MOST_ROWS", 1000)


@pytest.mark.parametrize("optimizer", ["swap", "hartigan", "kmeans"])
@pytest.mark.usefixtures("tiny_samples")
def test_the_laws_hold_on_samples(optimizer):
    swarmkit.testing.check_optimizer(optimizer)


@pytest.mark.parametrize("objective", ["sse", "distance"])
@pytest.mark.parametrize("distance", [1e3, 1e9])
@pytest.mark.usefixtures("small_samples")
def test_small_far_groups_keep_clusters_of_their_own(blobs, distance, objective):
    rows, planted = blobs(60_000, 4, 6)
    for label, members in enumerate([[5], [20_000, 20_001], [777, 30_000, 59_999]], 6):
        rows[members] += distance * 30 * np.eye(4)[label - 6]
        planted[members] = label
    result = swarmkit.cluster(rows, 9, objective=objective, seed=0)
    assert swarmkit.metrics.rand(planted, result.labels) > 0.999
    assert sorted(np.bincount(result.labels))[:3] == [1, 2, 3]


@pytest.mark.parametrize("budget", [1, 2, 3, 50, None])
@pytest.mark.usefixtures("small_samples")
def test_only_values_on_all_the_rows_are_reported(blobs, budget):
    rows = blobs(20_000, 3, 8, spread=2)[0]
    seen = []
    result = swarmkit.cluster(rows, 8, seed=0, max_evaluations=budget, callback=seen.append)
    assert result.value == pytest.approx(((rows - result.centers[result.labels]) ** 2).sum())
    assert all(progress.value >= result.value * (1 - 1e-12) for progress in seen)


def test_most_tiny_groups_that_the_principal_axes_hide_are_found(sse_of):
    rng = np.random.default_rng(5)
    planted = np.repeat(np.arange(120), [4] * 15 + [90] * 105)
    X = 1.5 * rng.normal(size=(120, 200))[planted] + rng.normal(size=(len(planted), 200))
    values = [swarmkit.cluster(X, 120, seed=seed).value for seed in range(5)]
    assert np.mean(values) < 1.0025 * sse_of(X, planted)  # a group that stays hidden costs 0.07%


@pytest.mark.usefixtures("small_samples")
def test_wide_rows_reach_the_planted_partition(blobs, sse_of):
    rows, planted = blobs(5000, 300, 40, spread=1)
    result = swarmkit.cluster(rows.astype(np.float32), 40, seed=0)
    assert result.value == pytest.approx(sse_of(rows, planted), rel=1e-6)


@pytest.mark.usefixtures("small_samples")
def test_a_good_start_is_not_lost_to_the_sample():
    rows = np.random.default_rng(0).random((20_000, 3))
    good = swarmkit.cluster(rows, 20, seed=0, max_evaluations=3000)
    result = swarmkit.cluster(rows, 20, init=good.centers, seed=1)
    assert result.value <= good.value * (1 + 1e-12)


@pytest.mark.usefixtures("small_samples")
def test_rows_that_are_nearly_all_alike_still_fill_every_cluster():
    rows = np.zeros((50_000, 2))
    rows[[3, 999, 40_000, 49_999], 0] = 1, 2, 3, 4
    assert swarmkit.cluster(rows, 5, seed=0).value == 0


@pytest.mark.usefixtures("small_samples")
def test_weights_steer_the_sample(blobs, sse_of):
    rows, planted = blobs(30_000, 5, 12)
    weights = np.where(planted < 8, np.random.default_rng(1).lognormal(size=len(rows)), 0)
    result = swarmkit.cluster(rows, 8, sample_weight=weights, seed=0)
    assert result.value == pytest.approx(sse_of(rows, planted, weights), rel=1e-6)


@pytest.mark.usefixtures("small_samples")
def test_a_few_rows_with_nearly_all_the_weight_leave_a_sample_that_fills_k(blobs):
    rows, weights = blobs(20_000, 3, 10)[0], np.ones(20_000)
    rows[5], weights[:3] = 1e8, 1e14
    result = swarmkit.cluster(rows, 14, sample_weight=weights, seed=0)
    assert result.feasible
    assert result.value < 5 * len(rows)


@pytest.mark.parametrize("optimizer", ["auto", "kmeans(passes=5)"])
def test_any_number_of_threads_gives_the_same_result(blobs, optimizer):
    rows = blobs(200_000, 16, 20, spread=0.7)[0]
    one, three = (swarmkit.cluster(rows, 20, optimizer, seed=0, threads=t) for t in (1, 3))
    np.testing.assert_array_equal(one.centers, three.centers)
    assert (one.value, one.evaluations) == (three.value, three.evaluations)


def test_the_search_is_about_as_long_on_both_sides_of_the_largest_sample(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_ROWS", 2000)
    rows = np.random.default_rng(0).random((tuning.SAMPLE_RATIO * 2000, 4))
    below, above = (swarmkit.cluster(part, 20, seed=0).evaluations for part in (rows[1:], rows))
    assert below < 1.5 * above


def test_large_data_is_not_copied(blobs):
    rows = blobs(300_000, 16, 50)[0]
    swarmkit.cluster(rows, 50, seed=0)
    tracemalloc.start()
    swarmkit.cluster(rows, 50, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * rows.nbytes


@pytest.mark.parametrize("objective", ["sse", "distance"])
@pytest.mark.parametrize("gap", [0, 1e3, 1e9, 1e100])
def test_wide_rows_keep_their_clusters_beside_far_ones(blobs, gap, objective):
    rows, planted = blobs(600, 150, 6, spread=1)
    if gap:
        rows[7, 3], planted[7] = gap, 6
    result = swarmkit.cluster(rows, planted.max() + 1, objective=objective, seed=0)
    assert swarmkit.metrics.rand(planted, result.labels) == 1


def test_embeddings_end_no_higher_than_ten_starts_of_scikit_learn(blobs):
    rows = blobs(2000, 200, 30, spread=0.7)[0] / np.sqrt(np.arange(1, 201))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    peer = KMeans(10, n_init=10, random_state=0).fit(rows)
    assert swarmkit.cluster(rows, 10, seed=0).value < peer.inertia_


@pytest.mark.parametrize("count", [1000, 8000])
@pytest.mark.parametrize("k", [2, 3])
def test_distinct_groups_are_joined_in_the_best_way(blobs, count, k):
    rows, planted = blobs(count, 100, 7, seed=k)
    sizes, sums = np.bincount(planted), np.array([rows[planted == g].sum(0) for g in range(7)])
    joins = np.eye(k)[list(itertools.product(range(k), repeat=7))]
    explained = (np.einsum("jgc,gf->jcf", joins, sums) ** 2).sum(2) / (sizes @ joins).clip(1)
    optimum = (rows**2).sum() - explained.sum(1).max()
    for seed in range(3):
        assert swarmkit.cluster(rows, k, seed=seed).value == pytest.approx(optimum)


def test_clear_cut_clusters_end_the_search_sooner_than_overlapping_ones(blobs):
    clear, blurred = (blobs(2000, 32, 20, spread)[0] for spread in (30, 0.5))
    quick, long = (swarmkit.cluster(rows, 20, seed=0).evaluations for rows in (clear, blurred))
    assert 3 * quick < long


@pytest.mark.parametrize("spread", [0.3, 10])
def test_a_run_resumes_on_any_summary(blobs, spread):
    problem = swarmkit.ClusteringProblem(blobs(5000, 70, 9, spread)[0], 4)
    whole, run = swarmkit.solve(problem, seed=0), swarmkit.api.start(problem, seed=0)
    while not run.stop_reason:
        run.advance(run.spent + 1)
        saved, run = codec.encode(run.snapshot()), swarmkit.api.start(problem, seed=0)
        run.restore(codec.decode(saved))
    np.testing.assert_array_equal(run.incumbent.x, whole.x)
    assert run.spent == whole.evaluations


@pytest.mark.parametrize("optimizer", ["swap", "hartigan", "kmeans"])
@pytest.mark.parametrize("budget", [1, 2, 5, 12, 40])
def test_every_pass_over_the_rows_is_counted(blobs, monkeypatch, optimizer, budget):
    """Seeding goes through the rows, and so do labelling them and evaluating a partition."""
    rows = blobs(20_000, 3, 8, spread=2)[0]
    spies = [mock.Mock(wraps=summaries.plus_plus), mock.Mock(wraps=summaries.group_error)]
    monkeypatch.setattr(summaries, "plus_plus", spies[0])
    monkeypatch.setattr(summaries, "group_error", spies[1])
    monkeypatch.setattr(nearest, "spans", labellings := mock.Mock(wraps=nearest.spans))
    run = swarmkit.start(swarmkit.ClusteringProblem(rows, 8), optimizer, max_evaluations=budget)
    run.advance()
    passes = sum(spy.call_count for spy in spies) + labellings.call_count
    assert 1 <= passes <= run.spent <= budget
