import numpy as np
import pytest
from scipy.spatial.distance import cdist

from swarmkit.kernels.pairs import euclidean_distances


@pytest.mark.parametrize(("rows", "points", "features"), [(1, 1, 1), (7, 33, 3), (203, 64, 900)])
def test_distances_are_scipys_even_far_from_the_origin(rows, points, features):
    rng = np.random.default_rng(0)
    a, b = (1e8 + rng.normal(size=(count, features)) for count in (rows, points))
    found = euclidean_distances(a, b, np.float64, threads=2)
    np.testing.assert_allclose(found, cdist(a, b), rtol=1e-13)
