import numpy as np
import pytest
from scipy.spatial.distance import pdist

from swarmkit.kernels.projection import Projection


def fitted(rows, threads=1):
    return Projection.fit(rows, 32, float(np.ptp(rows, axis=0).max()), threads)


def test_the_axes_hold_nearly_as_much_variance_as_the_principal_ones():
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(150, 150)))[0]
    rows = rng.normal(size=(3000, 150)) / np.sqrt(np.arange(1, 151)) @ turn + 1e6
    principal = np.linalg.eigvalsh(np.cov(rows.T, bias=True))[-32:].sum()
    assert 0.95 * principal < fitted(rows).project(rows).var(0).sum() <= principal


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_rows_that_span_few_directions_keep_their_distances(scale):
    rng = np.random.default_rng(0)
    rows = scale * rng.normal(size=(101, 5)) @ rng.normal(size=(5, 77))
    projection = fitted(rows)
    coordinates = projection.project(rows)
    np.testing.assert_allclose(pdist(coordinates), pdist(rows), rtol=1e-4)
    np.testing.assert_allclose(pdist(projection.restore(coordinates)), pdist(rows), rtol=1e-4)


def test_any_number_of_threads_gives_the_same_axes():
    rows = np.random.default_rng(0).random((9000, 64), np.float32)
    np.testing.assert_array_equal(fitted(rows).axes, fitted(rows, threads=3).axes)
