import numpy as np
import pytest

from swarmkit.kernels import leaf
from swarmkit.kernels.vectors import simd
from swarmkit.kernels.vectors.blocks import to_blocks


@leaf
def blend(values, out):
    a, b = simd.load(values, 0), simd.load(values, 1)
    chosen = (a < b) & ~(a <= -1) | (b >= 1)
    result = simd.select(chosen, simd.sqrt(abs(1 - a * b)) / 2, simd.fma(a, 3, simd.minimum(a, b)))
    simd.store(out, 0, result)
    return simd.total(a), simd.least(a), simd.greatest(a), simd.mask_bits(chosen)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vectors_compute_what_numpy_does(dtype):
    values, out = np.random.default_rng(0).normal(size=(2, 32)).astype(dtype), np.empty(32)
    total, least, greatest, bits = blend(values, out)
    a, b = values
    chosen = (a < b) & (a > -1) | (b >= 1)
    expected = np.where(chosen, np.sqrt(abs(1 - a * b)) / 2, 3 * a + np.minimum(a, b))
    np.testing.assert_allclose(out, expected, rtol=1e-5)
    assert (total, least, greatest) == (pytest.approx(a.sum(), rel=1e-5), a.min(), a.max())
    assert bits == sum(1 << lane for lane in np.flatnonzero(chosen))


def test_blocks_hold_a_feature_of_32_rows_and_repeat_the_last_row():
    rows = np.arange(120.0).reshape(40, 3)
    blocks = to_blocks(rows, np.float32)
    np.testing.assert_array_equal(blocks[0], rows[:32].T)
    np.testing.assert_array_equal(blocks[1], rows[np.arange(32, 64).clip(max=39)].T)
