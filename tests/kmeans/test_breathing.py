"""Many clusters, which are grown by splits. A lower threshold lets small data take that path."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.cluster import KMeans

import swarmkit
import swarmkit.testing
from swarmkit.core import codec
from swarmkit_kmeans import breathing, tuning


@pytest.fixture(autouse=True, scope="module")
def always_grown():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "MOST_SWAP_WORK", 0)
        yield


@pytest.fixture(scope="module")
def embeddings(blobs):
    rows = blobs(3000, 200, 150, spread=0.5)[0] / np.sqrt(np.arange(1, 201))
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("optimizer", ["swap", "hartigan"])
def test_the_laws_hold(optimizer):
    swarmkit.testing.check_optimizer(optimizer)


def test_it_ends_well_below_scikit_learn_with_rows_at_their_nearest_centres(embeddings):
    result = swarmkit.cluster(embeddings, 200, seed=0)
    assert result.value < 0.97 * KMeans(200, random_state=0).fit(embeddings).inertia_
    np.testing.assert_array_equal(result.labels, result.predict(embeddings))


def test_a_larger_limit_finds_more(embeddings):
    results = [swarmkit.cluster(embeddings, 200, seed=0, max_evaluations=n) for n in (24, 50, 150)]
    assert [result.evaluations for result in results] == [24, 50, 150]
    assert results[0].value > results[1].value > results[2].value
    assert all(result.feasible for result in results)


def test_with_no_time_the_answer_is_still_a_partition_with_its_true_value(embeddings, sse_of):
    result = swarmkit.cluster(embeddings, 700, seed=0, max_seconds=1e-6)
    assert (result.stop_reason, len(set(result.labels))) == ("max_seconds", 700)
    assert result.value == pytest.approx(sse_of(embeddings, result.labels))


@pytest.mark.parametrize("limit", [None, 45])
def test_labels_that_stand_for_centres_on_the_way_end_as_centres(embeddings, monkeypatch, limit):
    monkeypatch.setattr(breathing, "_QUICK_LABELLING", 0)
    result = swarmkit.cluster(embeddings, 200, seed=0, max_evaluations=limit)
    np.testing.assert_array_equal(result.labels, result.predict(embeddings))


@pytest.mark.parametrize("gap", [0, 1e3, 1e9])
@pytest.mark.parametrize("features", [8, 200])
def test_separated_groups_are_all_found(blobs, sse_of, features, gap):
    rows, planted = blobs(6000, features, 120, spread=20)
    rows[:, 0] += gap * (planted % 3)
    assert swarmkit.cluster(rows, 120, seed=0).value == pytest.approx(sse_of(rows, planted))


@given(
    distinct=st.integers(1, 40),
    fraction=st.floats(0, 1),
    dtype=st.sampled_from([np.float32, np.float64]),
    powers=st.sampled_from([(0, 1), (-30, -29), (30, 31), (-30, 30)]),
    weighted=st.booleans(),
    seed=st.integers(0, 2**32),
)
def test_every_cluster_is_filled_among_copies_of_any_size(
    distinct, fraction, dtype, powers, weighted, seed
):
    rng, k = np.random.default_rng(seed), 1 + int(fraction * (distinct - 1))
    rows = rng.normal(size=(distinct, 3)) * 10.0 ** rng.integers(*powers, (distinct, 1))
    rows = np.tile(rows.astype(dtype), (3, 1))
    weights = rng.integers(3, size=len(rows)) + (np.arange(len(rows)) < distinct)
    result = swarmkit.cluster(rows, k, sample_weight=weights if weighted else None, seed=seed)
    assert result.feasible
    assert k < distinct or result.value == 0


def test_weights_count_as_copies(embeddings, sse_of):
    weights = np.random.default_rng(0).integers(4, size=len(embeddings))
    weighted = swarmkit.cluster(embeddings, 100, sample_weight=weights, seed=0)
    repeated = swarmkit.cluster(embeddings.repeat(weights, 0), 100, seed=0)
    assert weighted.value == pytest.approx(sse_of(embeddings, weighted.labels, weights), rel=1e-3)
    assert weighted.value < 1.01 * repeated.value


def test_threads_and_pauses_change_nothing(embeddings):
    problem = swarmkit.ClusteringProblem(embeddings, 100)
    whole = swarmkit.solve(problem, seed=0, threads=1)
    run = swarmkit.start(problem, seed=0, threads=3)
    while not run.stop_reason:
        run.advance(run.spent + 1)
        saved, run = codec.encode(run.snapshot()), swarmkit.start(problem, seed=0, threads=3)
        run.restore(codec.decode(saved))
    np.testing.assert_array_equal(run.incumbent.x, whole.x)
