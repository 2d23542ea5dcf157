import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

from swarmkit.kernels import stream
from swarmkit.kernels.groups import group_error, group_means
from swarmkit.kernels.nearest import nearest_centers, nearest_labels
from swarmkit.kernels.products import single_threaded_blas
from swarmkit.kernels.sampling import coreset


@given(
    shape=st.sampled_from([(1, 1), (9, 3), (999, 7), (500, 33), (301, 64), (70, 100)]),
    k=st.sampled_from([1, 5, 12, 60]),
    scale=st.sampled_from([1e-100, 1, 1e100]),
    gap=st.sampled_from([0, 1e5, 1e9, 1e30]),
    seed=st.integers(0, 2**32),
)
def test_nearest_centres_are_those_of_float64(shape, k, scale, gap, seed):
    rng = np.random.default_rng(seed)
    rows = scale * (rng.normal(size=shape) + gap * (rng.random((shape[0], 1)) < 0.3))
    centers = rows[rng.integers(len(rows), size=k)]
    labels, distances = nearest_centers(rows, centers)
    np.testing.assert_array_equal(nearest_labels(rows, centers), labels)
    expected = cdist(rows, centers, "sqeuclidean")
    np.testing.assert_allclose(distances, expected.min(1), rtol=1e-13)
    np.testing.assert_allclose(expected[np.arange(len(rows)), labels], distances, rtol=1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_ties_go_to_the_lowest_label(dtype):
    rows = np.random.default_rng(0).integers(4, size=(500, 3)).astype(dtype)
    labels = nearest_centers(rows, rows[:30])[0]
    np.testing.assert_array_equal(labels, cdist(rows, rows[:30], "sqeuclidean").argmin(1))


@pytest.mark.parametrize(("count", "features"), [(1, 1), (5000, 1), (100, 64)])
def test_a_lead_too_slight_for_float32_is_seen(count, features):
    rows = np.repeat([[0.5 - 1e-13], [0.5 + 1e-13]], count, axis=0) * np.ones(features)
    centers = np.arange(50.0)[:, None] * np.ones(features)
    assert nearest_labels(rows, centers).tolist() == [0] * count + [1] * count


def test_overlapping_searches_give_blas_its_threads_back():
    def threads():
        return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

    with threadpool_limits(2):
        before, first, second = threads(), single_threaded_blas(), single_threaded_blas()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == before


def test_means_taken_in_pieces_are_the_means():
    rows = np.random.default_rng(0).normal(size=(300_000, 8)) + 1e6
    labels = (np.arange(len(rows)) // 100_000).astype(np.int32)
    means, masses = group_means(rows, labels, 3, None, threads=2)
    groups = (rows - 1e6).reshape(3, -1, 8)
    np.testing.assert_allclose(means - 1e6, groups.mean(1), atol=1e-9)
    assert masses.tolist() == [100_000] * 3
    error = group_error(rows, labels, means, None, threads=2)
    assert error == pytest.approx(100_000 * groups.var(1).sum())


def test_a_coreset_evaluates_other_centres_without_bias():
    rng = np.random.default_rng(0)
    rows, weights = rng.standard_t(3, size=(20_000, 2)), rng.random(20_000)
    costs = cdist(rows, rng.normal(size=(4, 2)), "sqeuclidean").min(1)
    samples = [coreset(rows, weights, rows[:5], 500, stream(seed), 1) for seed in range(400)]
    estimates = [shares @ costs[chosen] for chosen, shares in samples]
    assert np.mean(estimates) == pytest.approx(weights @ costs, rel=0.01)
