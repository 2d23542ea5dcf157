import numba
import numpy as np
import pytest

from swarmkit.kernels.vectors.powers import power
from swarmkit.kernels.vectors.simd import LANES, load, store


@numba.njit
def powers(bases, exponent):
    out = np.empty_like(bases)
    for at in range(0, len(bases), LANES):
        store(out, at, power(load(bases, at), exponent))
    return out


@pytest.mark.parametrize("exponent", [1e-9, 0.1, 2 / 3, 1.5, 2.5, 40.0, 1e6])
def test_a_power_is_numpys_over_the_whole_range(exponent):
    edges = [0, 5e-324, 1e-310, 1e-300, 0.5**0.5, 1, 2**0.5, 2, 1.7e308, np.inf, np.nan]
    bases = np.concatenate([edges, np.logspace(-320, 308, 4_000), np.linspace(0, 3, 1_000)])
    bases = np.resize(bases, 157 * LANES)
    with np.errstate(over="ignore"):
        expected = bases**exponent
    np.testing.assert_allclose(powers(bases, exponent), expected, rtol=3e-13, atol=1e-322)


def test_zero_and_one_are_exact():
    bases = np.arange(LANES) % 2.0
    assert np.array_equal(powers(bases, 1.7), bases)
